"""Label placement: each label in turn takes the cheapest of 81 candidate places round its point.

A place costs more for covering another label or a mark, and for being far from where the label
would like to be. The candidates are nine shifts by nine rises, so whatever one covers is a product
of a test across and a test down, and one matrix product scores them all.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from bayesdesk.figures.figure import Label, Rule
from bayesdesk.figures.frame import Frame
from bayesdesk.figures.shapes import Box, Dots, Polygon, Polyline, Rectangle, Shape
from bayesdesk.stats.numerics.arrays import Array

Places = Mapping[str, int]  # which candidate each label took, by its text

_SHIFTS = np.array([0, -0.5, 0.5, -1, 1, -1.3, 1.3, -1.8, 1.8])  # in half widths of the label
_RISES = np.array([0, 0.5, 1, -0.7, -1.4, 2, -2.4, 3, 4])  # in its heights
_SIDES = {"left": -1, "centre": 0, "right": 1}
_ALONG_LEADER = np.array([0.25, 0.5, 0.75, 1])[:, None]
_GAP = 3  # strokes from a label to its point, which clears a dot
_SPACING = 2  # strokes between the points that stand for a line

# Costs, against 1 for each stroke nearer or further than the gap. They were chosen by eye.
_OVERLAP = 10  # for each square stroke of another label
_CROSSING = 40  # for each point of the leader that is in another label
_COVERING = 3  # for each point of a mark
_WRONG_SIDE = 3  # for each half width
_MOVING = 8  # from where it was in the last frame, or labels would flicker during a drag
_TOO_COSTLY = 150  # for a faint label on screen, which is then left out


def rule_tags(rules: Iterable[Rule], frame: Frame) -> tuple[list[Shape], list[Box]]:
    """The names of upright rules, and their boxes, on the top edge.

    Neighbours slide apart as far as their rules allow, and after that go below one another.
    """
    box, style = frame.box, frame.style
    shapes, taken = list[Shape](), list[Box]()
    named = sorted((float(frame.across(r.value)), r.text) for r in rules if r.text and r.upright)
    named = [(x, text) for x, text in named if frame.holds(x, box.top)]
    for index, (x, text) in enumerate(named):
        text, height = style.fitted(text, box.width - style.size), 1.1 * style.line
        width, top = style.width(text) + style.size, box.top - height / 2
        top -= height / 2 * (not frame.y_axis.label)  # clear of the first row of a list
        left = x - width / 2
        for next_x, _ in named[index + 1 : index + 2]:
            left = min(left, (x + next_x) / 2 - width)
        for last in taken[-1:]:
            left = min(max(left, last.right + style.stroke), x)
        left = max(min(left, box.right - width), box.left)
        while any(map((tag := Box(left, top, left + width, top + height)).overlap, taken)):
            top += height + style.stroke
        taken.append(tag)
        shapes.append(Rectangle(tag, style.palette["line"], radius=2.5 * style.stroke))
        shapes.append(style.text(text, left + width / 2, top + height / 2, "text", "middle"))
    return shapes, taken


def place_labels(
    labels: Sequence[Label], frame: Frame, marks: Iterable[Shape], tags: list[Box], before: Places
) -> tuple[list[Shape], Places]:
    """The labels' shapes, clear of the marks and tags, and the places that they took."""
    box, style = frame.box, frame.style
    if style.on_screen:  # in a low plot they would hide the curves
        labels = [each for each in labels if box.height > (5 if each.faint else 3.5) * style.line]
    if not labels:
        return [], {}
    inked = _points_of(marks, _SPACING * style.stroke)
    shapes, taken, places = list[Shape](), list(tags), {}
    for label in sorted(labels, key=lambda label: (label.faint, label.role != "posterior")):
        point = float(frame.across(label.x)), float(frame.down(label.y))
        if not frame.holds(*point):
            continue
        text = style.fitted(label.text, box.width - style.size / 2, not label.faint)
        lows, highs = _candidates(point, style.width(text, not label.faint), frame)
        costs = _costs(label, point, lows, highs, inked, taken, frame)
        if label.text in before:
            costs.flat[before[label.text]] -= _MOVING
        best = int(costs.argmin())
        shift, rise = divmod(best, len(_RISES))
        place = Box(lows[0, shift], lows[1, rise], highs[0, shift], highs[1, rise])
        is_in_the_way = style.on_screen and costs.min() > _TOO_COSTLY
        if label.faint and (is_in_the_way or any(map(place.overlap, taken))):
            continue
        taken.append(place)
        places[label.text] = best
        shapes += _label_shapes(label, text, point, place, frame)
    return shapes, places


def _candidates(point: tuple[float, float], width: float, frame: Frame) -> tuple[Array, Array]:
    """Their low and high edges: a row across, for each shift, and a row down, for each rise."""
    box, stroke, (x, y) = frame.box, frame.style.stroke, point
    width, height = width + 3 * stroke, 1.2 * frame.style.size
    lefts = x - width / 2 + _SHIFTS * (width / 2 + _GAP * stroke)
    tops = y - _GAP * stroke - (_RISES + 1) * height
    size = np.array([[width], [height]])
    lows = np.maximum([lefts, tops], [[box.left + stroke], [box.top]])
    lows = np.minimum(lows, np.array([[box.right], [box.bottom - stroke]]) - size)
    return lows, lows + size


def _costs(
    label: Label,
    point: tuple[float, float],
    lows: Array,
    highs: Array,
    inked: Array,
    taken: list[Box],
    frame: Frame,
) -> Array:
    """The cost of each candidate, by shift and rise."""
    style, at = frame.style, np.array(point)[:, None]
    leaders = np.minimum(np.maximum(at, lows), highs) - at  # to the nearest edge
    distances = np.hypot(leaders[0, :, None], leaders[1])
    costs = np.abs(distances / style.stroke - _GAP) + np.abs(_RISES)
    costs += _WRONG_SIDE * np.abs(_SHIFTS - _SIDES[label.side])[:, None]
    if style.on_screen and label.faint:  # any further, and it would not say which it means
        costs[distances > max(label.leeway * style.line, 1.5 * _GAP * style.stroke)] = np.inf
    lows, highs = lows[..., None], highs[..., None]
    near = (inked > lows.min(axis=1)) & (inked < highs.max(axis=1))
    points = inked[:, None, near[0] & near[1]]
    costs += _COVERING * _paired((points > lows) & (points < highs))
    if taken:
        starts, ends = np.array(taken).T.reshape(2, 2, 1, -1)
        shared = np.maximum(np.minimum(highs, ends) - np.maximum(lows, starts), 0)
        costs += _OVERLAP * _paired(shared / style.stroke)
        along = at[..., None, None] + leaders[..., None, None] * _ALONG_LEADER
        costs += _CROSSING * _paired((along > starts[:, None]) & (along < ends[:, None]))
    return costs


def _paired(tests: Array) -> Array:
    """Σₖ across[i, k] · down[j, k], where `tests` holds across and down."""
    across, down = tests.reshape(2, len(_SHIFTS), -1).astype(np.float32)
    return across @ down.T


def _label_shapes(
    label: Label, text: str, point: tuple[float, float], place: Box, frame: Frame
) -> Iterator[Shape]:
    style, (x, y), (left, top, right, bottom) = frame.style, point, place
    ink = label.ink or label.role.replace("neutral", "muted")
    end_x, end_y = min(max(x, left), right), min(max(y, top), bottom)
    if np.hypot(end_x - x, (end_y - y) * (not label.of_area)) > 0.9 * style.size:
        yield Polyline((x, end_x), (y, end_y), style.palette[ink], style.stroke / 2)
    yield Rectangle(place, style.palette["surface"], 0.7, 2 * style.stroke)
    yield style.text(text, (left + right) / 2, (top + bottom) / 2, ink, "middle", not label.faint)


def _points_of(shapes: Iterable[Shape], spacing: float) -> Array:
    """Points along every line, and round every dot and strong fill: a row of x and one of y."""
    outlines, points = [], [np.empty((2, 0))]
    for shape in shapes:
        if isinstance(shape, Polyline) or (isinstance(shape, Polygon) and shape.opacity > 0.5):
            outlines.append(np.array([shape.x, shape.y]))
        elif isinstance(shape, Dots) and shape.opacity > 0.5:
            corners = shape.radius * np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])
            centres = np.array([shape.x, shape.y])
            points.append((centres[..., None] + corners[:, None]).reshape(2, -1))
    if outlines:
        x, y = np.hstack(outlines)
        steps = np.nan_to_num(np.hypot(np.diff(x), np.diff(y)))
        steps[np.cumsum([each.shape[1] for each in outlines])[:-1] - 1] = 0  # between two of them
        along = np.append(0, steps.cumsum())
        even = np.arange(0, along[-1], spacing)
        points.append(np.array([np.interp(even, along, x), np.interp(even, along, y)]))
    return np.hstack(points)
