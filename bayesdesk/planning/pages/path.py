"""The trial over time: its path between the boundaries."""

import math

import numpy as np

from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.figure import Area, Curve, Figure, Label, Role
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PLAIN, capitalised
from bayesdesk.planning.monitoring import Monitor
from bayesdesk.planning.planned import Planned
from bayesdesk.progress import share
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.sequential.design import Boundary, Range

MOST_DOTS = 40

Bar = tuple[float, float, float]  # a size, and a range of results there


def _boundaries(monitor: Monitor, upto: int) -> list[Boundary]:
    """One for each stage. Where they depend on the controls' events or on the SD, that is what was
    seen at the look, or else what the trial is on course for."""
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
    """Bars that touch are drawn as one staircase, or seams would show between them."""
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
    """Along the top, and back along the bottom."""
    at, low, high = np.array(run).T
    x = (at[:, None] + [-half, half]).ravel()
    return np.append(x, x[::-1]), np.append(high.repeat(2), low.repeat(2)[::-1])


def path_figure(monitor: Monitor, upto: int) -> Figure:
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
            Curve("data", x, y, dots=len(x) <= MOST_DOTS),
            Curve("data", x[-1:], y[-1:], dots=True),
        ]
        labels.append(Label("data", "This trial", x[-1], y[-1], "left"))
    description = "The trial's path, and the results that would end it at each look"
    return Figure(description, x_axis, y_axis, tuple(areas), tuple(curves), tuple(labels))
