"""What the list of priors says: each one's answer, and what the chosen one counts as."""

import math

from bayesdesk.analysis.beliefs.misfit import misfit_in_words
from bayesdesk.analysis.beliefs.sentences import is_plain_range, is_vague
from bayesdesk.analysis.capabilities import Previews
from bayesdesk.analysis.quantity import chance_of
from bayesdesk.analysis.scene import Scene, rounding_for
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.language import units
from bayesdesk.priors.worth import amount_in_words, share_from_prior, worth_beside_data, worth_of


def prior_answers(scene: Scene) -> tuple[str, tuple[str, ...]]:
    """A caption; and under each prior, the headline probability or else the median."""
    if scene.kind.capability(OwnWording).waiting_for(scene):
        return "", ()
    priors = scene.result.priors
    summaries = [prior.summary(scene.name, scene.stop) for prior in priors]
    if not any(summaries):
        return "", ()
    for claim in scene.claims[:1]:
        chances = [chance_of(claim, each) if each else math.nan for each in summaries]
        certain = [scene.is_certain(p, claim.ends, priors[i]) for i, p in enumerate(chances)]
        return claim.caption, tuple(units.probabilities(chances, certain, [scene.analysis.level]))
    column = iter(units.together([rounding_for(s, scene.quantity) for s in summaries if s]))
    return "estimate", tuple(next(column).short(s.median) if s else "–" for s in summaries)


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
    return " ".join(filter(None, [misfit, _weight(scene, name) or meaning]))


def _weight(scene: Scene, name: str) -> str:
    """It counts as 21 patients, and supplies 40% of the information."""
    kind, weighed = scene.kind, (scene.result, scene.prior, name, scene.stop)
    quantity = kind.quantities[name]
    # The data alone would be a further fit, where the model is slow enough to need previews.
    can_weigh = scene.has_data and name == scene.name and not isinstance(kind, Previews)
    share = share_from_prior(*weighed) if can_weigh else None
    worth = worth_of(scene.prior, name)
    if worth is None and share is not None and kind.size_label == "Patients":
        worth = worth_beside_data(*weighed)
    said = []
    if worth and math.isfinite(worth.amount):
        amount = amount_in_words(worth.amount, quantity.counted_in, about=bool(worth.method))
        said.append(f"counts as {amount}")
    if share is not None:
        said.append(f"supplies {units.probability(share, True)} of the information")
    return f"It {', and '.join(said)}." if said else ""
