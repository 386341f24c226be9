"""A prior's effective sample size, and its share of the answer."""

from dataclasses import dataclass

from bayesdesk.analysis.capabilities import ExactData
from bayesdesk.analysis.result import PriorResult, Result
from bayesdesk.language.grammar import singular
from bayesdesk.language.units import PLAIN, count
from bayesdesk.stats.distributions.families import Beta, Gamma, Normal
from bayesdesk.stats.distributions.likelihoods import Binomial, Poisson
from bayesdesk.stats.distributions.rescaling import centre_and_spread, natural_scale
from bayesdesk.stats.numerics.scales import REAL
from bayesdesk.stats.priors.effective_sample_size import NormalEss, elir


@dataclass(frozen=True)
class Worth:
    """An amount of data, and how it was found. Methods can differ a hundredfold."""

    amount: float
    method: str  # "by ELIR"; empty for a conjugate prior, whose worth is beyond dispute

    def share_beside(self, size: float) -> float | None:
        """worth / (worth + the data's size). For a conjugate prior this is exactly the weight of
        the prior's mean in the posterior's."""
        return 1 - size / (self.amount + size) if size else None


BY_ELIR, BY_MOMENTS, BY_WIDTH = "by ELIR", "by its mean and SD", "by its width"


def worth_of(prior: PriorResult, parameter: str) -> Worth | None:
    """By the method that suits the belief. A mixture's mean and SD undervalue its sharp part."""
    belief, moments = prior.beliefs[parameter], by_moments(prior, parameter)
    if moments is None:
        return None
    if isinstance(belief, Beta | Gamma) or (isinstance(belief, Normal) and belief.scale is REAL):
        return Worth(moments, "")
    found = by_elir(prior, parameter) if prior.stated[parameter].components else None
    return Worth(found, BY_ELIR) if found and found > 0 else Worth(moments, BY_MOMENTS)


def by_moments(prior: PriorResult, parameter: str) -> float | None:
    """The size of the conjugate prior with the same mean and SD: a + b, for a beta."""
    yardstick, belief = prior.kind.quantities[parameter].yardstick, prior.beliefs[parameter]
    if yardstick is None or not belief.proper:
        return None
    summary = prior.summary(parameter, 0)
    mean, sd = summary.moments if summary else belief.moments()
    return yardstick.worth(mean, sd) if mean is not None and sd and sd > 1e-100 else None


def by_elir(prior: PriorResult, parameter: str) -> float | None:
    quantity, belief = prior.kind.quantities[parameter], prior.beliefs[parameter]
    if quantity.yardstick is None or not belief.proper:
        return None
    variance = quantity.yardstick.known_sd**2 if isinstance(quantity.yardstick, NormalEss) else 1
    return elir(belief, quantity.scale, variance)


def data_size(result: Result, parameter: str, upto: int) -> float:
    """The patients or exposure that bear on this parameter."""
    data = result.kind.capability(ExactData).direct_data(parameter, 0, upto)
    if isinstance(data, Binomial):
        return data.events + data.non_events
    return data.exposure if isinstance(data, Poisson) else result.kind.totals(0, upto)[0]


def by_precision(result: Result, prior: PriorResult, parameter: str, upto: int) -> float | None:
    """For any belief: how much data like these would be as precise as it is."""
    likelihood, before = result.likelihood(parameter, 0, upto, prior), prior.summary(parameter, 0)
    if likelihood is None or result.kind.capability(ExactData).is_one_sided(parameter, 0, upto):
        return None
    belief = before.distribution if before else prior.beliefs[parameter]
    if not belief.proper:
        return 0.0
    scale = natural_scale(result.kind.quantities[parameter].scale)
    (_, of_data), (_, of_prior) = (centre_and_spread(each, scale) for each in (likelihood, belief))
    return (
        data_size(result, parameter, upto) * (of_data / of_prior) ** 2 if of_prior else float("inf")
    )


def worth_beside_data(
    result: Result, prior: PriorResult, parameter: str, upto: int
) -> Worth | None:
    direct = isinstance(
        result.kind.capability(ExactData).direct_data(parameter, 0, upto), Binomial | Poisson
    )
    if direct and (found := worth_of(prior, parameter)):
        return found
    amount = by_precision(result, prior, parameter, upto)
    return None if amount is None else Worth(amount, BY_WIDTH)


def share_from_prior(result: Result, prior: PriorResult, parameter: str, upto: int) -> float | None:
    worth = worth_beside_data(result, prior, parameter, upto)
    return worth.share_beside(data_size(result, parameter, upto)) if worth else None


def amount_in_words(worth: float, noun: str, about: bool = False) -> str:
    amount = count(worth) if worth >= 9.5 else PLAIN.number(round(worth, 1))
    amount = "less than 0.1" if amount == "0" else amount
    lead = "about " * (about and amount[0].isdigit())
    return f"{lead}{amount} {singular(noun) if amount == '1' else noun}".strip()
