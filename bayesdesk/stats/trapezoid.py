"""Trapezoid rules over the whole line. On a smooth integrand they converge geometrically."""

import numpy as np

from bayesdesk.stats.arrays import Array


class Trapezoid:
    """The trapezoid rule in θ, where s = middle + tanh θ √(core² cosh² θ + apart²).

    Nodes are closest within `core` of middle ± apart, and thin out away from those two places.
    With `apart` 0 this is s = middle + core sinh θ, which ends at middle ± reach.
    """

    def __init__(self, count: int, thinning: float) -> None:
        angles, self.step = np.linspace(-thinning, thinning, count, retstep=True)
        self.sinh, self.cosh, self.tanh = np.sinh(angles), np.cosh(angles), np.tanh(angles)
        self.count, self.reach_in_cores = count, self.sinh[-1]
        # Its error is the integrand's spectrum at one cycle a node. That is about the square of
        # the spectrum at half a cycle, which the nodes can measure.
        phases = np.arange(count)[:, None] * np.pi * np.array([0.94, 1.0])
        self.waves = np.hstack([np.cos(phases), np.sin(phases)])

    def nodes(self, middle: Array, core: Array, apart: Array | None) -> tuple[Array, Array]:
        """s, and the width of each node."""
        if apart is None:
            return middle + core * self.sinh, core * (self.step * self.cosh)
        root = np.sqrt(core**2 * self.cosh**2 + apart**2)
        slope = root * self.cosh**-2 + core**2 * self.sinh**2 / root
        return middle + self.tanh * root, self.step * slope

    def spacing(self, offset: Array, core: Array, apart: Array | None) -> Array:
        """The width of a node this far from the middle."""
        if apart is None:
            return self.step * np.hypot(core, offset)
        rates = 1 / np.hypot(core, offset - apart) + 1 / np.hypot(core, offset + apart)
        return 2 * self.step / rates
