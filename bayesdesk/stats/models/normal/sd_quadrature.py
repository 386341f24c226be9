"""The posterior of a mean under flat and normal priors, as a mixture of normals over the SD.

Given the SD the mean is exactly normal, so p(mean) = Σ w_k N(centre(σ_k), spread(σ_k)²), where
σ_k and w_k are a Gauss–Legendre rule over the posterior of log σ.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import special

from bayesdesk.stats.distributions.averaging import log_average
from bayesdesk.stats.distributions.distribution import Continuous, both_tails
from bayesdesk.stats.distributions.normal_mixture import NormalMixture
from bayesdesk.stats.models.normal.sd_likelihood import LOG_SD_LIMIT
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.gauss_rules import gauss_legendre
from bayesdesk.stats.numerics.nested_quadrature import Place
from bayesdesk.stats.numerics.scales import POSITIVE, REAL

# The centre and spread of the normal curve at each log SD.
Conditional = Callable[[Array], tuple[Array, Array]]

_LEFT_OUT = 1e-14  # the probability of a panel of the SD's table that the rule may ignore
_NODES = 72  # each mixture is checked, and refused if these are too few


def mixture_over_sd(sd: Continuous, conditional: Conditional) -> NormalMixture | None:
    """The mixture; None if the rule is too coarse, as for three patients or a sharp conflict."""
    if sd.scale is not POSITIVE:
        return None
    table = sd.table
    kept = table.nodes[table.masses > _LEFT_OUT]
    z, weights = gauss_legendre(kept.ravel()[[0, -1]], _NODES)
    weights = weights * np.exp(sd.log_density_z(z))
    centres, spreads, _ = np.broadcast_arrays(*conditional(z), z)

    def far_tails(x: Array, is_below: Array, _: Array) -> Array:
        """These come from SDs beyond the rule, so each has an integral of its own."""
        side = np.where(is_below, 1, -1)

        def log_f(place: Place, rows: Array) -> Array:
            centre, spread = conditional(np.clip(place.value, -LOG_SD_LIMIT, LOG_SD_LIMIT))
            return special.log_ndtr(side[rows, None] * (x[rows, None] - centre) / spread)

        return np.exp(log_average(sd, POSITIVE, log_f, len(x), []))

    tails = partial(both_tails, small_tails=far_tails)
    mixture = NormalMixture(REAL, weights, centres, spreads, exact_tails=tails)
    # Neighbouring components must overlap well, wherever they hold probability or variance.
    shifts = np.abs(np.diff(centres)) / spreads[1:]
    apart = ~(shifts + 3 * np.abs(np.diff(np.log(spreads))) < 0.55)
    matter = weights * (1 + mixture.mean_squares / (weights @ mixture.mean_squares))
    sound = abs(weights.sum() - 1) < 1e-9 and matter[1:][apart].sum() + matter[-1] < 1e-9
    return mixture if sound else None
