"""Array conventions shared by the statistics.

A distribution may be a *stack*: one member for each step of a timeline. Its parameters are
then columns of shape (members, 1), and K values in give (members, K) values out.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# A plain number, or a column with one number for each member of a stack.
Number = Any
# One member of a stack, or an array of them.
Members = int | Array

# Log densities are -inf outside their range by design; NumPy need not warn about it.
quiet = np.errstate(all="ignore")


def pick(value: Number, members: Members) -> Number:
    """The given members of a parameter. A plain number is the same for all of them."""
    if getattr(value, "ndim", 0) == 0:
        return value
    return value[members, 0] if isinstance(members, int) else value[members]


def side_by_side(values: list[Number]) -> Array:
    """C numbers as shape (C,), or C columns as shape (members, C)."""
    return np.hstack(np.broadcast_arrays(*values))


@quiet
def log_sum(logs: Array) -> Number:
    """log Σ exp(logs) along the last axis: a number, or a column for a stack."""
    top = logs.max(axis=-1, keepdims=True)
    top = np.where(np.isfinite(top), top, 0.0)
    total = top + np.log(np.exp(logs - top).sum(axis=-1, keepdims=True))
    return total if logs.ndim > 1 else total[0]


def distinct_rows(table: Array) -> tuple[Array, Array]:
    """The different rows, and which of them each row is."""
    table = np.ascontiguousarray(table, dtype=float)
    as_bytes = table.view(np.dtype((np.void, 8 * table.shape[1])))[:, 0]
    _, first, index = np.unique(as_bytes, return_index=True, return_inverse=True)
    return table[first], index


@quiet
def tidied(values: Array, size: Number = None) -> Array:
    """Results of arithmetic on exact values, put back on the short decimals that rounding missed.

    0.4 - 0.1 must be 0.3, or it falls on the wrong side of that threshold. `size` is that of the
    numbers whose rounding a result carries, if they are larger than it. Other values stay put.
    """
    size = np.abs(values if size is None else size)
    per_unit = 10.0 ** np.clip(14 - np.ceil(np.log10(size)), 0, 22)  # the powers that are exact
    short = np.rint(values * per_unit) / per_unit
    missed = np.abs(short - values) <= np.minimum(1e-15 * size, 1e-7 * np.abs(values))
    return np.where(missed, short, values)


def slices(count: int, step: int) -> list[slice]:
    """Cut a long run of rows into pieces, so that memory stays bounded."""
    step = max(step, 1)
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]
