"""Prior–data conflict, and batches that disagree: the page, and the answer's warnings."""

from dataclasses import replace

from bayesdesk.analysis.capabilities import ExactData
from bayesdesk.analysis.pages.control_chart import unusual_row
from bayesdesk.analysis.pages.density_plot import Layer, axis_for, extent, sketch
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page
from bayesdesk.figures.figure import Rule
from bayesdesk.language import units
from bayesdesk.language.units import PLAIN, Rounding
from bayesdesk.priors.conflict import (
    DISAGREEING,
    SURPRISING,
    Conflict,
    OwnChecks,
    batch_disagreement,
    conflict,
    one_in,
)
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.scales import POSITIVE


def conflict_page(scene: Scene) -> Page:
    name, quantity = scene.part.name, scene.part.parameter
    found, batches = conflict(scene.result, scene.prior, name, scene.stop), batches_in_words(scene)
    if found is None:
        why = (
            "it is flat without end, so it predicts nothing"
            if scene.has_data
            else "there are no data yet"
        )
        if scene.has_data and scene.prior.beliefs[name].proper:
            why = f"they give no direct estimate of {quantity.phrase}"
        return Page(text=f"The prior cannot be checked against the data: {why}. {batches}")
    predictive, seen, counts = found.picture
    label = (
        f"Events that the prior expected, for {quantity.phrase}"
        if counts
        else f"Estimate of {quantity.phrase}"
    )
    shown = Quantity(label, POSITIVE, PLAIN) if counts else replace(quantity, phrase=label)
    axis = axis_for(shown, [extent(predictive, shown), (seen, seen)], counts)
    expected = Summary(predictive, scene.analysis.level, ()).interval
    layer = Layer("prior", "What the prior expected", predictive, [expected])
    write = Rounding(shown.unit, *((0, 0, 9) if counts else expected))
    # With a count of 0 the data give no estimate by themselves, so a weak prior is in this one.
    one_sided = not counts and scene.kind.capability(ExactData).is_one_sided(name, 0, scene.stop)
    rule = Rule(seen, f"{'Estimated' if one_sided else 'Seen'}: {write.short(seen)}", strong=True)
    figure = sketch(label, axis, [layer], [rule])
    what = f"{write.short(seen)} {'were' if counts and seen != 1 else 'was'} seen"
    what = f"a weak prior and the data give {write.short(seen)}" if one_sided else what
    span = write(expected[0]) if expected[0] == expected[1] else write.span(*expected)
    text = (
        f"{conflict_in_words(found, quantity)} It expected "
        f"{span}{(' event' if expected[1] == 1 else ' events') * counts}, and {what}."
    )
    approximate = "" if found.exact else "This takes the data as one normal estimate. "
    return Page(figure, text, note=approximate + batches, warns=found.p_value < SURPRISING)


def conflict_in_words(found: Conflict, quantity: Quantity) -> str:
    if found.p_value >= SURPRISING:
        return (
            f"The data do not surprise the prior about {quantity.phrase} "
            f"({units.p_value(found.p_value)})."
        )
    low, high = found.tails
    tail = min(low, high)
    how = f"this {'low' if low < high else 'high'} {one_in(tail)}"
    if 2 * tail >= SURPRISING:
        how = f"this far from its peaks {one_in(found.p_value)}"
    return f"The data surprise the prior about {quantity.phrase}: it expects a result {how}."


def batches_in_words(scene: Scene) -> str:
    if (shared := scene.kind.capability(OwnChecks).shared_by_rows(scene)) is None:
        return ""
    found = batch_disagreement(scene.result, shared, scene.stop)
    if found is None:
        return "There are too few rows or events to compare batches with each other."
    joined = (
        "rows" if found.batches == scene.stop else f"rows, joined into {found.batches} batches,"
    )
    about, p = scene.kind.quantities[shared].phrase, units.p_value(found.p_value)
    if found.p_value >= DISAGREEING:
        return f"On {about}, the {joined} agree as well as the model expects ({p})."
    return (
        f"On {about}, the {joined} differ more than chance allows ({p}), "
        "so one shared value, and its interval, may mislead."
    )


def warnings(scene: Scene) -> list[str]:
    """For the answer: the first belief that the data surprise, and batches that disagree."""
    if not scene.has_data:
        return []
    found = []
    for name in scene.kind.capability(OwnChecks).suspects(scene):
        check = conflict(scene.result, scene.prior, name, scene.stop)
        if check and check.is_surprising:
            found.append(conflict_in_words(check, scene.kind.quantities[name]))
            break
    if unusual := unusual_row(scene):  # it says more than that the rows differ
        return [*found, unusual]
    shared = scene.kind.capability(OwnChecks).shared_by_rows(scene)
    batches = batch_disagreement(scene.result, shared, scene.stop) if shared else None
    return found + ([batches_in_words(scene)] if batches and batches.p_value < DISAGREEING else [])
