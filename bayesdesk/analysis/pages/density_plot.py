"""Drawing several distributions of one quantity on shared axes."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from bayesdesk.analysis.quantity import Quantity
from bayesdesk.figures.axes import Axis, number_axis, round_step
from bayesdesk.figures.figure import Area, Curve, Figure, Handle, Label, Role, Rule, Side
from bayesdesk.frozen import frozen
from bayesdesk.language.units import Rounding, probability
from bayesdesk.stats.distributions.distribution import Continuous, Distribution, Points
from bayesdesk.stats.distributions.hpd import Piece
from bayesdesk.stats.numerics.arrays import Array, quiet

_EXTENT = np.array([0.001, 0.02, 0.25, 0.75, 0.98, 0.999])
_BODY = np.linspace(0.08, 0.92, 13)
_EVEN = np.linspace(0, 1, 61)
_NEAR = np.outer([-1, 1], [1e-9, 1e-3, 2.5e-3, 5e-3, 8e-3, 0.012, 0.024, 0.04]).ravel()
_HEADROOM = 1.2  # for the labels above the tallest curve
_MOST_BARS = 120
_SHADE = {"prior": 0.12, "posterior": 0.24}


@frozen
class Layer:
    role: Role
    label: str
    distribution: Distribution
    shaded: Iterable[Piece] = ()
    faint: bool = False
    ink: str = ""  # if it is not that of the figure


@lru_cache(maxsize=128)  # during a drag, most distributions are the same objects as before
def extent(distribution: Distribution, quantity: Quantity) -> Piece:
    """The stretch worth showing: nearly all the mass, but not all of a very long tail."""
    if isinstance(distribution, Points) and not distribution.counts:
        low, high = distribution.values.min(), distribution.values.max()
        least = low / 1.1 if quantity.unit.ratio else -np.inf
        return max(low - (high - low) / 20, least), high + (high - low) / 20
    x = distribution.quantile(_EXTENT)
    x = np.log(np.clip(x, 1e-6, 1e6)) if quantity.unit.ratio else x
    reach = 4 * (x[3] - x[2]) or np.inf
    ends = np.array([max(x[0], min(x[1], x[2] - reach)), min(x[5], max(x[4], x[3] + reach))])
    low, high = (np.exp(ends) if quantity.unit.ratio else ends).tolist()
    return low, high


def axis_for(quantity: Quantity, pieces: list[Piece], counts: bool = False) -> Axis:
    low, high = min(piece[0] for piece in pieces), max(piece[1] for piece in pieces)
    low, high = max(low, -1e150), min(high, 1e150)
    if counts:
        axis = number_axis(quantity.label, low, high + (low == high), quantity.unit, least_step=1)
        ticks = tuple(tick for tick in axis.ticks if low <= tick[0] <= high)
        margin = max(0.7, (high - low) / 50)
        return Axis(axis.label, low - margin, high + margin, ticks)
    bounds = quantity.scale.lower, quantity.scale.upper
    if high - low > 0.6 * (bounds[1] - bounds[0]):
        low, high = bounds
    margin = 0 if quantity.unit.ratio else (high - low) / 25  # room to drag the prior outwards
    return number_axis(quantity.label, low - margin, high + margin, quantity.unit, bounds)


def sketch(
    description: str,
    axis: Axis,
    layers: list[Layer],
    rules: Iterable[Rule] = (),
    handles: Iterable[Handle] = (),
    read_out: Callable[[float], str] | None = None,
) -> Figure:
    """Densities share one scale and exact values another, each filling the figure's height."""
    splits = [layer.distribution.split() for layer in layers]
    outlines = [_outline(curve, share, axis) if curve else None for _, curve, share in splits]
    tallest = max((outline[2] for outline in outlines if outline), default=0.0)
    heaviest = max(
        (points.distinct[1].max() * (1 - share) for points, _, share in splits if points), default=0
    )
    areas: list[Area] = []
    curves: list[Curve] = []
    labels: list[Label] = []
    names: dict[Curve, int] = {}  # which of the labels a density has
    tops: dict[Curve, int] = {}  # and which the tops of a set of bars have
    stems = [i for i, (points, _, _) in enumerate(splits) if points and not points.counts]
    for index, (layer, (points, _, share), outline) in enumerate(
        zip(layers, splits, outlines, strict=True)
    ):
        text, spot = layer.label, None
        if outline:
            x, y, top = outline
            # Beside a far taller curve this one would lie along the axis: enlarge it, and say so.
            is_low = text and 1e-9 * tallest < top < tallest / 12
            boost = round_step(tallest / top / 5) if is_low else 1
            text += f" (height ×{boost:,.0f})" if boost > 1 else ""
            y = np.minimum(y * boost / (tallest or 1), 1.5)
            curves.append(Curve(layer.role, x, y, layer.faint, ink=layer.ink))
            if not layer.faint and layer.role != "data":
                if layer.role == "posterior" or len(layers) == 1:  # two tints of one ink would blur
                    areas.append(_under(layer, x, y, (x[0], x[-1]), 0.07))
                areas += [_under(layer, x, y, piece, _SHADE[layer.role]) for piece in layer.shaded]
            spot = _label_spot(axis, x, y)
            if layer.label and not points:
                names[curves[-1]] = len(labels)
        if points:
            x, y = points.distinct[0], points.distinct[1] * (1 - share) / (heaviest or 1)
            seen = (x >= axis.low) & (x <= axis.high)
            x, y = x[seen], y[seen]
            if points.counts:
                _draw_counts(layer, x, y, areas, curves)
                if len(x) and layer.label and not outline:
                    tops[Curve(layer.role, x, y)] = len(labels)
            else:  # stems at the same value stand side by side
                offset = (stems.index(index) - (len(stems) - 1) / 2) * min(0.012, 0.03 / len(stems))
                x = axis.value(axis.fraction(x) + offset)
                curves.append(Curve(layer.role, x, y, layer.faint, stems=True, ink=layer.ink))
            if len(x) and (spot is None or share < 0.5):
                spot = _label_spot(axis, x, y, points.counts)
        if spot and layer.label:
            labels.append(
                Label(layer.role, text, *spot, faint=layer.faint, leeway=0.6, ink=layer.ink)
            )
    if len(curves) > 3 and not heaviest:  # most tops will be hidden behind other curves
        for curve, index in names.items():
            labels[index] = _in_the_open(labels[index], curve, curves)
    if len(tops) > 1:
        for curve, index in tops.items():
            labels[index] = _in_the_open(labels[index], curve, list(tops))
    if heaviest and not tallest:
        step = round_step(heaviest / 6)
        values = np.arange(0, min(heaviest * 1.1, 1.001), step).tolist()
        ticks = tuple((value / heaviest, f"{value * 100:.6g}%") for value in values)
        y_axis = Axis("Probability", 0, _HEADROOM, ticks)
    else:
        y_axis = Axis("Plausibility", 0, _HEADROOM)
    marks = tuple(areas), tuple(curves), tuple(labels), tuple(rules), tuple(handles)
    return Figure(description, axis, y_axis, *marks, read_out)


@lru_cache(maxsize=32)
@quiet
def _outline(curve: Continuous, share: float, axis: Axis) -> tuple[Array, Array, float]:
    """Points along the density, and its height for scaling, which ignores an infinite spike."""
    marks = curve.quantile(np.concatenate([_EXTENT[[0, -1]], _BODY]))
    low, high = np.clip(axis.fraction(marks[:2]), 0, 1)
    spots = [_EVEN, low + (high - low) * (1.3 * _EVEN - 0.15), (low + (high - low) * _EVEN)[1:-1]]
    if not curve.log_concave:  # it may have narrow peaks anywhere
        spots.append(axis.fraction(curve.quantile(_EVEN[1:-1])))
    for limit in curve.limits:  # it may be cut off here, or shoot up
        spots.append(axis.fraction(limit) + _NEAR)
    fractions = np.sort(np.concatenate(spots).clip(1e-7, 1 - 1e-7))
    x = axis.value(fractions[np.append(True, fractions[1:] > fractions[:-1])])  # each one once
    y = np.nan_to_num(share * curve.density(x) * (x if axis.log else 1), posinf=1e300)
    # The height that matters is the mean one across the body's slices, which no spike upsets.
    slices = np.diff(axis.fraction(marks[2:])) * (
        np.log(axis.high / axis.low) if axis.log else axis.high - axis.low
    )
    return x, y, float(np.fmin(y.max(), 1.2 * share * (_BODY[1] - _BODY[0]) / slices.min()))


def _under(layer: Layer, x: Array, y: Array, piece: Piece, strength: float) -> Area:
    low, high = max(piece[0], x[0]), min(max(piece[1], x[0]), x[-1])
    xs = np.concatenate([[min(low, high)] * 2, x[(x > low) & (x < high)], [high, high]])
    ys = np.interp(xs, x, y)
    ys[0] = ys[-1] = 0
    return Area(layer.role, xs, ys, strength, layer.ink)


def _label_spot(axis: Axis, x: Array, y: Array, level_top: bool = True) -> tuple[float, float]:
    """The top of the curve; on a level top, a quarter of the way along, clear of the others."""
    y = np.minimum(y, 1.0)
    top = (y >= y.max() * (0.999 if level_top else 1)).nonzero()[0]
    first, last = axis.fraction(x[top[[0, -1]]])
    if level_top and last - first > 0.5 and len(top) == top[-1] - top[0] + 1:
        return float(axis.value(first + (last - first) / 6)), float(y.max())
    return float(x[y.argmax()]), float(y.max())


def _in_the_open(label: Label, curve: Curve, curves: list[Curve]) -> Label:
    """Unless its top is the highest thing there, the label goes where the curve stands clearest."""
    x, y = curve.x, np.minimum(curve.y, 1.0)
    others = np.max([np.interp(x, c.x, c.y) for c in curves if c is not curve], axis=0)
    top, best = y.argmax(), (y - others).argmax()
    if y[top] > others.max() * 0.95 or y[best] < others[best] + 0.02:
        return label
    side: Side = "left" if x[best] < x[others.argmax()] else "right"
    return replace(label, x=float(x[best]), y=float(y[best]), side=side)


def _draw_counts(layer: Layer, x: Array, y: Array, areas: list[Area], curves: list[Curve]) -> None:
    if not len(x):
        return
    if len(x) > _MOST_BARS:
        kept = np.unique(np.append(np.linspace(0, len(x) - 1, 600).astype(int), y.argmax()))
        x, y = x[kept], y[kept]
        curves.append(Curve(layer.role, x, y, layer.faint, ink=layer.ink))
        areas += [_under(layer, x, y, piece, 0.3) for piece in layer.shaded]
    elif not layer.shaded:
        edges = (x[:, None] + [-0.5, 0.5]).ravel()
        curves.append(Curve(layer.role, edges, y.repeat(2), layer.faint, ink=layer.ink))
    else:
        inside = np.any([(x >= low) & (x <= high) for low, high in layer.shaded], axis=0)
        for chosen, strength in ((inside, 0.75), (~inside, 0.28)):
            corners = (x[chosen, None] + [-0.42, -0.42, 0.42, 0.42]).ravel()
            areas.append(
                Area(layer.role, corners, (y[chosen, None] * [0, 1, 1, 0]).ravel(), strength)
            )


def tail_read_out(
    distribution: Distribution, quantity: Quantity, axis: Axis, whose: str
) -> Callable[[float], str]:
    """What the pointer is told about a position on the axis."""

    def read_out(x: float) -> str:
        if isinstance(distribution, Points):
            values, weights = distribution.distinct
            nearest = np.abs(values - x).argmin()
            value, below = values[nearest], distribution.cdf(values[nearest, None])[0]
            return (
                f"{whose}: exactly {quantity.unit.exact(value, 8)}, {probability(weights[nearest])}"
                f"  ·  that or less, {probability(below)}"
            )
        x = axis.snap(x)
        below = float(distribution.cdf(np.array([x]))[0])
        value = Rounding(quantity.unit, 0, 0, 6)(x)
        return f"{whose}: {probability(below)} below {value}, {probability(1 - below)} above"

    return read_out
