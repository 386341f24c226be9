"""How heavy each posterior's tails are, which draws cannot tell: so which moments exist."""

from itertools import combinations

import numpy as np

from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.regression.inputs import SD, SDS, SHRINKAGE, TREATED_SD, Priors
from bayesdesk.stats.regression.models import Linear, Model
from bayesdesk.stats.regression.parts import parts_of, side
from bayesdesk.stats.regression.separation import held_directions

_MOST_PAIRED = 8
_LIGHT = 30.0  # a higher power than this might as well be a normal tail


def prior_powers(priors: Priors) -> Array:
    """For each unknown, P(|X| > x) falls as x to minus this power."""
    powers = np.array([min(part.power for part in each) for each in parts_of(priors)])
    powers[priors.shrunk] = powers[SHRINKAGE]
    return np.where(powers < _LIGHT, powers, np.inf)


def growing_together(model: Linear, flat: list[int]) -> list[tuple[list[int], Linear, int]]:
    """Each set of SDs, with its rows, and how many flat directions only those rows hold."""
    if len(model.groups) == 1:
        return [([SD], model, len(flat))]
    control, treated = model.groups
    return [
        ([SD, TREATED_SD], model, len(flat)),
        ([SD], control, len(flat) - treated.design.span(flat).shape[1]),
        ([TREATED_SD], treated, len(flat) - control.design.span(flat).shape[1]),
    ]


def tail_powers(model: Model, priors: Priors, progress: Progress = unwatched) -> Array:
    """The same for the posterior, or a little less.

    A coefficient keeps a heavy tail only if the data cannot hold it. If some heavy-tailed ones and
    the flat ones can grow together in d directions, the power is Σ (each one's own + 1) - d. Each
    direction in which the data hold the shrunk ones adds 1 to theirs. At 0 there is no posterior.
    """
    parts = parts_of(priors)

    def held(columns: list[int]) -> int:
        rank = model.design.span(sorted(columns)).shape[1]
        if isinstance(model, Linear):
            return rank
        sides = {j: side(parts[j]) * (rank == len(columns)) for j in sorted(columns)}
        return held_directions(model, sides, progress)

    def loose(columns: list[int]) -> int:
        return len(columns) - held(columns)

    before, shrunk = prior_powers(priors), priors.shrunk
    powers = np.full(len(before), np.inf)
    flat = [j for j, each in enumerate(parts[:SD]) if not each[0].proper]
    heavy = [j for j in np.isfinite(before[:SD]).nonzero()[0].tolist() if j not in flat + shrunk]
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
    if np.isfinite(before[SHRINKAGE]):
        directions = held(flat + shrunk) - len(flat)
        powers[SHRINKAGE] = before[SHRINKAGE] + directions
        if directions < len(shrunk):
            powers[flat + shrunk] = np.minimum(powers[flat + shrunk], powers[SHRINKAGE])
    if isinstance(model, Linear):  # a large SD frees every coefficient
        for slots, rows, freed in growing_together(model, flat):
            powers[slots] = np.minimum(powers[slots], before[slots].sum() + rows.count - freed)
        own = powers[SDS].min() + np.maximum(before[:SD], 0)
        powers[:SD] = np.minimum(powers[:SD], own)
    return np.where(powers < _LIGHT, powers, np.inf)
