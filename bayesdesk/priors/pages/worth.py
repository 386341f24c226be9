"""What a prior is worth in patients, and how it looks on other scales."""

from dataclasses import replace

import numpy as np

from bayesdesk.analysis.pages.density_plot import Layer, axis_for, extent, sketch, tail_read_out
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page, Table
from bayesdesk.language import units
from bayesdesk.language.units import PLAIN, Rounding, capitalised
from bayesdesk.priors import worth
from bayesdesk.stats.distributions.rescaling import change_of_variable
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT

# Of a prior's beliefs. In a regression, each needs a fit of its own.
_MOST_WEIGHED, _MOST_IN_WINDOW = 8, 3
_METHODS = {
    "moments": "Moments match the mean and SD (a + b for a beta), and undervalue a mixture.",
    "ELIR": "ELIR averages the curvature; it is 0 for a flat prior, and does not exist for some.",
    "width": "Width asks how much data like yours would give as narrow an interval.",
}


def worth_page(scene: Scene) -> Page:
    result, rows = scene.result, list[tuple[str, ...]]()
    in_focus = scene.in_focus(_MOST_IN_WINDOW if scene.hurried else _MOST_WEIGHED)
    for prior in result.priors:
        for name in in_focus if prior is scene.prior else prior.beliefs:
            quantity = scene.kind.quantities[name]
            several = len(prior.beliefs) > 1
            if (
                prior is not scene.prior
                and name != scene.part.name
                and scene.part.name in prior.beliefs
            ):
                continue  # of the other priors, only the belief that is in the editor
            is_shared = prior.stated[name] == scene.prior.stated.get(name)
            if several and is_shared and prior is not scene.prior and name != scene.part.name:
                continue
            moments, elir = worth.by_moments(prior, name), worth.by_elir(prior, name)
            width = (
                None if moments is not None else worth.by_precision(result, prior, name, scene.stop)
            )
            share = worth.share_from_prior(result, prior, name, scene.stop)
            unknown = scene.has_data and (moments, elir, width, share) == (None,) * 4
            if several and unknown and not quantity.contrast:
                continue
            alone = len(in_focus) == 1 and name == scene.part.name
            about = "" if alone else f": {quantity.short or quantity.label}"
            rows.append((
                prior.prior.name + about,
                _size(moments),
                "none" if elir is not None and elir < 0 else _size(elir),
                _size(width),
                "–" if share is None else units.probability(share, certain=True),
            ))  # fmt: skip
    # Each method has a column of its own, unless it applies to no row.
    used = [at for at in (1, 2, 3) if any(row[at] != "–" for row in rows)]
    headings = ("Prior", *(f"Worth, by {method}" for method in _METHODS), "Share of the answer")
    headings, *rows = (tuple(line[at] for at in (0, *used, 4)) for line in (headings, *rows))
    counted = scene.kind.size_label.lower()
    note = [f"Worth is the amount of data, in {counted}, that would be as informative."]
    note += [text for at, text in enumerate(_METHODS.values(), 1) if at in used]
    table = Table(headings, tuple(rows))
    return Page(text=worth_in_words(scene, scene.part.name), table=table, note=" ".join(note))


def _size(amount: float | None) -> str:
    if amount is None:
        return "–"
    return "unlimited" if amount > 1e15 else units.count(amount) if amount > 99 else f"{amount:.1f}"


def worth_in_words(scene: Scene, name: str) -> str:
    share = worth.share_from_prior(scene.result, scene.prior, name, scene.stop)
    if share is None and scene.has_data:
        phrase = scene.kind.quantities[name].phrase
        return f"The data give no direct estimate of {phrase}, to weigh the prior against."
    if share is None:
        return "Once there are data, this says how much of the answer comes from the prior."
    phrase = scene.kind.quantities[name].phrase
    found = worth.worth_beside_data(scene.result, scene.prior, name, scene.stop)
    method = f" ({found.method})" if found and found.method and 0 < share < 1 else ""
    return (
        f"For {phrase}, “{scene.prior.prior.name}” supplies {units.probability(share, True)} of "
        f"the information{method}, and the data supply {units.probability(1 - share, True)}."
    )


def scales_page(scene: Scene) -> Page:
    name, quantity = scene.part.name, scene.part.parameter
    summary = scene.prior.summary(name, 0)
    belief = summary.distribution if summary else scene.prior.beliefs[name]
    if not belief.proper:
        return Page(
            text="A prior that is flat without end cannot be drawn. Give it a range to see it here."
        )
    if quantity.scale is UNIT:
        views = [("the odds", POSITIVE), ("the log odds", REAL)]
    elif quantity.scale is POSITIVE:
        views = [(f"log of {quantity.phrase}", REAL)]
    elif stored := quantity.unit.stored_as:
        return Page(text=f"A belief about {quantity.phrase} is always on the {stored} scale.")
    else:
        return Page(text=f"{capitalised(quantity.phrase)} has only the one natural scale.")
    shown = [(replace(quantity, unit=replace(quantity.unit, ratio=False)), belief)]
    shown += [
        (Quantity(phrase, scale, PLAIN), change_of_variable(belief, quantity.scale, scale))
        for phrase, scale in views
    ]
    figures, (low, high) = [], belief.quantile(np.array([0.25, 0.75])).tolist()
    is_spike = quantity.scale is POSITIVE and high > 200 * low > 0
    for each, distribution in shown[is_spike:]:
        interval = Summary(distribution, scene.analysis.level, ()).interval
        axis = axis_for(each, [extent(distribution, each)])
        label = Rounding(each.unit, *interval).short_span(*interval)
        read_out = tail_read_out(distribution, each, axis, "Prior")
        layer = Layer("prior", label, distribution, [interval])
        figures.append(sketch(f"The prior, as {each.phrase}", axis, [layer], read_out=read_out))
    note = (
        f"These are one prior, with the same {scene.level} shaded. A prior that is flat on one "
        "scale has a "
        "peak on another, so “flat” never means “knowing nothing”."
    )
    if is_spike:
        note = "This prior is so wide that on its own scale it is a spike at 0 with a long tail."
    return Page(figures[0], more_figures=tuple(figures[1:]), note=note)
