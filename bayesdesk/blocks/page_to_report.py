"""The window's pages and fields as blocks of a report. Their words and numbers are not changed."""

import datetime
import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Page, Table
from bayesdesk.blocks.report import Block, Facts, Grid, Paragraph, Picture, panels_of
from bayesdesk.figures.figure import Panel, in_words, page_sized
from bayesdesk.language.units import listed
from bayesdesk.progress import Cancelled
from bayesdesk.project import paths

_MOST_SETTINGS = 30  # rows of a table that she fills in, before those alike are merged
_ABOUT_THE_WINDOW = [("entry",)]  # fields that say how data are typed, not what they are
_ABOUT_THE_DATA = [("sampling",)]  # and those that would speak of data where there are none


def made(make: Callable[[], Page]) -> Page:
    """The page, or a warning in its place if it fails, so that the rest of the report stands."""
    try:
        return make()
    except Cancelled:
        raise
    except Exception:
        logging.getLogger(__name__).exception("A page of the report failed")
        return Page(text="This part could not be computed. The rest is not affected.", warns=True)


def without_patients(page: Page) -> Page:
    """Without the dots or ticks of a scatter, each of which is one patient."""
    if page.of_patients:
        return Page()
    if page.figure is None or not any(curve.scatter for curve in page.figure.curves):
        return page
    curves = tuple(curve for curve in page.figure.curves if not curve.scatter)
    is_ticked = any(curve.ticks for curve in page.figure.curves)
    marks = "ticks for censored" if is_ticked else "dots for single"
    note = sentences(page.note, f"The {marks} patients are left out")
    others = tuple(mark for mark in page.figure.more_marks if not mark.shows_patients)
    return replace(page, figure=replace(page.figure, curves=curves, more_marks=others), note=note)


def has_result(page: Page) -> bool:
    """Whether it shows a result. Text alone asks for something that has not been entered."""
    return bool(page.figure or page.icon_arrays or page.table or page.warns)


def shading(page: Page, meaning: str) -> str:
    """What the shading of a page's figure means, if it has any beyond the tint under a curve."""
    shaded = page.figure and any(area.strength > 0.1 for area in page.figure.areas)
    return f"The darker shading is {meaning}." if shaded else ""


def today() -> str:
    date = datetime.date.today()
    return f"{date.day} {date:%B %Y}"


def sentences(*texts: str) -> str:
    """The texts in a row, each with its full stop."""
    stripped = filter(None, map(str.strip, texts))
    return " ".join(text if text.rstrip("”)")[-1:] in ".?!" else f"{text}." for text in stripped)


def page_blocks(page: Page, analysis: Any, title: str, key: str = "") -> list[Block]:
    """A page as blocks. `title` captions its tables, and `key` says how to read its figure."""
    blocks: list[Block] = []
    panels, tables = panels_of(page), [table for table in (page.table, page.side_table) if table]
    leads = bool(panels or tables)
    if page.text:
        blocks.append(Paragraph(page.text, "caution" if page.warns else "body", leads))
    if settings := field_facts(page.fields, analysis):
        blocks.append(Facts(settings, leads))
    if page.figure and page.figure.stretch > 1:  # it needs the paper's whole width
        blocks += pictures(panels[:1], sentences(page.figure.description, page.note), page.text)
        for each in page.more_figures:
            blocks += pictures([each], sentences(each.description, key))
    elif panels:
        name = page.figure.description if page.figure else f"{title}: each icon is one patient"
        blocks += pictures(panels, sentences(name, key, "" if tables else page.note), page.text)
    blocks += [grid(table, title, page.note if table is tables[-1] else "") for table in tables]
    if page.note and not (panels or tables):
        blocks.append(Paragraph(page.note, "note"))
    return blocks


def pictures(
    panels: Sequence[Panel], caption: str, finding: str = "", small: bool = False
) -> list[Picture]:
    """Up to three panels to a picture."""
    groups = [panels[i : i + 3] for i in range(0, len(panels), 3)]
    if len(panels) == 1:
        groups = [[piece] for piece in page_sized(panels[0])]
    return [
        Picture(
            sentences(caption, "Continued" * bool(index)),
            tuple(group),
            sentences(*map(in_words, group), finding),
            small,
        )
        for index, group in enumerate(groups)
    ]


def grid(table: Table, caption: str, note: str = "") -> Grid:
    """A table for paper. Where there is room, the help of its tooltips becomes a column."""
    headings, rows = table.headings, table.rows
    if table.fields and not table.help:  # a blank row is there only to be typed in
        rows = tuple(filter(any, rows))
    if table.help and len(headings) <= 3:
        headings = (*headings, "Meaning")
        rows = tuple((*row, help) for row, help in zip(rows, table.help, strict=True))
    if table.fields and table.chosen is None and len(rows) > _MOST_SETTINGS:
        rows = _in_runs(rows)
    return Grid(sentences(caption), headings, rows, table.chosen, note)


def _in_runs(rows: Iterable[tuple[str, ...]]) -> tuple[tuple[str, ...], ...]:
    """Neighbours that differ only in name, as one row."""
    runs = ((list(run), rest) for rest, run in groupby(rows, lambda row: row[1:]))
    return tuple((listed([row[0] for row in run], 4), *rest) for run, rest in runs)


def field_facts(fields: Iterable[Field], analysis: Any) -> tuple[tuple[str, str], ...]:
    """What she has filled in. Fields that share a line of the form share one here."""
    lines: list[list[str]] = []
    unsaid = _ABOUT_THE_WINDOW + _ABOUT_THE_DATA * (not analysis.data)
    for field in (field for field in fields if field.place not in unsaid):
        text = _written(field, paths.get(analysis, field.place))
        if not (field.beside and lines):
            lines.append([field.label, text])
        elif text:
            lines[-1][1] = " ".join(filter(None, [lines[-1][1], field.label, text]))
    return tuple((label, text) for label, text in lines if text)


def _written(field: Field, value: Any) -> str:
    if field.form == "choice":
        return "" if value == "unstated" else dict(field.choices).get(value, "")
    return field.in_words(value)
