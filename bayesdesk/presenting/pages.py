"""The tabs that every kind has: Update, Compare priors and Predict."""

from bayesdesk.analyses.scene import Scene, rounding_for
from bayesdesk.analyses.stating import Part
from bayesdesk.display import units
from bayesdesk.display.axes import Axis
from bayesdesk.display.blocks import Handle, Page, Rule, Table
from bayesdesk.display.fields import Field
from bayesdesk.presenting.sketch import Layer, axis_for, extent, sketch, tail_read_out
from bayesdesk.stats.points import Points
from bayesdesk.stats.summary import Summary

_HANDLE_HELP = {
    "low": "Drag the lower end of your prior's range",
    "middle": "Drag to slide the whole prior",
    "high": "Drag the upper end of your prior's range",
    "value": "Drag this exact value",
}


def update_page(scene: Scene, held: Axis | None) -> Page:
    """Prior, likelihood and posterior. `held` keeps the axis still during a drag."""
    before, after, layers = scene.before, scene.after, []
    likelihood = scene.kind.likelihood(scene.name, scene.start, scene.stop)
    row = f"row {scene.stop:,}"
    if before and (scene.has_data or before is after or not after):
        label = f"Before {row}" if scene.start else "Prior"
        shaded = [] if scene.has_data else scene.pieces(before)
        layers.append(Layer("prior", label, before.distribution, shaded))
    elif after:
        layers.append(Layer("prior", "Prior", after.distribution, scene.pieces(after)))
    if likelihood:
        label = "Data alone" if scene.moment is None else f"{units.capitalised(row)} alone"
        layers.append(Layer("data", label, likelihood))
    if after and scene.has_data:
        label = "Posterior" if scene.moment is None else f"After {row}"
        layers.append(Layer("posterior", label, after.distribution, scene.pieces(after)))
    if not layers:
        return Page(text="There is nothing to draw until there is a prior with a range, or data.")
    handles = _handles(scene) if scene.start == 0 else []
    axis = held or _axis(scene, layers, [handle.x for handle in handles])
    whose = "Posterior" if scene.has_data else "Prior"
    read_out = tail_read_out(after.distribution, scene.quantity, axis, whose) if after else None
    description = f"Prior, data and posterior for {scene.quantity.phrase}"
    handles = [handle for handle in handles if axis.low <= handle.x <= axis.high]
    return Page(sketch(description, axis, layers, _rules(scene, scene.name), handles, read_out))


def _handles(scene: Scene) -> list[Handle]:
    part = Part.in_view(scene.analysis.priors, scene.kind.quantities, scene.view)
    if part.name != scene.name:
        return []
    return [Handle(grip, x, _HANDLE_HELP[grip]) for grip, x in part.grips().items()]


def _rules(scene: Scene, name: str) -> list[Rule]:
    unit = (scene.kind.quantities.get(name) or scene.kind.future_quantity()).unit
    return [
        Rule(value, f"Threshold {unit.number(value)}{unit.symbol}", grip=f"{name} {index}")
        for index, value in enumerate(scene.kind.thresholds(name))
    ]


def _axis(scene: Scene, layers: list[Layer], also: list[float]) -> Axis:
    quantity = scene.quantity
    results = [layer for layer in layers if layer.role == "posterior"]
    if scene.view.zoom and results:
        return axis_for(quantity, [extent(layer.distribution, quantity) for layer in results])
    shown = [layer.distribution for layer in layers]
    if scene.moment is not None and not scene.view.zoom:
        # The axis of the whole story, so that the curves move and the axis does not.
        ends = (scene.prior.summary(scene.name, upto) for upto in (0, scene.result.rows))
        shown = [summary.distribution for summary in ends if summary] + shown[-1:]
    marks = [(x, x) for x in (*also, *scene.kind.thresholds(scene.name))]
    return axis_for(quantity, [extent(each, quantity) for each in shown] + marks)


def compare_page(scene: Scene, held: Axis | None) -> Page:
    layers, rows = [], []
    thresholds = scene.kind.thresholds(scene.name)[:1]
    for prior in scene.result.priors:
        name, faint = prior.prior.name, prior is not scene.prior
        before, after = prior.summary(scene.name, 0), prior.summary(scene.name, scene.stop)
        if before:
            layers.append(Layer("prior", shortened(name), before.distribution, faint=faint))
        if after and scene.has_data:
            label = f"{shortened(name)} + data"
            layers.append(Layer("posterior", label, after.distribution, faint=faint))
        if after is None:
            rows.append((name, "no answer", *[""] * (1 + len(thresholds))))
            continue
        write = rounding_for(after, scene.quantity)
        chances = [scene.chance(after.above[0], t, prior=prior) for t in thresholds]
        spans = scene.interval(after, write, brief=True)
        rows.append((name, write.short(after.median), spans, *chances))
    unit = scene.quantity.unit
    headings: tuple[str, ...] = ("Prior", "Median", f"{scene.level} interval")
    headings += tuple(f"Above {unit.number(t)}{unit.symbol}" for t in thresholds)
    note = f"Each row is the answer under that prior. The intervals are {scene.interval_name}."
    if len(rows) == 1:
        note = "Add a second prior, such as a sceptic's, to see how much the answer depends on it."
    figure = None
    if layers:
        layers.sort(key=lambda layer: not layer.faint)
        axis = held or _axis(scene, layers, [])
        after = scene.after
        whose = shortened(scene.prior.prior.name)
        read_out = tail_read_out(after.distribution, scene.quantity, axis, whose) if after else None
        description = f"Every prior and its posterior for {scene.quantity.phrase}"
        figure = sketch(description, axis, layers, _rules(scene, scene.name), (), read_out)
    return Page(figure, table=Table(headings, tuple(rows), chosen=scene.index), note=note)


def shortened(name: str) -> str:
    return name if len(name) <= 24 else name[:23] + "…"


def predict_page(scene: Scene, held: Axis | None) -> Page:
    quantity = scene.kind.future_quantity()
    threshold = Field(
        ("thresholds", "predictive", 0),
        "Threshold",
        "number",
        "Optional: a result whose chance of being exceeded you want to know.",
        quantity.unit,
        optional=True,
    )
    fields = (*scene.kind.future_fields(), threshold)
    after = scene.prior.summary("predictive", scene.stop)
    if after is None:
        waiting = scene.analysis.future is None
        text = (
            "Fill in what you want to predict."
            if waiting
            else "There is no answer to predict from."
        )
        return Page(text=text, fields=fields)
    layers = []
    before = scene.prior.summary("predictive", scene.start) if scene.has_data else None
    if before:
        label = f"Before row {scene.stop:,}" if scene.start else "From the prior alone"
        layers.append(Layer("prior", label, before.distribution))
    label = "From prior and data" if scene.has_data else "From the prior alone"
    layers.append(Layer("posterior", label, after.distribution, scene.pieces(after)))
    counts = isinstance(after.distribution, Points) and after.distribution.counts
    pieces = [
        extent(layer.distribution, quantity) for layer in layers[-1 if scene.view.zoom else 0 :]
    ]
    axis = held or axis_for(quantity, pieces + [(t, t) for t in after.thresholds], counts)
    read_out = tail_read_out(after.distribution, quantity, axis, "Prediction")
    figure = sketch(quantity.label, axis, layers, _rules(scene, "predictive"), (), read_out)
    note = (
        "This allows both for chance and for what is still unknown about " + scene.quantity.phrase
    )
    return Page(figure, prediction_in_words(scene, after), note=note + ".", fields=fields)


def prediction_in_words(scene: Scene, summary: Summary) -> str:
    quantity = scene.kind.future_quantity()
    write, distribution = rounding_for(summary, quantity), summary.distribution
    counts = isinstance(distribution, Points)
    level = ("at least " if counts else "") + units.a_or_an(scene.level)
    text = (
        f"{units.capitalised(quantity.phrase)} should be about {write(summary.median)}. There is "
        f"{level} probability that it will be {scene.interval(summary, write)}"
    )
    if summary.thresholds:
        threshold = summary.thresholds[0]
        impossible = isinstance(distribution, Points) and threshold >= distribution.values[-1]
        chance = units.a_or_an(units.probability(summary.above[0], impossible))
        text += (
            f", and {chance} probability that it will be more than {quantity.unit.exact(threshold)}"
        )
    return text + "."
