"""The trapezoid rule over the whole line, which converges geometrically on a smooth integrand.

It has a few fixed nodes and checks itself, so two arms try it before the adaptive integrator.
Without it, a step of a drag on a risk difference takes 22 ms to compute in place of 13.
"""

import numpy as np

from bayesdesk.stats.numerics.arrays import Array, Number

_TOLERANCE = 6e-5  # on the spectrum, whose square is about the error
_KINKED_TOLERANCE = 3e-8  # at a kink, the spectrum dies away slowly
# In half cycles a node. Two peaks can cancel at any one frequency, or at evenly spaced ones.
_FREQUENCIES = np.array([0.94, 0.951, 0.978, 1.0])
_ENDED = 3e-10  # the share of the total that the last nodes may hold
_FALL = 24.0  # in log height, from the peak to where that is so


class Trapezoid:
    """The trapezoid rule in θ, where s = middle + core · sinh θ, so that nodes thin outwards."""

    def __init__(self, count: int, thinning: float) -> None:
        """θ runs from -thinning to thinning."""
        angles, self._step = np.linspace(-thinning, thinning, count, retstep=True)
        self._sinh, self._cosh = np.sinh(angles), np.cosh(angles)
        self.count, self.reach_in_cores = count, self._sinh[-1]
        ends = (np.arange(count) % (count - 1) == 0) * (_TOLERANCE / _ENDED)
        # The rule's error is the spectrum at one cycle a node: about the square of that at half.
        phases = np.pi * _FREQUENCIES[:, None] * np.arange(count)
        self._sums = np.vstack([np.ones(count), ends, np.cos(phases), np.sin(phases)])

    def nodes(self, middle: Number, core: Number) -> tuple[Array, Array]:
        """s, and the width of each node."""
        return middle + core * self._sinh, core * (self._step * self._cosh)

    def integrals(self, logs: Array, widths: Array, kinked: bool) -> tuple[Array, Array]:
        """The log total of each row of log heights, and whether it can be trusted."""
        top = np.fmax.reduce(logs, axis=1)
        terms = logs - top[:, None]
        np.exp(np.fmax(terms, -500.0, out=terms), out=terms)  # exp is slow where it underflows
        terms *= widths
        sums = np.abs(self._sums @ terms.T)
        totals = top + np.log(sums[0])
        if kinked:
            sums[2:] *= _TOLERANCE / _KINKED_TOLERANCE
        return totals, (np.maximum.reduce(sums[1:]) < _TOLERANCE * sums[0]) & np.isfinite(totals)

    def spacing(self, offset: Array, core: Number) -> Array:
        """The width of a node this far from the middle."""
        return self._step * np.hypot(core, offset)


def extent_of_mass(s: Array, logs: Array, spread: Array) -> tuple[Array, Array, Array]:
    """The middle and half-width of each row's mass, and which of these s are in it.

    It ends at the nearest s of negligible height, or else where a tail e^-|s/spread| would.
    """
    alive = logs > np.fmax.reduce(logs, axis=1, keepdims=True) - _FALL
    both = np.stack([-s, s])
    last = np.where(alive, both, -np.inf).max(axis=2, keepdims=True)
    down, up = np.where(both > last, both, last + _FALL * spread).min(axis=2, keepdims=True)
    return (up - down) / 2, (up + down) / 2, alive
