"""Where a fitted belief does not say what she said: two parameters cannot meet three quartiles."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from scipy import special

from bayesdesk.analysis.beliefs.judgements import QUARTILES, judged_points
from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.language.units import PERCENT, Rounding, listed, probability
from bayesdesk.project.values import Belief

# A miss can be seen if it passes one point of probability. In a tail it takes less: 0.2 in normal
# scores turns 1% into 1.7%.
_VISIBLE, _VISIBLE_SCORE = 0.01, 0.2
_MOST_QUOTED = 5


@dataclass(frozen=True)
class Miss:
    """She put the probability `p` below `stated`."""

    p: float
    stated: float
    fitted: float  # the value with that probability below it
    fitted_p: float  # the probability below her value

    @property
    def size(self) -> float:
        """Above 1, it can be seen."""
        scores = special.ndtri([self.p, self.fitted_p])
        return max(abs(self.p - self.fitted_p) / _VISIBLE, np.ptp(scores) / _VISIBLE_SCORE)


def with_parts(belief: Belief) -> Iterator[Belief]:
    """The belief, and every mixture and part within it."""
    yield belief
    for component in belief.components or ():
        yield from with_parts(component)


def misses(judged: Belief, parameter: Quantity) -> list[Miss]:
    """One for each quantile, or edge between chips; or none, if no miss can be seen."""
    points = judged_points(judged, parameter)
    if not points:
        return []
    fitted = resolve(replace(judged, weight=None), parameter).distribution
    if not fitted.proper:
        return []
    p, x = np.array(sorted((point.p, point.value) for point in points), dtype=float).T
    found = [Miss(*each) for each in np.c_[p, x, fitted.quantile(p), fitted.cdf(x)].tolist()]
    return found if max(miss.size for miss in found) > 1 else []


def misfit_json(belief: Belief, parameter: Quantity) -> list[dict[str, float | str | None]]:
    return [
        {"part": part.name} | vars(miss)
        for part in with_parts(belief)
        for miss in misses(part, parameter)
    ]


def misfit_in_words(belief: Belief, parameter: Quantity) -> str:
    """Empty if every fit is as she stated it."""
    sentences = []
    for part in with_parts(belief):
        if found := misses(part, parameter):
            whose = f"“{part.name}”" if part.name else "This" if part is belief else "One part"
            how = _at_worst(found, parameter) if part.chips else _side_by_side(found, parameter)
            sentences.append(f"{whose} is not quite as stated: {how}.")
    return " ".join(sentences)


def _side_by_side(found: list[Miss], parameter: Quantity) -> str:
    if len(found) > _MOST_QUOTED:
        return _at_worst(found, parameter)
    stated, fitted = [miss.stated for miss in found], [miss.fitted for miss in found]
    ps, several = [miss.p for miss in found], len(found) > 1
    write = Rounding(parameter.unit, min(stated + fitted), max(stated + fitted))
    if list(map(write, stated)) == list(map(write, fitted)):
        return _at_worst(found, parameter)
    points = f"{listed([PERCENT.exact(p) for p in ps])} point{'s' * several}"
    unit = parameter.unit
    given = [unit.number(value, 4) + unit.symbol for value in stated[:-1]]
    return (
        f"the {'quartiles' if ps == list(QUARTILES) else points} {'were' if several else 'was'} "
        f"given as {listed([*given, unit.exact(stated[-1], 4)])}, but the curve has "
        f"{listed([write.short(value) for value in fitted])}"
    )


def _at_worst(found: list[Miss], parameter: Quantity) -> str:
    worst = max(found, key=lambda miss: miss.size)
    return (
        f"the chance of less than {parameter.unit.exact(worst.stated, 3)} was given as "
        f"{probability(worst.p)}, but the curve makes it {probability(worst.fitted_p)}"
    )
