"""The exact stopping probabilities of a trial of counts, by forward recursion.

With R(k) the probability of not having stopped earlier, given k events at a stage,

    P(ending at this stage with k events | truth) = R(k) P(k | truth)
"""

import numpy as np

from bayesdesk.progress import Progress
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.sequential.counts.sampling import BinomialSampling, Sampling
from bayesdesk.stats.sequential.rules import CONTINUE, SUCCESS, Sizes


class StoppingPoints:
    """Every result that ends the trial, with the number of ways to reach it without stopping."""

    @quiet
    def __init__(
        self,
        sampling: Sampling,
        stages: tuple[Sizes, ...],
        verdicts: list[Array],
        progress: Progress,
    ) -> None:
        going, parts = np.ones(verdicts[0].shape), []
        for stage, verdict in enumerate(verdicts):
            progress(stage / len(stages))
            for sizes in zip(stages[max(stage - 1, 0)], stages[stage], strict=True):
                going = _step_first_arm(sampling, going, *sizes).T
            cells = (going * verdict).nonzero()
            parts.append((*cells, going[cells], verdict[cells]))
            going = going * (verdict == CONTINUE)
        treated, controls, reached, ends = map(np.concatenate, zip(*parts, strict=True))
        at = np.repeat(np.arange(len(stages)), [len(part[0]) for part in parts])
        arms = list(zip((treated, controls), np.array(stages, dtype=float)[at].T, strict=True))
        self._sampling, self._stages = sampling, len(stages)
        self._endings = 2 * at + (ends == SUCCESS)
        self._log_ways = np.log(reached) + sum(sampling.log_ways(*arm) for arm in arms)
        self._statistics = np.hstack([sampling.statistics(*arm) for arm in arms])

    def probabilities(self, truths: Array, progress: Progress) -> Array:
        """The probability of ending at each stage, by [truth, stage, fails or succeeds]."""
        sampling, found = self._sampling, []
        natural = np.vstack([sampling.natural(z) for z in sampling.scale.to_z(truths.T)])
        for done, truth in enumerate(natural.T):
            progress(done / len(truths))
            chances = np.exp(self._log_ways + self._statistics @ truth)
            found.append(np.bincount(self._endings, chances, 2 * self._stages))
        return np.reshape(found, (len(truths), self._stages, 2))


def _step_first_arm(sampling: Sampling, going: Array, before: float, after: float) -> Array:
    """R at a later size of the arm that is the first axis."""
    if before == after:
        return going
    if after - before == 1 and isinstance(sampling, BinomialSampling):
        # The newest patient is one of k events in n with probability k / n.
        shares = (np.arange(1, after + 1) / after)[:, None]
        later = np.zeros((len(going) + 1, going.shape[1]))
        later[1:] = shares * going
        later[:-1] += shares[::-1] * going
        return later
    return np.exp(sampling.log_earlier(sampling.counts(before), before, after)).T @ going
