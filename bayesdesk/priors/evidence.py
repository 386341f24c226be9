"""Priors from the evidence: what effects, and their heterogeneity, have been in Cochrane reviews.

The parameters, with their citations, are in resources/published-priors.json.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import msgspec

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import require_size
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.bundled import resource
from bayesdesk.errors import Incomplete, InputError
from bayesdesk.priors.building import prior_about
from bayesdesk.project.values import Belief, Prior
from bayesdesk.stats.numerics.scales import REAL

ALL_OF_MEDICINE = "All of medicine"
ANY_OUTCOME = "Any outcome"
_STANDARDISED = "standardised difference"
_ANY_TAU_SQUARED = -2.56, 1.74  # Turner et al., over all outcomes and comparisons
_BARTOS_2021 = "Bartoš et al. 2021, Statistics in Medicine 40:6743"
_BARTOS_2023 = "Bartoš et al. 2023, arXiv 2306.11468"
_TURNER = "Turner et al. 2015, Statistics in Medicine 34:984"


class Heterogeneous:
    """The capability of an effect that differs from study to study."""

    heterogeneity = ""  # the parameter that is its SD between studies


class _StudentT(msgspec.Struct):
    df: float
    scale: float


class _Reviews(msgspec.Struct):
    effect: _StudentT
    tau: Belief | None = None


class _Published(msgspec.Struct):
    reviews: dict[str, dict[str, _Reviews]]  # by measure, and then by specialty
    comparisons: list[str]
    tau_squared: dict[str, list[tuple[float, float]]]  # by outcome, and then by comparison


@cache
def _published() -> _Published:
    return msgspec.json.decode(resource("published-priors.json").read_bytes(), type=_Published)


@dataclass(frozen=True)
class Evidence:
    parameter: str
    specialty: str = ALL_OF_MEDICINE  # empty leaves the belief about the effect as it is
    outcome: str = ""  # for the heterogeneity; empty takes that of the specialty
    comparison: str = ""
    sd: float | None = None  # between patients, where a difference is in her own unit


def measure_of(quantity: Quantity) -> str | None:
    """The published measure that this is. Any other difference can be standardised."""
    if quantity.contrast is None:
        return None
    named = (quantity.measure or quantity.phrase).partition(" for ")[0]
    for measure in _published().reviews:
        if named.endswith(measure):
            return measure
    return _STANDARDISED if quantity.scale is REAL and not quantity.unit.link else None


def needs_sd(quantity: Quantity) -> bool:
    named = quantity.measure or quantity.phrase
    return measure_of(quantity) == _STANDARDISED and not named.endswith(_STANDARDISED)


def specialties(quantity: Quantity) -> list[str]:
    return list(_published().reviews.get(measure_of(quantity) or "", ()))


def outcomes(kind: Kind[Any], quantity: Quantity) -> list[str]:
    """The kinds of outcome whose heterogeneity is published. That is for odds ratios only."""
    applies = kind.capability(Heterogeneous).heterogeneity and measure_of(quantity) == "odds ratio"
    return [ANY_OUTCOME, *_published().tau_squared] if applies else []


def comparisons() -> list[str]:
    return _published().comparisons


def evidence_prior(kind: Kind[Any], base: Prior, wanted: Evidence) -> Prior:
    """`base` with the published beliefs, and their reason and citation."""
    quantity, tau = kind.quantities[wanted.parameter], kind.capability(Heterogeneous).heterogeneity
    measure, size = measure_of(quantity), 1.0
    if measure is None:
        raise InputError(f"Nothing has been published for {quantity.phrase}.")
    if needs_sd(quantity):
        if wanted.sd is None:
            raise Incomplete("Give the SD between patients, since the reviews are in SDs.")
        require_size(wanted.sd, "sd", "The SD")
        size = wanted.sd
    if not (wanted.specialty or wanted.outcome):
        raise Incomplete("Choose a specialty, or a kind of outcome.")
    reviews, beliefs, reasons, sources = _published().reviews[measure], base.beliefs, [], []
    bartos = _BARTOS_2021 if measure == _STANDARDISED else _BARTOS_2023
    if wanted.specialty:
        effect = _effect(quantity, reviews[wanted.specialty].effect, size)
        beliefs = prior_about(kind, base, wanted.parameter, effect).beliefs
        sd = f", times an SD of {quantity.unit.exact(size)}" * needs_sd(quantity)
        reasons.append(
            f"What overall {measure}s have been in Cochrane reviews ({wanted.specialty}){sd}. It "
            "favours neither side, and was fitted on the assumption that there is some effect."
        )
        if not tau:
            reasons.append("A single trial's own effect may differ from a review's overall one.")
        sources.append(bartos)
    if tau and wanted.outcome:
        belief, about = _by_outcome(wanted.outcome, wanted.comparison)
        beliefs = beliefs | {tau: belief}
        reasons.append(f"Heterogeneity is as in Cochrane meta-analyses of {about}.")
        sources.append(_TURNER)
    elif tau:
        whose = wanted.specialty if reviews[wanted.specialty].tau else ALL_OF_MEDICINE
        published = reviews[whose].tau
        assert published and published.scale
        beliefs = beliefs | {tau: msgspec.structs.replace(published, scale=published.scale * size)}
        reasons.append(f"Heterogeneity is as in Cochrane reviews ({whose}).")
    return Prior(
        name=f"Cochrane: {wanted.specialty or wanted.outcome}",
        beliefs=beliefs,
        reason=" ".join(reasons),
        source="; ".join(sources),
        origin="evidence",
    )


def _effect(quantity: Quantity, t: _StudentT, size: float) -> Belief:
    if quantity.unit.ratio:
        return Belief(family="log_student_t", df=t.df, mu=0, sigma=t.scale)
    return Belief(family="student_t", df=t.df, location=0, scale=float(f"{t.scale * size:.12g}"))


def _by_outcome(outcome: str, comparison: str) -> tuple[Belief, str]:
    """The published log-normal is of tau², and log tau is half of log tau²."""
    (mu, sigma), about = _ANY_TAU_SQUARED, "any outcome"
    if outcome != ANY_OUTCOME:
        mu, sigma = _published().tau_squared[outcome][comparisons().index(comparison)]
        about = f"{outcome.lower()} ({comparison.lower()})"
    return Belief(family="log_normal", mu=mu / 2, sigma=sigma / 2), about
