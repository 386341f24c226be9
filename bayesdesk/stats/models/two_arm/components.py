"""The joint posterior of two arms under any two independent beliefs, averaged over their leaves.

Two curves give a joint density, a curve and an exact value a line, and exact values a table.
"""

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.derived import rescaled
from bayesdesk.stats.distributions.distribution import (
    Continuous,
    Distribution,
    Leaf,
    Points,
    Simple,
    point,
)
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.distributions.model_averaging import ModelAverage
from bayesdesk.stats.models.two_arm.contours import Baseline, Contour, Control, Link, Treatment
from bayesdesk.stats.models.two_arm.contrasts import Difference, OddsRatio, RiskRatio
from bayesdesk.stats.models.two_arm.factors import Factor
from bayesdesk.stats.models.two_arm.joint_density import JointComponent, JointDensity
from bayesdesk.stats.models.two_arm.point_mass_arm import PointMassArm
from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, quiet, tidied
from bayesdesk.stats.numerics.scales import UNIT, Scale


def _leaves(prior: Distribution, scale: Scale, partner: Distribution) -> list[Leaf]:
    """A prior's leaves on this scale.

    Beside a curve each exact value is a line of its own; two lists of values make one table.
    """
    each_value = any(isinstance(leaf.distribution, Continuous) for leaf in partner.leaves())
    return [
        Leaf(log_weight, rescaled(part, scale) if isinstance(part, Continuous) else part, component)
        for log_weight, part, component in prior.leaves(each_value)
    ]


@frozen
class BivariatePosterior:
    """The joint distribution of two arms, from two independent beliefs and any data.

    One belief is about the control arm, or the baseline if `midway`. The other is about `link`:
    the treatment arm, or a contrast (as it must be if `midway`).
    """

    control: Distribution
    link: Contour
    other: Distribution
    treatment_data: Likelihood | None = None
    control_data: Likelihood | None = None  # only if `midway`; else they update `control`
    midway: bool = False

    @property
    def has_data(self) -> bool:
        return bool(self.treatment_data or self.control_data)

    def log_likelihood(self, c: Number, t: Number) -> Number:
        return _log_at(self.control_data, c) + _log_at(self.treatment_data, t)

    @lazy
    def _average(self) -> ModelAverage[JointComponent]:
        leaves = {
            "control": _leaves(self.control, self.link.arms, self.other),
            "other": _leaves(self.other, self.link.scale, self.control),
        }
        return ModelAverage(
            leaves,
            lambda parts: self._piece(**parts),
            lambda piece: 0.0 if self.is_prior else piece.log_masses,
        )

    @property
    def _anchor(self) -> Contour:
        """What the first belief is about."""
        return Baseline(self.link.arms) if self.midway else Control(self.link.arms)

    @quiet
    def _piece(self, control: Simple, other: Simple) -> JointComponent:
        link, arms, anchor = self.link, self.link.arms, self._anchor
        treated = Factor(Treatment(arms), self.treatment_data) if self.treatment_data else None
        controls = Factor(Control(arms), self.control_data) if self.control_data else None
        data = list(filter(None, (controls, treated)))
        if isinstance(control, Continuous):
            belief = Factor(anchor, control)
            if isinstance(other, Continuous):
                if isinstance(link, Link):
                    return JointDensity(belief, treated, Factor(link, other), controls)
                return JointDensity(belief, Factor(link, other), None)
            if isinstance(link, Link) and np.isinf(link.scale.to_z(other.values[0])):
                # A ratio of 0 makes the treatment arm 0. A difference of ±1 leaves no room at all,
                # and neither leaves a baseline.
                lost = isinstance(link, Difference) or self.midway
                log_mass = -np.inf if lost else _log_at(self.treatment_data, 0.0)
                return _ConstantLikelihood(PointMassArm(Treatment(arms), 0.0, belief, []), log_mass)
            return PointMassArm(link, other.values[0], belief, data)
        if not isinstance(other, Continuous):
            return _ExactPairs(control, other, self)
        value = control.values[0]
        pins = isinstance(link, OddsRatio) or (isinstance(link, RiskRatio) and value == 0)
        if pins and np.isinf(arms.to_z(value)):
            return _BothAtBoundary(value, link, other, self.log_likelihood(value, value))
        return PointMassArm(anchor, value, Factor(link, other), data)

    @property
    def may_lose_mass(self) -> bool:
        """Whether some pairs may put the treatment risk outside 0–1."""
        cuts = isinstance(self.link, Difference | RiskRatio) and not self.midway
        return cuts and self.link.arms is UNIT

    @property
    def is_prior(self) -> bool:
        """Whether the pair is just the product of the two beliefs, whose total is 1."""
        return not (self.has_data or self.may_lose_mass)

    @property
    def log_mass(self) -> float:
        """log ∫ beliefs × likelihood, over the possible pairs."""
        return float(self._average.log_evidence)

    def weights(self, of_control: bool) -> Array | None:
        """The probability of each component of one belief; None if it is a single curve."""
        name, prior, quantity = (
            ("control", self.control, self._anchor)
            if of_control
            else ("other", self.other, self.link)
        )
        if not np.isfinite(self.log_mass):
            return None if prior.component_weights is None else 0 * prior.component_weights
        return self._average.component_weights(name, prior, lambda: self.marginal(quantity))

    @quiet
    def marginal(self, quantity: Contour) -> Distribution | None:
        """The distribution of a quantity; None if there is none, or the quantity may be 0/0."""
        if len(pieces := self._average.models) == 1:
            return pieces[0].marginal(quantity)
        if not np.isfinite(self.log_mass):
            return None
        return self._average.marginal(quantity.scale, lambda piece: piece.marginal(quantity))


def _log_at(likelihood: Likelihood | None, x: Number) -> Number:
    return likelihood.log_at(np.asarray(x)) if likelihood else 0.0


@frozen
class _ConstantLikelihood(JointComponent):
    """A piece on all of which the likelihood is the same."""

    piece: JointComponent
    log_factor: float

    @property
    def log_masses(self) -> float:
        return self.piece.log_masses + self.log_factor if self.log_factor > -np.inf else -np.inf

    def marginal(self, quantity: Contour) -> Distribution | None:
        return self.piece.marginal(quantity) if self.log_factor > -np.inf else None


@frozen
class _BothAtBoundary(JointComponent):
    """The control arm is exactly 0 or 1, and so is the treatment arm, whatever the ratio."""

    both: float
    link: Contour
    belief: Continuous
    log_likelihood: float

    @property
    def log_masses(self) -> float:
        finite = self.belief.proper or self.log_likelihood == -np.inf
        return self.log_likelihood if finite else np.inf

    def marginal(self, quantity: Contour) -> Distribution | None:
        if not np.isfinite(self.log_masses):
            return None
        if quantity == self.link:
            return self.belief
        value = _exact_value(quantity, np.array(self.both), np.array(self.both))
        return None if np.isnan(value) else point(quantity.scale, float(value))


@frozen
class _ExactPairs(JointComponent):
    """Both beliefs are exact values: a table with a row for each of the first."""

    rows: Points
    columns: Points
    pair: BivariatePosterior

    @property
    def first(self) -> Array:
        return self.rows.values[:, None]

    @property
    def other(self) -> Array:
        return self.columns.values[None, :]

    @property
    def link(self) -> Contour:
        return self.pair.link

    @lazy
    @quiet
    def control(self) -> Array:
        if not (self.pair.midway and isinstance(link := self.link, Link)):
            return self.first
        baseline = link.arms.to_z(self.first)
        half = link.apart(baseline, link.scale.to_z(self.other)) / 2
        return np.where(half == 0, self.first, tidied(link.arms.to_x(baseline - half)))

    @lazy
    @quiet
    def _treatment(self) -> Array:
        """The treatment arm's values, found without the working scale.

        Its rounding could move a value across a threshold.
        """
        c, other = self.control, self.other
        if isinstance(self.link, Difference):
            return tidied(c + other, np.maximum(c, np.abs(other)))
        if isinstance(self.link, OddsRatio) and self.link.arms is UNIT:
            t = tidied(c * other / (tidied(1 - c, 1) + c * other))
            return np.where((other == 1) | (c == 1), c, t)
        return tidied(c * other) if isinstance(self.link, Link) else other + 0 * c

    @lazy
    @quiet
    def _log_terms(self) -> Array:
        """Prior weight × likelihood, for each pair."""
        logs = self.rows.log_weights[:, None] + self.columns.log_weights
        if self.pair.is_prior:
            return logs
        possible = (self._treatment >= 0) & (self._treatment <= self.link.arms.upper)
        fit = self.pair.log_likelihood(self.control, self._treatment)
        return np.where(possible, logs + fit, -np.inf)

    @property
    def log_masses(self) -> float:
        return log_sum(self._log_terms.ravel())

    def marginal(self, quantity: Contour) -> Points | None:
        if not np.isfinite(self.log_masses):
            return None
        log_weights = self._log_terms - self.log_masses
        own = quantity == self.link
        values = self.other if own else _exact_value(quantity, self.control, self._treatment)
        values = self.first if self.pair.midway and isinstance(quantity, Baseline) else values
        kept = log_weights > -np.inf
        values = np.broadcast_to(values, kept.shape)[kept]
        return None if np.isnan(values).any() else Points(quantity.scale, values, log_weights[kept])


@quiet
def _exact_value(quantity: Contour, c: Array, t: Array) -> Array:
    if isinstance(quantity, Control | Treatment):
        return c if isinstance(quantity, Control) else t
    if isinstance(quantity, Difference):
        return tidied(t - c, np.maximum(c, t))
    if isinstance(quantity, OddsRatio | RiskRatio):
        odds = isinstance(quantity, OddsRatio) and quantity.arms is UNIT
        return tidied(t * tidied(1 - c, 1) / (c * tidied(1 - t, 1)) if odds else t / c)
    return quantity.scale.to_x(quantity.value(quantity.arms.to_z(c), quantity.arms.to_z(t)))
