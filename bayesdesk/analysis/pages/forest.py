"""A forest plot: one line for each estimate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from bayesdesk.analysis.pages.density_plot import axis_for
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Area, Curve, Figure, Role, Rule
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import Rounding
from bayesdesk.stats.distributions.hpd import Piece
from bayesdesk.stats.distributions.summary import Summary

Estimate = tuple[float | None, Piece]


def _interval(role: Role, ends: Piece, y: float, axis: Axis, faint: bool = False) -> Curve:
    """Where the axis cuts it short, it ends in an arrowhead."""
    arrows = (-1,) * bool(ends[0] < axis.low) + (1,) * bool(ends[1] > axis.high)
    return Curve(role, np.clip(ends, axis.low, axis.high), np.full(2, y), faint, arrows=arrows)


class Lines:
    """A forest plot with figures beside its lines, built from the top down."""

    def __init__(self, measure: Quantity, spans: list[Piece], rules: list[Rule]) -> None:
        self.y = 0.0
        self.axis = axis_for(measure, spans + [(rule.value, rule.value) for rule in rules])
        self.names: list[tuple[float, str]] = []
        self.notes: list[tuple[float, str]] = []
        self.curves: list[Curve] = []
        self.areas: list[Area] = []
        self.rules = rules

    def start(self, name: str, note: str, longest: int = 24) -> None:
        self.y -= 1
        self.names.append((self.y, shortened(name, longest)))
        self.notes.append((self.y, note))

    def within(self, values: Piece) -> list[float]:
        return np.clip(values, self.axis.low, self.axis.high).tolist()

    def interval(self, role: Role, estimate: Estimate, lift: float = 0.0) -> None:
        (middle, ends), y = estimate, self.y + lift
        self.curves.append(_interval(role, ends, y, self.axis))
        if middle is not None and self.axis.low <= middle <= self.axis.high:
            self.curves.append(Curve(role, np.array([middle]), np.array([y]), dots=True))

    def shade(self, span: Piece, top: float, bottom: float) -> None:
        y = np.array([top, bottom, bottom, top])
        self.areas.insert(0, Area("posterior", np.repeat(span, 2), y, 0.1))

    def stress(self) -> None:
        """Tint the line that was started last."""
        self.shade((self.axis.low, self.axis.high), self.y + 0.45, self.y - 0.45)

    def figure(self, description: str) -> Figure:
        return Figure(
            description,
            self.axis,
            Axis("", self.y - 0.7, -0.3, tuple(self.names)),
            tuple(self.areas),
            tuple(self.curves),
            rules=tuple(self.rules),
            line_notes=tuple(self.notes),
        )


def written(quantity: Quantity, estimate: Estimate) -> str:
    middle, (low, high) = estimate
    if middle is None and low == 0 and high == np.inf:
        return "no information"
    write = Rounding(quantity.unit, low, high)
    return f"{'–' if middle is None else write.short(middle)} ({write.short_span(low, high)})"


@dataclass(frozen=True, eq=False)
class ForestRow:
    name: str
    summary: Summary | None
    before: Summary | None = None  # drawn just above, as a prior
    role: Role = "posterior"


def forest(
    quantity: Quantity, rows: Sequence[ForestRow], rules: Iterable[Rule], held: Axis | None = None
) -> Figure | None:
    """The axis fits the estimates; a far wider prior runs off it."""
    rules = tuple(rules)
    spans = [row.summary.interval for row in rows if row.summary]
    priors = [row.before for row in rows if row.before]
    spans = (
        spans + [(s.median, s.median) for s in priors] if spans else [s.interval for s in priors]
    )
    if not spans:
        return None
    axis = held or axis_for(quantity, spans + [(rule.value, rule.value) for rule in rules])
    curves = []
    for number, row in enumerate(rows):
        marks: list[tuple[Summary | None, Role]] = [(row.before, "prior"), (row.summary, row.role)]
        for (summary, role), lift in zip(marks, (0.17, -0.08), strict=True):
            if summary:
                y, faint = lift * bool(row.before and row.summary) - number, role == "prior"
                curves.append(_interval(role, summary.interval, y, axis, faint))
                curves.append(
                    Curve(role, np.array([summary.median]), np.array([y]), faint, dots=True)
                )
    ticks = tuple((float(-number), row.name) for number, row in enumerate(rows))
    y_axis = Axis("", 0.4 - len(rows), 0.9, ticks)
    return Figure(
        f"{quantity.label}, line by line", axis, y_axis, curves=tuple(curves), rules=rules
    )
