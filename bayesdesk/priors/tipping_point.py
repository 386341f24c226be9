"""Tipping-point analysis: how a conclusion depends on a normal prior's centre and strength."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.capabilities import ExactData
from bayesdesk.analysis.effect import kept_likelihood
from bayesdesk.analysis.quantity import Claim
from bayesdesk.analysis.scene import Scene
from bayesdesk.lazy import lazy
from bayesdesk.priors.building import normal_belief, parameter_for, prior_about
from bayesdesk.project import paths
from bayesdesk.project.values import Analysis, Prior
from bayesdesk.stats.distributions.distribution import Continuous
from bayesdesk.stats.distributions.rescaling import centre_and_spread, natural_scale
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.roots import solve_rising
from bayesdesk.stats.numerics.scales import Scale
from bayesdesk.stats.priors.tipping_point import NormalPriorSensitivity

# A prior's strength is its precision as a multiple of the data's.
WEAKEST, STRONGEST = 0.02, 10.0
ADOPTED = "From the map"


def varied_scene(scene: Scene) -> Scene:
    """The scene about the parameter to vary: that on show if a prior can be about it."""
    return scene.about(parameter_for(scene.kind, scene.name, scene.part.name))


@dataclass(frozen=True)
class Sceptic:
    """The weakest prior centred on no effect that leaves the conclusion short of convincing."""

    sd: float  # on the working scale
    for_claim: bool  # the data support the claim, not its opposite


@dataclass(frozen=True, eq=False)
class TippingPoint:
    scene: Scene
    claim: Claim
    scale: Scale
    estimate: float  # of the data alone, on the working scale
    se: float

    @classmethod
    def of(cls, scene: Scene) -> "TippingPoint | None":
        """None without data, or without a claim whose probability is wanted."""
        likelihood = scene.result.likelihood(scene.name, 0, scene.stop, scene.prior)
        if likelihood is None or not scene.claims:
            return None
        scale = natural_scale(scene.quantity.scale)
        claim, (estimate, se) = scene.claims[0], centre_and_spread(likelihood, scale)
        inside = all(scale.lower < end < scale.upper for end in claim.ends)
        return cls(scene, claim, scale, estimate, se) if inside and se > 0 else None

    @property
    def bar(self) -> float:
        """The probability that convinces. By default, that at which the interval excludes."""
        return self.scene.convincing

    @lazy
    def borders(self) -> list[float]:
        return self.scale.to_z(np.array(self.claim.ends)).tolist()

    @lazy
    def centres(self) -> tuple[float, float]:
        """The stretch of prior centres on the map, on the working scale."""
        reach = max(
            max(abs(self.estimate - z) for z in self.borders) + 1.5 * self.se, 3.5 * self.se
        )
        limits = self.scale.to_z(
            np.array([self.scene.quantity.scale.lower, self.scene.quantity.scale.upper])
        )
        low, high = np.clip(
            [min(self.borders) - reach, max(self.borders) + reach], *(limits * 0.99)
        )
        return float(low), float(high)

    def sd(self, strength: Array) -> Array:
        return self.se / np.sqrt(strength)

    def prior(self, centre: float, sd: float, digits: int = 3) -> Prior:
        """The chosen prior, with this belief in place of its own."""
        belief = normal_belief(self.scene.quantity, centre, sd, digits)
        return prior_about(self.scene.kind, self.scene.prior.prior, self.scene.name, belief)

    def _log_likelihood(self) -> Callable[[Array], Array] | None:
        """That of the varied parameter, on the map's scale, with the others integrated out."""
        scene, kind = self.scene, self.scene.kind
        wide = self.prior(self.estimate, self._widest, 12)
        beliefs = {n: resolve(b, kind.quantities[n]).distribution for n, b in wide.beliefs.items()}
        if likelihood := kept_likelihood(kind, scene.name, beliefs, 0, scene.stop):
            return lambda z: likelihood.log_kernel(self.scale.convert(z, likelihood.scale))
        # Where the kind has no such curve, it is posterior / prior, under a prior that is wide.
        prior, posterior = beliefs[scene.name], kind.update(beliefs, scene.stop)
        found = posterior.distribution(scene.name)
        if (curve := found.split()[1] if found else None) is None:
            return None
        assert isinstance(prior, Continuous)

        def log_density(of: Continuous, z: Array) -> Array:
            own = self.scale.convert(z, of.scale)
            return of.log_density_z(own) - of.scale.log_slope(own)

        return lambda z: log_density(curve, z) - log_density(prior, z)

    def _map(self, narrowest: float) -> NormalPriorSensitivity | None:
        scene = self.scene
        if (log_likelihood := self._log_likelihood()) is None:
            return None
        region = self.scale.to_z(np.array([self.claim.low, self.claim.high])).tolist()
        limits = self.scale.to_z(
            np.array([scene.quantity.scale.lower, scene.quantity.scale.upper])
        ).tolist()
        reach = 6 * self._widest
        limits = max(limits[0], self.estimate - reach), min(limits[1], self.estimate + reach)
        return NormalPriorSensitivity(
            log_likelihood, (self.estimate, self.se), region, self.centres, narrowest, limits
        )

    @lazy
    def map(self) -> NormalPriorSensitivity | None:
        others = tuple(
            sorted((n, b) for n, b in self.prior(0, 1).beliefs.items() if n != self.scene.name)
        )
        key = "tipping", self.scene.name, self.scene.stop, self.claim, others
        return self.scene.kind.kept(key, lambda: self._map(self._narrowest))

    @property
    def _widest(self) -> float:
        """An SD that is vague beside both the data and the map."""
        return 3 * (self.centres[1] - self.centres[0])

    @property
    def _narrowest(self) -> float:
        """The map's strongest prior, or the sceptic who withstands these data, if stronger."""
        distance = abs(self.estimate - self.borders[0]) / self.se
        return self.se * min(STRONGEST**-0.5, 0.5 / max(distance, 1e-9))

    def sceptic(self) -> Sceptic | None:
        """None if even the vaguest prior leaves it unconvincing, either way."""
        tipping = self.map
        if tipping is None or len(self.borders) != 1:
            return None
        centre, scene = np.array(self.borders), self.scene
        if scene.kind.capability(ExactData).is_one_sided(scene.name, 0, scene.stop):
            # With a count of 0, a wide enough prior is convinced by anything. A weak one is meant.
            weak = scene.result.likelihood(scene.name, 0, scene.stop, scene.prior)
            assert weak is not None
            vague = float(np.diff(weak.cdf(np.array([self.claim.low, self.claim.high])))[0])
        else:
            vague = float(tipping.chance(centre, np.array([1e3 * self._widest]))[0])
        sign = 1 if vague > 0.5 else -1
        if 0.5 + abs(vague - 0.5) <= self.bar:
            return None

        def excess(log_sd: Array) -> Array:
            return sign * (tipping.chance(centre, np.exp(log_sd)) - 0.5) + 0.5 - self.bar

        ends = np.array([math.log(self._narrowest / 8)]), np.array([math.log(1e3 * self._widest)])
        return Sceptic(float(np.exp(solve_rising(excess, *ends)[0])), sign > 0)

    def with_adopted(self, analysis: Analysis, centre: float, strength: float) -> Analysis:
        """The analysis with this prior added, or moved here if the map has already given one."""
        new = self.prior(centre, float(self.sd(np.array(strength))))
        new = replace(
            new,
            name=ADOPTED,
            reason="Chosen on the tipping map, after seeing the data.",
            source="",
            lock=None,
        )
        names = [prior.name if prior.lock is None else "" for prior in analysis.priors]
        index = names.index(ADOPTED) if ADOPTED in names else len(names)
        view = replace(analysis.view, prior=index, parameter=self.scene.name, part=0)
        return replace(paths.put(analysis, ("priors", index), new), view=view)
