"""Choosing the method: exact if it can be, else importance sampling, else Markov chains."""

from bayesdesk.progress import Progress, share, unwatched
from bayesdesk.stats.regression.checks.propriety import require_posterior
from bayesdesk.stats.regression.fit import Fit
from bayesdesk.stats.regression.inputs import SD, Data, Priors
from bayesdesk.stats.regression.linear.exact_fit import ExactFit
from bayesdesk.stats.regression.linear.grid import GridMaker
from bayesdesk.stats.regression.models import Linear
from bayesdesk.stats.regression.parts import Part, count_cases, parts_of
from bayesdesk.stats.regression.sampling.importance import importance_sample
from bayesdesk.stats.regression.sampling.mcmc import run_chains
from bayesdesk.stats.regression.sampling.prior_fit import PriorFit
from bayesdesk.stats.regression.sampling.sampled_fit import SampledFit
from bayesdesk.stats.regression.sampling.target import Target

_MOST_EXACT = 1_000_000  # cases × coefficients², which sets both the time and the memory


def fit(data: Data, priors: Priors, progress: Progress = unwatched) -> Fit:
    """Raises NoFit if there is no posterior, or none that can be trusted."""
    progress = _never_back(progress)
    require_posterior(data, priors, progress)
    model, parts = data.model, parts_of(priors)
    if not model.design.rank:
        return PriorFit(data, priors)
    outer = bool(priors.shrunk) + (priors.treated_sd is not None)
    if isinstance(model, Linear) and _is_exact(parts[:SD], outer):
        return ExactFit(data, priors, GridMaker(model, priors, parts, progress).grid())
    posterior = Target(model, priors)
    draws = importance_sample(posterior, share(progress, 0, 0.5))
    return SampledFit(data, priors, draws or run_chains(posterior, share(progress, 0.5, 1)))


def _never_back(progress: Progress) -> Progress:
    """Steps that repeat until they settle report from 0 each time."""
    most = 0.0

    def report(done: float) -> None:
        nonlocal most
        most = max(most, done)
        progress(most)

    return report


def _is_exact(parts: list[list[Part]], outer: int) -> bool:
    """Each of the `outer` unknowns multiplies the cases by about a hundred."""
    cases = count_cases(parts)
    few = cases == 1 or cases * 100**outer * (len(parts) ** 2 + 100) <= _MOST_EXACT
    return few and outer < 2 and all(part.is_gaussian for each in parts for part in each)
