"""One Figure as shapes: its axes, curves, rules and labels."""

from collections.abc import Iterator, Mapping

import numpy as np

from bayesdesk.figures.figure import Curve, Figure, Label, Rule
from bayesdesk.language.printable import one_line
from bayesdesk.report.lettering import shortened_to, width_of, wrapped
from bayesdesk.report.look import WHITE
from bayesdesk.report.shapes import Box, Clipped, Dot, Fill, Line, Shape, Wash, Words, rectangle
from bayesdesk.stats.numerics.arrays import Array, Number

_DASHES = {"prior": (4.0, 2.0), "data": (1.2, 1.8)}


class Plot:
    def __init__(self, figure: Figure, whole: Box, inks: Mapping[str, str], size: float) -> None:
        self.figure, self.whole, self.inks, self.size = figure, whole, inks, size
        self.line, self.stroke = size * 1.3, size / 8
        self.y_name = self._name(figure.y_axis.label, whole.height - 4 * self.line)
        self.y_ticks = [
            (value, shortened_to(one_line(text), size, False, whole.width / 3))
            for value, text in figure.y_axis.ticks
        ]
        widest = max((width_of(text, size) + size / 2 for _, text in self.y_ticks), default=0)
        halves = [width_of(text, size) / 2 for _, text in figure.x_axis.ticks] or [0]
        left = whole.left + max(len(self.y_name) * self.line + 3 + widest, halves[0]) + 1
        notes = [width_of(text, size) + size for _, text in figure.line_notes]
        # Beside a long list's names, its notes could leave a narrow figure no room for the plot.
        fits = whole.right - max(notes, default=0) - left > 13 * size
        self.notes, notes = (figure.line_notes, notes) if fits else ((), [])
        self.box = Box(left, whole.top, whole.right - max([halves[-1], *notes]) - 1, whole.bottom)
        self.x_name = self._name(figure.x_axis.label, self.box.width)
        self.sides = next((rule.sides for rule in figure.rules if rule.sides), None)
        self.tags = self._tags()
        above = max((row + 1 for _, _, row in self.tags), default=0.4)
        below = 1.5 + len(self.x_name) + bool(self.sides)
        self.box = self.box._replace(
            top=whole.top + above * self.line, bottom=whole.bottom - below * self.line
        )

    def _name(self, text: str, room: float) -> list[str]:
        """An axis's name, on two lines at most."""
        first, *rest = wrapped(one_line(text), self.size, False, room)
        return list(filter(None, [first, shortened_to(" ".join(rest), self.size, False, room)]))

    def across(self, x: Number) -> Array:
        return self.box.left + np.clip(self.figure.x_axis.fraction(x), -1, 2) * self.box.width

    def down(self, y: Number) -> Array:
        return self.box.bottom - np.clip(self.figure.y_axis.fraction(y), -1, 2) * self.box.height

    def _inside(self, x: float, y: float) -> bool:
        left, top, right, bottom = self.box
        return left - 0.5 <= x <= right + 0.5 and top - 0.5 <= y <= bottom + 0.5

    def shapes(self) -> list[Shape]:
        figure, box, inks = self.figure, self.box, self.inks
        fills = {**inks, "posterior": inks["shade"]}
        under: list[Shape] = []
        if heat := figure.heat:
            under.append(Wash(box, heat.opacities[::-1], inks["shade"], heat.smooth))
        under += [
            Fill(self.across(area.x), self.down(area.y), fills[area.role], area.strength)
            for area in figure.areas
            if len(area.x)
        ]
        under += [dot for curve in figure.curves if curve.scatter for dot in self._dots(curve)]
        curves = [curve for curve in figure.curves if not curve.scatter]
        lines = [line for curve in curves for line in self._lines(curve)]
        rules = [self._rule(rule) for rule in figure.rules]
        rules = [rule for rule in rules if self._inside(rule.x[0], rule.y[0])]
        bars = [fill for fill in under if isinstance(fill, Fill) and fill.opacity > 0.5]
        dots = [dot for curve in curves for dot in self._dots(curve)]
        return [
            *self._x_axis(),
            *self._y_axis(),
            Clipped(box, [*under, *lines]),
            *rules,
            *dots,
            *(head for curve in curves for head in self._arrowheads(curve)),
            *(
                Words(text, x, box.top - (row + 0.3) * self.line, self.size, inks["text"])
                for text, x, row in self.tags
            ),
            *self._labels([*lines, *rules, *bars], dots),
        ]

    # Axes

    def _x_axis(self) -> Iterator[Shape]:
        box, size, inks = self.box, self.size, self.inks
        ticks = [(float(self.across(value)), text) for value, text in self.figure.x_axis.ticks]
        for x, text in _spaced(ticks, [width_of(text, size) + size * 0.7 for _, text in ticks]):
            yield Line((x, x), (box.top, box.bottom), inks["line"], self.stroke / 2)
            yield Line((x, x), (box.bottom, box.bottom + size / 3), inks["muted"], self.stroke / 2)
            yield Words(text, x, box.bottom + self.line * 1.1, size, inks["text"], "middle")
        yield Line((box.left, box.right), (box.bottom,) * 2, inks["muted"], self.stroke * 0.6)
        y = box.bottom + self.line * 2.2
        if self.sides:
            yield from self._sides(one_line(self.sides[0]), one_line(self.sides[1]), y)
        for row, text in enumerate(self.x_name, bool(self.sides)):
            middle = (box.left + box.right) / 2
            yield Words(text, middle, y + row * self.line, size, inks["text"], "middle")

    def _sides(self, low: str, high: str, y: float) -> Iterator[Shape]:
        """What each side favours. In a narrow figure it is set smaller before it is cut."""
        box, ink = self.box, self.inks["muted"]
        needs = width_of(f"← {low}    {high} →", self.size)
        size = max(self.size * min(box.width / needs, 1), 6)
        if needs * size / self.size > box.width + 1:
            room = box.width / 2 - 1.6 * size
            low, high = (shortened_to(side, size, False, room) for side in (low, high))
        yield Words(f"← {low}", box.left, y, size, ink)
        yield Words(f"{high} →", box.right, y, size, ink, "end")

    def _y_axis(self) -> Iterator[Shape]:
        box, size, inks = self.box, self.size, self.inks
        ticks = [(float(self.down(value)), text) for value, text in self.y_ticks]
        for y, text in _spaced(ticks, [size * 1.05] * len(ticks)):
            if self.y_name:  # behind a row of a forest plot, a line would look like its interval
                yield Line((box.left, box.right), (y, y), inks["line"], self.stroke / 2)
            yield Words(text, box.left - size / 2, y + size * 0.35, size, inks["text"], "end")
        for value, text in self.notes:
            if self._inside(box.right, y := float(self.down(value))):
                yield Words(text, box.right + size, y + size * 0.35, size, inks["text"])
        for row, text in enumerate(self.y_name):
            x, y = self.whole.left + size + row * self.line, (box.top + box.bottom) / 2
            yield Words(text, x, y, size, inks["text"], "middle", upwards=True)

    # Marks

    def _lines(self, curve: Curve) -> list[Line]:
        x, y = self.across(curve.x), self.down(curve.y)
        known = np.isfinite(x) & np.isfinite(y)
        x, y = x[known], y[known]
        width, opacity = (0.9, 0.6) if curve.faint else (1.5, 1)
        pen = self.inks[curve.role], width * self.stroke, _DASHES.get(curve.role, ()), opacity
        if curve.stems:
            return [Line((a, a), (b, self.box.bottom), *pen) for a, b in zip(x, y, strict=True)]
        return [Line(x, y, *pen)] if len(x) > 1 else []

    def _arrowheads(self, curve: Curve) -> Iterator[Fill]:
        along, up = self.stroke * np.array([[1.5, -4, -4], [0, -2.2, 2.2]])
        for x, y, way in curve.arrowheads():
            yield Fill(self.across(x) + way * along, self.down(y) + up, self.inks[curve.role])

    def _dots(self, curve: Curve) -> list[Dot]:
        if not (curve.dots or curve.stems or curve.scatter):
            return []
        radius = (1.6 if len(curve.x) > 12 else 2.3) * self.stroke
        spots = zip(self.across(curve.x).tolist(), self.down(curve.y).tolist(), strict=True)
        hollow = curve.role == "prior"  # so that it differs without colour too
        opacity = 1 if not curve.scatter else 0.5 if len(curve.x) < 300 else 0.3
        ink = self.inks[curve.role]
        return [Dot(x, y, radius, ink, hollow, opacity) for x, y in spots if self._inside(x, y)]

    def _rule(self, rule: Rule) -> Line:
        box = self.box
        ink, width = ("text", 1.3) if rule.strong else ("muted", 0.7)
        if rule.upright:
            ends = (float(self.across(rule.value)),) * 2, (box.top, box.bottom)
        else:
            ends = (box.left, box.right), (float(self.down(rule.value)),) * 2
        return Line(*ends, self.inks[ink], width * self.stroke)

    def _tags(self) -> list[tuple[str, float, int]]:
        """The names of upright rules: each one's left end, and its row above the plot."""
        tags: list[tuple[str, float, int]] = []
        ends: dict[int, float] = {}
        for rule in sorted(self.figure.rules, key=lambda rule: rule.value):
            x = float(self.across(rule.value))
            if rule.text and rule.upright and self._inside(x, self.box.top):
                text = shortened_to(one_line(rule.text), self.size, False, self.box.width)
                width = width_of(text, self.size)
                left = min(max(x - width / 2, self.box.left), self.whole.right - width)
                row = next(r for r in range(len(ends) + 1) if ends.get(r, -np.inf) < left)
                ends[row] = left + width + self.size / 2
                tags.append((text, left, row))
        return tags

    # Labels

    def _labels(self, lines: list[Line | Fill], dots: list[Dot]) -> Iterator[Shape]:
        """On paper nothing can be pointed at, so every label is kept, clear of the curves."""
        points = [_along(line) for line in lines] + [np.tile([[d.x], [d.y]], 8) for d in dots]
        inked, taken = np.hstack([np.empty((2, 0)), *points]), list[Box]()
        level = [
            Label("neutral", rule.text, self.figure.x_axis.high, rule.value, "left", True)
            for rule in self.figure.rules
            if rule.text and not rule.upright
        ]
        labels = (*self.figure.labels, *level)
        for label in sorted(labels, key=lambda label: (label.faint, label.role != "posterior")):
            x, y = float(self.across(label.x)), float(self.down(label.y))
            if not self._inside(x, y):
                continue
            bold, ink = not label.faint, self.inks[label.role.replace("neutral", "muted")]
            text = shortened_to(one_line(label.text), self.size, bold, self.box.width - 4)
            width = width_of(text, self.size, bold) + 3
            spot = self._best_spot(x, y, width, label.side, inked, taken)
            taken.append(spot)
            near = _nearest(spot, x, y)
            if np.hypot(near[0] - x, near[1] - y) > self.size * 0.9:
                yield Line((x, near[0]), (y, near[1]), ink, self.stroke * 0.4)
            if _covered(spot, inked):
                yield rectangle(spot, WHITE, 0.8)
            middle, baseline = (spot.left + spot.right) / 2, spot.bottom - self.size * 0.27
            yield Words(text, middle, baseline, self.size, ink, "middle", bold)

    def _best_spot(
        self, x: float, y: float, width: float, side: str, inked: Array, taken: list[Box]
    ) -> Box:
        box, height = self.box, self.size * 1.2
        wanted = {"left": -1, "centre": 0, "right": 1}[side]
        costs = {}
        for shift in (0, -0.5, 0.5, -1, 1, -1.3, 1.3, -1.8, 1.8):
            for rise in (0, 0.5, 1, -0.7, -1.4, 2, -2.4, 3, 4):
                left = x - width / 2 + shift * (width / 2 + 3)
                left = min(max(left, box.left + 1), box.right - width)
                top = min(max(y - 2 - (rise + 1) * height, box.top), box.bottom - height - 1)
                spot = Box(left, top, left + width, top + height)
                near = _nearest(spot, x, y)
                leader = np.linspace((x, y), near, 5).T[:, 1:]  # it must not cross another label
                costs[spot] = (
                    10 * sum(map(spot.overlap, taken))
                    + 40 * sum(_covered(each, leader) > 0 for each in taken)
                    + 1.5 * _covered(spot, inked)
                    + np.hypot(near[0] - x, near[1] - y)
                    + 3 * abs(shift - wanted)
                    + abs(rise)
                )
        return min(costs, key=costs.__getitem__)


def _spaced(ticks: list[tuple[float, str]], needs: list[float]) -> list[tuple[float, str]]:
    """Every tick, or every second or third, so that their labels do not touch."""
    for step in range(1, len(ticks)):
        at, room = np.array([x for x, _ in ticks[::step]]), np.array(needs[::step])
        if (np.abs(np.diff(at)) >= (room[1:] + room[:-1]) / 2).all():
            return ticks[::step]
    return ticks[:1]


def _along(line: Line | Fill) -> Array:
    """A spot about every point of the line's length."""
    x, y = np.asarray(line.x), np.asarray(line.y)
    length = np.append(0, np.hypot(np.diff(x), np.diff(y)).cumsum())
    steps = np.linspace(0, length[-1], min(int(length[-1]) + 2, 8000))
    return np.array([np.interp(steps, length, x), np.interp(steps, length, y)])


def _covered(box: Box, points: Array) -> int:
    x, y = points
    return int(((x > box.left) & (x < box.right) & (y > box.top) & (y < box.bottom)).sum())


def _nearest(box: Box, x: float, y: float) -> tuple[float, float]:
    return min(max(x, box.left), box.right), min(max(y, box.top), box.bottom)
