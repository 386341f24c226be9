"""How a kind describes its model to a reader, and to R."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bayesdesk.analysis.quantity import Quantity
from bayesdesk.project.values import Belief

EXACT = (
    "Posterior distributions were computed in closed form where the prior was conjugate, and "
    "otherwise by deterministic numerical integration. Nothing was sampled, so there is no Monte "
    "Carlo error and no convergence to check."
)


class OwnR(NamedTuple):
    """The R of a model that no totals can stand for, so that it reads the exported data."""

    functions: str  # written once, at the top of the script
    data: Callable[[Any, str, str], str]  # from a Scene, a title, and the name of the data file
    posterior: Callable[[Any, str], str]  # from the Scene of one prior, and a title


@dataclass(frozen=True)
class Description:
    """The R expressions work on vectors, and call quantities and `data` by their names."""

    sentence: str  # for a methods paragraph, in the past tense
    classical: str  # how the classical results were found
    data: Mapping[str, float | Sequence[float]]  # totals, never one patient's values
    log_likelihood: str
    # Where a prior is about this parameter: the quantity that it fixes, and how.
    links: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    # How each quantity follows from the others, where no prior is about it.
    formulas: Mapping[str, str] = field(default_factory=dict)
    technique: Callable[[Any], str] = lambda posterior: EXACT  # how this one was computed
    defaults: str = ""  # what the default beliefs are, where there are too many to list
    own_r: OwnR | None = None  # in place of `data` and `log_likelihood`
    # Where R can repeat only the effect that strata share: its name, and the other beliefs needed.
    common: tuple[str, ...] = ()
    not_in_r: str = ""  # why the script cannot repeat this model
    # Further unknowns of the formulas, which no prior is about and no data update.
    inputs: Mapping[str, tuple[Belief, Quantity]] = field(default_factory=dict)
