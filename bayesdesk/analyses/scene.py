"""A result as it is being looked at: one prior, one quantity, one moment of the timeline."""

from bayesdesk.analyses.kind import Quantity
from bayesdesk.analyses.result import PriorResult, Result
from bayesdesk.display import units
from bayesdesk.display.units import PERCENT, Rounding
from bayesdesk.lazy import lazy
from bayesdesk.project.values import View
from bayesdesk.stats.peaks import Piece
from bayesdesk.stats.points import Points
from bayesdesk.stats.summary import Summary


class Scene:
    def __init__(self, result: Result, view: View) -> None:
        self.result, self.kind, self.analysis, self.view = (
            result,
            result.kind,
            result.analysis,
            view,
        )
        self.index = min(max(view.prior, 0), len(result.priors) - 1)
        self.prior: PriorResult = result.priors[self.index]
        self.name = shown_quantity(self.kind.quantities, view)
        self.quantity: Quantity = self.kind.quantities[self.name]
        self.moment = None if view.moment is None else min(max(view.moment, 0), result.rows)
        # The rows on show. At a moment, all before the last of them have become the prior.
        self.stop = result.rows if self.moment is None else self.moment
        self.start = 0 if self.moment is None else max(self.moment - 1, 0)
        self.has_data = self.kind.totals(0, self.stop)[0] > 0
        self.level = PERCENT.exact(self.analysis.level)

    @lazy
    def before(self) -> Summary | None:
        return self.prior.summary(self.name, self.start)

    @lazy
    def after(self) -> Summary | None:
        return self.prior.summary(self.name, self.stop)

    @property
    def interval_name(self) -> str:
        return "highest density" if self.analysis.interval == "hpd" else "equal tails"

    def pieces(self, summary: Summary) -> list[Piece]:
        """The interval of the kind that the user chose."""
        return summary.hpd if self.analysis.interval == "hpd" else [summary.interval]

    def interval(self, summary: Summary, write: Rounding, brief: bool = False) -> str:
        return write_pieces(self.pieces(summary), write, brief)

    def plain_answer(self) -> str:
        """The answer for any quantity: its median, its interval and its threshold."""
        summary, quantity = self.after, self.quantity
        assert summary is not None
        write = rounding_for(summary, quantity)
        discrete = isinstance(summary.distribution, Points)
        if is_exact(summary):
            first = f"{quantity.phrase} is {write(summary.median)}, with no uncertainty"
        elif discrete and len(summary.modes) == 1:
            assert isinstance(summary.distribution, Points)
            chance = units.probability(summary.distribution.distinct[1].max())
            first = (
                f"{quantity.phrase} is most likely {write(summary.modes[0])} ({chance} probability)"
            )
        elif self.has_data:
            first = f"{quantity.phrase} is about {write(summary.median)}"
        else:
            first = f"the prior is centred on {write(summary.median)}"
        first = units.capitalised(first) if self.has_data else f"Before any data, {first}"
        claims = []
        if not is_exact(summary):
            subject = "it" if self.has_data or discrete else quantity.phrase
            level = ("at least " if discrete else "") + units.a_or_an(self.level)
            interval = self.interval(summary, write)
            claims.append(f"{level} probability that {subject} lies {interval}")
        if summary.thresholds:
            chance, region = self.threshold_claim(summary)
            claims.append(f"{units.a_or_an(chance)} probability that it is {region}")
        return f"{first}. There is {', and '.join(claims)}." if claims else f"{first}."

    def threshold_claim(self, summary: Summary, brief: bool = False) -> tuple[str, str]:
        """A probability and its region: ("46%", "above 50%"), or between two thresholds."""
        unit = self.quantity.unit
        if len(summary.thresholds) == 2:
            low, high = sorted(summary.thresholds)
            region = f"between {unit.exact(low)} and {unit.exact(high)}"
            region = f"{unit.exact(low)} to {unit.exact(high)}" if brief else region
            return self.chance(summary.between(0, 1), low, high), region
        threshold, meaning = summary.thresholds[0], self.quantity.higher_is
        side = f"above ({meaning} than)" if meaning and not brief else "above"
        return self.chance(summary.above[0], threshold), f"{side} {unit.exact(threshold)}"

    def chance(self, p: float, *thresholds: float, prior: PriorResult | None = None) -> str:
        return units.probability(p, self.is_certain(p, thresholds, prior))

    def is_certain(
        self, p: float, thresholds: tuple[float, ...], prior: PriorResult | None = None
    ) -> bool:
        """Whether a 0 or 1 is the prior's own doing, and not a tiny probability rounded away."""
        before = (prior or self.prior).summary(self.name, 0)
        if p not in (0, 1) or before is None:
            return False
        points, curve, _ = before.distribution.split()
        ends = [*(curve.limits if curve else ()), *(points.values if points else ())]
        low, high = min(ends), max(ends)
        return all(t >= high or t < low or (t == low and not points) for t in thresholds)


def shown_quantity(quantities: dict[str, Quantity], view: View) -> str:
    return view.quantity if view.quantity in quantities else next(iter(quantities))


def is_exact(summary: Summary) -> bool:
    distribution = summary.distribution
    if not isinstance(distribution, Points):
        return False
    return len(set(distribution.values[distribution.log_weights > -1e300].tolist())) == 1


def rounding_for(summary: Summary, quantity: Quantity, extra: int = 0) -> Rounding:
    """Exact values are written as they are; estimates, to what their interval earns."""
    if isinstance(summary.distribution, Points):
        return Rounding(quantity.unit, 0, 0, 5 if summary.distribution.counts else extra)
    low, high = summary.interval
    if high <= low:  # nearly all on one exact value
        return Rounding(quantity.unit, 0, 0, extra)
    return Rounding(quantity.unit, low, high, extra)


def write_pieces(pieces: list[Piece], write: Rounding, brief: bool = False) -> str:
    """For a sentence, "between 36% and 63%"; or briefly, "36–63%"."""

    def piece(low: float, high: float) -> str:
        if brief:
            return write.short_span(low, high)
        return f"exactly {write(low)}" if low == high else f"between {write.span(low, high, 'and')}"

    if len(pieces) > 3:
        return f"{piece(pieces[0][0], pieces[-1][1])} (in {len(pieces)} pieces)"
    return (", " if brief else " or ").join(piece(*each) for each in pieces)
