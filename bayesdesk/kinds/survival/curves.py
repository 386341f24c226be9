"""The figure: Kaplan–Meier curves and numbers at risk, under the posterior curves and bands."""

from dataclasses import replace
from functools import partial

import numpy as np

from bayesdesk.analysis.scene import Scene
from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.figure import Area, Curve, Figure, Label, Rule, Tally
from bayesdesk.kinds.common.comparison import ARMS
from bayesdesk.kinds.survival.model import SurvivalModel
from bayesdesk.kinds.survival.question import SURVIVAL
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PERCENT, PLAIN, count
from bayesdesk.stats.models.survival.curves import MOST_STEPS, Band
from bayesdesk.stats.models.survival.kaplan_meier import KaplanMeier
from bayesdesk.stats.numerics.arrays import Array

_INKS = "posterior", "muted"  # the treated take the prior's colour
_MOST_MARKS = 80  # of censoring, along the axis; any more would merge
_MONTHS = (1, 2, 3, 6, 12, 24, 60)  # between ticks
_TICKS = 8


def time_axis(unit: str, end: float) -> Axis:
    label = unit.capitalize()
    if unit == "months" and 3 < end <= _TICKS * _MONTHS[-1]:
        step = next(each for each in _MONTHS if end <= _TICKS * each)
        ticks = tuple((float(at), str(at)) for at in range(0, int(end * 1.02) + 1, step))
    else:
        ticks = number_axis(label, 0, end, PLAIN, (0, end * 1.02), _TICKS).ticks
    return Axis(label, 0, end * 1.02, ticks)


def _stairs(times: Array, heights: Array, end: float) -> tuple[Array, Array]:
    """The corners of a curve that starts at 1, and steps to each height at its time."""
    x = np.concatenate([[0], times.repeat(2), [max(end, times.max(initial=0))]])
    return x, np.append(1.0, heights).repeat(2)


def _kaplan_meier(group: KaplanMeier, ink: str, end: float) -> list[Curve]:
    times = group.times
    if len(times) > MOST_STEPS:  # evenly by falls, and by time
        even = times.searchsorted(np.linspace(0, times[-1], MOST_STEPS // 2))
        falls = np.linspace(0, len(times) - 1, MOST_STEPS // 2).astype(int)
        times = times[np.union1d(even, falls)]
    marks = group.censored
    marks = marks[np.unique((marks * (_MOST_MARKS / end)).round(), return_index=True)[1]]
    return [
        Curve("neutral", *_stairs(times, group.survival(times), group.last), True, ink=ink),
        Curve("neutral", marks, group.survival(marks), True, scatter=True, ticks=True, ink=ink),
    ]


def survival_figure(kind: SurvivalModel, scene: Scene, free: bool, axis: Axis | None) -> Figure:
    """If `free`, the data alone have the bands and the thick lines. `axis` is one that is held."""
    known, whole = kind.cohort.at(scene.stop), kind.cohort.at(scene.result.rows)
    longest = max(each.last for each in whole.groups) or 1.0
    axis = axis or time_axis(kind.analysis.time_unit, longest)
    names = (
        ["Patients"] if kind.is_one_group else [shortened(kind.arm_title(arm), 20) for arm in ARMS]
    )
    bands, ticks = kind.bands(scene, free), np.array([at for at, _ in axis.ticks])
    ends = [each.last if free or len(bands) == 1 else known.reach for each in known.groups]
    areas, curves, labels, tallies = [], [], [], []
    for group, band, name, ink, end in zip(known.groups, bands, names, _INKS, ends, strict=False):
        tallies.append(Tally(name, tuple(map(count, group.at_risk(ticks))), ink))
        if not group.size:
            continue
        seen, marks = kind.kept(
            ("drawn", scene.stop, ink), partial(_kaplan_meier, group, ink, longest)
        )
        curves += [replace(seen, faint=not free), marks]
        height = group.survival(at := 0.6 * end)
        if band:
            (x, low), (_, middle), (_, high) = (_stairs(band.times, y, end) for y in band.survival)
            outline = np.append(x, x[::-1]), np.append(low, high[::-1])
            areas.append(Area("posterior", *outline, 0.17 if ink == _INKS[0] else 0.11, ink))
            curves += [] if free else [Curve("posterior", x, middle, ink=ink)]
            height = _read(band, at)[1]
        if not kind.is_one_group:
            labels.append(Label("posterior", name, at, float(height), "right", ink=ink))

    if free and kind.partial_likelihood(scene.stop):
        for band, ink in zip(kind.bands(scene), _INKS, strict=True):
            if band:
                stairs = _stairs(band.times, band.survival[1], known.reach)
                curves.insert(0, Curve("posterior", *stairs, True, ink=ink))

    rules = []
    if kind.horizon and kind.horizon <= axis.high:
        rules.append(Rule(kind.horizon, f"Horizon: {kind.when}", grip="horizon/"))
    for value in kind.thresholds(SURVIVAL):
        rules.append(Rule(value, f"Threshold {PERCENT.exact(value)}", upright=False))

    def read_out(time: float) -> str:
        said = []
        for group, band, name, end in zip(known.groups, bands, names, ends, strict=True):
            if band and time <= end:
                low, middle, high = (f"{share:.0%}" for share in _read(band, time))
                said.append(f"{name} {middle} ({low[:-1]}–{high})")
            elif group.size and time <= group.last:
                said.append(f"{name} {group.survival(time):.0%} seen")
        return f"{kind.time_unit.exact(time, 3)}: {'; '.join(said) or 'past follow-up'}"

    title = kind.event_free.capitalize()
    shares = tuple((share, PERCENT.exact(share)) for share in (0, 0.25, 0.5, 0.75, 1))
    return Figure(
        f"The share {kind.event_free} over time",
        axis,
        Axis(title, 0, 1.03, shares),
        tuple(areas),
        tuple(curves),
        tuple(labels),
        tuple(rules),
        read_out=read_out,
        tallies=tuple(tallies),
        tallies_title="At risk",
        stretch=2,
    )


def _read(band: Band, time: float) -> Array:
    step = band.times.searchsorted(time, "right")
    return band.survival[:, step - 1] if step else np.ones(3)
