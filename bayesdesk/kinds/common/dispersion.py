"""Overdispersion: the negative binomial's dispersion, as both kinds of rate state and report it."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.posterior import Posterior
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Assumption
from bayesdesk.errors import InputError, NoAnswer
from bayesdesk.language.units import PLAIN
from bayesdesk.project.values import Belief
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.mixture import combine
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import POSITIVE

# Either none, which keeps well-behaved counts as sharp as Poisson's; or any amount, where the
# patients' own rates have a half-normal coefficient of variation, with a scale of √2.
UNKNOWN = Belief(
    family="mixture",
    components=(
        Belief(family="point", value=0, weight=0.5, name="No clustering"),
        Belief(family="gamma", shape=0.5, rate=0.25, weight=0.5, name="Some clustering"),
    ),
)


def _meaning(value: float) -> str:
    if not value:
        return "At 0, every patient has the same rate."
    return (
        f"At {value:.2g}, patients' own rates have an SD of {math.sqrt(value):.0%} of their mean."
    )


QUANTITY = Quantity(
    "the dispersion",
    POSITIVE,
    PLAIN,
    short="Dispersion",
    families=("gamma", "log_normal", "half_normal", "point"),
    vague=UNKNOWN,
    meaning=_meaning,
    detail=True,
)


_CONTRADICTED = 0.01  # a p-value


@lru_cache(maxsize=32)
def may_be_none(belief: Distribution) -> bool:
    return bool(belief.cdf(np.zeros(1))[0] > 0)


def check_patients(group: Any) -> None:
    """Each patient's events and exposure, where they are given, must be those of the row."""
    events, exposures = group.patient_events or (), group.patient_exposures or ()
    if len(events) != len(exposures):
        raise InputError("Each patient needs both events and an exposure.", "patient_exposures")
    if not events:
        return
    if any(k < 0 or k != int(k) for k in events) or sum(events) != group.events:
        message = "The patients' events must be whole numbers that add up to the row's."
        raise InputError(message, "patient_events")
    if min(exposures) < 0 or not math.isclose(math.fsum(exposures), group.exposure, rel_tol=1e-9):
        raise InputError("The patients' exposures must add up to the row's.", "patient_exposures")
    if any(k and not time for k, time in zip(events, exposures, strict=True)):
        raise InputError("There cannot be events without any exposure.", "patient_exposures")


def units_of(tallies: Array, group: Callable[[int], Any]) -> tuple[Array, Array]:
    """The row of each count in one arm; and its events, exposure and patients.

    `tallies` has the exposure, the events and the number of listed patients. A total among listed
    patients stands for as many of them as its exposure would make. Without any, each total is one.
    """
    exposure, events, listed = tallies.T
    single = ((exposure > 0) & (listed <= 1)).nonzero()[0]
    usual = exposure[listed > 0].sum() / listed.sum() if listed.any() else np.inf
    patients = np.where(listed[single] == 1, 1, np.maximum(np.round(exposure[single] / usual), 1))
    found = [np.column_stack([single, events[single], exposure[single], patients])]
    for row in (listed > 1).nonzero()[0].tolist():
        lists = group(row).patient_events, group(row).patient_exposures
        found.append(np.column_stack(np.broadcast_arrays(row, *lists, 1.0)))
    units = np.vstack(found)
    units = units[units[:, 2] > 0]
    units = units[units[:, 0].argsort(kind="stable")]
    return units[:, 0].astype(int), units[:, 1:]


def assumption(scene: Scene, of_patients: bool, poisson_p_value: Callable[[], float]) -> Assumption:
    where = "in some patients" if of_patients else "in some rows"
    if "dispersion" in scene.prior.stated:
        return Assumption(f"Events may cluster {where}.", "Assume they do not", _stating(False))
    if poisson_p_value() < _CONTRADICTED:
        text = f"Events cluster {where}, but this prior rules that out: the interval is too narrow."
        return Assumption(text, "Allow for it", _stating(True), doubted=True)
    return Assumption("Events are taken as independent.", "Allow for clustering", _stating(True))


def _stating(wanted: bool) -> Callable[[Any], Any]:
    """The edit after which every prior has a belief about the dispersion, or none has."""

    def edit(analysis: Any) -> Any:
        priors = []
        for prior in analysis.priors:
            beliefs = {"dispersion": UNKNOWN} | prior.beliefs
            dispersion = beliefs.pop("dispersion")
            priors.append(
                replace(prior, beliefs=beliefs | {"dispersion": dispersion} if wanted else beliefs)
            )
        return replace(analysis, priors=tuple(priors))

    return edit


def with_and_without(sets: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
    return [*sets, *((*names, "dispersion") for names in sets)]


class WithDispersion(Posterior):
    """A posterior of rates, and what each group's counts say of their dispersion."""

    def __init__(self, rates: Posterior, groups: Mapping[str, Distribution]) -> None:
        self.rates, self.groups = rates, groups

    @property
    def problem(self) -> NoAnswer | None:
        if all(each.proper for each in self.groups.values()):
            return self.rates.problem
        message = "No counts can settle a belief about the dispersion this open. Give it a range."
        return NoAnswer(message, "beliefs", "dispersion")

    @property
    def log_evidence(self) -> float:
        return self.rates.log_evidence

    def distribution(self, quantity: str) -> Distribution | None:
        """The dispersion is that of either group, taken at random."""
        found = list(self.groups.values())
        if not found[0].proper:
            return None
        if quantity != "dispersion":
            return self.rates.distribution(quantity)
        return combine(POSITIVE, found, np.zeros(len(found)))

    def weights(self, parameter: str) -> Array | None:
        if parameter != "dispersion":
            return self.rates.weights(parameter)
        each = (group.component_weights for group in self.groups.values() if group)
        found = [weights for weights in each if weights is not None]
        return np.mean(found, axis=0) if found else None
