"""The funnel plot: each group's own figure against its size, within the limits of chance."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page
from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.figure import Area, Curve, Figure, Label, Mark, Rule
from bayesdesk.figures.frame import Frame
from bayesdesk.figures.shapes import Dots, Shape
from bayesdesk.frozen import frozen
from bayesdesk.kinds.common.exposure import Exposure
from bayesdesk.kinds.groups import wording
from bayesdesk.kinds.groups.findings import findings
from bayesdesk.kinds.groups.model import MANY, GroupsModel
from bayesdesk.kinds.groups.pages import waiting
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PLAIN, Unit, capitalised, count
from bayesdesk.stats.numerics.arrays import Array, quiet

_TAILS = np.array([[0.001], [0.025], [0.975], [0.999]])
_MOST_LABELS = 6


@frozen
class _Spots(Mark):
    """A dot for each group. Unlike a scatter's, none stands for a patient."""

    ink: str
    x: Array
    y: Array

    def on_top(self, frame: Frame) -> Iterator[Shape]:
        radius, opacity = (2.2, 1.0) if len(self.x) <= MANY else (1.4, 0.5)
        x, y, style = frame.across(self.x), frame.down(self.y), frame.style
        yield Dots(x, y, radius * style.stroke, style.palette[self.ink], opacity)


@quiet
def limits(measure: str, centre: float, sizes: Array, sd: float) -> Array:
    """A row for each of the tails, over these sizes. `sd` is that of one patient, for a mean.

    A count's distribution function is inverted as if it were continuous, and a half is added, so
    that a count beyond a limit has a mid-p value beyond that tail, near enough.
    """
    if measure == "mean":
        return centre + special.ndtri(_TAILS) * sd / np.sqrt(sizes)
    if measure == "proportion":
        events = special.bdtrik(_TAILS, sizes, centre)
    else:
        events = special.pdtrik(_TAILS, centre * sizes)
    # In the billions the inversion fails, and the normal curve is exact enough.
    variance = centre * sizes * (1 - centre * (measure == "proportion"))
    events = np.where(
        np.isnan(events), centre * sizes + special.ndtri(_TAILS) * variance**0.5, events
    ).clip(0)
    found = (events + np.where(_TAILS > 0.5, 0.5, np.minimum(events, 0.5))) / sizes
    return np.minimum(found, 1) if measure == "proportion" else found


def funnel_page(kind: GroupsModel, scene: Scene) -> Page:
    if (found := findings(kind, scene)) is None:
        return waiting(kind, scene)
    measure, plain, groups = kind.analysis.measure, kind.plain, found.groups
    sizes, errors = np.array([(group.size, group.se) for group in groups]).T
    own, shrunken = np.array([kind.own_results()[g.row][0] for g in groups]), found.quantiles[:, 1]
    centre = found.typical if kind.standard is None else kind.standard
    sd = float(np.median(errors * np.sqrt(sizes)))
    names = {"rate": capitalised(Exposure(kind.analysis).noun), "observed_expected": "Expected"}
    x_axis = number_axis(names.get(measure, "Patients"), 0, sizes.max() * 1.04, PLAIN)
    x = np.geomspace(max(sizes.min() / 2, measure in ("proportion", "mean")), x_axis.high, 80)
    lines, at_each = (limits(measure, centre, some, sd) for some in (x, sizes))
    seen = np.concatenate([own, shrunken, [centre], np.median(at_each, axis=1)])
    margin, bounds = np.ptp(seen) / 20, (plain.scale.lower, plain.scale.upper)
    unit = Unit(plain.unit.factor, plain.unit.suffix)  # a ratio of 0 has its place too
    label = "Observed / expected" if measure == "observed_expected" else plain.label
    y = number_axis(label, seen.min() - margin, seen.max() + margin, unit, bounds, ticks=6)
    y_axis = Axis(y.label, y.low - (y.high - y.low) / 40, y.high, y.ticks)
    lines = lines.clip(2 * y.low - y.high, 2 * y.high - y.low)
    areas = [
        Area("neutral", np.append(x, x[::-1]), np.append(lines[i], lines[-1 - i, ::-1]), 0.13)
        for i in (0, 1)
    ]
    moves = zip(sizes, own, shrunken, strict=True) if len(groups) <= MANY else ()
    curves = [Curve("neutral", np.array([s, s]), np.array(ends), True) for s, *ends in moves]
    beyond = [(own < at_each[i]) | (own > at_each[-1 - i]) for i in (0, 1)]
    standing_out = np.argsort(-np.abs(found.chances - 0.5))
    labels = [
        Label("data", shortened(groups[i].name), sizes[i], own[i])
        for i in standing_out[beyond[1][standing_out]][:_MOST_LABELS]
    ]
    labels += [
        Label("data", text, x[-5], lines[row, -5], faint=True)
        for text, row in (("99.8%", 3), ("95%", 2))
    ]
    figure = Figure(
        f"Funnel plot of {plain.phrase}",
        x_axis,
        y_axis,
        tuple(areas),
        tuple(curves),
        tuple(labels),
        (Rule(centre, upright=False),),
        more_marks=(_Spots("data", sizes, own), _Spots("posterior", sizes, shrunken)),
    )
    far = [group for group, is_far in zip(groups, beyond[0], strict=True) if is_far]
    text = (
        f"Outside the 99.8% limits: {wording.named(far) or 'none'}. Outside the 95% limits: "
        f"{count(beyond[1].sum())} of {count(len(groups))}, where chance alone would put about "
        f"{PLAIN.number(len(groups) / 20, 2)}."
    )
    around = "the typical value" if kind.standard is None else plain.in_words(centre)
    note = (
        f"Grey: each {kind.noun} alone. Coloured: with the others. The limits are those of chance "
        f"alone, if every one were truly at {around}."
    )
    return Page(figure, text, note=note)
