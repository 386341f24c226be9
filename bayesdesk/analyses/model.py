"""How a kind describes its model to a reader, and to R."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

EXACT = (
    "Posterior distributions were computed in closed form where the prior was conjugate, and "
    "otherwise by deterministic numerical integration. Nothing was sampled, so there is no Monte "
    "Carlo error and no convergence to check."
)


@dataclass(frozen=True)
class Model:
    """The R expressions work on vectors, and call quantities and `data` by their names."""

    sentence: str  # for a methods paragraph, in the past tense
    classical: str  # how the classical results were found
    data: Mapping[str, float | Sequence[float]]  # totals, never one patient's values
    log_likelihood: str
    # Where a prior is about this parameter: the quantity that it fixes, and how.
    links: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    # How each quantity follows from the others, where no prior is about it.
    formulas: Mapping[str, str] = field(default_factory=dict)
    technique: str = EXACT
