"""Two independent beliefs of any kind, taken apart into pieces of one curve or exact values."""

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.derived import rescaled
from bayesdesk.stats.distributions.distribution import Continuous, Distribution, Points, point
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.models.two_arm.contours import Baseline, Contour, Control, Link, Treatment
from bayesdesk.stats.models.two_arm.contrasts import Difference, OddsRatio, RiskRatio
from bayesdesk.stats.models.two_arm.factors import Factor
from bayesdesk.stats.models.two_arm.joint_density import JointDensity, Piece
from bayesdesk.stats.models.two_arm.point_mass_arm import PointMassArm
from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, quiet, tidied
from bayesdesk.stats.numerics.scales import UNIT, Scale


@frozen
class _Part:
    """A curve of a belief, or some of its exact values."""

    what: Continuous | Array
    log_weights: Array
    owners: Array  # which of the belief's own components each came from


def _parts(belief: Distribution, scale: Scale) -> list[_Part]:
    """Its curves, and then all its exact values together. Those without weight are left out."""
    curves: list[_Part] = []
    exact: list[tuple[float, float, int]] = []

    def gather(each: Distribution, log_weight: float, owner: int | None) -> None:
        if isinstance(each, Continuous):
            curve = rescaled(each, scale)
            curves.append(_Part(curve, np.array([log_weight]), np.array([owner or 0])))
            return
        assert isinstance(each, Mixture | Points)
        for index in (each.log_weights > -np.inf).nonzero()[0].tolist():
            found = log_weight + each.log_weights[index], index if owner is None else owner
            if isinstance(each, Points):
                exact.append((each.values[index], *found))
            else:
                gather(each.components[index], *found)

    gather(belief, 0.0, None)
    return curves + ([_Part(*map(np.array, zip(*exact, strict=True)))] if exact else [])


def _one_by_one(part: _Part) -> list[_Part]:
    if isinstance(part.what, Continuous):
        return [part]
    columns = part.what[:, None], part.log_weights[:, None], part.owners[:, None]
    return [_Part(*each) for each in zip(*columns, strict=True)]


@frozen
class Pair:
    """A belief about the control arm, and one about `link`: the treatment arm or a contrast.

    If `midway`, the first is about the baseline in its place, and `link` is a contrast.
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
    def _pieces(self) -> list[tuple[_Part, _Part, Piece]]:
        pieces = []
        for first in _parts(self.control, self.link.arms):
            for second in _parts(self.other, self.link.scale):
                if isinstance(first.what, Continuous) or isinstance(second.what, Continuous):
                    pieces += [(a, b) for a in _one_by_one(first) for b in _one_by_one(second)]
                else:
                    pieces.append((first, second))
        return [(a, b, self._piece(a.what, b.what)) for a, b in pieces]

    @quiet
    def _piece(self, control: Continuous | Array, other: Continuous | Array) -> Piece:
        link, arms = self.link, self.link.arms
        anchor = Baseline(arms) if self.midway else Control(arms)
        treated = Factor(Treatment(arms), self.treatment_data) if self.treatment_data else None
        controls = Factor(Control(arms), self.control_data) if self.control_data else None
        data = list(filter(None, (controls, treated)))
        if isinstance(control, Continuous):
            belief = Factor(anchor, control)
            if isinstance(other, Continuous):
                if isinstance(link, Link):
                    return JointDensity(belief, treated, Factor(link, other), controls)
                return JointDensity(belief, Factor(link, other), None)
            if isinstance(link, Link) and np.isinf(link.scale.to_z(other[0])):
                # A ratio of 0 makes the treatment arm 0. A difference of ±1 leaves no room at all,
                # and neither leaves a baseline.
                lost = isinstance(link, Difference) or self.midway
                log_mass = -np.inf if lost else _log_at(self.treatment_data, 0.0)
                return _Scaled(PointMassArm(Treatment(arms), 0.0, belief, []), log_mass)
            return PointMassArm(link, other[0], belief, data)
        if not isinstance(other, Continuous):
            return _Dots(control[:, None], other[None, :], self)
        pins = isinstance(link, OddsRatio) or (isinstance(link, RiskRatio) and control[0] == 0)
        if pins and np.isinf(arms.to_z(control[0])):
            return _Pinned(control[0], link, other, self.log_likelihood(control[0], control[0]))
        return PointMassArm(anchor, control[0], Factor(link, other), data)

    @property
    def may_lose_mass(self) -> bool:
        """Whether some pairs may put the treatment risk outside 0–1."""
        cuts = isinstance(self.link, Difference | RiskRatio) and not self.midway
        return cuts and self.link.arms is UNIT

    @lazy
    def _log_masses(self) -> list[Array]:
        """For each piece, a row for each control value and a column for each other value."""
        whole = not (self.has_data or self.may_lose_mass)
        return [
            first.log_weights[:, None] + second.log_weights + (0.0 if whole else piece.log_masses)
            for first, second, piece in self._pieces
        ]

    @lazy
    def log_mass(self) -> float:
        """log ∫ beliefs × likelihood, over the possible pairs."""
        if not self._pieces:
            return -np.inf
        return float(log_sum(np.concatenate([logs.ravel() for logs in self._log_masses])))

    @quiet
    def weights(self, of_control: bool, count: int) -> Array:
        """The probability of each of one belief's `count` components."""
        weights = np.zeros(count)
        for (first, second, _), logs in zip(self._pieces, self._log_masses, strict=True):
            shares = np.exp(logs - self.log_mass).sum(axis=int(of_control))
            np.add.at(weights, (first if of_control else second).owners, shares)
        return np.nan_to_num(weights)

    @quiet
    def marginal(self, quantity: Contour) -> Distribution | None:
        """None if there is no distribution, or the quantity may be 0/0."""
        if len(self._pieces) == 1 and not isinstance(self._pieces[0][2], _Dots):
            return self._pieces[0][2].marginal(quantity)
        if not np.isfinite(self.log_mass):
            return None
        found: list[Distribution | None] = []
        log_weights = []
        for (_, _, piece), logs in zip(self._pieces, self._log_masses, strict=True):
            total = log_sum(logs.ravel())
            if np.exp(total - self.log_mass) == 0:
                continue
            log_weights.append(total - self.log_mass)
            if isinstance(piece, _Dots):
                found.append(piece.weighted(quantity, logs - total))
            else:
                found.append(piece.marginal(quantity))
        return blended(quantity.scale, found, np.array(log_weights))


def blended(scale: Scale, parts: list[Distribution | None], logs: Array) -> Distribution | None:
    """The mixture of these parts with these log weights; None if any part is."""
    found = tuple(part for part in parts if part is not None)
    if len(found) < len(parts):
        return None
    if len(found) == 1:
        return found[0]
    mixture = Mixture(scale, found, logs)
    return mixture.split()[0] if all(isinstance(part, Points) for part in found) else mixture


def _log_at(likelihood: Likelihood | None, x: Number) -> Number:
    return likelihood.log_at(np.asarray(x)) if likelihood else 0.0


@frozen
class _Scaled(Piece):
    """A piece on all of which the likelihood is the same."""

    piece: Piece
    log_factor: float

    @property
    def log_masses(self) -> float:
        return self.piece.log_masses + self.log_factor if self.log_factor > -np.inf else -np.inf

    def marginal(self, quantity: Contour) -> Distribution | None:
        return self.piece.marginal(quantity) if self.log_factor > -np.inf else None


@frozen
class _Pinned(Piece):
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
class _Dots(Piece):
    """Both beliefs are exact values: a column of the one, and a row of the other."""

    first: Array
    other: Array
    pair: Pair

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
        """Not through the working scale, whose rounding could move a value across a threshold."""
        c, other = self.control, self.other
        if isinstance(self.link, Difference):
            return tidied(c + other, np.maximum(c, np.abs(other)))
        if isinstance(self.link, OddsRatio) and self.link.arms is UNIT:
            t = tidied(c * other / (tidied(1 - c, 1) + c * other))
            return np.where((other == 1) | (c == 1), c, t)
        return tidied(c * other) if isinstance(self.link, Link) else other + 0 * c

    @property
    def log_masses(self) -> Array:
        possible = (self._treatment >= 0) & (self._treatment <= self.link.arms.upper)
        return np.where(possible, self.pair.log_likelihood(self.control, self._treatment), -np.inf)

    def marginal(self, quantity: Contour) -> Points | None:
        return self.weighted(quantity, self.log_masses - log_sum(self.log_masses.ravel()))

    def weighted(self, quantity: Contour, log_weights: Array) -> Points | None:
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
