"""The sheets of an xlsx, xls or ods workbook."""

import datetime
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import python_calamine as calamine

from bayesdesk.errors import InputError
from bayesdesk.importing.formats.appearance import (
    Appearance,
    Cells,
    Merges,
    appearances,
    column_number,
)
from bayesdesk.importing.formats.sheet import (
    MAX_UNPACKED_BYTES,
    UNCALCULATED,
    Sheet,
    require_room,
    stored_number,
    visible,
)
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.units import counted
from bayesdesk.progress import Progress, in_pieces, share

_DAMAGED = (
    calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError,
    ValueError, LookupError, SyntaxError,
)  # fmt: skip
_FILLED = re.compile(rb'c r="([A-Z]{1,9})([0-9]{1,9})"[^>/]*>')  # a cell that holds something
_DIMENSION = re.compile(rb'dimension ref="A1:([A-Z]{1,9})([0-9]{1,9})"')
_SMALLEST_CELL = len("<c><v>0</v></c>")
_UNKNOWN_LOOK = (
    "The formats of this workbook cannot be read, so hidden rows are read like the rest, and a "
    "cell that shows 6.5% is read as 0.065. Save it as xlsx to avoid that."
)


def read_workbook(content: bytes, file: str, progress: Progress) -> list[Sheet]:
    """The visible sheets that have anything in them."""
    try:
        if content.startswith(b"PK"):
            _require_modest(content, share(progress, 0, 0.2))
        looks = appearances(content, share(progress, 0.2, 0.4))
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheets = _sheets(book, file, looks, share(progress, 0.4, 1))
    except calamine.PasswordError:
        raise InputError("The workbook has a password. Save a copy without one.") from None
    except _DAMAGED:
        raise InputError("The file is damaged, or is not an xlsx, xls or ods workbook.") from None
    if not sheets:
        raise InputError("Every sheet of the workbook is empty.")
    return sheets


def _require_modest(content: bytes, progress: Progress) -> None:
    """A small file can unpack to gigabytes, and the reader makes room for every blank cell."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        total, done = sum(part.file_size for part in archive.infolist()), 0
        if total > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES // 10**6
            raise InputError(f"The workbook unpacks to more than the limit of {limit:,} MB.")
        for part in archive.infolist():
            rows = columns = 0
            with archive.open(part) as stream:  # this fails if the stated size is untrue
                while piece := stream.read(1 << 19):
                    if not rows and (stated := _DIMENSION.search(piece)):
                        # Formatted blanks count in a stated size, so the bytes must bear it out.
                        size = column_number(stated[1].decode()) * int(stated[2])
                        require_room(0, 0, min(size, part.file_size // _SMALLEST_CELL))
                    if cells := _FILLED.findall(piece):
                        used = {letters for letters, _ in cells}
                        columns = max(columns, *(column_number(each.decode()) for each in used))
                        rows = max(rows, int(cells[-1][1]))
                    require_room(rows, columns)
                    done += len(piece)
                    progress(done / total)


def _sheets(
    book: Any, file: str, looks: Mapping[str, Appearance] | None, progress: Progress
) -> list[Sheet]:
    names = [
        each.name
        for each in book.sheets_metadata
        if each.typ == calamine.SheetTypeEnum.WorkSheet
        and each.visible == calamine.SheetVisibleEnum.Visible
    ]
    sheets, cells = [], 0
    for number, name in enumerate(names):
        look = Appearance() if looks is None else looks[name]
        found = book.get_sheet_by_name(name, load_merged_cells=look.merges is None)
        if found.start is None:
            continue
        require_room(found.end[0] + 1, found.width, cells)
        cells += found.height * found.width
        part = share(progress, number / len(names), (number + 1) / len(names))
        lines: list[list[str]] = []
        for piece in in_pieces(found.iter_rows(preserve_errors=True), found.height, part):
            # Most cells are plain text already, and need no call.
            lines += [[c if type(c) is str and c.isascii() else _text(c) for c in r] for r in piece]
        lines[:0] = [[] for _ in range(found.end[0] + 1 - len(lines))]
        if not any("".join(line).strip() for line in lines):
            continue
        first = found.start[1]  # blank columns on the left are not in the lines
        _show_percentages(lines, first, look.percentages)
        notes = [_UNKNOWN_LOOK] * (looks is None)
        notes += _mark_formulas(lines, first, look.uncalculated) + _hidden(lines, look.hidden_rows)
        merges = found.merged_cell_ranges if look.merges is None else look.merges
        sheets.append(Sheet(lines, file, name, "", tuple(notes), _fill_down(lines, first, merges)))
    return sheets


def _show_percentages(lines: list[list[str]], first: int, cells: Cells) -> None:
    for column, rows in cells.items():
        for row in rows:
            lines[row][column - first] = _as_percentage(lines[row][column - first])


@lru_cache(maxsize=4096)
def _as_percentage(text: str) -> str:
    is_stored = re.fullmatch(r"-?[0-9·]+(e[-+][0-9]+)?", text)
    return stored_number(100 * float(text.replace("·", "."))) + "%" if is_stored else text


def _mark_formulas(lines: list[list[str]], first: int, cells: Cells) -> list[str]:
    """Such a cell has no value, so it may lie beyond those that have."""
    marked = [(row, column - first) for column in cells for row in cells[column] if column >= first]
    for row, column in marked:
        require_room(row + 1, column + 1)
        lines += [[] for _ in range(row + 1 - len(lines))]
        lines[row] += [""] * (column + 1 - len(lines[row]))
        lines[row][column] = UNCALCULATED
    count = counted(len(marked), "formula")
    return [f"The file holds no result for {count}, shown as {UNCALCULATED}."] * bool(marked)


def _hidden(lines: list[list[str]], rows: list[int]) -> list[str]:
    numbers = [row + 1 for row in rows if row < len(lines) and "".join(lines[row]).strip()]
    listed = words.rows_listed(numbers)
    return [f"Read like the rest, though hidden or filtered out: {listed}."] * bool(numbers)


def _fill_down(lines: list[list[str]], first: int, merges: Merges) -> dict[int, dict[int, str]]:
    """A label or date that is merged over several rows belongs to each.

    A figure might be an arm's number or might be a count, which must not repeat. So these are
    left as they are, and returned as `Sheet.merged`.
    """
    figures: dict[int, dict[int, str]] = defaultdict(dict)
    for (top, left), (bottom, _) in merges:
        column, below = left - first, range(top + 1, min(bottom + 1, len(lines)))
        if not below or not 0 <= column < len(lines[top]):
            continue
        text = lines[top][column]
        if words.is_figure(text) and not re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            figures[column] |= {row + 1: text for row in below}
        else:
            for row in below:
                lines[row][column : column + 1] = [text]
    return dict(figures)


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return visible(cell)
    if isinstance(cell, float):
        return stored_number(cell)
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, datetime.date):
        return cell.isoformat()[:10]
    return cell.value if isinstance(cell, calamine.CellError) else str(cell)
