"""What a new prior is about, whether she has it already, and using it for one that she has."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.scene import shown_quantity
from bayesdesk.priors.building import parameter_for
from bayesdesk.priors.editing import unused_name, with_belief
from bayesdesk.project import paths
from bayesdesk.project.values import Analysis, Prior


def parameters_of(kind: Kind[Any]) -> list[str]:
    """All that a prior can be about, in the order of the quantities."""
    stated = {name for names in kind.belief_sets() for name in names}
    return [name for name in kind.quantities if name in stated]


def parameter_on_show(kind: Kind[Any], prior: Prior) -> str:
    """What a new prior would be about: the quantity on the plot, or else a comparison."""
    shown = shown_quantity(kind.quantities, kind.analysis.view)
    return parameter_for(kind, shown, next(n for n in kind.quantities if n in prior.beliefs))


def same_as(prior: Prior, others: Sequence[Prior]) -> Prior | None:
    return next((other for other in others if other.says_as(prior)), None)


def with_prior_restated(kind: Kind[Any], index: int, new: Prior) -> Analysis:
    """The prior at `index` takes the beliefs of `new`, and any reason and source that it has.

    It keeps its lock, which records the change, and its name unless that was a ready-made one.
    """
    before = kind.analysis.priors[index]
    if new.says_as(before) and new.pool == before.pool:
        return kind.analysis
    analysis = with_belief(kind, ("priors", index, "beliefs"), new.beliefs)
    for name, value in new.terms.items():
        analysis = type(kind)(analysis).with_field(("priors", index, name), value)
    old = analysis.priors[index]
    if old.name != before.name:
        old = replace(old, name=unused_name(new.name, kind.analysis.priors))
    if new.reason:
        said: dict[str, Any] = {"reason": new.reason, "source": new.source or old.source}
        old = replace(old, origin=new.origin, pool=new.pool, **said)
    return paths.put(analysis, ("priors", index), old)
