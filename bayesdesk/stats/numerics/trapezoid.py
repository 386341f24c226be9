"""The trapezoid rule over the whole line, which converges geometrically on a smooth integrand.

It has a few fixed nodes and checks itself, so a drag on two arms tries it before the integrator.
"""

from functools import cache

import numpy as np

from bayesdesk.stats.numerics.arrays import Array, Number

_TOLERANCE = 6e-5  # on the spectrum
_KINKED_TOLERANCE = 3e-8  # at a kink, the spectrum dies away slowly
# In half cycles a node. Two peaks can cancel at any one frequency, or at evenly spaced ones.
_FREQUENCIES = np.array([0.94, 0.951, 0.978, 1.0])
_ENDED = 3e-10  # the share of the total that the last nodes may hold


@cache
def waves(count: int) -> Array:
    """Rows that measure the spectrum of so many terms at about half a cycle a node.

    A trapezoid rule's error is the spectrum at one cycle a node, which is about the square of that.
    """
    phases = np.pi * _FREQUENCIES[:, None] * np.arange(count)
    return np.vstack([np.cos(phases), np.sin(phases)])


class Trapezoid:
    """The trapezoid rule in θ, where s = middle + tanh θ √(core² cosh² θ + apart²).

    Nodes are closest within `core` of middle ± apart, and thin out away from those two places.
    With `apart` 0 this is s = middle + core sinh θ, which ends at middle ± reach.
    """

    def __init__(self, count: int, thinning: float) -> None:
        angles, self.step = np.linspace(-thinning, thinning, count, retstep=True)
        self.sinh, self.cosh, self.tanh = np.sinh(angles), np.cosh(angles), np.tanh(angles)
        self._step_of_tanh = self.step / self.cosh**2
        self.count, self.reach_in_cores = count, self.sinh[-1]
        ends = (np.arange(count) % (count - 1) == 0) * (_TOLERANCE / _ENDED)
        self._sums = np.vstack([np.ones(count), ends, waves(count)])

    def nodes(self, middle: Number, core: Number, apart: Array | None) -> tuple[Array, Array]:
        """s, and the width of each node."""
        if apart is None:
            return middle + core * self.sinh, core * (self.step * self.cosh)
        root = np.sqrt((core * self.cosh) ** 2 + apart**2)
        widths = root * self._step_of_tanh + self.step * (core * self.sinh) ** 2 / root
        return middle + self.tanh * root, widths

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

    def spacing(self, offset: Array, core: Number, apart: Array | None) -> Array:
        """The width of a node this far from the middle."""
        if apart is None:
            return self.step * np.hypot(core, offset)
        rates = 1 / np.hypot(core, offset - apart) + 1 / np.hypot(core, offset + apart)
        return 2 * self.step / rates
