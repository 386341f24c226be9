"""Prior–data conflict (Box's predictive check), and heterogeneity between batches."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bayesdesk.analysis.capabilities import ExactData
from bayesdesk.analysis.result import PriorResult, Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.likelihoods import Binomial, Likelihood, NormalEstimate, Poisson
from bayesdesk.stats.distributions.prediction import (
    predict_counts,
    predict_estimate,
    predict_events,
)
from bayesdesk.stats.distributions.rescaling import centre_and_spread, natural_scale
from bayesdesk.stats.priors import conflict as surprise

SURPRISING = 0.05  # a two-sided predictive probability below this is a conflict
DISAGREEING = 0.01  # batches are warned about below this p-value
_MOST_BATCHES = 40
_LEAST_IN_BATCH = 8  # events, and non-events, on average: the test's χ² is a large-sample one
_MOST_COUNTS = 200_000


@dataclass(frozen=True, eq=False)
class Conflict:
    belief: Distribution
    data: Likelihood
    exact: bool  # or else the data are taken as a normal estimate

    @lazy
    def tails(self) -> tuple[float, float]:
        """The chance, under the prior, of a result this low or lower, and this high or higher."""
        return surprise.predictive_tails(self.belief, self.data)

    @lazy
    def picture(self) -> tuple[Distribution, float, bool]:
        """The prior predictive distribution, the result seen, and whether they are counts."""
        data = self.data
        if isinstance(data, Binomial) and (n := data.events + data.non_events) <= _MOST_COUNTS:
            counts = np.arange(n + 1.0)
            return (
                predict_counts(self.belief, lambda k: Binomial(k, n - k), counts),
                data.events,
                True,
            )
        if isinstance(data, Poisson) and (events := predict_events(self.belief, data.exposure)):
            return events, data.events, True
        centre, se = data.landmarks()[0]
        return predict_estimate(self.belief, se, data.scale), float(data.scale.to_x(centre)), False

    @lazy
    def in_gap(self) -> float:
        """For a mixture, the chance of a result no likelier than this one; else 1."""
        if self.belief.component_weights is None or min(self.tails) < 0.1:
            return 1.0
        return surprise.box_p_value(*self.picture[:2])

    @property
    def is_surprising(self) -> bool:
        """As `p_value`, but quick where a bound on it settles the question."""
        if isinstance(self.belief, Continuous):
            least = surprise.least_predictive_tail(self.belief, self.data)
            if 2 * least >= SURPRISING:
                return False
        return self.p_value < SURPRISING

    @property
    def p_value(self) -> float:
        return min(2 * min(self.tails), self.in_gap, 1.0)


class OwnChecks:
    """The capability of saying what is checked against the data for every answer."""

    rows_are_batches = True  # so rows that differ by more than chance are a fault of the model

    def suspects(self, scene: Scene) -> list[str]:
        """The beliefs to check: those that say something."""
        kind = scene.kind
        says_little = [belief for preset in kind.presets() for belief in preset.beliefs.values()]
        return [
            name
            for name, belief in scene.prior.stated.items()
            if belief not in says_little and belief != kind.quantities[name].vague
        ]

    def shared_by_rows(self, scene: Scene) -> str | None:
        """The quantity that the model takes to be the same in every row, if there is one."""
        return scene.name if self.rows_are_batches else None

    def most_batches(self, result: Result, upto: int) -> float:
        """Into how many batches the rows could be cut, each large enough to be compared."""
        kind = result.kind
        counts = [kind.totals(0, upto)[0]]
        for name in kind.quantities:
            data = kind.capability(ExactData).direct_data(name, 0, upto)
            counts += [getattr(data, key) for key in ("events", "non_events") if hasattr(data, key)]
        return min(counts[1:] or counts) / _LEAST_IN_BATCH

    def batch_likelihood(
        self, result: Result, quantity: str, start: int, stop: int
    ) -> Distribution | None:
        return result.kind.data_alone({}, quantity, start, stop)


def conflict(result: Result, prior: PriorResult, parameter: str, upto: int) -> Conflict | None:
    """None without data, or with an improper prior, which predicts nothing."""
    before = prior.summary(parameter, 0)
    belief = before.distribution if before else prior.beliefs[parameter]
    if not belief.proper:
        return None
    if not prior.nuisances(parameter) and (
        data := result.kind.capability(ExactData).direct_data(parameter, 0, upto)
    ):
        return Conflict(belief, data, exact=True)
    likelihood = result.likelihood(parameter, 0, upto, prior)
    if likelihood is None:
        return None
    scale = natural_scale(result.kind.quantities[parameter].scale)
    estimate = result.kind.kept(
        ("estimate", likelihood), lambda: centre_and_spread(likelihood, scale)
    )
    return Conflict(belief, NormalEstimate(*estimate, scale), exact=False) if estimate[1] else None


def batch_disagreement(result: Result, quantity: str, upto: int) -> surprise.CochranQ | None:
    """None unless the rows make two batches or more. Small rows are joined to their neighbours."""

    def compute() -> surprise.CochranQ | None:
        kind, sizes = result.kind, result.kind.running[: upto + 1, 0]
        checks = kind.capability(OwnChecks)
        most = min(checks.most_batches(result, upto), _MOST_BATCHES * 1e3)
        if upto < 2 or most < 2 or not checks.rows_are_batches:
            return None
        least = sizes[-1] / (most if upto <= _MOST_BATCHES else min(most, _MOST_BATCHES))
        cuts = [0]
        while sizes[-1] - sizes[cuts[-1]] >= least * (1 - 1e-9):
            cuts.append(int(sizes.searchsorted(sizes[cuts[-1]] + least * (1 - 1e-9))))
        cuts[-1] = upto  # the remainder joins the last batch
        if len(cuts) < 3:
            return None
        each = (checks.batch_likelihood(result, quantity, *rows) for rows in pairwise(cuts))
        batches = list(filter(None, each))
        pooled = result.likelihood(quantity, 0, upto)
        return surprise.cochran_q(batches, pooled) if pooled and len(batches) > 1 else None

    return result.kind.kept(("disagreement", quantity, upto), compute)


def one_in(p: float) -> str:
    """A small chance in words: "about 1 time in 30"."""
    if p < 1e-6:
        return "less than 1 time in a million"
    times = 1 / p
    return f"about 1 time in {round(times, 1 - math.floor(math.log10(times))):,.0f}"
