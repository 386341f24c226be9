"""The posterior predictive distribution, as a page."""

from dataclasses import replace

import numpy as np

from bayesdesk.analysis.capabilities import Predicts
from bayesdesk.analysis.pages.density_plot import Layer, axis_for, extent, sketch, tail_read_out
from bayesdesk.analysis.pages.update import threshold_rules
from bayesdesk.analysis.scene import Scene, rounding_for
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Page
from bayesdesk.figures.figure import Curve, Figure, Label
from bayesdesk.language import units
from bayesdesk.language.grammar import about
from bayesdesk.stats.distributions.distribution import Points
from bayesdesk.stats.distributions.summary import Summary


def predict_page(scene: Scene) -> Page:
    quantity = scene.kind.capability(Predicts).future_quantity()
    help = "Optional: a result whose chance of being exceeded you want to know."
    place = "thresholds", "predictive", 0
    threshold = Field(place, "Threshold", "number", help, quantity.unit, optional=True)
    fields = (*scene.kind.capability(Predicts).future_fields(), threshold)
    if scene.analysis.future is None:
        return Page(text="Fill in what you want to predict.", fields=fields)
    after = scene.prior.summary("predictive", scene.stop)
    if after is None:
        return Page(text="Too little is known yet to predict anything.", fields=fields)
    label = "From prior and data" if scene.has_data else "From the prior alone"
    layers = []
    if around := scene.kind.capability(Predicts).predicted_around():
        label = quantity.short
    if before := scene.has_data and scene.prior.summary("predictive", scene.start):
        name = f"Before row {scene.stop:,}" if scene.start else "From the prior alone"
        layers.append(Layer("prior", name, before.distribution))
    layers.append(
        Layer(
            "posterior" if scene.has_data or around else "prior",
            label,
            after.distribution,
            scene.pieces(after),
        )
    )

    counts = isinstance(after.distribution, Points) and after.distribution.counts
    pieces = [extent(layer.distribution, quantity) for layer in layers]
    reach = 0 if scene.view.zoom else 6 * (pieces[-1][1] - pieces[-1][0])
    if len(pieces) > 1 and pieces[0][1] - pieces[0][0] >= reach:
        pieces, layers = pieces[1:], layers[bool(around) :]  # it would be a flat line
    axis = scene.held or axis_for(quantity, pieces + [(t, t) for t in after.thresholds], counts)
    read_out = tail_read_out(after.distribution, quantity, axis, "Prediction")
    figure = sketch(
        quantity.label, axis, layers, threshold_rules(scene, "predictive"), (), read_out
    )
    if around and (average := scene.prior.summary(around[0], scene.stop)):
        figure = _with_interval(figure, average, around[1])
    note = "A prediction allows both for chance and for what is still unknown."
    return Page(figure, prediction_in_words(scene, after), note=note, fields=fields)


def _with_interval(figure: Figure, average: Summary, name: str) -> Figure:
    """As a bar: its density would be a spike that flattened the patient's."""
    height = np.full(2, 0.12)
    bar = Curve("neutral", np.array(average.interval), height)
    dot = Curve("neutral", np.array([average.median]), height[:1], dots=True)
    label = Label("neutral", name, average.median, 0.15)
    return replace(figure, curves=(*figure.curves, bar, dot), labels=(*figure.labels, label))


def prediction_in_words(
    scene: Scene, summary: Summary, with_average: bool = True, lead: str = ""
) -> str:
    quantity = scene.kind.capability(Predicts).future_quantity()
    write, distribution = rounding_for(summary, quantity), summary.distribution
    level = ("at least " if isinstance(distribution, Points) else "") + units.a_or_an(scene.level)
    text = (
        f"{lead or units.capitalised(quantity.phrase)} should be {about(write(summary.median))}. "
        f"There is {level} probability that it will be {scene.interval(summary, write)}"
    )
    if summary.thresholds:
        chance = units.a_or_an(units.probability(summary.above[0]))
        threshold = quantity.unit.exact(summary.thresholds[0])
        text += f", and {chance} probability that it will be more than {threshold}"
    around = scene.kind.capability(Predicts).predicted_around()
    if around and with_average and (average := scene.prior.summary(around[0], scene.stop)):
        span = scene.interval(average, rounding_for(average, scene.kind.quantities[around[0]]))
        text += f". {around[1]} is known more closely: {span}"
    return text + "."
