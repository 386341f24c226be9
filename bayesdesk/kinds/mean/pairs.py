"""One mean, before and after: each patient's change, and a line for each patient."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np

from bayesdesk.analysis.limits import require_counts
from bayesdesk.analysis.quantity import Contrast
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.fields import Column
from bayesdesk.blocks.page import Assumption, Page
from bayesdesk.errors import Incomplete, InputError
from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.figure import Curve, Figure, Label, Mark
from bayesdesk.figures.frame import Frame
from bayesdesk.figures.palettes import mixed
from bayesdesk.figures.shapes import Polyline, Shape
from bayesdesk.frozen import frozen
from bayesdesk.language.grammar import as_subject
from bayesdesk.language.units import Rounding, capitalised, count, counted, listed
from bayesdesk.stats.numerics.arrays import Array

UNCONTROLLED = Assumption(
    "With no control group, a change may also be time, or regression to the mean."
)
LONE = ("only_before", "only_after")
_MOST_LINES = 150  # more are a blur, and slow a drag
COLUMNS = [
    *(
        Column((when,), when.title(), "numbers", help, optional=True, usual=True)
        for when, help in (
            ("before", "One patient's value, or several: 82; 76"),
            ("after", "The same patients, in the same order."),
        )
    ),
    *(
        Column(
            (key,), capitalised(key.replace("_", " ")), "count",
            f"Patients with no value {other}. They have no change, so they are not counted.",
            seldom=True,
        )
        for key, other in zip(LONE, ("after", "before"), strict=True)
    ),
]  # fmt: skip


def as_changes(row: Any) -> Any:
    """The row with after − before as its values, and all who lack a pair as missing."""
    if not (row.before or row.only_before or row.only_after):
        return row
    pairs = zip(row.before or (), row.after or (), strict=True)
    changes = tuple(float(f"{after - before:.12g}") for before, after in pairs)
    missing = row.missing + row.only_before + row.only_after
    return msgspec.structs.replace(row, values=changes or row.values, missing=missing)


def check(row: Any, logs: bool) -> None:
    require_counts(missing=row.missing, only_before=row.only_before, only_after=row.only_after)
    before, after = len(row.before or ()), len(row.after or ())
    if before != after:
        message = f"There {'is' if before == 1 else 'are'} {before:,} before, and {after:,} after."
        raise Incomplete(f"{message} Each patient needs both.", "after" if before else "before")
    if before and (row.values is not None or row.n is not None):
        raise InputError("A row holds either pairs, or their changes; not both.", "before")
    if before and logs:
        raise InputError("A change can be of either sign, so it has no log scale.", "before")


def contrast(outcome: str, higher_is: str) -> Contrast:
    what = as_subject(outcome) or "the value"
    claims = f"{what} falls on average", f"{what} rises on average"
    question = f"Does {what} change, from before to after?"
    return Contrast(0.0, claims, ("a fall", "a rise"), ("lower", "higher"), not higher_is, question)


def unpaired_in_words(rows: Sequence[Any]) -> str:
    """“2 with only a value before, and 1 with neither”."""
    kinds = zip(
        (*LONE, "missing"), ("only a value before", "only one after", "neither"), strict=True
    )
    sums = ((sum(getattr(row, key) for row in rows if row.included), what) for key, what in kinds)
    return listed([f"{count(size)} with {what}" for size, what in sums if size])


def pairs_in(rows: Sequence[Any]) -> Array:
    """A row of before and after for each patient who has both."""
    own = [row for row in rows if row.included and row.before]
    columns = ([x for row in own for x in getattr(row, when)] for when in ("before", "after"))
    return np.array(list(columns), dtype=float).T


@frozen
class PatientLines(Mark):
    pairs: Array
    shows_patients = True

    def clipped(self, frame: Frame) -> Iterator[Shape]:
        palette, x = frame.style.palette, frame.across(np.array([0.0, 1.0]))
        colour = mixed(palette["data"], palette["surface"], 0.7 if len(self.pairs) < 40 else 0.4)
        for y in frame.down(self.pairs):
            yield Polyline(x, y, colour, 0.7 * frame.style.stroke)


def page(scene: Scene, pairs: Array) -> Page:
    """`pairs` are those of the rows on show."""
    if not len(pairs):
        return Page(text="A line for each patient will be drawn here, from before to after.")
    analysis: Any = scene.analysis
    unit, means = scene.kind.quantities["mean"].unit, pairs.mean(axis=0)
    shown = pairs[np.linspace(0, len(pairs) - 1, min(len(pairs), _MOST_LINES)).astype(int)]
    y_axis = number_axis(
        capitalised(analysis.outcome or "value"), pairs.min(), pairs.max(), unit, ticks=6
    )
    write = Rounding(unit, 0, float(np.ptp(pairs)) / 4)
    curves = (
        Curve("data", np.tile([0.0, 1.0], len(shown)), shown.ravel(), scatter=True),
        Curve("posterior", np.array([0.0, 1.0]), means, dots=True),
    )
    figure = Figure(
        "Each patient's value before and after, and their means",
        Axis("", -0.35, 1.35, ((0, "Before"), (1, "After"))),
        y_axis,
        curves=curves,
        labels=(
            Label("posterior", f"Mean {write(means[0])}", -0.02, means[0], "left"),
            Label("posterior", f"Mean {write(means[1])}", 1.02, means[1], "right"),
        ),
        more_marks=(PatientLines(shown),),
    )
    signs = np.sign(pairs[:, 1] - pairs[:, 0])
    ways = zip((1, -1, 0), ("rose", "fell", "did not change"), strict=True)
    moves = listed([f"{count(size)} {way}" for s, way in ways if (size := (signs == s).sum())])
    unpaired = unpaired_in_words(analysis.data[: scene.stop])
    note = f"Not counted: {unpaired}. " * bool(unpaired)
    note += f"{_MOST_LINES} of the patients are drawn." * (len(shown) < len(pairs))
    return Page(figure, f"Of {counted(len(pairs), 'patient')}, {moves}.", note=note.strip())
