"""The data and the timeline, without anything that could identify a patient unless it is wanted."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import FEWEST_LISTED
from bayesdesk.analysis.pages.timeline import timeline_axis
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.sheets import spec_of
from bayesdesk.blocks.fields import Column
from bayesdesk.blocks.page_to_report import pictures, sentences
from bayesdesk.blocks.report import Block, Facts, Grid, Paragraph
from bayesdesk.figures.figure import Area, Curve, Figure
from bayesdesk.language.units import capitalised, count
from bayesdesk.output.screen import timeline
from bayesdesk.project import paths
from bayesdesk.project.values import Row
from bayesdesk.report.figure_edits import edit_of, edited, timeline_page
from bayesdesk.stats.numerics.arrays import Array

Mark = TypeVar("Mark", Curve, Area)

MOST_ROWS = 2000
_MOST_COLUMNS = 14  # that fit across a page; Word cannot open a table of more than 63
_MOST_STEPS = 40
_MOST_ABREAST = 7  # columns of several groups; more squeeze their headings
_NO_DATA = "There are no data yet. Every result here comes from the prior alone."


def may_show_patients(kind: Kind[Any]) -> bool:
    """Whether any row, or one arm of it, could point to a patient. In doubt, it could."""
    rows, columns = kind.analysis.data, kind.columns()
    row_type = spec_of(kind).row_type
    counts = [column.place for column in columns if column.place[-1] == "n"]
    if counts and row_type.separate and not row_type.published:  # whole groups, such as wards
        return any(0 < paths.get(row, place) < FEWEST_LISTED for row in rows for place in counts)
    if kind.size_label != Kind.size_label:  # time at risk does not say how many people it is
        return not row_type.published and len(rows) > 1
    raw = [column.place for column in columns if column.form == "numbers"]
    missing = [column.place for column in columns if _counts_missing(column)]
    arms = [column.place for column in columns if column.place[1:] == ("n",) and column.group]

    def sizes(row: Any) -> Iterator[float]:
        yield kind.tally(row)[0] + sum(paths.get(row, place) for place in missing)
        yield from (paths.get(row, place) or 0 for place in arms)

    return any(
        any(0 < size < FEWEST_LISTED for size in sizes(row))
        or any(paths.get(row, place) for place in raw)
        or (not any(sizes(row)) and row != _unfilled(kind, row))
        for row in rows
    )


def _counts_missing(column: Column) -> bool:
    return column.form == "count" and "missing" in column.place


def _unfilled(kind: Kind[Any], row: Row) -> Row:
    """The row with only its label and date. One with more, and no size, is a patient's."""
    return replace(kind.blank_row(), **{key: getattr(row, key) for key in Row.__struct_fields__})


def data_in_brief(scene: Scene) -> tuple[str, str]:
    """The totals, and whatever they leave out."""
    kind, rows = scene.kind, scene.analysis.data
    if not rows:
        return "No study's data were entered." if scene.quantity.leads else _NO_DATA, ""
    lacking = [f"{label}: {text}" for label, text in _lacking(scene, listed=False)]
    totals = sentences(capitalised(kind.read_back(0, len(rows))))
    return totals, sentences(*lacking or [_all_there(kind)])


def _all_there(kind: Kind[Any]) -> str:
    counts_missing = any(_counts_missing(column) for column in kind.columns())
    return "No row was left out" + ", and no outcome is recorded as missing" * counts_missing


def _lacking(scene: Scene, listed: bool) -> list[tuple[str, str]]:
    kind, rows, facts = scene.kind, scene.analysis.data, []
    used = int((kind.tallies[:, 0] > 0).sum())
    if used < len(rows):
        facts.append(("Rows used", f"{count(used)} of {count(len(rows))}"))
    if empty := len(rows) - kind.left_out - used:
        facts.append(("Empty or incomplete", count(empty)))
    if kind.left_out:
        others = tuple(replace(row, included=True) for row in rows if not row.included)
        held = type(kind)(replace(scene.analysis, data=others)).read_back(0, len(others))
        facts.append(("Rows left out", count(len(others)) + f": {held}" * listed))
    for column in (column for column in kind.columns() if _counts_missing(column)):
        if total := sum(paths.get(row, column.place) for row in rows if row.included):
            label = f"Missing, {column.group}" if column.group else "Missing outcomes"
            facts.append((label, count(total)))
    return facts


def data_blocks(scene: Scene, listed: bool) -> list[Block]:
    kind, rows = scene.kind, scene.analysis.data
    if not rows:
        return [Paragraph(_NO_DATA)]
    facts, totals = _lacking(scene, listed), capitalised(kind.read_back(0, len(rows)))
    blocks: list[Block] = [
        Paragraph(sentences(totals, "" if facts else _all_there(kind)), leads=True)
    ]
    blocks += [Facts(tuple(facts), leads=not listed)] if facts else []
    if listed:
        return [*blocks, *listing(kind).in_parts(_MOST_COLUMNS)]
    return [
        *blocks,
        Paragraph(
            "The rows are not listed: some are so small that they could identify a patient.", "note"
        ),
    ]


def listing(kind: Kind[Any]) -> Grid:
    rows = kind.analysis.data[:MOST_ROWS]
    filled = _filled_columns(kind, rows)
    groups = list(dict.fromkeys(column.group for column in filled if column.group))
    lines = (
        _by_group(kind, rows, filled, groups)
        if _is_too_wide(kind, groups)
        else _by_row(kind, rows, filled)
    )
    note = "Each row is new evidence, not a running total."
    note *= len(rows) > 1 and any(column.adds_up for column in kind.columns())
    if len(kind.analysis.data) > MOST_ROWS:
        note += f" These are the first {count(MOST_ROWS)} rows; the project file holds them all."
    headings, *cells = lines
    return Grid("The data, as entered.", headings, tuple(cells), note=note)


def _by_row(kind: Kind[Any], rows: Sequence[Any], filled: list[Column]) -> list[tuple[str, ...]]:
    """The headings, and then a line for each row."""
    columns = [["Row", *(count(number) for number in range(1, len(rows) + 1))]]
    for column in filled:
        alike = sum(column.label == other.label for other in kind.columns()) > 1
        title = column.title if alike or column.usual else column.label
        columns.append([title, *(column.write(paths.get(row, column.place)) for row in rows)])
    if kind.left_out:
        columns.append(["Used", *("yes" if row.included else "left out" for row in rows)])
    return list(zip(*columns, strict=True))


def _is_too_wide(kind: Kind[Any], groups: list[str]) -> bool:
    """Whether the groups have the same columns, and too many to be side by side."""
    own = {tuple(c.label for c in kind.columns() if c.group == g and c.usual) for g in groups}
    return len(own) == 1 and len(groups) * len(own.pop()) > _MOST_ABREAST


def _by_group(
    kind: Kind[Any], rows: Sequence[Any], filled: list[Column], groups: list[str]
) -> list[tuple[str, ...]]:
    """The same, with a line for each group of each row."""
    headings, *leads = _by_row(kind, rows, [column for column in filled if not column.group])
    labels = {column.label for column in filled if column.group}
    own = [
        [c for c in kind.columns() if c.group == g and (c.usual or c.label in labels)]
        for g in groups
    ]
    lines = [(*headings, "Group", *(column.label for column in own[0]))]
    for lead, row in zip(leads, rows, strict=True):
        for group, columns in zip(groups, own, strict=True):
            lines.append((*lead, group, *(c.write(paths.get(row, c.place)) for c in columns)))
    return lines


def _filled_columns(kind: Kind[Any], rows: Sequence[Any]) -> list[Column]:
    """Those that are needed or were typed in, and a setting beside them, such as a CI's level."""
    blank, columns = kind.blank_row(), kind.all_columns()
    typed = [
        column
        for column in columns
        if column.required
        or any(paths.get(row, column.place) != paths.get(blank, column.place) for row in rows)
    ]
    groups = {column.group for column in typed}
    return [c for c in columns if c in typed or (c.group in groups and paths.get(blank, c.place))]


def _coarse_steps(scene: Scene) -> list[int]:
    """Steps of the timeline with several patients in each, so that none shows how one fared."""
    counts_patients = scene.kind.size_label == Kind.size_label
    sizes = (scene.kind.running[:, 0] if counts_patients else np.arange(scene.stop + 1)).tolist()
    kept = [0]
    for step in scene.prior.steps:
        if min(sizes[step] - sizes[kept[-1]], sizes[-1] - sizes[step]) >= FEWEST_LISTED:
            kept.append(step)
    return [*kept, scene.stop]


def _only_at(figure: Figure, positions: Array) -> Figure:
    def thinned(mark: Mark) -> Mark:
        kept = np.isin(mark.x, positions)
        return dataclasses.replace(mark, x=mark.x[kept], y=mark.y[kept])

    return dataclasses.replace(
        figure,
        description=figure.description.replace("after each row of data", "as the data came in"),
        curves=tuple(map(thinned, figure.curves)),
        areas=tuple(map(thinned, figure.areas)),
    )


def timeline_figure(
    scene: Scene, listed: bool, checkpoint: Callable[[], None], shows: str, by: str = ""
) -> Figure | None:
    """With her edits. Unless the rows may be `listed`, no step shows a patient, or a date."""
    if scene.kind.history_on_request and np.isnan(scene.kind.days).all() and not scene.clock:
        return None  # each step would be a fit of its own, and undated rows have no order
    if shows == "own" and not listed:
        return None  # it cannot be thinned
    by = by or (scene.view.timeline_by if listed else "size")
    viewed = Scene(scene.result, replace(scene.view, timeline_shows=shows, timeline_by=by))
    found = timeline(viewed, checkpoint)
    if (figure := found.figure) is None:
        return None
    if not listed and found.positions is not None:
        unnamed = dataclasses.replace(figure, x_axis=timeline_axis(viewed)[0])
        figure = _only_at(unnamed, found.positions[_coarse_steps(scene)])
    return edited(figure, edit_of(scene, timeline_page(viewed.view)))


def timeline_blocks(scene: Scene, listed: bool, checkpoint: Callable[[], None]) -> list[Block]:
    figure = partial(timeline_figure, scene, listed, checkpoint)
    if not scene.analysis.data:
        return []
    shows = ("estimate", "probability")
    estimate, chance = map(figure, shows)
    if estimate is None:
        return []
    caption = f"{estimate.description}, from the prior: the median, and its {scene.level} interval"
    caption += (
        f" (left), and the probability that {scene.claims[0].words} (right)" if chance else ""
    )
    others = "Thin lines are the other priors" * (len(scene.result.priors) > 1)
    blocks: list[Block] = [
        *pictures([*filter(None, [estimate, chance])], sentences(caption, others))
    ]
    rows = scene.analysis.data
    if scene.clock or not listed or not 1 < len(rows) <= _MOST_STEPS:
        return blocks
    # The table says what the window says when each step is pointed at.
    by_row = [*filter(None, (figure(each, "row") for each in shows))]
    steps = []
    for step, row in enumerate((None, *rows)):
        said = [each.read_out(step).partition(": ") for each in by_row if each.read_out]
        names = [row.label, row.date, "left out" * (not row.included)] if row else []
        steps.append((", ".join(filter(None, [said[0][0], *names])), *(s[2] for s in said)))
    headings = ["After", f"Median ({scene.level} interval)"]
    headings += [capitalised(claim.caption) for claim in scene.claims[:1]]
    caption = f"{estimate.description}. The intervals have equal tails."
    return [*blocks, Grid(caption, tuple(headings), tuple(steps), len(rows))]
