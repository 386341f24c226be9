"""Whether the posterior is proper. With an improper prior, the data may fail to make it so."""

import numpy as np

from bayesdesk.progress import Progress
from bayesdesk.stats.regression.checks.tail_indices import growing_together, tail_indices
from bayesdesk.stats.regression.families.least_squares import LeastSquares
from bayesdesk.stats.regression.model import RegressionModel
from bayesdesk.stats.regression.parts import PriorComponent, side
from bayesdesk.stats.regression.refusal import NoFit, Reason


def require_posterior(model: RegressionModel, progress: Progress) -> None:
    """Raise NoFit, with the reason, unless the posterior is proper."""
    parts, family = model.parts, model.family
    flat = {j: side(each) for j, each in enumerate(parts[: model.size]) if not each[0].proper}
    if columns := tuple(j for j in flat if _is_infinite_at_zero(parts[j][0])):
        raise NoFit(
            "unsupported", columns, "A coefficient needs a prior with a finite total near 0."
        )
    design = family.design
    if not design.rank:
        if not all(each[0].proper for each in parts):
            raise NoFit("too_few", tuple(flat))
        return
    if max(len(family.x), len(design.x)) < len(flat):
        raise NoFit("too_few", tuple(flat))
    if columns := design.collinear(list(flat)):
        raise NoFit("collinear", design.predictors(columns))
    for slots, rows, freed in growing_together(model, list(flat)):
        _require_sd(model, rows, slots, freed)
    if family.separation and (columns := family.separation.culprits(flat, progress)):
        raise NoFit("separated", columns)
    if model.shrunk:
        _require_shrinkage(model, list(flat))
    if flat:  # flat coefficients that can follow a heavy-tailed one may outweigh its tail
        endless = np.flatnonzero(tail_indices(model, progress)[: model.size] <= 0).tolist()
        if endless:
            reason: Reason = "separated" if family.separation else "collinear"
            raise NoFit(reason, design.predictors(endless))


def _is_infinite_at_zero(part: PriorComponent) -> bool:
    """Whether a coefficient's prior has an infinite total near 0, as 1 / x has."""
    if part.proper or part.limits[0] != 0:
        return False
    near, nearer = part.log_density(np.exp([-100.0, -101.0])).tolist()
    return nearer - near > 1 - 1e-9


def _power_near_zero(part: PriorComponent) -> float:
    """The power of x that P(X < x) rises as, near 0."""
    if part.limits[0] > -np.inf:
        return np.inf
    if part.curve is None:
        return 0.0
    low, high = part.log_density(np.array([-101.0, -100.0])).tolist()
    return round(high - low, 6) if low > -1e6 else np.inf


def _require_sd(model: RegressionModel, rows: LeastSquares, slots: list[int], flat: int) -> None:
    """The likelihood is SD^-(rows - flat) for a large SD, and SD^-df for a small one if it fits."""
    beliefs, parts = [model.parts[slot] for slot in slots], model.parts[: model.size]
    is_one_group = slots != model.sds
    if sum(min(part.power for part in each) for each in beliefs) + rows.count - flat <= 0:
        raise NoFit("small_group" if is_one_group else "too_few")
    if any(all(part.limits[1] == -np.inf for part in each) for each in beliefs):
        raise NoFit("ruled_out", detail="The prior says that the SD is 0.")
    free = [j for j, each in enumerate(parts) if len(each) > 1 or each[0].value is None]
    known = np.array([0.0 if j in free else each[0].value for j, each in enumerate(parts)])
    span, misses = rows.design.span(free), rows.target - rows.root @ known
    misses = misses - span @ (span.T @ misses)
    if rows.squares + misses @ misses > rows.count * rows.least_sd**2:
        return
    df = rows.count - span.shape[1]
    if sum(min(map(_power_near_zero, each)) for each in beliefs) <= df:
        raise NoFit("small_group" if is_one_group else "perfect_fit" if df else "too_few")


def _require_shrinkage(model: RegressionModel, flat: list[int]) -> None:
    part, family = model.parts[model.shrinkage][0], model.family
    if part.proper:
        return
    if _power_near_zero(part) <= 0:  # the likelihood levels off as the shrinkage nears 0
        raise NoFit("unsupported", detail="The shrinkage needs a prior with a finite total near 0.")
    columns = sorted(flat + model.shrunk)
    if part.power + family.design.span(columns).shape[1] - len(flat) <= 0:
        raise NoFit("too_few", tuple(model.shrunk))
    separation = family.separation
    if part.limits[1] == np.inf and separation and separation.exists(dict.fromkeys(columns, 0)):
        raise NoFit("separated", tuple(model.shrunk))
