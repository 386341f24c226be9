"""Posterior survival curves, and what they say at a horizon.

With proportional hazards, the baseline hazard jumps at each event by an Exponential(a + b HR), in
the notation of `partial_likelihood`; integrating the jumps out leaves that likelihood. Without,
the share of an arm who survive each time is Beta(r − d, d), whose −log is a sum of exponentials
with the rates r − 1, …, r − d.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.density_estimation import estimate_density
from bayesdesk.stats.distributions.distribution import (
    Bounded,
    Continuous,
    Distribution,
    Moments,
    point,
)
from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.distributions.mixture import mix
from bayesdesk.stats.models.survival.hazard_draws import (
    DRAWS,
    Blocks,
    HazardDraws,
    effect_ranks,
    ratios,
)
from bayesdesk.stats.models.survival.kaplan_meier import KaplanMeier
from bayesdesk.stats.models.survival.partial_likelihood import TwoSamples, tie_ranks
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.density_table import DensityTable
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import DIFFERENCE, REAL, UNIT, Scale

_EVEN = (np.arange(DRAWS) + 0.5) / DRAWS
_KNOTS = np.unique(
    np.r_[0:24, 24:DRAWS:16, DRAWS - 24 : DRAWS]
)  # of a continuous quantile function
MOST_STEPS = 240  # in a curve that is drawn, which is about one to every two pixels
_FARTHEST = 30.0  # on a working scale; beyond it, a share has been rounded to 0 or 1


class Band(NamedTuple):
    """A curve that steps at each of `times`, with its pointwise interval."""

    times: Array
    survival: Array  # rows of low, median and high
    median: list[float | None]  # the low, median and high time at which survival is a half


def medians_of(band: Band | None) -> list[float | None]:
    """A group without events has no band, and has reached no median."""
    return band.median if band else [None, None, None]


def _band(draws: HazardDraws, blocks: Blocks, hazards: Array, level: float) -> Band:
    """Within a block, each quantile of the hazard rises in proportion to its mean.

    P(median ≤ t) = P(S(t) ≤ ½), so the band's curves cross a half at the median's quantiles.
    """
    ranks = np.array([1 + level, 1, 1 - level]) / 2 * DRAWS
    ends = np.sort(hazards, axis=1)[:, np.minimum(ranks.astype(int), DRAWS - 1)].T
    knots, count = draws.mean[blocks.edges], len(draws.times)
    shown = np.linspace(0, count - 1, min(count, MOST_STEPS)).round().astype(int)
    times = np.unique(draws.times[np.append(shown, blocks.edges[1:] - 1)])
    at = draws.mean[draws.times.searchsorted(times, "right")]
    survival = np.exp(-np.array([np.interp(at, knots, each) for each in ends]))
    halves = (np.interp(np.log(2), each, knots, right=np.inf) for each in ends)
    events = [int(draws.mean.searchsorted(half)) for half in halves]
    return Band(
        times, survival, [draws.times.item(k - 1) if 0 < k <= count else None for k in events]
    )


def _smoothed(values: Array, scale: Scale, limit: float = np.inf) -> Distribution | None:
    """The distribution of these draws. None if they are all the same, which is not certainty."""
    z = (
        np.clip(scale.to_z(values.astype(float)), -_FARTHEST, _FARTHEST)
        if limit == np.inf
        else values
    )
    if not len(z) or not np.ptp(z):
        return None
    return estimate_density(z, np.ones(len(z)), scale, (-limit, limit), np.inf)


@frozen
class _WithKnownSign(Bounded):
    """A density from draws, with each side of 0 scaled to its exact probability.

    The draws wait until more than that is asked, as it seldom is of a prior that is not on show.
    """

    scale: Scale
    bounds: tuple[float, float]
    draw: Callable[[], Array]
    negative: float
    positive: float
    sampled = True

    @lazy
    def drawn(self) -> Continuous:
        values = self.draw()
        found = _smoothed(values, self.scale, self.bounds[1])
        if isinstance(found, Continuous):
            return found
        # The ratio is so extreme that every draw rounds to the same value.
        z = float(np.clip(self.scale.to_z(values[0]), -_FARTHEST, _FARTHEST))
        return Normal(z if self.scale is DIFFERENCE else float(values[0]), 1e-9, self.scale)

    @property
    def table(self) -> DensityTable:
        return self.drawn.table

    def log_kernel(self, z: Array) -> Array:
        """As drawn: the scaling is within the noise, and would show as a step."""
        return self.drawn.log_kernel(z)

    def landmarks(self) -> list[Landmark]:
        return self.drawn.landmarks()

    def moments(self) -> Moments:
        return self.drawn.moments()

    @lazy
    def _knots(self) -> tuple[list[float], list[float]]:
        """The drawn CDF, and the true one, at both ends and at 0."""
        return [0, self.drawn.cdf_z(np.zeros(1)).item(), 1], [0, self.negative, 1]

    def cdf_z(self, z: Array) -> Array:
        return np.interp(self.drawn.cdf_z(z), *self._knots)

    def quantile_z(self, p: Array) -> Array:
        return self.drawn.quantile_z(np.interp(p, *self._knots[::-1]))

    def tails_z(self, z: Array) -> tuple[Array, Array]:
        is_zero = np.abs(z) < 1e-300
        below = z if is_zero.all() else self.cdf_z(z)
        return np.where(is_zero, self.negative, below), np.where(is_zero, self.positive, 1 - below)


class FreeCurve:
    """One group's curve, with no model of its shape. Its mean is Kaplan–Meier's."""

    def __init__(self, group: KaplanMeier, stream: int = 0) -> None:
        which, k = tie_ranks(group.events)
        self.draws = HazardDraws(group.times[which], group.risk_sets[which] - k - 1, None, stream)
        self._bands: dict[float, Band] = {}

    def band(self, level: float) -> Band:
        if level not in self._bands:
            blocks = self.draws.blocks()
            self._bands[level] = _band(self.draws, blocks, self.draws.cumulative(blocks), level)
        return self._bands[level]

    def at(self, horizon: float) -> tuple[Array, Array]:
        """Draws of the risk by the horizon, and of the time lost before it."""
        blocks = self.draws.blocks(self.draws.events_by(horizon), stop_there=True)
        hazards = self.draws.cumulative(blocks)
        return -np.expm1(-hazards[-1]), self.draws.time_lost(blocks, hazards, horizon)

    @quiet
    def band_through(self, horizon: float, survival: Distribution, level: float) -> Band:
        """Given this posterior at the horizon.

        When the events before it come, and the hazard after it, are as the data alone have them.
        """
        cut = self.draws.events_by(horizon)
        blocks = self.draws.blocks(cut)
        hazards, index = self.draws.cumulative(blocks), int(blocks.edges.searchsorted(cut))
        risks = 1 - _even_quantiles(survival)[::-1][hazards[index].argsort().argsort()]
        wanted = -np.log1p(-np.minimum(risks, 1 - 1e-12))
        if not cut:  # with no event to show when, the whole fall is put at the horizon
            later = _band(self.draws, blocks, hazards + wanted, level)
            first = survival.quantile(np.array([1 - level, 1, 1 + level]) / 2)
            medians = [m if s > 0.5 else horizon for m, s in zip(later.median, first, strict=True)]
            return Band(np.append(horizon, later.times), np.c_[first, later.survival], medians)
        shares = np.expm1(-hazards[:index]) / np.expm1(-hazards[index])
        earlier = -np.log1p(shares * np.expm1(-wanted))
        later_hazards = hazards[index:] - hazards[index] + wanted
        return _band(self.draws, blocks, np.vstack([earlier, later_hazards]), level)


def free_differences(
    treatment: FreeCurve, control: FreeCurve, horizon: float
) -> tuple[Distribution | None, Distribution | None]:
    """The differences in survival and in restricted mean, without proportional hazards."""
    (risk_1, lost_1), (risk_0, lost_0) = treatment.at(horizon), control.at(horizon)
    return _smoothed(risk_0 - risk_1, DIFFERENCE), _smoothed(lost_0 - lost_1, REAL, horizon)


def _even_quantiles(distribution: Distribution) -> Array:
    """DRAWS evenly spaced quantiles."""
    if distribution.component_weights is not None:  # it may jump
        return distribution.quantile(_EVEN)
    return np.interp(_EVEN, _EVEN[_KNOTS], distribution.quantile(_EVEN[_KNOTS]))


class Baseline:
    """The baseline hazard, drawn once at Cox's estimate. Each prior rescales it."""

    def __init__(self, samples: TwoSamples) -> None:
        assert samples.likelihood is not None
        sets, self.theta = samples.risk_sets, samples.likelihood.maximum[0]
        treated = sets.treated * np.exp(self.theta)
        self.draws = HazardDraws(
            sets.times, sets.control + treated, treated / (sets.control + treated)
        )

    @quiet
    def shifts(self, ratio: Distribution) -> Array:
        """Draws of the log hazard ratio, less Cox's estimate."""
        return np.log(_even_quantiles(ratio))[effect_ranks()] - self.theta

    def hazards(self, blocks: Blocks, shifts: Array) -> tuple[Array, Array]:
        """The cumulative hazards of the treated, and of the controls."""
        control = self.draws.cumulative(blocks, shifts)
        return control * ratios(shifts + self.theta), control

    def bands(self, shifts: Array, level: float) -> list[Band]:
        blocks = self.draws.blocks()
        return [_band(self.draws, blocks, each, level) for each in self.hazards(blocks, shifts)]


class AtHorizon:
    """What proportional hazards say at a horizon, given the posterior of the ratio."""

    def __init__(
        self, baseline: Baseline, ratio: Distribution, shifts: Array, horizon: float
    ) -> None:
        self._baseline, self._ratio, self._shifts, self._horizon = baseline, ratio, shifts, horizon

    @lazy
    def _drawn(self) -> tuple[list[Array], list[Array]]:
        """The risks by the horizon, and the times lost before it; of the treated first."""
        baseline, draws, horizon = self._baseline, self._baseline.draws, self._horizon
        blocks = draws.blocks(draws.events_by(horizon), stop_there=True)
        hazards = baseline.hazards(blocks, self._shifts)
        arms = zip(hazards, (float(np.exp(baseline.theta)), 1.0), strict=True)
        lost = [draws.time_lost(blocks, each, horizon, own) for each, own in arms]
        return [-np.expm1(-each[-1].astype(float)) for each in hazards], lost

    def survival(self, treated: bool) -> Distribution | None:
        return _smoothed(1 - self._drawn[0][not treated], UNIT)

    def survival_difference(self) -> Distribution:
        return self._difference(0, DIFFERENCE, np.inf)

    def rmst_difference(self) -> Distribution | None:
        """None if no event came before the horizon, as no time has then been lost."""
        is_lost = self._baseline.draws.times[0] < self._horizon
        return self._difference(1, REAL, self._horizon) if is_lost else None

    def _difference(self, which: int, scale: Scale, limit: float) -> Distribution:
        """It is above 0 exactly when the ratio is below 1, and 0 exactly when that is 1."""
        differs = np.abs(self._shifts + self._baseline.theta) > 1e-12
        if not differs.any():
            return point(scale, 0)

        def draw() -> Array:
            treated, control = self._drawn[which]
            return (control - treated)[differs]

        below, above = self._ratio.tails(np.array([np.nextafter(1, 0), 1]))
        positive, negative = float(below[0]), float(above[1])
        some = positive + negative
        curve = _WithKnownSign(scale, (-limit, limit), draw, negative / some, positive / some)
        return curve if some > 1 - 1e-9 else mix(scale, [point(scale, 0), curve], [1 - some, some])
