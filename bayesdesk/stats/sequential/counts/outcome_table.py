"""The prior predictive probability of every possible count, and the posterior after each.

Tables are indexed by [treatment events, control events].
"""

from functools import partial

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.progress import Progress
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.families import Beta, Improper, Normal
from bayesdesk.stats.distributions.outlines import outline
from bayesdesk.stats.distributions.prior_nodes import landmarks_of, log_prior, weighted_values
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.models.two_arm.contours import LOG_TWO, ArmValue, Contour, Link
from bayesdesk.stats.models.two_arm.contrasts import OddsRatio
from bayesdesk.stats.models.two_arm.posterior import contour_of
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet
from bayesdesk.stats.numerics.gauss_rules import gauss_legendre, shares_above
from bayesdesk.stats.numerics.scales import UNIT, Scale
from bayesdesk.stats.sequential.counts.sampling import Sampling
from bayesdesk.stats.sequential.rules import Sizes, Target

# Around a kink, panels shrink geometrically: the integrand may go like a square root there.
_AROUND = np.append(np.outer([-1, 1], 0.5 * 0.15 ** np.arange(7)), 0)
# For a smooth prior on the baseline and the ratio: panels are so many of its SDs wide, and reach so
# far on the working scale, where the baseline's log density must have fallen by so much.
_PANEL, _REACH, _FAINT = 2.5, 42.0, 18.0
_MOST_PANELS = 250  # beyond it the general method serves; test_default_models checks both


@frozen
class OutcomeTable:
    log_chance: Array  # before any data, up to a constant; +inf where the posterior is improper
    posterior: dict[Target, Array]  # NaN where there is no posterior


@quiet
def _one_arm(
    sampling: Sampling, belief: Distribution, counts: Array, size: float
) -> tuple[Distribution, Array]:
    """A stack of posteriors, and the column of log P(count)."""
    if not size:
        return belief, np.full((1, 1), 0.0 if belief.proper else np.inf)
    data = sampling.likelihood(counts[:, None], size)
    updated = update(belief, data)
    return updated.distribution, updated.log_evidence + data.log_constant


@quiet
def one_arm(
    sampling: Sampling,
    belief: Distribution,
    counts: Array,
    size: float,
    targets: tuple[Target, ...],
) -> OutcomeTable:
    """The table for one arm, by one stacked update."""
    posterior, logs = _one_arm(sampling, belief, counts, size)
    known = np.isfinite(logs)
    return OutcomeTable(logs, {t: np.where(known, t.chance(posterior), np.nan) for t in targets})


class TwoArmTables:
    """The table for two arms, by quadrature over the control arm's true value.

    All outcomes share the nodes, so a whole table is one product of matrices:
    [treatment count, node] × [node, control count].
    """

    def __init__(
        self,
        sampling: Sampling,
        control: Distribution,
        counts: tuple[Array, Array],
        sizes: Sizes,
        targets: tuple[Target, ...],
        midway: bool = False,
    ) -> None:
        """With `midway`, the belief is not about the control arm but the baseline between both."""
        self.sampling, self.scale = sampling, sampling.scale
        self.control = Improper(self.scale) if midway else control
        self.baseline = control if midway else None
        self.counts, self.sizes, self.targets = counts, sizes, targets
        # Fine enough for both arms' likelihoods multiplied together.
        size = sum(sizes) or 1.0
        most = max(
            (each.max() + 9) * size / (n or size) for each, n in zip(counts, sizes, strict=True)
        )
        self.cuts = sampling.cuts(most, size)

    @quiet
    def independent(self, treatment: Distribution) -> OutcomeTable:
        """P(target) = ∫ P(treatment is past the border | control) × the control's posterior."""
        stack, logs = _one_arm(self.sampling, treatment, self.counts[0], self.sizes[0])
        control_logs = _one_arm(self.sampling, self.control, self.counts[1], self.sizes[1])[1]
        logs, found = logs + control_logs.T, {}
        for target in self.targets:
            contour, w = self._line(target)
            if isinstance(contour, Link):
                steep = np.append(self.cuts, landmarks_of(treatment, self.scale))
                z, weights = self._control_nodes(contour.control(steep, w), self._kinks(contour, w))
                weights = np.exp(weights - log_sum(weights))
                chance = _past(stack, self.scale, contour.treatment(z, w), target.above) @ weights.T
            else:
                chance = target.chance(stack)
            found[target] = np.where(np.isfinite(logs), chance, np.nan)
        return OutcomeTable(logs, found)

    @quiet
    def linked(self, link: str, belief: Distribution, progress: Progress) -> OutcomeTable:
        """The table under a prior on a contrast: each control node has an integral over that."""
        contour, lines = contour_of(link, self.scale), list(map(self._line, self.targets))
        assert isinstance(contour, Link)
        points, curve, _ = belief.split()
        ends = [*(points.values[:20] if points else ()), *(curve.limits if curve else ())]
        limits = [(contour, w) for w in contour.scale.to_z(np.array(ends)) if np.isfinite(w)]
        kinks = [self._kinks(line, w) for line, w in lines + limits if isinstance(line, Link)]
        if self.baseline is None:
            nodes, weights = self._control_nodes(*kinks)
        elif (edges := self._smooth_edges(contour, belief)) is not None:
            return self._on_shared_nodes(belief, edges, lines, progress)
        else:  # the baseline's belief enters below, so no node can be dropped yet
            marks = landmarks_of(self.baseline, self.scale)
            # Where a target's border crosses the baseline's landmarks, which may be its limits.
            kinks += [
                marks - line.apart(marks, w) / 2 if isinstance(line, Link) else 2 * marks - w
                for line, w in lines
            ]
            nodes, weights = self._control_nodes(marks, *kinks, depth=np.inf)
        # By [everything or one target, treatment count, control node].
        inner = np.zeros((1 + len(lines), len(self.counts[0]), len(nodes)))
        for i, zc in enumerate(nodes):
            progress(i / len(nodes))
            borders = [self._border(contour, line, w, zc) for line, w in lines]
            cuts = np.append(contour.value(zc, self.cuts), borders)
            if self.baseline:
                cuts = np.append(cuts, contour.value(zc, 2 * marks - zc))
            w, logs = weighted_values(belief, contour.scale, cuts)
            zt = contour.treatment(zc, w)
            kept = np.isfinite(zt)  # the rest would put the treated arm out of range
            w, logs, zt = w[kept], logs[kept], zt[kept]
            if self.baseline:  # its density, times d baseline / d control at this contrast
                by_c, by_t = contour.log_slopes(
                    ArmValue(self.scale, zc + 0 * zt), ArmValue(self.scale, zt)
                )
                logs = (
                    logs
                    + log_prior(self.baseline, self.scale, (zc + zt) / 2)
                    + np.logaddexp(0, by_c - by_t)
                    - LOG_TWO
                )
            sides = [
                w > border if target.above else w < border
                for target, border in zip(self.targets, borders, strict=True)
            ]
            shares = np.array([np.ones(len(w)), *sides]) * np.exp(logs)
            inner[:, :, i] = self.sampling.averaged(self.counts[0], self.sizes[0], zt, shares)
        top = weights.max(axis=1)
        whole, *parts = inner @ np.exp(weights - top[:, None]).T
        found = {t: part / whole for t, part in zip(self.targets, parts, strict=True)}
        return OutcomeTable(np.log(whole) + top, found)

    def _smooth_edges(self, contour: Link, belief: Distribution) -> Array | None:
        """Panels that resolve the prior as well as the likelihoods, if few enough will."""
        baseline = self.baseline
        is_smooth = isinstance(belief, Normal) and belief.scale is contour.scale
        if not (is_smooth and isinstance(contour, OddsRatio) and isinstance(baseline, Continuous)):
            return None
        assert isinstance(belief, Normal)
        if baseline.scale is not self.scale or np.isfinite(baseline.z_limits).any():
            return None
        _, spread = outline(baseline, self.scale) or (0, np.inf)
        width = _PANEL * min(belief.sigma, 2 * spread)
        middle = np.median(self.cuts)
        edges = np.unique(np.clip(self.cuts, middle - _REACH, middle + _REACH))
        pieces = np.ceil(np.diff(edges) / width).astype(int)
        # Rates cannot run off upwards, as the likelihood of every count falls there.
        ends = log_prior(baseline, self.scale, edges[[0, -1] if self.scale is UNIT else [0]])
        is_held = ends.max() < log_prior(baseline, self.scale, np.array([middle]))[0] - _FAINT
        if pieces.sum() > _MOST_PANELS or not is_held:
            return None
        each = map(partial(np.linspace, endpoint=False), edges[:-1], edges[1:], pieces)
        return np.concatenate([*each, edges[-1:]])

    def _on_shared_nodes(
        self,
        belief: Distribution,
        edges: Array,
        lines: list[tuple[Contour, float]],
        progress: Progress,
    ) -> OutcomeTable:
        """The table with shared treated nodes too: [count, zt] × [zt, zc] × [zc, count]."""
        assert isinstance(belief, Continuous) and self.baseline
        links = [(line, w) for line, w in lines if isinstance(line, Link) and w]
        more = [np.append(line.control(self.cuts, w), self._kinks(line, w)) for line, w in links]
        cuts = np.concatenate([edges, *more])
        cuts = np.unique(np.clip(cuts[~np.isnan(cuts)], edges[0], edges[-1]))
        (zt, by_zt), (zc, by_zc) = gauss_legendre(edges), gauss_legendre(cuts)
        logs = belief.log_kernel(zt[:, None] - zc) - belief.log_mass
        joint = _exp(logs + log_prior(self.baseline, self.scale, (zt[:, None] + zc) / 2))
        treated, controls = (
            _exp(self.sampling.log_chances(counts, size, z)) * weights
            for counts, size, z, weights in zip(
                self.counts, self.sizes, (zt, zc), (by_zt, by_zc), strict=True
            )
        )
        whole, found = treated @ joint @ controls.T, {}
        for done, (target, (line, w)) in enumerate(zip(self.targets, lines, strict=True)):
            progress(done / len(lines))
            above = shares_above(
                edges, line.treatment(zc, w) if isinstance(line, Link) else w + 0 * zc
            )
            part = treated @ (joint * (above if target.above else 1 - above)) @ controls.T
            found[target] = np.clip(part / whole, 0, 1)
        return OutcomeTable(np.log(whole), found)

    def _line(self, target: Target) -> tuple[Contour, float]:
        contour = contour_of(target.quantity, self.scale)
        return contour, contour.scale.to_z(target.value)

    def _border(self, link: Link, line: Contour, w: float, zc: float) -> float:
        """The link's value where a target's quantity is at w."""
        if line == link or (w == 0 and isinstance(line, Link)):
            return w
        zt = line.treatment(zc, w) if isinstance(line, Link) else w
        return link.value(zc, np.clip(zt, -1e8, 1e8))

    def _kinks(self, contour: Link, w: float) -> Array:
        """Cuts around the control values at which this contrast takes treatment out of range."""
        z = contour.control(np.array([-600.0, 600.0]), w)
        return (z[np.abs(z) < 100, None] + _AROUND).ravel()

    def _control_nodes(self, *cuts: Array, depth: float = 60) -> tuple[Array, Array]:
        """The nodes, and log(prior weight × P(count)) by [control count, node]."""
        edges = np.concatenate([self.cuts, *cuts])
        z, logs = weighted_values(self.control, self.scale, edges[np.isfinite(edges)])
        logs = self.sampling.log_chances(self.counts[1], self.sizes[1], z) + logs
        matter = (logs > logs.max(axis=1, keepdims=True) - depth).any(axis=0)
        return z[matter], logs[:, matter]


def _exp(logs: Array) -> Array:
    """exp, with 0 below 1e-100, as products that underflow are very slow."""
    return np.exp(np.maximum(logs, -230)) * (logs > -230)


def _past(stack: Distribution, scale: Scale, z: Array, above: bool) -> Array:
    """The probability of being strictly above, or below, each z; a row for each member."""
    if isinstance(stack, Beta) and scale is UNIT:  # near 1, only the mirror image has digits
        high = z > 0
        a, b = np.where(high, stack.b, stack.a), np.where(high, stack.a, stack.b)
        tail = special.betainc(a, b, special.expit(-np.abs(z)))
        return np.atleast_2d(np.where(high == above, tail, 1 - tail))
    # Exact values that are equal, but for rounding, are on neither side.
    below = stack.cdf(scale.to_x(z + (1e-12 if above else -1e-12)))
    return np.atleast_2d(1 - below if above else below)
