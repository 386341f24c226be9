"""A decision under one prior, and the value of finding out more first."""

import numpy as np
from scipy import special

from bayesdesk.analysis.result import PriorResult, Result
from bayesdesk.decisions.table import ties_go_up
from bayesdesk.stats.distributions.likelihoods import Binomial, Likelihood, Poisson
from bayesdesk.stats.distributions.rescaling import centre_and_spread, natural_scale
from bayesdesk.stats.expected_utility import DecisionProblem
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.scales import REAL, UNIT

_MOST_RESULTS = 3000


def choice_under(prior: PriorResult, upto: int) -> DecisionProblem | None:
    """None without a decision or a posterior. Its `expected` is NaN where there is no mean."""
    decision = prior.kind.analysis.decision
    summary = decision and prior.summary(decision.quantity, upto)
    if not summary:
        return None
    levels = np.array([action.gains for action in decision.actions], dtype=float)
    slopes = np.array([action.slope for action in decision.actions], dtype=float)
    quantity, cuts = prior.kind.quantities[decision.quantity], np.array(decision.cuts, dtype=float)
    return DecisionProblem(
        summary.distribution, quantity.scale, cuts, levels, slopes, ties_go_up(quantity)
    )


@quiet
def value_of_more(result: Result, choice: DecisionProblem, upto: int) -> tuple[float, bool] | None:
    """The expected value of the further study, and whether its sampling is modelled exactly.

    None if nothing says how precise such a study would be.
    """
    decision = result.analysis.decision
    if decision is None or decision.more is None:
        return None
    name, size = decision.quantity, decision.more
    quantity = result.kind.quantities[name]
    scale, median = natural_scale(quantity.scale), float(choice.belief.quantile(np.array([0.5]))[0])
    if quantity.yardstick and scale is not REAL:  # counted
        n = max(round(size), 1)
        most = n if scale is UNIT else size * choice.belief.quantile(np.array([1 - 1e-9]))[0]
        most = most if scale is UNIT else np.ceil(most + 7 * most**0.5 + 10)
        information = n * median * (1 - median) if scale is UNIT else size * median
        if most <= _MOST_RESULTS:
            counts = np.arange(most + 1.0)[:, None]
            data: Likelihood = (
                Binomial(counts, n - counts) if scale is UNIT else Poisson(counts, size)
            )
            resolution = 2 / n**0.5 if scale is UNIT else most**-0.5
            return choice.evsi(
                lambda x: np.exp(data.log_at(x) + data.log_constant), resolution
            ), True
        se, exact = max(information, 1e-12) ** -0.5, False
    elif quantity.yardstick:  # measured, with a known SD
        se, exact = quantity.yardstick.sd(median, size), True
    elif likelihood := result.likelihood(name, 0, upto):  # as precise, per patient, as so far
        so_far = result.kind.totals(0, upto)[0]  # everyone: a study cannot recruit only positives
        se = centre_and_spread(likelihood, scale)[1] * (so_far / size) ** 0.5
        exact = False
    else:
        return None

    def estimates(x: Array) -> Array:
        """The chance of an estimate in each of many thin bins."""
        z = np.clip(scale.to_z(x), -1e9, 1e9)
        centre, spread = centre_and_spread(choice.belief, scale)
        if not spread:
            centre, spread = (z.min() + z.max()) / 2, (z.max() - z.min()) / 4
        edges = centre + np.hypot(spread, se) * np.sinh(np.linspace(-3, 3, _MOST_RESULTS // 2))
        below = special.ndtr((edges[:, None] - z) / se)
        return np.diff(below, axis=0, prepend=0, append=1)

    return choice.evsi(estimates, se), exact
