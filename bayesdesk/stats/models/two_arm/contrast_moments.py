"""The mean and SD of a contrast between independent beta or gamma arms, in closed form.

A ratio is a product: (t) × (1 / c), or (odds of t) × (1 / odds of c). Means multiply, and so does
1 + variance / mean².
"""

import math

from bayesdesk.stats.distributions.distribution import Moments, existing
from bayesdesk.stats.distributions.families import Beta, Gamma
from bayesdesk.stats.models.two_arm.contours import Contour
from bayesdesk.stats.models.two_arm.contrasts import Difference, OddsRatio, RiskRatio

# A mean, and variance / mean². Either is infinite where it does not exist.
_Term = tuple[float, float]


def contrast_moments(quantity: Contour, control: object, treatment: object) -> Moments | None:
    """None where there is no closed form."""
    if not (isinstance(control, Beta | Gamma) and isinstance(treatment, Beta | Gamma)):
        return None
    (mean_c, sd_c), (mean_t, sd_t) = control.moments(), treatment.moments()
    if isinstance(quantity, Difference):
        return mean_t - mean_c, math.hypot(sd_c, sd_t)
    if not isinstance(quantity, OddsRatio | RiskRatio):
        return None
    if (
        isinstance(quantity, OddsRatio)
        and isinstance(control, Beta)
        and isinstance(treatment, Beta)
    ):
        top, bottom = _odds(treatment.a, treatment.b), _odds(control.b, control.a)
    else:
        top, bottom = (mean_t, (sd_t / mean_t) ** 2), _reciprocal(control)
    mean = top[0] * bottom[0]
    sd = mean * math.sqrt(top[1] + bottom[1] + top[1] * bottom[1])
    return existing(mean, sd)


def _odds(a: float, b: float) -> _Term:
    """x / (1 - x), for x ~ Beta(a, b)."""
    return _over(a, b - 1), _over((a + b - 1) / a, b - 2)


def _reciprocal(arm: Beta | Gamma) -> _Term:
    if isinstance(arm, Gamma):
        return _over(arm.rate, arm.shape - 1), _over(1, arm.shape - 2)
    total = arm.a + arm.b - 1
    return _over(total, arm.a - 1), _over(arm.b, max(arm.a - 2, 0) * total)


def _over(top: float, bottom: float) -> float:
    return top / bottom if bottom > 0 else math.inf
