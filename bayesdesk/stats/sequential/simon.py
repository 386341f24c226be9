"""Simon's optimal and minimax two-stage designs (1989), by exhaustive search."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import UNIT
from bayesdesk.stats.sequential.counts.sampling import BinomialSampling

MOST_PATIENTS = 200  # the search ends here, and the page says so


@dataclass(frozen=True)
class SimonDesign:
    """Stop after n1 patients with at most r1 responses. Succeed with more than r in all n."""

    r1: int
    n1: int
    r: int
    n: int
    false_positive: float
    power: float
    early_stop: float  # at the null, as is the expected size
    expected_n: float


def simon_designs(
    null: float, hoped: float, limit: float, power: float, progress: Progress = unwatched
) -> tuple[SimonDesign, SimonDesign] | None:
    """The optimal design (least expected size) and the minimax (least n). `hoped` > `null`."""
    z = UNIT.to_z(np.array([null, hoped]))

    @cache
    def chances(n: int) -> Array:
        """The binomial probabilities, by [truth, count]."""
        return np.exp(BinomialSampling().log_chances(np.arange(n + 1.0), n, z)).T

    found: list[SimonDesign] = []
    for n in range(2, MOST_PATIENTS + 1):
        # The expected size rises again well before n is twice the least that will do.
        last = min(2 * found[0].n + 10, MOST_PATIENTS) if found else MOST_PATIENTS
        if n > last:
            break
        progress(n / last if found else 0)
        at_least = chances(n)[:, ::-1].cumsum(axis=1)[:, ::-1]
        # No design beats the single stage that is allowed to exceed the limit by one count.
        if at_least[1, (at_least[0] > limit).sum() - 1] < power:
            continue
        finals = np.arange((at_least[1] >= power).sum() - 1)  # stopping only loses power
        best = min((each.expected_n for each in found), default=np.inf)
        for n1 in range(1, n):
            if n1 >= best:
                break
            design = _best(chances(n1), chances(n - n1), finals, limit, power)
            if design and design.expected_n < best:
                found.append(design)
                best = design.expected_n
    if not found:
        return None
    return found[-1], min(found, key=lambda each: (each.n, each.expected_n))


def _best(
    first: Array, second: Array, finals: Array, limit: float, power: float
) -> SimonDesign | None:
    """The design with these stages that stops most often: the highest r1 that will do."""
    n1, n2 = first.shape[1] - 1, second.shape[1] - 1
    at_least = np.pad(second[:, ::-1].cumsum(axis=1)[:, ::-1], ((0, 0), (0, 1)))
    # P(success) = Σ over x > r1 of P(x in stage 1) × P(more than r - x in stage 2)
    needed = np.clip(finals + 1 - np.arange(n1 + 1)[:, None], 0, n2 + 1)
    terms = first[:, :, None] * at_least[:, needed]
    success = terms[:, :0:-1].cumsum(axis=1)[:, ::-1]  # by [truth, r1, r]
    allowed = np.argwhere((success[0] <= limit) & (success[1] >= power))
    if not len(allowed):
        return None
    r1 = int(allowed[:, 0].max())
    r = max(int(allowed[allowed[:, 0] == r1, 1].min()), r1)
    stop = float(first[0, : r1 + 1].sum())
    false_positive, reached = success[:, r1, r].tolist()
    return SimonDesign(r1, n1, r, n1 + n2, false_positive, reached, stop, n1 + (1 - stop) * n2)
