"""A result as it is being looked at: one prior, one quantity, one moment of the timeline."""

import math
from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from bayesdesk.analysis.beliefs.stating import Part
from bayesdesk.analysis.calendar import Calendar
from bayesdesk.analysis.capabilities import ExactData
from bayesdesk.analysis.quantity import Claim, Quantity, chance_of, same_comparison
from bayesdesk.analysis.result import PriorResult, Result
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.palettes import prior_ink
from bayesdesk.language import units
from bayesdesk.language.units import PERCENT, Rounding
from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress
from bayesdesk.project.values import View
from bayesdesk.stats.distributions.distribution import Distribution, Points
from bayesdesk.stats.distributions.hpd import Piece
from bayesdesk.stats.distributions.summary import Summary


class Scene:
    def __init__(
        self, result: Result, view: View, held: Axis | None = None, hurried: bool = False
    ) -> None:
        self.hurried = hurried  # it is for the window, whose answer cannot wait for a slow caution
        self.held = held  # the x axis of the page's figure, which stays still during a drag
        self.result, self.kind, self.analysis, self.view = (
            result,
            result.kind,
            result.analysis,
            view,
        )
        self.index = view.prior_among(result.priors)
        self.prior: PriorResult = result.priors[self.index]
        self.ink = prior_ink(self.index)
        self.name = shown_quantity(self.kind.quantities, view)
        self.quantity: Quantity = self.kind.quantities[self.name]
        self.moment = None if view.moment is None else min(max(view.moment, 0), result.rows)
        # The rows on show. At a moment, all before the last of them have become the prior.
        self.stop = result.rows if self.moment is None else self.moment
        self.clock = self.kind.capability(Calendar).clock()  # with one, no step stands alone
        self.start = 0 if self.moment is None or self.clock else max(self.moment - 1, 0)
        self.has_data = self.kind.totals(0, self.stop)[0] > 0
        self.level = PERCENT.exact(self.analysis.level)

    @property
    def progress(self) -> Progress:
        """For a page that may take long."""
        return self.kind.progress

    def step_name(self, step: int, dated: bool = True) -> str:
        """“row 3”, or else a moment of the calendar."""
        return self.clock.name(step, dated) if self.clock else f"row {step:,}"

    @lazy
    def claims(self) -> list[Claim]:
        contrast, side = self.quantity.contrast, None
        if contrast and contrast.either_way:
            final = self.prior.summary(self.name, self.result.rows)
            side = int(final.median > contrast.neutral) if final else None
        return self.kind.claims(self.name, side)

    def in_focus(self, most: int) -> list[str]:
        """The prior's beliefs; or, if there are more than `most`, those that she is looking at."""
        names = sorted(self.prior.beliefs, key=lambda name: name != self.part.name)
        return (
            names if len(names) <= most else [n for n in names if n in (self.name, self.part.name)]
        )

    @lazy
    def before(self) -> Summary | None:
        return self.prior.summary(self.name, self.start)

    @lazy
    def after(self) -> Summary | None:
        return self.prior.summary(self.name, self.stop)

    def data_alone(self, start: int) -> Distribution | None:
        """The likelihood of the rows from `start`, unless it could not be drawn without a prior."""
        if self.kind.capability(ExactData).is_one_sided(self.name, start, self.stop):
            return None
        return self.result.likelihood(self.name, start, self.stop, self.prior)

    @lazy
    def part(self) -> Part:
        """The part of the prior that is in the editor."""
        return Part.in_view(self.analysis.priors, self.kind.quantities, self.view)

    @property
    def interval_name(self) -> str:
        return "highest density" if self.analysis.interval == "hpd" else "equal tails"

    def pieces(self, summary: Summary) -> list[Piece]:
        """The interval of the kind that the user chose."""
        return summary.hpd if self.analysis.interval == "hpd" else [summary.interval]

    def interval(self, summary: Summary, write: Rounding, brief: bool = False) -> str:
        return write_pieces(self.pieces(summary), write, brief)

    def held_by_interval(self, summary: Summary) -> str:
        """Completes "there is … probability". An exact value at an end adds to what it holds."""
        points = summary.distribution.split()[0]
        ends = [end for piece in self.pieces(summary) for end in piece]
        more = points is not None and any(end in points.values for end in ends)
        return "at least " * more + units.a_or_an(self.level)

    def under(self, index: int) -> "Scene":
        """The same quantity and moment, under another prior."""
        if index == self.index:
            return self
        view = replace(self.view, prior=index, parameter="", part=0)
        return Scene(self.result, view, self.held, self.hurried)

    @property
    def under_primary(self) -> "Scene":
        return self.under(self.analysis.primary)

    @lazy
    def underlying(self) -> "Scene":
        """This scene; or, if its quantity is derived, that of the one which the kind knows."""
        derived = self.quantity.derived
        if derived is None:
            return self
        view = replace(self.view, quantity=derived.source)
        return Scene(self.result, view, self.held, self.hurried)

    def about(self, name: str) -> "Scene":
        """The same prior and moment, for another quantity."""
        return Scene(self.result, replace(self.view, quantity=name), self.held)

    @lazy
    def convincing(self) -> float:
        """The probability that convinces her: by default, that of a one-sided interval."""
        return self.analysis.convinced or (1 + self.analysis.level) / 2

    @property
    def levels(self) -> tuple[float, ...]:
        """The probabilities that decide something, so that none is rounded across them."""
        return self.analysis.level, self.convincing

    def chance(self, claim: Claim, prior: PriorResult | None = None) -> str:
        return self.chances(claim, [prior or self.prior])[0]

    @lazy
    def lead_chance(self) -> str:
        """Of the first claim, with the decimals that it has in the list of all the priors."""
        return self.chances(self.claims[0], self.result.priors)[self.index]

    @lazy
    def estimate_column(self) -> list[Rounding | None]:
        """How each prior's estimate is written in that list, if it has one."""
        found = [prior.summary(self.name, self.stop) for prior in self.result.priors]
        column = iter(column_for(filter(None, found), self.quantity))
        return [next(column) if summary else None for summary in found]

    def chances(
        self, claim: Claim, priors: Sequence[PriorResult], upto: int | None = None
    ) -> list[str]:
        """Under each prior, with the same decimals. One that has no answer gets a dash."""
        found = [self.probability(claim, prior, upto) for prior in priors]
        if upto == 0 or not self.has_data:  # nothing is decided yet, so 94.999% is a prior's 95%
            found = [round(p, 3) if 0.001 < p < 0.999 else p for p in found]
        certain = [self.is_certain(p, claim.ends, q) for p, q in zip(found, priors, strict=True)]
        return units.probabilities(found, certain, self.levels)

    def chances_of(self, claims: Collection[Claim]) -> list[str]:
        """Of each claim, under the chosen prior, with the same decimals."""
        found = [self.probability(claim, self.prior) for claim in claims]
        certain = [self.is_certain(p, each.ends) for p, each in zip(found, claims, strict=True)]
        return units.probabilities(found, certain, self.levels)

    def probability(self, claim: Claim, prior: PriorResult, upto: int | None = None) -> float:
        """After `upto` rows, or else those on show. NaN if the prior has no answer."""
        summary = prior.summary(self.name, self.stop if upto is None else upto)
        return chance_of(claim, summary) if summary else math.nan

    @lazy
    def threshold_claims(self) -> list[tuple["Scene", Claim]]:
        """Every claim after the headline, with the scene that it is about. Her thresholds on
        other measures of the same comparison are among them."""
        found = [(self, claim) for claim in self.claims[1:]]
        for name in same_comparison(self.kind.quantities, self.name):
            if name != self.name and self.kind.thresholds(name):
                other = self.about(name)
                found += [(other, claim) for claim in other.claims[1:]]
        return found

    def is_certain(
        self, p: float, thresholds: tuple[float, ...], prior: PriorResult | None = None
    ) -> bool:
        """Whether a 0 or 1 is the prior's own doing, and not a tiny probability rounded away."""
        before = (prior or self.prior).summary(self.name, 0) if p in (0, 1) else None
        if before is None:
            return False
        points, curve, _ = before.distribution.split()
        ends = [*(curve.limits if curve else ()), *(points.values if points else ())]
        low, high = min(ends), max(ends)
        return all(t >= high or t < low or (t == low and not points) for t in thresholds)


def shown_quantity(quantities: dict[str, Quantity], view: View) -> str:
    if view.quantity in quantities:
        return view.quantity
    return next((name for name, each in quantities.items() if each.leads), next(iter(quantities)))


def is_exact(summary: Summary) -> bool:
    distribution = summary.distribution
    if not isinstance(distribution, Points):
        return False
    return len(set(distribution.values[distribution.log_weights > -1e300].tolist())) == 1


def rounding_for(summary: Summary, quantity: Quantity, extra: int = 0) -> Rounding:
    """Exact values are written as they are; estimates, to what their interval earns."""
    if isinstance(summary.distribution, Points):
        return Rounding(quantity.unit, 0, 0, 9 if summary.distribution.counts else extra)
    low, high = summary.interval
    if high <= low:  # nearly all on one exact value
        return Rounding(quantity.unit, 0, 0, extra)
    return quantity.rounding(low, high, extra)


def column_for(summaries: Iterable[Summary], quantity: Quantity) -> list[Rounding]:
    """`rounding_for` each, with the same decimals down the column."""
    return units.together([rounding_for(summary, quantity) for summary in summaries])


def write_pieces(pieces: list[Piece], write: Rounding, brief: bool = False) -> str:
    """For a sentence, "between 36% and 63%"; or briefly, "36–63%"."""

    def piece(low: float, high: float) -> str:
        if brief:
            return write.short_span(low, high)
        return f"exactly {write(low)}" if low == high else f"between {write.span(low, high, 'and')}"

    if len(pieces) > 3:
        return f"{piece(pieces[0][0], pieces[-1][1])} (in {len(pieces)} pieces)"
    return (", " if brief else " or ").join(piece(*each) for each in pieces)
