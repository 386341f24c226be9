"""The chance of success after each row of data, as it was at the time."""

from itertools import groupby

import numpy as np

from bayesdesk.analysis.result import Checkpoint
from bayesdesk.analysis.scene import Scene
from bayesdesk.errors import NoAnswer
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Curve, Figure, Label, Rule
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PERCENT, probability
from bayesdesk.planning.amendments import amendment_rows
from bayesdesk.planning.monitoring import Monitor
from bayesdesk.planning.pages.path import MOST_DOTS
from bayesdesk.planning.planned import Planned
from bayesdesk.stats.numerics.arrays import Array

_CHANCE = Axis("Success", -0.04, 1.04, tuple((p, PERCENT.exact(p)) for p in (0, 0.5, 1)))


def success_figure(
    scene: Scene, x_axis: Axis, positions: Array, checkpoint: Checkpoint
) -> Figure | str:
    """The predictive probability after each row, for every prior; or why there is none."""
    steps = [0, *scene.prior.steps]
    x, curves, labels = positions[steps], [], []
    others = [prior for prior in scene.result.priors if prior is not scene.prior]
    for prior in (*others, scene.prior):
        monitor, faint = Monitor(Planned(prior), lambda _: checkpoint()), prior is not scene.prior
        try:
            y = np.array([monitor.as_it_stood(upto).predictive for upto in steps])
        except NoAnswer as problem:
            if faint:
                continue
            return problem.message
        known, dots = np.isfinite(y), not faint and len(x) <= MOST_DOTS
        curves.append(Curve("posterior", x[known], y[known], faint, dots=dots))
        if others and known.any():
            name = shortened(prior.prior.name)
            labels.append(Label("posterior", name, x[known][0], y[known][0], "right", faint))
    if not known.any():
        return "There is no chance of success to follow: see Monitor, under Plan."
    if known[0]:
        curves.append(Curve("prior", x[:1], y[:1], dots=True))
    amended = [row for row in amendment_rows(monitor.planned) if row <= scene.result.rows]
    rules = [Rule(float(positions[row]), "Amended" * (row == amended[-1])) for row in amended]
    if scene.moment is not None:
        rules.append(Rule(float(positions[scene.moment]), strong=True))
    thresholds, pieces = _thresholds(monitor, steps, x)

    def read_out(at: float) -> str:
        step = int(len(x) - 1 - np.abs(x - at)[::-1].argmin())
        when = f"Row {steps[step]:,}" if step else "Prior"
        if not known[step]:
            return f"{when}: no prediction"
        return f"{when}: {probability(y[step], monitor.as_it_stood(steps[step]).is_settled)}"

    marks = (), (*pieces, *curves), tuple(labels), (*thresholds, *rules), ()
    description = "The predictive probability of success after each row of data"
    return Figure(description, x_axis, _CHANCE, *marks, read_out)


def _thresholds(monitor: Monitor, steps: list[int], x: Array) -> tuple[list[Rule], list[Curve]]:
    """A rule for each threshold that has always held. One that was amended is drawn in pieces."""
    rules, pieces = [], []
    in_force = [monitor.shown_at(upto).planned.rules for upto in steps]
    for name in ("futility", "efficacy"):
        levels = [getattr(each, name).predictive for each in in_force]
        for level, run in groupby(range(len(steps)), levels.__getitem__):
            held = list(run)
            if level is not None and len(held) == len(steps):
                rules.append(Rule(level, upright=False))
            elif level is not None:
                ends = x[[max(held[0] - 1, 0), held[-1]]]
                pieces.append(Curve("neutral", ends, np.full(2, level), faint=True))
    return rules, pieces
