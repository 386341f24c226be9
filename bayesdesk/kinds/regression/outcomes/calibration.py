"""What fit checks share: patients grouped by their predictions, and drawn as dots and bars."""

import numpy as np

from bayesdesk.figures.figure import Curve, Role
from bayesdesk.stats.numerics.arrays import Array

_MOST_GROUPS, _LEAST_IN_GROUP = 10, 15  # tenths of risk, as is usual, if each holds enough
_MOST_DOTS = 700  # more would only hide each other


def like_groups(predicted: Array, sizes: Array) -> list[Array]:
    """Entries of like predictions, in groups of about equal size. Ties stay together."""
    _, rank = np.unique(predicted, return_inverse=True)
    tied = np.bincount(rank, sizes)
    groups = max(min(_MOST_GROUPS, int(tied.sum() // _LEAST_IN_GROUP)), 1)
    which = ((tied.cumsum() - tied / 2) / tied.sum() * groups).astype(int)[rank]
    return [np.flatnonzero(which == group) for group in np.unique(which)]


def error_bars(x: list[float], middles: list[float], ends: list[Array]) -> list[Curve]:
    bars = [Curve("posterior", np.full(2, at), span) for at, span in zip(x, ends, strict=True)]
    dots = zip(np.array(x)[:, None], np.array(middles)[:, None], strict=True)
    return bars + [Curve("posterior", *dot, dots=True) for dot in dots]


def scatter(x: Array, y: Array, role: Role = "data") -> Curve:
    some = slice(None, None, -(-len(x) // _MOST_DOTS))
    return Curve(role, x[some], y[some], scatter=True)
