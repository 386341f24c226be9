"""The trial over time: its path between the boundaries, and its predictive probability."""

import math
from itertools import groupby

import numpy as np

from bayesdesk.analysis.pages.timeline import prior_lines, with_line_ends
from bayesdesk.analysis.result import Checkpoint
from bayesdesk.analysis.scene import Scene
from bayesdesk.errors import NoAnswer
from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.figure import Area, Curve, Figure, Label, Role, Rule
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PERCENT, PLAIN, capitalised, probabilities, probability
from bayesdesk.planning.monitoring import Monitor, amendment_rows
from bayesdesk.planning.planned import Planned
from bayesdesk.progress import share
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.sequential.design import Boundary, Range

_MOST_DOTS = 40  # on a line; more would run together
_CHANCE = Axis("Success", -0.04, 1.04, tuple((p, PERCENT.exact(p)) for p in (0, 0.5, 1)))

Bar = tuple[float, float, float]  # a size, and a range of results there


def _boundaries(monitor: Monitor, upto: int) -> list[Boundary]:
    """A boundary for each stage.

    Where it depends on the controls' events or on the SD, that is what was seen at the look, or
    else what the trial is on course for.
    """
    planned, chosen = monitor.planned, []
    rows = np.minimum(np.append(monitor.look_rows, upto), upto).tolist()
    for stage, (sizes, row) in enumerate(zip(planned.rules.stages, rows, strict=True)):
        then, progress = monitor.at(row), share(monitor.progress, stage / len(rows), 1)
        if planned.counts_controls:
            pace = then.seen.control / then.sizes[1] if then.sizes[1] else planned.control_truth
            each = then.design.boundaries(progress)[stage]
            chosen.append(each[min(max(round(sizes[1] * pace), 0), len(each) - 1)])
        else:
            boundary = then.design.boundary(stage, then.seen, progress)
            assert boundary is not None
            chosen.append(boundary)
    return chosen


def _result_axis(planned: Planned, boundaries: list[Boundary], path: Array) -> Axis:
    trial, result = planned.trial, planned.trial.result
    ends = np.array(
        [
            end
            for b in boundaries
            for each in b.futile + b.success
            for end in each
            if end not in b.possible
        ]
    )
    if trial.counts:
        most = planned.plan.sizes[0] if trial.likelihood == "binomial" else math.inf
        top = min(1.3 * max([*ends, *path, 3]) + 1, max([most, *path]))
        label = f"Events, {shortened(trial.arms[0])}" if trial.arms else "Events"
        axis = number_axis(label, 0, top, PLAIN, ticks=6, least_step=1)
        return Axis(axis.label, -max(0.5, axis.high / 50), axis.high + 0.5, axis.ticks)
    centre = planned.plan.success[0].value
    z = result.scale.to_z(np.concatenate([ends, path[len(path) // 5 :], [centre]]))
    margin = np.ptp(z) / 3 or 1.0
    low, high = result.scale.to_x(np.array([z.min() - margin, z.max() + margin])).tolist()
    return number_axis(result.label, low, high, result.unit, ticks=6)


def _runs(bars: list[Bar], half: float) -> list[list[Bar]]:
    """The runs of bars that touch. Each is drawn as one staircase, or seams would show."""
    runs: list[list[Bar]] = []
    for at, low, high in bars:
        for run in runs[-2:]:
            before, bottom, top = run[-1]
            if 0 < at - before <= 2.001 * half and low <= top and bottom <= high:
                run.append((at, low, high))
                break
        else:
            runs.append([(at, low, high)])
    return runs


def _outline(run: list[Bar], half: float) -> tuple[Array, Array]:
    """A staircase's outline: along the top, and back along the bottom."""
    at, low, high = np.array(run).T
    x = (at[:, None] + [-half, half]).ravel()
    return np.append(x, x[::-1]), np.append(high.repeat(2), low.repeat(2)[::-1])


def path_figure(monitor: Monitor, upto: int) -> Figure:
    """The result after each row, between the stopping boundaries."""
    planned, trial = monitor.planned, monitor.planned.trial
    rows = [0, *(row for row in planned.prior.steps if row < upto), upto]
    x = monitor.sizes[rows].sum(axis=1)
    y = np.array(
        [planned.model.observed(tuple(monitor.sizes[row]), trial.seen(row)) for row in rows]
    )
    x, y = x[np.isfinite(y)], y[np.isfinite(y)]
    boundaries, totals = _boundaries(monitor, upto), np.sum(planned.rules.stages, axis=1)
    end = max([totals[-1], *x])
    label = capitalised(trial.noun) + ", in both groups" * bool(planned.plan.sizes[1])
    axis = number_axis(label, 0, end, PLAIN, (0, end), ticks=8, least_step=int(trial.whole))
    half = min(np.diff(totals, prepend=0).min() / 2, end / 60)
    x_axis = Axis(label, -end / 60, end + max(half, end / 60), axis.ticks)
    y_axis = _result_axis(planned, boundaries, y)

    def extent(each: Range) -> Range:
        room = 0.5 * trial.counts  # a count fills the space halfway to its neighbours
        return max(each[0] - room, y_axis.low), min(each[1] + room, y_axis.high)

    areas, labels = [], []
    sides: tuple[tuple[Role, str, str], ...] = (
        ("neutral", "futile", "Futile"),
        ("posterior", "success", "Success"),
    )
    for role, key, name in sides:
        bars = [
            (at, *extent(each))
            for at, b in zip(totals, boundaries, strict=True)
            for each in getattr(b, key)
        ]
        bars = [bar for bar in bars if bar[1] < bar[2]]
        if bars:
            areas += [Area(role, *_outline(run, half), 0.4) for run in _runs(bars, half)]
            at, low, high = bars[-1]
            middle = y_axis.value((y_axis.fraction(low) + y_axis.fraction(high)) / 2 - 0.06)
            labels.append(Label(role, name, at - half, middle, "left"))
    curves = []
    if len(x) and x[-1] > 0:
        curves = [
            Curve("data", x, y, dots=len(x) <= _MOST_DOTS),
            Curve("data", x[-1:], y[-1:], dots=True),
        ]
        labels.append(Label("data", "This trial", x[-1], y[-1], "left"))
    description = "The trial's path, and the results that would end it at each look"
    return Figure(description, x_axis, y_axis, tuple(areas), tuple(curves), tuple(labels))


def success_figure(
    scene: Scene, x_axis: Axis, positions: Array, checkpoint: Checkpoint
) -> Figure | str:
    """The predictive probability after each row, for every prior; or why there is none."""
    steps = [0, *scene.prior.steps]
    x, values = positions[steps], []
    monitors = [Monitor(Planned(prior), lambda _: checkpoint()) for prior in scene.result.priors]
    for index, each in enumerate(monitors):
        try:
            values.append(np.array([each.as_it_stood(upto).predictive for upto in steps]))
        except NoAnswer as problem:
            if index == scene.index:
                return problem.message
            values.append(np.full(len(steps), np.nan))
    monitor, y = monitors[scene.index], values[scene.index]
    if not (known := np.isfinite(y)).any():
        return "There is no chance of success to follow: see Monitor, under Plan."
    curves = prior_lines(scene, x, values)
    amended = [row for row in amendment_rows(monitor.planned) if row <= scene.result.rows]
    rules = [Rule(float(positions[row]), "Amended" * (row == amended[-1])) for row in amended]
    if scene.moment is not None:
        rules.append(Rule(float(positions[scene.moment]), strong=True))
    thresholds, pieces = _thresholds(monitor, steps, x)

    def read_out(at: float) -> str:
        step = int(len(x) - 1 - np.abs(x - at)[::-1].argmin())
        when = capitalised(scene.step_name(steps[step])) if step else "Prior"
        if not known[step]:
            return f"{when}: no prediction"
        return f"{when}: {probability(y[step], monitor.as_it_stood(steps[step]).is_settled)}"

    marks = (), (*pieces, *curves), (), (*thresholds, *rules), ()
    description = "The predictive probability of success after each row of data"
    finals = [float(each[-1]) for each in values]
    settled = [
        p in (0, 1) and each.as_it_stood(steps[-1]).is_settled
        for p, each in zip(finals, monitors, strict=True)
    ]
    figure = Figure(description, x_axis, _CHANCE, *marks, read_out)
    return with_line_ends(figure, scene, values, probabilities(finals, settled))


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
