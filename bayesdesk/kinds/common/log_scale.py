"""Measurements that cannot be negative: their prediction, and their analysis as logarithms."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from bayesdesk.stats.classical import Classical, normal_reach
from bayesdesk.stats.distributions.derived import rescaled as widened
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.families import Gamma
from bayesdesk.stats.distributions.rescaling import change_of_variable
from bayesdesk.stats.models.normal.sample import Sample
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import POSITIVE, REAL

NEAR_ZERO = 3.0  # SDs above 0: nearer than this, a normal curve gives over 1 in 1,000 below it
_AMOUNT = re.compile(r"stay|duration|\bdays?\b|\bhours?\b|\bminutes?\b|cost|wait|\bdose\b", re.I)
_SIGNED = re.compile(r"change|differen|gain|loss|extra|reduc|increase|fall|rise|drop|minus", re.I)


def seems_positive(groups: Iterable[Any], samples: list[Sample], words: str) -> bool:
    """Whether measurements that come near 0 seem unable to go below it.

    Raw values show that for themselves. A 0 among them may be a change of nothing, so then there
    must be enough for a normal curve to have given a negative one. Summaries have only their name.
    """
    seen = [each for each in samples if each.n > 1 and each.squares > 0]
    scores = [each.mean / math.sqrt(each.squares / each.df) for each in seen]
    if not scores or not 0 < min(scores) < NEAR_ZERO or _SIGNED.search(words):
        return False
    least = min((min(group.values) for group in groups if group.values), default=None)
    if least is None or (least == 0 and _AMOUNT.search(words)):
        return bool(_AMOUNT.search(words))
    none_negative = sum(
        s.n * special.log_ndtr(score) for s, score in zip(seen, scores, strict=True)
    )
    return least > 0 or (least == 0 and none_negative < math.log(0.2))


def kept_positive(prediction: Distribution | None) -> Distribution | None:
    """The gamma with a normal prediction's centre as its mean, and the SD that its 95% interval
    implies. Far from 0 the two agree."""
    if prediction is None:
        return None
    low, centre, high = prediction.quantile(np.array([0.025, 0.5, 0.975])).tolist()
    sd = (high - low) / (2 * normal_reach(0.95))
    return Gamma((centre / sd) ** 2, centre / sd**2) if centre > 0 and sd > 0 else prediction


def of_logs(n: float, mean: float, sd: float) -> Sample:
    """A summary's logs, if the values are log-normal (Higgins, White and Anzures-Cabrera 2008)."""
    variance = math.log1p((sd / mean) ** 2)
    return Sample(n, math.log(mean) - variance / 2, (n - 1) * variance)


def from_logs(mean: float, sd: float) -> tuple[float, float]:
    """The mean and SD that `of_logs` would turn into these."""
    own = math.exp(mean + sd**2 / 2)
    return own, own * math.sqrt(math.expm1(sd**2))


def logged(belief: Distribution) -> Distribution:
    curve = isinstance(belief, Continuous) and belief.scale is not POSITIVE
    return change_of_variable(widened(belief, POSITIVE) if curve else belief, POSITIVE, REAL)  # type: ignore[arg-type]


def unlogged(of_log: Distribution | None) -> Distribution | None:
    return of_log and change_of_variable(of_log, REAL, POSITIVE)


def classical_unlogged(found: Classical) -> Classical:
    def exp(value: Any) -> Any:
        return None if value is None else np.exp(value).tolist()

    wald, exact = (each and tuple(exp(each)) for each in (found.wald, found.exact))
    return replace(
        found,
        estimate=exp(found.estimate),
        wald=wald,
        exact=exact,
        null=exp(found.null),
        se_of="log",
    )


class Unlogged:
    """A model of logs, seen on the measurements' own scale. The SDs stay those of the logs."""

    def __init__(self, model: Any) -> None:
        self._model = model

    @property
    def log_evidence(self) -> float:
        return self._model.log_evidence

    def distribution(self, name: str) -> Distribution | None:
        found = self._model.distribution(name)
        return found if name.startswith("sd") else unlogged(found)

    def weights(self, name: str) -> Array | None:
        return self._model.weights(name)

    def predict(self, name: str, n: float) -> Distribution | None:
        return unlogged(self._model.predict(name, n))
