"""A forest plot: one line for each estimate."""

import numpy as np

from bayesdesk.analysis.pages.density_plot import axis_for
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Area, Curve, Figure, Heading, Note, Role, Rule
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import RATIO, Rounding
from bayesdesk.stats.distributions.hpd import Piece

Estimate = tuple[float | None, Piece]


def _interval(role: Role, ends: Piece, y: float, axis: Axis) -> Curve:
    """Where the axis cuts it short, it ends in an arrowhead."""
    arrows = (-1,) * bool(ends[0] < axis.low) + (1,) * bool(ends[1] > axis.high)
    x = [min(max(end, axis.low), axis.high) for end in ends]
    return Curve(role, np.array(x), np.array([y, y]), arrows=arrows)


class Lines:
    """A forest plot with figures beside its lines, built from the top down."""

    def __init__(self, measure: Quantity, spans: list[Piece], rules: list[Rule]) -> None:
        self.y = 0.0
        self.axis = axis_for(measure, spans + [(rule.value, rule.value) for rule in rules])
        self.names: list[tuple[float, str]] = []
        self.notes: list[Note] = []
        self.curves: list[Curve] = []
        self.areas: list[Area] = []
        self.rules = rules

    def start(self, name: str, *cells: str, longest: int = 24) -> None:
        """A new line, with its figures from the first column on."""
        self.y -= 1
        self.names.append((self.y, shortened(name, longest)))
        self.notes.append(Note(self.y, cells))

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
        self.notes[-1] = self.notes[-1]._replace(chosen=True)

    def figure(self, description: str, *headings: Heading) -> Figure:
        headings = headings or (Heading(),)
        blank = ("",) * len(headings)
        notes = (note._replace(cells=note.cells + blank[len(note.cells) :]) for note in self.notes)
        return Figure(
            description,
            self.axis,
            Axis("", self.y - 0.7, -0.3, tuple(self.names)),
            tuple(self.areas),
            tuple(self.curves),
            rules=tuple(self.rules),
            line_notes=tuple(notes),
            headings=headings,
        )


def _wide_ratio(ratio: float) -> str:
    """To two decimals, like its neighbours: the digits of a lower end near 0 say nothing more."""
    if ratio == 0 or ratio >= 100:
        return "∞" if ratio == np.inf else RATIO.number(float(f"{ratio:.3g}"))
    return "<0.01" if ratio < 0.005 else f"{ratio:.{3 if 0 < abs(ratio - 1) < 0.005 else 2}f}"


def written(quantity: Quantity, estimate: Estimate) -> str:
    middle, (low, high) = estimate
    if middle is None and low == 0 and high == np.inf:
        return "no information"
    unit = quantity.unit
    if unit.shows_ratio and unit.natural(low) < 0.1 and unit.natural(high) > 0.3:
        ratios = ["–" if x is None else _wide_ratio(unit.natural(x)) for x in (middle, low, high)]
        return "{} ({}–{})".format(*ratios)
    write = Rounding(quantity.unit, low, high)
    return f"{'–' if middle is None else write.short(middle)} ({write.short_span(low, high)})"
