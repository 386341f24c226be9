"""Whether there is a posterior at all. With an improper prior, the data may fail to supply one."""

import numpy as np

from bayesdesk.progress import Progress
from bayesdesk.stats.regression.checks.tail_indices import growing_together, tail_powers
from bayesdesk.stats.regression.inputs import SD, SHRINKAGE, Data, NoFit, Priors, Reason
from bayesdesk.stats.regression.models import Linear
from bayesdesk.stats.regression.parts import Part, parts_of, side
from bayesdesk.stats.regression.separation import is_separated, separating


def require_posterior(data: Data, priors: Priors, progress: Progress) -> None:
    parts, model = parts_of(priors), data.model
    flat = {j: side(each) for j, each in enumerate(parts[:SD]) if not each[0].proper}
    if columns := tuple(j for j in flat if _is_infinite_at_zero(parts[j][0])):
        raise NoFit(
            "unsupported", columns, "A coefficient needs a prior with a finite total near 0."
        )
    if not model.design.rank:
        if not all(each[0].proper for each in parts):
            raise NoFit("too_few", tuple(flat))
        return
    if len(data.y) < len(flat):
        raise NoFit("too_few", tuple(flat))
    if columns := model.design.collinear(list(flat)):
        raise NoFit("collinear", tuple(j for j in columns if j))
    if isinstance(model, Linear):
        for slots, rows, freed in growing_together(model, list(flat)):
            _require_sd(rows, parts, slots, freed, rows is not model)
    elif columns := separating(model, flat, progress):
        raise NoFit("separated", columns)
    if priors.shrunk:
        _require_shrinkage(data, priors, parts[SHRINKAGE], list(flat))
    if flat:  # flat coefficients that can follow a heavy-tailed one may outweigh its tail
        endless = np.flatnonzero(tail_powers(model, priors, progress)[:SD] <= 0).tolist()
        if endless:
            reason: Reason = "collinear" if isinstance(model, Linear) else "separated"
            raise NoFit(reason, tuple(j for j in endless if j))


def _is_infinite_at_zero(part: Part) -> bool:
    """Whether a coefficient's prior has an infinite total near 0, as 1 / x has."""
    if part.proper or part.limits[0] != 0:
        return False
    near, nearer = part.log_density(np.exp([-100.0, -101.0])).tolist()
    return nearer - near > 1 - 1e-9


def _power_near_zero(part: Part) -> float:
    """P(X < x) rises as x to this power."""
    if part.limits[0] > -np.inf:
        return np.inf
    if part.curve is None:
        return 0.0
    low, high = part.log_density(np.array([-101.0, -100.0])).tolist()
    return round(high - low, 6) if low > -1e6 else np.inf


def _require_sd(
    model: Linear, parts: list[list[Part]], slots: list[int], flat: int, is_one_group: bool
) -> None:
    """The likelihood is SD^-(rows - flat) for a large SD, and SD^-df for a small one if it fits."""
    beliefs = [parts[slot] for slot in slots]
    if sum(min(part.power for part in each) for each in beliefs) + model.count - flat <= 0:
        raise NoFit("small_group" if is_one_group else "too_few")
    if any(all(part.limits[1] == -np.inf for part in each) for each in beliefs):
        raise NoFit("ruled_out", detail="The prior says that the SD is 0.")
    free = [j for j, each in enumerate(parts[:SD]) if len(each) > 1 or each[0].value is None]
    known = np.array([0.0 if j in free else each[0].value for j, each in enumerate(parts[:SD])])
    span, misses = model.design.span(free), model.target - model.root @ known
    misses = misses - span @ (span.T @ misses)
    if model.squares + misses @ misses > model.count * model.least_sd**2:
        return
    df = model.count - span.shape[1]
    if sum(min(map(_power_near_zero, each)) for each in beliefs) <= df:
        raise NoFit("small_group" if is_one_group else "perfect_fit" if df else "too_few")


def _require_shrinkage(data: Data, priors: Priors, parts: list[Part], flat: list[int]) -> None:
    if parts[0].proper:
        return
    if _power_near_zero(parts[0]) <= 0:  # the likelihood levels off as the shrinkage nears 0
        raise NoFit("unsupported", detail="The shrinkage needs a prior with a finite total near 0.")
    model, columns = data.model, sorted(flat + priors.shrunk)
    if parts[0].power + model.design.span(columns).shape[1] - len(flat) <= 0:
        raise NoFit("too_few", tuple(priors.shrunk))
    unbounded = parts[0].limits[1] == np.inf
    if (
        unbounded
        and not isinstance(model, Linear)
        and is_separated(model, dict.fromkeys(columns, 0))
    ):
        raise NoFit("separated", tuple(priors.shrunk))
