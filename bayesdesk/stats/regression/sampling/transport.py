"""A transport map from standard normal scores to states: Laplace's approximation, corrected."""

import numpy as np

from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.regression.sampling.expectation_propagation import SCORES
from bayesdesk.stats.regression.sampling.laplace import Laplace

_NEARLY_NORMAL = 1.05  # as a lumpiness


def quantile_maps(laplace: Laplace) -> dict[int, Array]:
    """The quantiles of each coefficient whose prior leaves it far from normal, as a limit may."""
    return {
        j: tilt.quantiles
        for j, (tilt, *others) in laplace.tilts.items()
        if not others and tilt.quantiles is not None and tilt.lumpiness > _NEARLY_NORMAL
    }


@quiet
def transport(laplace: Laplace, u: Array) -> tuple[Array, Array]:
    """The state that each row of scores stands for, and log |d state / d u|."""
    gsvd, free = laplace.gsvd, laplace.free.nonzero()[0]
    states = np.empty((len(laplace.state), len(u))).T  # each unknown's draws lie together
    states[:] = laplace.state
    logs = np.full(len(u), gsvd.log_volume)
    for index, slot in enumerate(laplace.positives):
        states[:, slot], slopes = _along(laplace.quantiles[slot], u[:, index])
        logs += np.log(slopes)
    w = u[:, len(laplace.positives) :] @ gsvd.turn
    if laplace.dial is not None:
        means, sds = laplace.given(gsvd, states)
        w = means + w * sds
        logs += np.log(sds).sum(axis=1)
    centre, offsets = laplace.beta[free] + gsvd.centre, gsvd.axes @ w.T
    if quantiles := quantile_maps(laplace):
        # Each moves to its own quantile, and the others follow by their regression on these.
        rows = free.searchsorted(list(quantiles))
        spreads = np.linalg.norm(gsvd.axes[rows], axis=1, keepdims=True)
        scores = offsets[rows] / spreads
        values, slopes = map(np.array, zip(*map(_along, quantiles.values(), scores), strict=True))
        follow = gsvd.axes @ np.linalg.pinv(gsvd.axes[rows] / spreads)
        offsets += follow @ ((values - centre[rows, None]) / spreads - scores)
        offsets[rows] = values - centre[rows, None]
        logs += np.log(slopes / spreads).sum(axis=0)
    states.T[free] = centre[:, None] + offsets
    return states, logs


def _along(quantiles: Array, scores: Array) -> tuple[Array, Array]:
    """Values and slopes of the straight lines through the quantiles, carried on past both ends."""
    piece = SCORES[1:-1].searchsorted(scores)
    slopes = np.maximum(np.diff(quantiles) / np.diff(SCORES), 1e-300)[piece]
    return quantiles[piece] + slopes * (scores - SCORES[piece]), slopes
