"""Edits to the list of priors."""

from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.capabilities import OffersModels
from bayesdesk.analysis.kind import Kind
from bayesdesk.errors import Place
from bayesdesk.project import paths
from bayesdesk.project.values import Analysis, Prior


def unused_name(name: str, priors: tuple[Prior, ...]) -> str:
    taken = {prior.name for prior in priors}
    candidates = (name, *(f"{name} {number}" for number in range(2, len(priors) + 2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def with_prior_added(analysis: Analysis, prior: Prior) -> Analysis:
    named = replace(prior, name=unused_name(prior.name, analysis.priors), lock=None, primary=False)
    return replace(analysis, priors=(*analysis.priors, named))


def with_belief(kind: Kind[Any], place: Place, belief: Any) -> Analysis:
    """Change a belief, or a part of one. `place` starts with ("priors", index, "beliefs")."""
    analysis: Analysis = paths.put(kind.analysis, place, belief)
    prior: Prior = paths.get(analysis, place[:2])
    # A ready-made prior that has been changed must not keep a name or reason that is now false.
    for preset in kind.presets():
        if (
            prior.beliefs != preset.beliefs
            and paths.get(kind.analysis, place[:3]) == preset.beliefs
        ):
            if prior.name.rstrip(" 0123456789") == preset.name:
                prior = replace(prior, name=unused_name("My prior", analysis.priors))
            if prior.reason == preset.reason:
                prior = replace(prior, reason="")
    return paths.put(analysis, place[:2], prior)


def with_parameters(kind: Kind[Any], index: int, names: tuple[str, ...]) -> Analysis:
    """Make a prior one about these parameters. Beliefs that it already has are kept."""
    old = kind.analysis.priors[index].beliefs
    beliefs = {name: old.get(name) or kind.quantities[name].vague for name in names}
    return with_belief(kind, ("priors", index, "beliefs"), beliefs)


def belief_set_title(kind: Kind[Any], names: tuple[str, ...]) -> str:
    first = kind.quantities[names[0]]
    usual = f"A prior on {first.phrase}" if first.contrast else "A prior on each group"
    return kind.capability(OffersModels).belief_set_title(names, usual)
