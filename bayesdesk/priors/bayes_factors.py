"""The priors as rival models: Bayes factors, their probabilities, and their average."""

from dataclasses import dataclass

import numpy as np

from bayesdesk.analysis.result import Result
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet


@dataclass(frozen=True, eq=False)
class Rivals:
    result: Result
    upto: int
    entered: list[int]  # the priors that are proper
    before: Array
    log_evidence: Array
    log_after: Array

    def average(self, quantity: str) -> Summary | None:
        """The posteriors, mixed by the probability of each prior."""
        kind = self.result.kind
        found = [self.result.priors[i].summary(quantity, self.upto) for i in self.entered]
        pairs = [(s.distribution, w) for s, w in zip(found, self.log_after, strict=True) if s]
        if not pairs or log_sum(np.array([w for _, w in pairs])) < -1e-9:
            return None
        members, weights = zip(*pairs, strict=True)
        mixture = Mixture(kind.quantities[quantity].scale, members, np.array(weights))
        return kind.summarise(mixture, quantity)


@quiet
def rivals(result: Result, upto: int) -> Rivals | None:
    """None unless two priors or more can take part. An improper one has no evidence."""
    entered = [i for i, p in enumerate(result.priors) if p.is_proper]
    before = np.array([result.priors[i].prior.weight for i in entered], dtype=float)
    if len(entered) < 2 or not before.any():
        return None
    before /= before.sum()
    evidence = np.array([result.priors[i].after(upto).log_evidence for i in entered])
    logs = np.log(before) + evidence
    total = log_sum(logs)
    return (
        Rivals(result, upto, entered, before, evidence, logs - total)
        if np.isfinite(total)
        else None
    )
