"""The generalised singular value decomposition (GSVD) of a pair of matrices, A and B.

It diagonalises A'A and B'B together, so a normal posterior whose precision is t·A'A + B'B is solved
once for every t. With A the data and t = (first SD / SD)², that is a linear model at every SD; rows
with another SD go in B. With A the shrinkage prior, it is one at every strength of shrinkage.
Arrays may have a leading axis, one for each case.
"""

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.stats.numerics.arrays import Array, Members


@frozen
class GSVD:
    """β = centre + axes @ w, where the w are independent with precisions t·a + b."""

    centre: Array  # the mean when t = 1
    axes: Array
    turn: Array  # the rotation from triangular axes, which alone never jump as A and B change
    a: Array
    b: Array  # 1 - a
    misses: Array  # what is left of A's targets at the centre, along each axis
    log_volume: Array  # log |det axes|
    misfit: Array  # the whole sum of squares at the centre

    @classmethod
    def of(
        cls,
        first: Array,
        targets: Array,
        second: Array,
        pull: Array | None = None,
        flat: int = 0,
        aims: Array | None = None,
    ) -> "GSVD":
        """The GSVD for the log density -t |targets - A β|² / 2 - |aims - B β|² / 2 + pull · β.

        A is `first`, and square. B is `second`, and leaves `flat` directions alone. Nothing is
        squared on the way, so nearly collinear columns lose only half as many digits.
        """
        size = first.shape[-1]
        q, r = np.linalg.qr(np.concatenate([first, second], axis=-2))
        inverse, diagonal = np.linalg.inv(r), np.diagonal(r, axis1=-2, axis2=-1)
        upper, lower = q[..., :size, :], q[..., size:, :]
        centre = times(upper.mT, targets) + (0 if pull is None else times(inverse.mT, pull))
        aims = np.zeros(second.shape[:-1]) if aims is None else aims
        centre = centre + times(lower.mT, aims)
        left = targets - times(upper, centre)
        u, cosines, v = np.linalg.svd(upper)
        if (cosines[..., 1:] > 1 - 1e-10).any() and size > flat:
            turn = _told_apart(lower @ v.mT, cosines)
            u, v = u @ turn.mT, turn @ v
        b, misses = ((lower @ v.mT) ** 2).sum(axis=-2), times(u.mT, left)
        b[..., :flat] = misses[..., :flat] = 0
        return cls(
            times(inverse, centre),
            inverse @ v.mT,
            v.mT * np.sign(diagonal)[..., None],
            np.where(cosines > 1e-14, cosines**2, 0),
            b,
            misses,
            -np.log(np.abs(diagonal)).sum(axis=-1),
            (left**2).sum(axis=-1) + ((aims - times(lower, centre)) ** 2).sum(axis=-1),
        )

    def take(self, cases: Members) -> "GSVD":
        return GSVD(*(value[cases] for value in vars(self).values()))

    def given(self, t: Array) -> tuple[Array, Array]:
        """The means and variances of w, with a row for each t."""
        variances = 1 / (t[:, None] * self.a[..., None, :] + self.b[..., None, :])
        pulls = np.sqrt(self.a) * self.misses
        return (t[:, None] - 1) * pulls[..., None, :] * variances, variances

    def log_integral(self, t: Array, least: float = 0.0) -> Array:
        """The log integral of the density over β at each t, less log √2π for each coefficient.

        `least` keeps rounding from sinking the sum of squares. A pull lets that go below 0.
        """
        precisions = t[:, None] * self.a[..., None, :] + self.b[..., None, :]
        squares = self.misfit[..., None] + (t - 1) * times(1 / precisions, self.misses**2)
        squares = np.maximum(squares, least)
        return self.log_volume[..., None] - (np.log(precisions).sum(axis=-1) + squares) / 2


def _told_apart(lower: Array, cosines: Array) -> Array:
    """The rotation that sorts out, by their sines, the axes whose cosines round to 1."""
    near = cosines[..., None, :] > 1 - 1e-6
    size = cosines.shape[-1]
    apart = np.diag(1.0 + np.arange(size)) * ~near  # this leaves the other axes as they are
    return np.linalg.svd(np.concatenate([lower * near, apart], axis=-2), False)[2][..., ::-1, :]


def times(matrices: Array, vectors: Array) -> Array:
    """Each matrix times its vector."""
    return (matrices @ vectors[..., None])[..., 0]
