"""Normal data with beliefs that are not mixtures: integrating out whatever is not asked about.

Given the SD σ, a group's data say: N(sample mean; mean, σ²/n) × σ^-df exp(-squares / 2σ²).
Flat, normal and exact beliefs about means are integrated in closed form, as readings. Other
beliefs are integrated numerically, one inside another, and the SD innermost.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import combinations

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.averaging import log_average, log_density
from bayesdesk.stats.distributions.computed import ComputedLikelihood
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.distributions.outlines import distinct, outline, steep_ends
from bayesdesk.stats.distributions.updating import Updated, update
from bayesdesk.stats.models.normal.conjugate_algebra import (
    TIES,
    NormalFactor,
    NormalProduct,
    tied_place,
)
from bayesdesk.stats.models.normal.sd_likelihood import Scatter, UnknownSd
from bayesdesk.stats.numerics.arrays import Array, Number, pick
from bayesdesk.stats.numerics.interpolation import LazyInterpolant
from bayesdesk.stats.numerics.nested_quadrature import Place
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE, REAL

# Values that are held fixed: means by name, "sd" (its log), and "new" (the future observation).
Given = dict[str, Place]
OfLogSd = Callable[[Array], Array]

_UNDERFLOW = 760.0  # this far below the peak, in logs, a probability rounds to 0


@frozen
class NormalModel:
    """Normal groups with one SD, under one curve or list of exact values for each parameter."""

    beliefs: dict[str, Distribution]  # about means; one that is flat is left out
    groups: dict[str, tuple[float, float]]  # n and the sample mean, where there are data
    sd: UnknownSd
    typical_sd: Callable[[], float]  # only guides the landmarks
    future: tuple[str, float] | None = None  # the group of "new", and how many it averages

    def without(self, name: str) -> "NormalModel":
        return replace(self, beliefs={k: v for k, v in self.beliefs.items() if k != name})

    def alone(self, name: str) -> "NormalModel":
        """One group's belief and data, without the other's."""
        return replace(
            self,
            beliefs={k: v for k, v in self.beliefs.items() if k == name},
            groups={k: v for k, v in self.groups.items() if k == name},
            future=self.future if self.future and self.future[0] == name else None,
        )

    def informs(self, name: str) -> bool:
        """Whether anything bears on this mean, directly or through the other two."""
        known = {*self.beliefs, *self.groups}
        return name in known or (name in TIES and known >= set(TIES[name][::2]))

    @lazy
    def exact(self) -> Given:
        """The beliefs that are a single value."""
        given = {
            name: Place(belief.exact_value)
            for name, belief in self.beliefs.items()
            if belief.exact_value is not None
        }
        return given if self.sd.known is None else given | {"sd": Place(self.sd.known)}

    @lazy
    def normal(self) -> list[str]:
        beliefs = self.beliefs.items()
        return [name for name, each in beliefs if isinstance(each, Normal) and each.scale is REAL]

    @lazy
    def hard(self) -> list[str]:
        """The beliefs that have no closed form. Sums over exact values come first."""
        names = [name for name in self.beliefs if name not in [*self.exact, *self.normal]]
        return sorted(names, key=lambda name: isinstance(self.beliefs[name], Continuous))

    @lazy
    def log_evidence(self) -> float:
        if self.sd.known is None and self.sd.within.has_peak and (self.hard or not self.normal):
            return float(np.ravel(self.log_total({}))[0])
        # Without scatter, the integral may diverge as the SD nears 0. This order of work shows it.
        return float(self._sd_update.log_evidence)

    @lazy
    def sd_distribution(self) -> Distribution:
        if self.hard or self.normal:
            return self._sd_update.distribution
        return update(self.sd.belief, self._scatter(self.exact)).distribution

    @lazy
    def _sd_update(self) -> Updated:
        sd = self.sd
        marks = distinct(self._sd_landmarks(self.exact, self.normal + self.hard))

        def at_sd(z: Array) -> Array:
            column = z.reshape(-1, 1)
            logs = self.log_total({"sd": Place(column)})
            return np.broadcast_to(logs, column.shape).reshape(z.shape)

        # What the means add changes slowly with the log SD, however many patients there are.
        smooth = LazyInterpolant(at_sd, [(marks[0][0], 1.0)]) if self.hard else at_sd

        def log_f(z: Array) -> Array:
            return sd.within.log_kernel(z) + sd.extended(smooth, z)

        spared = self._sparing(log_f, marks) if len(self.hard) == 2 else log_f
        return update(sd.belief, ComputedLikelihood(POSITIVE, spared, marks))

    def _sparing(self, log_f: OfLogSd, marks: list[Landmark]) -> OfLogSd:
        """log_f, without its double integral at any SD that has no chance.

        With a t prior on each of two means, this nearly halves the time of a fit.
        """
        belief = self.sd.belief
        proper = all(each.proper for each in self.beliefs.values())
        if not (proper and isinstance(belief, Continuous) and self.sd.within.has_peak):
            return log_f
        lower, upper = POSITIVE.to_z(np.array(belief.limits))
        likely = np.clip([at for at, _ in marks], lower, upper)
        floor = (log_density(belief, POSITIVE, likely) + log_f(likely)).max() - _UNDERFLOW

        def spared(z: Array) -> Array:
            # At best, each mean is exactly its sample's.
            logs = self.sd.within.log_kernel(z)
            logs = logs + sum(np.log(n) / 2 - z for n, _ in self.groups.values())
            wanted = logs + log_density(belief, POSITIVE, z) > floor
            if wanted.any():
                logs[wanted] = log_f(z[wanted])
            return logs

        return spared

    def _scatter(self, given: Given) -> Scatter:
        """The whole scatter of the data, with these means held fixed and the rest flat."""
        tally = self.tally(given, 1.0)
        squares = tally.squares  # a stack must have a peak for every member
        squares = np.clip(squares, 1e-250, 1e250) if np.ndim(squares) else squares
        return self.sd.within.plus(tally.count, squares)

    def _sd_landmarks(self, given: Given, believed: list[str]) -> list[Landmark]:
        """Where the log SD may be: the beliefs may give way, or hold firm and leave it large."""
        firm = {name: Place(self.outline(name)[0]) for name in believed}
        return self.sd.landmarks([self._scatter(given), self._scatter(given | firm)])

    def tally(self, given: Given, sd: Number | None, believed: Iterable[str] = ()) -> NormalProduct:
        """The data at this SD (None leaves them out), and the named beliefs taken as normal."""
        readings = [(name, NormalFactor(given[name])) for name in ("mean", *TIES) if name in given]
        if sd is not None:
            variance = sd * sd
            for name, (n, mean) in self.groups.items():
                readings.append((name, NormalFactor(Place(mean), variance / n)))
            if self.future and "new" in given:
                readings.append(
                    (self.future[0], NormalFactor(given["new"], variance / self.future[1]))
                )
        for name in believed:
            centre, spread = self.outline(name)
            readings.append((name, NormalFactor(Place(centre), spread**2)))
        return NormalProduct(readings)

    def outline(self, name: str) -> Landmark:
        belief = self.beliefs[name]
        if found := outline(belief, REAL):
            return found
        assert isinstance(belief, Continuous)  # improper: all that stands out is its limit
        return min(belief.limits, key=abs), self.typical_sd()

    def landmarks(self, name: str, given: Given) -> list[Landmark]:
        """Where this mean may be. In a conflict, any belief that is not normal may be overruled,
        and so may the data, by a large SD."""
        given = self.exact | given
        sd = np.exp(given["sd"].value) if "sd" in given else self.typical_sd()
        normal = [other for other in self.normal if other not in given]
        hard = [other for other in self.hard if other not in given]
        tallies = [
            self.tally(given, sd, [*normal, *some])
            for size in range(len(hard), -1, -1)
            for some in combinations(hard, size)
        ]
        tallies.append(self.tally(given, None, [each for each in normal + hard if each != name]))
        found = [tally.about(name) for tally in tallies]
        return [(each.place.value, np.sqrt(each.variance)) for each in found if each is not None]

    def log_total(self, given: Given) -> Number:
        """log ∫ beliefs × likelihood over all that is not given, whose own beliefs do not count.

        Arrays in `given` have two axes. If the SD is given, the scatter within groups is left out.
        """
        given = self.exact | given
        left = [name for name in self.beliefs if name not in given]
        if left and sum(name in given for name in TIES) == 2:
            return self._with_tied(left[0], given)
        hard = [name for name in self.hard if name in left]
        if len(hard) == 2 and "sd" in given and "difference" not in [*hard, *given]:
            return sum(self.alone(name).log_total(given) for name in hard)  # they are independent
        if hard:
            return self._over_mean(hard[0], given)
        if "sd" in given:
            return self.tally(given, np.exp(given["sd"].value), left).log_total
        if left:
            return self._over_sd(given, left)
        # Every variance is now σ² times a number, so the data only add to the scatter.
        tally = self.tally(given, 1.0)
        return tally.log_height + self.sd.log_average(tally.count, np.atleast_2d(tally.squares))

    def _with_tied(self, name: str, given: Given) -> Array:
        """`log_total` where two of the three means are given, which fixes the third."""
        belief, others = self.beliefs[name], [given[other] for other in TIES[name][::2]]
        assert isinstance(belief, Continuous)
        place = tied_place(name, *others)
        x = place.value
        inside = np.minimum(np.maximum(x, belief.limits[0]), belief.limits[1])
        rounding = 1e-14 * sum(np.abs(part) for other in others for part in other)
        logs = np.where(np.abs(x - inside) <= rounding, log_density(belief, REAL, inside), -np.inf)
        return logs + self.log_total(given | {name: place})

    def _over_mean(self, name: str, given: Given) -> Array:
        shape, given = _as_columns(given)
        marks, limits = self.landmarks(name, given), (-np.inf, np.inf)
        marks += self._spike(name, given)
        for other, belief in self.beliefs.items():
            fixed = [each for each in TIES if each in given]
            if fixed and other not in [name, *given] and isinstance(belief, Continuous):
                # The other mean is tied to this one, so its limits and steep ends are ours too.
                ends = [_across(name, other, end, given) for end in belief.limits]
                limits = np.minimum(*ends), np.maximum(*ends)
                steep = steep_ends(belief, REAL)
                marks += [(_across(name, other, end, given), tiny) for end, tiny in steep]

        def log_f(place: Place, rows: Array) -> Array:
            return self.log_total(_rows(given, rows) | {name: place})

        count = shape[0] * shape[1]
        return log_average(self.beliefs[name], REAL, log_f, count, marks, limits).reshape(shape)

    def _spike(self, name: str, given: Given) -> list[Landmark]:
        """A landmark where a mean is the new value: without data, the SD may be near 0."""
        if self.groups or not self.future or "new" not in given or not self.sd.smallest:
            return []
        reading = self.tally(given, self.sd.smallest).about(name)
        return [(reading.place.value, np.sqrt(reading.variance))] if reading else []

    def _over_sd(self, given: Given, normal: list[str]) -> Array:
        shape, given = _as_columns(given)

        def log_f(place: Place, rows: Array) -> Array:
            some, z = _rows(given, rows), place.value
            rest = self.sd.extended(lambda at: self.tally(some, np.exp(at), normal).log_total, z)
            return self.sd.within.log_kernel(z) + rest

        count, marks = shape[0] * shape[1], self._sd_landmarks(given, normal)
        return log_average(self.sd.belief, POSITIVE, log_f, count, marks).reshape(shape)


def _across(name: str, other: str, value: float, given: Given) -> Number:
    """Where one mean is when another has this value, and the third is given."""
    places = given | {other: Place(value)}
    return tied_place(name, *(places[each] for each in TIES[name][::2])).base


def _as_columns(given: Given) -> tuple[tuple[int, ...], Given]:
    """The shape that the arrays share, and each of them as one long column."""
    shape = np.broadcast_shapes((1, 1), *(np.shape(part) for p in given.values() for part in p))

    def column(part: Number) -> Number:
        return np.broadcast_to(part, shape).reshape(-1, 1) if np.ndim(part) else part

    return shape, {name: Place(*map(column, place)) for name, place in given.items()}


def _rows(given: Given, rows: Array) -> Given:
    return {name: Place(pick(p.base, rows), pick(p.offset, rows)) for name, p in given.items()}
