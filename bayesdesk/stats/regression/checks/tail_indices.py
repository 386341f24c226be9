"""Tail indices: P(|X| > x) falls as x to minus this power, and only lower moments exist.

Draws cannot tell them, so they are worked out from the priors and the design.
"""

from itertools import combinations

import numpy as np

from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.regression.families.least_squares import LeastSquares
from bayesdesk.stats.regression.model import RegressionModel
from bayesdesk.stats.regression.parts import side

_MOST_PAIRED = 8  # heavy-tailed coefficients whose every pair is tried; it bounds the time
_LIGHT = 30.0  # a higher power than this might as well be a normal tail


def prior_tail_indices(model: RegressionModel) -> Array:
    """The tail index of each parameter's prior."""
    powers = np.array([min(part.power for part in each) for each in model.parts])
    powers[model.shrunk] = powers[model.shrinkage]
    return np.where(powers < _LIGHT, powers, np.inf)


def growing_together(
    model: RegressionModel, flat: list[int]
) -> list[tuple[list[int], LeastSquares, int]]:
    """Each set of residual SDs, with its rows, and the flat directions that only those hold."""
    pooled, groups = model.family.pooled, model.family.groups
    found = [(model.sds, pooled, len(flat))] if pooled else []
    if len(groups) == 2:
        for slot, own, other in zip(model.sds, groups, groups[::-1], strict=True):
            found.append(([slot], own, len(flat) - other.design.span(flat).shape[1]))
    return found


def tail_indices(model: RegressionModel, progress: Progress = unwatched) -> Array:
    """The tail index of each parameter's posterior, or a little less.

    A coefficient keeps a heavy tail only if the data cannot hold it. If some heavy-tailed ones and
    the flat ones can grow together in d directions, the power is Σ (each one's own + 1) - d. Each
    direction in which the data hold the shrunk ones adds 1 to theirs. At 0 there is no posterior.
    """
    parts, size, separation = model.parts, model.size, model.family.separation

    def held(columns: list[int]) -> int:
        rank = model.family.design.span(sorted(columns)).shape[1]
        if separation is None:
            return rank
        sides = {j: side(parts[j]) * (rank == len(columns)) for j in sorted(columns)}
        return separation.held_directions(sides, progress)

    def loose(columns: list[int]) -> int:
        return len(columns) - held(columns)

    before, shrunk = prior_tail_indices(model), model.shrunk
    powers = np.full(len(before), np.inf)
    flat = [j for j, each in enumerate(parts[:size]) if not each[0].proper]
    heavy = [j for j in np.isfinite(before[:size]).nonzero()[0].tolist() if j not in flat + shrunk]
    if heavy and (slack := loose(flat + heavy)):
        # Those without which there would be fewer directions to grow in.
        involved = [j for j in flat + heavy if loose([k for k in flat + heavy if k != j]) < slack]
        partners = [j for j in heavy if j in involved]
        fewest = partners
        for j in partners:
            fewer = [k for k in fewest if k != j]
            fewest = fewer if loose(flat + fewer) else fewest
        pairs = map(list, combinations(partners, 2 if len(partners) <= _MOST_PAIRED else 1))
        for group in [*([j] for j in partners), *pairs, fewest, partners]:
            if directions := loose(flat + group):
                power = (before[group] + 1).sum() - directions
                powers[group] = np.minimum(powers[group], power)
        powers[[j for j in flat if j in involved]] = powers.min()
    if np.isfinite(before[model.shrinkage]):
        directions = held(flat + shrunk) - len(flat)
        powers[model.shrinkage] = before[model.shrinkage] + directions
        if directions < len(shrunk):
            powers[flat + shrunk] = np.minimum(powers[flat + shrunk], powers[model.shrinkage])
    if model.sds:  # a large SD frees every coefficient
        for slots, rows, freed in growing_together(model, flat):
            powers[slots] = np.minimum(powers[slots], before[slots].sum() + rows.count - freed)
        own = powers[model.sds].min() + np.maximum(before[:size], 0)
        powers[:size] = np.minimum(powers[:size], own)
    return np.where(powers < _LIGHT, powers, np.inf)
