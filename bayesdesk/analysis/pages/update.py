"""Prior, likelihood and posterior on one plot, and the axis and rules that other plots share."""

import math
from dataclasses import replace

import numpy as np

from bayesdesk.analysis.beliefs.stating import Part
from bayesdesk.analysis.capabilities import ExactData, Predicts
from bayesdesk.analysis.pages.density_plot import Layer, axis_for, extent, sketch, tail_read_out
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.result import PriorResult
from bayesdesk.analysis.scene import Scene, rounding_for
from bayesdesk.blocks.page import Page
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Bracket, Figure, Handle, Label, Rule
from bayesdesk.language import units
from bayesdesk.stats.distributions.hpd import Piece
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.scales import UNIT

_HANDLE_HELP = {
    "low": "Drag the lower end of your prior's range",
    "middle": "Drag to slide the whole prior",
    "high": "Drag the upper end of your prior's range",
    "value": "Drag this exact value",
}
_BAR = 0.08  # of the curve's height: clear of the handles, and under a normal's 95% ends
_NOTHING_YET = "Enter your data or state a prior, and the curves will be drawn here."
_ONE_SIDED = (
    "With a count of 0, the data alone leave a side open, so they have no curve of their own."
)


def update_page(scene: Scene) -> Page:
    """Prior, likelihood and posterior."""
    before, after, layers = scene.before, scene.after, []
    if not scene.has_data and only_implied(scene, scene.prior):
        return Page(text=_NOTHING_YET)
    likelihood = scene.data_alone(scene.start)
    row = scene.step_name(scene.stop)
    if (
        before
        and (scene.start or not only_implied(scene, scene.prior))
        and (scene.has_data or before is after or not after)
    ):
        label = f"Before {row}" if scene.start else "Prior"
        shaded = [] if scene.has_data else scene.pieces(before)
        layers.append(Layer("prior", label, before.distribution, shaded))
    elif after and not scene.has_data:
        layers.append(Layer("prior", "Prior", after.distribution, scene.pieces(after)))
    if likelihood:
        label = (
            "Data alone"
            if scene.moment is None or scene.clock
            else f"{units.capitalised(row)} alone"
        )
        layers.append(Layer("data", label, likelihood))
    if after and scene.has_data:
        label = "After the data" if scene.moment is None else f"After {row}"
        shaded = shaded_pieces(scene, after)
        layers.append(Layer("posterior", label, after.distribution, shaded))
    if not layers:
        return Page(text=_NOTHING_YET)
    handles = handles_of(scene.part) if scene.start == 0 and scene.part.name == scene.name else []
    axis = scene.held or shared_axis(scene, layers, [handle.x for handle in handles])
    whose = "After the data" if scene.has_data else "Prior"
    read_out = tail_read_out(after.distribution, scene.quantity, axis, whose) if after else None
    description = f"Prior, data and posterior for {scene.quantity.phrase}"
    handles = [handle for handle in handles if axis.low <= handle.x <= axis.high]
    figure = sketch(
        description, axis, layers, threshold_rules(scene, scene.name), handles, read_out
    )
    if after and scene.has_data and scene.quantity.contrast:
        figure = _with_headline(figure, scene, after)
    one_sided = scene.kind.capability(ExactData).is_one_sided(scene.name, scene.start, scene.stop)
    return Page(figure, note=_ONE_SIDED * (one_sided and scene.moment is None))


def shaded_pieces(scene: Scene, summary: Summary) -> list[Piece]:
    """For a comparison, the side that the headline is about; or else the credible interval."""
    if scene.quantity.contrast:
        return [(scene.claims[0].low, scene.claims[0].high)]
    return scene.pieces(summary)


def _with_headline(figure: Figure, scene: Scene, after: Summary) -> Figure:
    """With the shaded side's probability written on it, and the credible interval as a bar."""
    axis, claim = figure.x_axis, scene.claims[0]
    curve = next((c for c in figure.curves if c.role == "posterior" and not c.stems), None)
    if curve is None:
        return figure
    pieces, top = scene.pieces(after), min(curve.y.max(), 1.0)
    height = max(_BAR * top, 0.05)
    bars = [Bracket(low, high, height) for low, high in pieces]
    middle = float(axis.value(np.clip(axis.fraction(np.array(pieces[-1])), 0, 1).mean()))
    span = scene.interval(after, rounding_for(after, scene.quantity), brief=True)
    text = f"{scene.level} interval {span}"
    labels = [Label("posterior", text, middle, height, faint=True)]
    inside = (curve.x >= claim.low) & (curve.x <= claim.high)
    if inside.any():
        along, y = axis.fraction(curve.x[inside]), curve.y[inside] + 1e-9
        weights = y * np.gradient(axis.fraction(curve.x))[inside]
        centre = float(axis.value(np.average(along, weights=weights)))
        under = min(float(np.interp(centre, curve.x, curve.y)), 1.0)
        # "3% lower with the drug" would be read as the size of the effect.
        is_benefit = claim.caption.endswith("benefit")
        text = f"{scene.lead_chance} {'benefit' if is_benefit else 'probability'}"
        height = 0.36 * under if under > 0.6 else under  # inside, or else pointing at a tail
        labels.append(Label("posterior", text, centre, height, of_area=under > 0.6))
    return replace(figure, labels=(*figure.labels, *labels), more_marks=tuple(bars))


def only_implied(scene: Scene, prior: PriorResult) -> bool:
    """Whether the prior is the default's shadow on a difference. That has a spike at 0, from risks
    near 0% and 100% which the data rule out, and beside them it would pass for a sceptic's."""
    contrast, stated = scene.quantity.contrast, prior.stated
    implied = bool(contrast and contrast.directions) and scene.name not in stated
    return implied and stated == scene.kind.presets()[0].beliefs


def handles_of(part: Part) -> list[Handle]:
    return [Handle(grip, x, _HANDLE_HELP[grip]) for grip, x in part.grips().items()]


def threshold_rules(scene: Scene, name: str) -> list[Rule]:
    kind = scene.kind
    quantity = kind.quantities.get(name) or kind.capability(Predicts).future_quantity()
    return [
        Rule(value, f"Threshold {quantity.in_words(value, brief=True)}", grip=f"{name} {index}")
        for index, value in enumerate(scene.kind.thresholds(name))
    ] + (neutral_rule(scene) if name == scene.name else [])


def neutral_rule(scene: Scene) -> list[Rule]:
    contrast = scene.quantity.contrast
    return [Rule(contrast.neutral, sides=contrast.sides)] if contrast else []


def shared_axis(scene: Scene, layers: list[Layer], also: list[float]) -> Axis:
    quantity = scene.quantity
    results = [layer for layer in layers if layer.role == "posterior"]
    if scene.view.zoom and results:
        return axis_for(quantity, [extent(layer.distribution, quantity) for layer in results])
    shown = [layer.distribution for layer in layers]
    if scene.moment is not None and not scene.view.zoom:
        # The axis of the whole story, so that the curves move and the axis does not.
        ends = (scene.prior.summary(scene.name, upto) for upto in (0, scene.result.rows))
        shown = [summary.distribution for summary in ends if summary] + shown[-1:]
    pieces = [extent(each, quantity) for each in shown]
    if results:
        # A far wider prior or likelihood would leave the answer a spike, so it runs off the plot.
        # A proportion's own prior stays, as its handles must be within reach.
        stated = all(scene.prior.stated != preset.beliefs for preset in scene.kind.presets())
        most = 12.0 if stated and len(layers) < 4 and scene.name in scene.prior.stated else 4.5
        most = math.inf if stated and quantity.scale is UNIT else most
        least = max(width_of(extent(layer.distribution, quantity), quantity) for layer in results)
        kept = [piece for piece in pieces if width_of(piece, quantity) / most <= least]
        if least > 0 and len(kept) < len(pieces):
            pieces, also = [_widened(piece, quantity) for piece in kept], []
    marks = [
        *also,
        *scene.kind.thresholds(scene.name),
        *(rule.value for rule in neutral_rule(scene)),
    ]
    return axis_for(quantity, pieces + [(x, x) for x in marks])


def width_of(piece: Piece, quantity: Quantity) -> float:
    """On the quantity's axis. An end of a vague range may have underflowed to 0."""
    low, high = piece
    if quantity.unit.ratio:
        return math.log(high / low) if low > 0 else math.inf
    return high - low


def _widened(piece: Piece, quantity: Quantity) -> Piece:
    margin = width_of(piece, quantity) / 4
    if quantity.unit.ratio:
        return piece[0] * math.exp(-margin), piece[1] * math.exp(margin)
    return piece[0] - margin, piece[1] + margin
