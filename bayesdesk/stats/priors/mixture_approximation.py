"""Approximating any density by a compact mixture of betas, gammas or normals."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy import special

from bayesdesk.stats.distributions.distribution import Continuous
from bayesdesk.stats.distributions.fitting import FAMILIES, Fields
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet
from bayesdesk.stats.numerics.roots import least_squares
from bayesdesk.stats.priors.effective_sample_size import elir

MOST_COMPONENTS = 4
GOOD_ENOUGH = 0.001  # largest error in any cumulative probability

_LEAST_SHAPE = 1.02  # enough above 1 to survive rounding to four figures
_SCORES = np.linspace(-3.6, 3.6, 49)  # where the CDF is fitted: out to tails well under GOOD_ENOUGH
_ABOUT_ONE_SD = 1.05  # one of the scores


@dataclass(frozen=True)
class Approximation:
    weights: list[float]
    components: list[Fields]
    error: float  # the largest difference in cumulative probability


def approximate(curve: Continuous, family: str) -> Approximation:
    """The mixture from this family that matches the curve's CDF.

    A shape below 1 makes a density infinite at an end, and then it has no ELIR. So that is allowed
    only if the curve itself has none.
    """
    recipe, p = FAMILIES[family], special.ndtr(_SCORES)
    shapes = {"a", "b", "shape"}.intersection(recipe.fields)
    has_elir = shapes and elir(curve, recipe.scale) is not None
    return mixture_through(curve.quantile(p), p, family, shapes if has_elir else ())


@quiet
def mixture_through(x: Array, p: Array, family: str, shapes: Collection[str] = ()) -> Approximation:
    """The fewest components that are good enough, by least squares on the CDF at rising x.

    The fields named in `shapes` stay above 1.
    """
    recipe, scores = FAMILIES[family], special.ndtri(p)
    z = np.clip(recipe.scale.to_z(x), -1e150, 1e150)
    middle = np.clip(0, scores[0], scores[-1])
    reach = np.clip(middle + _ABOUT_ONE_SD * np.array([-1, 0, 1]), scores[0], scores[-1])
    low, centre, high = np.interp(reach, scores, z)
    spread = (high - low) / (reach[2] - reach[0])
    emphasis = (p * (1 - p)) ** -0.25  # so that the tails are fitted too

    def unpack(rows: Array) -> tuple[Array, tuple[Array, ...]]:
        """Each component is a log weight, a shift and a log spread."""
        logs, shifts, widths = np.moveaxis(rows.reshape(len(rows), -1, 3), -1, 0)
        guess = recipe.guess(centre + spread * shifts, spread * np.exp(widths))
        floored = (  # smoothly, so that the search is not stopped by the floor
            (value**8 + _LEAST_SHAPE**8) ** (1 / 8) if name in shapes else value
            for name, value in zip(recipe.fields, guess, strict=True)
        )
        return np.exp(logs - log_sum(logs)), tuple(floored)

    def misses(rows: Array) -> Array:
        weights, fields = unpack(rows)
        each = recipe.build(*(field.reshape(-1, 1) for field in fields)).cdf(x)
        return (weights[..., None] * each.reshape(*weights.shape, -1)).sum(axis=1) - p

    def penalised(rows: Array) -> Array:
        # A slight pull towards the start keeps a spare component from wandering off.
        return np.hstack([misses(rows) * emphasis, 1e-5 * rows])

    found: list[tuple[float, Array]] = []
    for count in range(1, MOST_COMPONENTS + 1):
        ranks = np.arange(count) - (count - 1) / 2
        at = np.interp(ranks * 1.6 / count**0.5, scores, (z - centre) / spread)
        side_by_side = np.column_stack([0 * ranks, at, 0 * ranks - np.log(count) / 2])
        nested = np.column_stack([-ranks / 2, at / 4, ranks * 0.7])
        for start in (side_by_side, nested)[: min(count, 2)]:
            position, _ = least_squares(penalised, start.ravel(), worthwhile=0.002)
            found.append((float(np.abs(misses(position[None])).max()), position))
        if min(error for error, _ in found) < GOOD_ENOUGH:
            break
    error, position = min(found, key=lambda each: np.nan_to_num(each[0], nan=1))
    weights, fields = unpack(position[None])
    members = zip(*(field[0].tolist() for field in fields), strict=True)
    components = [dict(zip(recipe.fields, member, strict=True)) for member in members]
    return Approximation(weights[0].tolist(), components, error)
