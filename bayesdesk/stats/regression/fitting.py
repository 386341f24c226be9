"""Choosing the method: exact if it can be, else importance sampling, else Markov chains."""

from bayesdesk.progress import Progress, share, unwatched
from bayesdesk.stats.regression.checks.propriety import require_posterior
from bayesdesk.stats.regression.families.family import OutcomeFamily
from bayesdesk.stats.regression.families.gaussian import Gaussian
from bayesdesk.stats.regression.fit import RegressionFit
from bayesdesk.stats.regression.linear.exact_fit import ExactFit
from bayesdesk.stats.regression.linear.grid import GridMaker
from bayesdesk.stats.regression.model import Priors, RegressionModel
from bayesdesk.stats.regression.parts import count_cases
from bayesdesk.stats.regression.sampling.importance import importance_sample
from bayesdesk.stats.regression.sampling.mcmc import run_chains
from bayesdesk.stats.regression.sampling.prior_fit import PriorFit
from bayesdesk.stats.regression.sampling.sampled_fit import SampledFit

_MOST_EXACT = 1_000_000  # cases × coefficients², which sets both the time and the memory


def fit(family: OutcomeFamily, priors: Priors, progress: Progress = unwatched) -> RegressionFit:
    """The posterior. Raises NoFit if there is none, or none that can be trusted."""
    model, progress = RegressionModel(family, priors), _never_back(progress)
    require_posterior(model, progress)
    if not family.design.rank:
        return PriorFit(model)
    if isinstance(family, Gaussian) and _is_exact(model):
        return ExactFit(model, GridMaker(model, family.pooled, progress).grid())
    draws = importance_sample(model, share(progress, 0, 0.5))
    return SampledFit(model, draws or run_chains(model, share(progress, 0.5, 1)))


def _never_back(progress: Progress) -> Progress:
    """Progress that never falls, though steps that repeat report from 0 each time."""
    most = 0.0

    def report(done: float) -> None:
        nonlocal most
        most = max(most, done)
        progress(most)

    return report


def _is_exact(model: RegressionModel) -> bool:
    """Whether a linear model has conjugate priors, and few enough cases for a grid."""
    parts = model.parts[: model.size]
    outer = bool(model.shrunk) + len(model.sds) - 1  # each multiplies the cases by about a hundred
    cases = count_cases(parts)
    few = cases == 1 or cases * 100**outer * (len(parts) ** 2 + 100) <= _MOST_EXACT
    return few and outer < 2 and all(part.is_gaussian for each in parts for part in each)
