"""The answer in words, and what the prior amounts to."""

from bayesdesk.analysis.beliefs.misfit import misfit_in_words
from bayesdesk.analysis.scene import Scene, is_exact, rounding_for
from bayesdesk.analysis.wording import (
    EXACT_HELP,
    INTERVAL_HELP,
    MEDIAN_HELP,
    OwnWording,
    is_rounded,
    plain_answer,
)
from bayesdesk.blocks.page import Answer, KeyFigure
from bayesdesk.language import units
from bayesdesk.output.cautions import cautions
from bayesdesk.priors.worth import amount_in_words, worth_of
from bayesdesk.stats.distributions.summary import Summary


def answer(scene: Scene) -> Answer:
    if needed := scene.kind.capability(OwnWording).waiting_for(scene):
        return Answer(needed, _data(scene) if scene.analysis.data else "")
    summary = scene.after
    if summary is None:
        problem = scene.prior.after(scene.stop).problem
        waiting = "Enter data, or give the prior a range, and the answer will appear here."
        sentence = problem.message if problem and scene.has_data else waiting
        return Answer(sentence, _data(scene) if scene.analysis.data else "")
    under = f"Under “{scene.prior.prior.name}”: " if len(scene.result.priors) > 1 else ""
    return Answer(
        under + (scene.kind.capability(OwnWording).answer(scene) or plain_answer(scene)),
        " ".join(filter(None, [_data(scene), _classical(scene)])),
        _key_figures(scene, summary),
        cautions(scene, summary),
        tuple(scene.kind.capability(OwnWording).assumptions(scene)),
    )


def _data(scene: Scene) -> str:
    if not scene.analysis.data:
        return scene.kind.capability(OwnWording).without_data(scene)
    if scene.moment == 0:
        return "This is the start of the timeline."
    left_out = scene.kind.left_out
    note = (
        f" {left_out:,} {'row is' if left_out == 1 else 'rows are'} left out." if left_out else ""
    )
    lead = "Data" if scene.moment is None else "Data so far"
    return f"{lead}: {scene.kind.read_back(0, scene.stop)}.{note}"


def _classical(scene: Scene) -> str:
    classical = scene.result.classical(scene.stop).get(scene.name)
    interval = classical and classical.interval
    called = scene.kind.capability(OwnWording).classical_interval(scene.stop)
    if not (classical and interval and called):
        return ""
    interval = scene.quantity.possible(interval)
    write = scene.quantity.rounding(*interval)
    name = f"{scene.level} {called}"
    text = f"Without the prior, the {name} is {write.span(*interval)}"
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
        chance = KeyFigure(
            scene.chance(claim), claim.caption, f"The probability that {claim.words}."
        )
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
        return "This prior is flat without end (improper), so the data alone will decide."
    write = rounding_for(summary, quantity)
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
    if worth := worth_of(scene.prior, parameter):
        amount = amount_in_words(worth.amount, quantity.counted_in)
        meaning = f"It counts as {amount}{f' ({worth.method})' * bool(worth.method)}."
    return " ".join(filter(None, [text, misfit, meaning]))
