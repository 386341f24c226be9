"""The answer in words, and what the prior amounts to."""

import math
from dataclasses import replace

from bayesdesk.analysis.beliefs.misfit import misfit_in_words
from bayesdesk.analysis.beliefs.sentences import is_vague
from bayesdesk.analysis.capabilities import Previews
from bayesdesk.analysis.quantity import chance_of
from bayesdesk.analysis.scene import Scene, column_for, is_exact, rounding_for
from bayesdesk.analysis.wording import (
    EXACT_HELP,
    INTERVAL_HELP,
    MEDIAN_HELP,
    OwnWording,
    is_rounded,
    plain_answer,
    plain_headline,
    span_in_words,
)
from bayesdesk.bedside.treatment_words import wording_of
from bayesdesk.blocks.page import Answer, KeyFigure
from bayesdesk.language import units
from bayesdesk.language.units import PERCENT
from bayesdesk.output.cautions import cautions
from bayesdesk.priors.worth import amount_in_words, data_size, worth_beside_data, worth_of
from bayesdesk.stats.distributions.summary import Summary

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def answer(scene: Scene) -> Answer:
    scene = scene.kind.capability(OwnWording).leading(scene)
    if needed := wording_of(scene).waiting_for(scene):
        return Answer(needed, _data(scene) if scene.analysis.data else "")
    summary = scene.after
    if says_nothing_yet(scene):
        return _invitation(scene, summary)
    if summary is None:
        problem = scene.prior.after(scene.stop).problem
        waiting = "Enter data, or give the prior a range, and the answer will appear here."
        sentence = problem.message if problem and scene.has_data else waiting
        return Answer(sentence, _data(scene) if scene.analysis.data else "")
    own, name = wording_of(scene), scene.prior.prior.name
    several, said = len(scene.result.priors) > 1, own.answer(scene) or plain_answer(scene)
    headline = own.headline(scene) or plain_headline(scene, said)
    words = headline.words + f", under “{name}”" * several + "."
    return Answer(
        f"Under “{name}”: " * several + said,
        _data(scene) if scene.analysis.data else "",
        own.key_figures(scene) or _key_figures(scene, summary),
        cautions(scene, summary),
        tuple(own.assumptions(scene)),
        replace(headline, words=words, prior=scene.index),
        spread_in_words(scene),
        _classical(scene),
        "" if scene.analysis.data else own.without_data(scene),
    )


def says_nothing_yet(scene: Scene) -> bool:
    """Whether there are no data and the prior is vague, so that its median estimates nothing."""
    if scene.has_data or wording_of(scene).has_other_evidence(scene):
        return False
    vague = [
        is_vague(scene.kind, name, belief)
        for name, belief in scene.prior.stated.items()
        # A guess at how much patients or studies differ says nothing of the other quantities.
        if name == scene.name or not scene.kind.quantities[name].meaning
    ]
    return bool(vague) and all(vague)


def _invitation(scene: Scene, summary: Summary | None) -> Answer:
    name, has_rows = scene.prior.prior.name, bool(scene.analysis.data)
    return Answer(
        f"There is no estimate before any data. The prior “{name}” says almost nothing by itself.",
        _data(scene) if has_rows else "",
        cautions=cautions(scene, summary) if summary else (),
        assumptions=tuple(wording_of(scene).assumptions(scene)) if summary else (),
        hint="" if has_rows else "Enter your data, or say what you already believe.",
    )


def spread_in_words(scene: Scene) -> str:
    """Across your four priors the probability is 85% to 99%."""
    if own := wording_of(scene).spread(scene):
        return own
    priors = scene.result.priors
    found = [(each, s) for each in priors if (s := each.summary(scene.name, scene.stop))]
    if len(found) < 2:
        return ""
    number = _NUMBERS[len(found)] if len(found) < len(_NUMBERS) else len(found)
    lead = f"Across your {number} priors"
    if len(found) < len(priors):
        lead = f"Across the {number} priors that give an answer"
    if not scene.claims:
        writes = column_for((summary for _, summary in found), scene.quantity)
        medians = [summary.median for _, summary in found]
        low, high = (medians.index(end(medians)) for end in (min, max))
        ends = writes[low].short(medians[low]), writes[high](medians[high])
        is_one = ends[0] == writes[high].short(medians[high])
        return f"{lead} the estimate is {f'{ends[1]} each time' if is_one else ' to '.join(ends)}."
    claim, bar = scene.claims[0], scene.convincing
    chances = [chance_of(claim, summary) for _, summary in found]
    written = scene.chances(claim, [each for each, _ in found])
    least, most = (written[chances.index(end(chances))] for end in (min, max))
    span = f"{most} each time" if least == most else f"{least} to {most}"
    which = f" that {claim.words}".replace(f" ({scene.quantity.higher_is} than)", "")
    if scene.quantity.contrast and not scene.threshold_claims:
        which = ""  # the answer gives no other
    elif scene.quantity.contrast and scene.quantity.higher_is:
        which = " of any benefit"
    text = f"{lead} the probability{which} is {span}"
    for level in (bar, 1 - bar):
        if min(chances) < level <= max(chances):
            return f"{text}, on both sides of the {PERCENT.exact(level)} that convinces."
    return f"{text}."


def _data(scene: Scene) -> str:
    if scene.moment == 0:
        return "This is the start of the timeline."
    left_out = scene.kind.left_out
    note = (
        f" {left_out:,} {'row is' if left_out == 1 else 'rows are'} left out." if left_out else ""
    )
    lead = "Data" if scene.moment is None else "Data so far"
    return f"{lead}: {scene.kind.read_back(0, scene.stop)}.{note}"


def _classical(scene: Scene) -> str:
    if own := scene.kind.capability(OwnWording).classical_in_words(scene):
        return own
    classical = scene.result.classical(scene.stop).get(scene.name)
    interval = classical and classical.interval
    called = scene.kind.capability(OwnWording).classical_interval(scene.stop)
    if not (classical and interval and called):
        return ""
    interval = scene.quantity.possible(interval)
    write = scene.quantity.rounding(*interval)
    name = f"{scene.level} {called}"
    span = write.span(*interval)
    if scene.quantity.contrast:
        span = span_in_words(scene.quantity, write, *interval, with_unit=True)
    text = f"Without the prior, the {name} is {span}"
    if classical.p_value is not None and classical.null is not None:
        against = "" if scene.quantity.contrast else f" against {write.unit.exact(classical.null)}"
        text += f" ({units.p_value(classical.p_value)}{against})"
    return text + "."


def _key_figures(scene: Scene, summary: Summary) -> tuple[KeyFigure, ...]:
    write, pieces = rounding_for(summary, scene.quantity), scene.pieces(summary)
    middle = write.short(summary.median)
    if is_exact(summary):
        caption = "rounded" if is_rounded(summary.median, write) else "exactly"
        figures = [KeyFigure(middle, caption, EXACT_HELP)]
    else:
        figures = [KeyFigure(middle, "median", MEDIAN_HELP)]
        name = scene.interval_name
        span = write.short_span(*pieces[0]) if len(pieces) == 1 else f"{len(pieces)} pieces"
        figures.append(KeyFigure(span, f"{scene.level}, {name}", INTERVAL_HELP[name]))
    for claim in scene.claims[:1]:
        chance = KeyFigure(scene.lead_chance, claim.caption, f"The probability that {claim.words}.")
        figures.insert(0 if scene.quantity.contrast else len(figures), chance)
    return tuple(figures)


def _was_cut(scene: Scene, parameter: str) -> bool:
    """Whether the range differs visibly from the one in the fields."""
    part, summary = scene.part, scene.prior.summary(parameter, 0)
    if (
        part.name != parameter
        or len(part.place) > 4
        or summary is None
        or part.belief.value is not None
    ):
        return False
    stated = part.statement("range")
    low, high, certainty = stated["low"], stated["high"], stated["certainty"]
    if low is None or high is None or certainty != scene.analysis.level:
        return False
    return max(abs(low - summary.interval[0]), abs(high - summary.interval[1])) > 0.02 * (
        high - low
    )


def prior_in_words(scene: Scene, parameter: str) -> str:
    """The range that a belief implies and how much data it counts as, however it was stated."""
    quantity, summary = scene.kind.quantities[parameter], scene.prior.summary(parameter, 0)
    if summary is None and scene.prior.beliefs[parameter].proper:  # another belief is improper
        summary = scene.kind.summarise(scene.prior.beliefs[parameter], parameter)
    if summary is None:
        return "This prior says almost nothing: it is flat without end (improper)."
    if is_vague(scene.kind, parameter, scene.prior.stated[parameter]):
        worth = weight_in_words(scene, parameter) if quantity.yardstick else ""
        return f"This prior says almost nothing. {worth}".strip()
    write = replace(rounding_for(summary, quantity), neutral=None)  # no verdict rests on its ends
    meaning = quantity.meaning(summary.median) if quantity.meaning else ""
    if is_exact(summary):
        certain = f"This prior is certain of {write(summary.median)}. No data can move it."
        return f"{certain} {meaning}".strip()
    text = (
        f"Centred on {write(summary.median)}, with {scene.level} of it "
        f"between {write.span(*summary.interval, 'and')}."
    )
    if _was_cut(scene, parameter):
        text = f"{text[:-1]}, once what is impossible is cut."
    misfit = misfit_in_words(scene.prior.stated[parameter], quantity)
    return " ".join(filter(None, [text, misfit, weight_in_words(scene, parameter) or meaning]))


def weight_in_words(scene: Scene, parameter: str, brief: bool = False) -> str:
    """It counts as 154 patients, and supplies 38% of the answer."""
    result, prior, quantity = scene.result, scene.prior, scene.kind.quantities[parameter]
    worth, beside = worth_of(prior, parameter), None
    # Weighing takes the likelihood, which only the quantity on show has at no further cost.
    is_slow = scene.hurried and isinstance(scene.kind, Previews)
    if scene.has_data and parameter == scene.name and not (is_slow or quantity.meaning):
        beside = worth_beside_data(result, prior, parameter, scene.stop)
    said = []
    if worth and math.isfinite(worth.amount):
        amount = amount_in_words(worth.amount, quantity.counted_in, brief and bool(worth.method))
        said.append(f"counts as {amount}" + f" ({worth.method})" * bool(worth.method and not brief))
    elif beside and beside.amount < 1e15 and scene.kind.size_label == "Patients":
        said.append(f"counts as {amount_in_words(beside.amount, 'patients', about=True)}")
    share = beside.share_beside(data_size(result, parameter, scene.stop)) if beside else None
    if share is not None:
        said.append(f"supplies {units.probability(share)} of the answer")
    return f"It {', and '.join(said)}." if said else ""
