"""What the list of priors says: each one's answer, and what the chosen one counts as."""

from bayesdesk.analysis.beliefs.misfit import misfit_in_words
from bayesdesk.analysis.beliefs.sentences import is_plain_range, is_vague
from bayesdesk.analysis.scene import Scene
from bayesdesk.bedside.treatment_words import wording_of
from bayesdesk.output.answer import says_nothing_yet, weight_in_words


def prior_answers(scene: Scene) -> tuple[str, tuple[str, ...]]:
    """A caption; and under each prior, the headline probability or else the median."""
    if wording_of(scene).waiting_for(scene):
        return "", ()
    if own := wording_of(scene).prior_answers(scene):
        return own
    priors = scene.result.priors
    summaries = [prior.summary(scene.name, scene.stop) for prior in priors]
    silent = [not scene.has_data and says_nothing_yet(scene.under(i)) for i in range(len(priors))]
    if all(silent) or not any(summaries):
        return "", ()
    if scene.claims:
        caption, answers = scene.claims[0].caption, scene.chances(scene.claims[0], priors)
    else:
        pairs = zip(summaries, scene.estimate_column, strict=True)
        caption = "estimate"
        answers = [write.short(each.median) if each and write else "–" for each, write in pairs]
    return caption, tuple("–" if mute else said for mute, said in zip(silent, answers, strict=True))


def prior_in_brief(scene: Scene, in_full: str) -> str:
    """`in_full`, less a range that is in the fields beside it."""
    name, quantity = scene.part.name, scene.part.parameter
    stated = scene.prior.stated[name]
    if is_vague(scene.kind, name, stated):
        return ""
    is_cut = (stated.lower, stated.upper) != (None, None)
    in_fields = not stated.components and scene.part.stated_way() == "range" and not is_cut
    if not in_fields:
        return in_full
    misfit = "" if is_plain_range(stated) else misfit_in_words(stated, quantity)
    summary = scene.prior.summary(name, 0) if quantity.meaning else None
    meaning = quantity.meaning(summary.median) if quantity.meaning and summary else ""
    return " ".join(filter(None, [misfit, weight_in_words(scene, name, brief=True) or meaning]))
