"""The sheets of an xlsx, xls or ods workbook."""

import datetime
import io
import re
import zipfile
import zlib
from typing import Any

import python_calamine as calamine

from bayesdesk.errors import InputError
from bayesdesk.importing.sheet import MAX_UNPACKED_BYTES, Sheet, require_room, visible
from bayesdesk.progress import Progress, in_pieces, share

_DAMAGED = (
    calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError,
    ValueError,
)  # fmt: skip
_FILLED = re.compile(rb'c r="([A-Z]{1,9})([0-9]{1,9})"[^>/]*>')  # a cell that holds something


def read_workbook(content: bytes, file: str, progress: Progress) -> list[Sheet]:
    try:
        if content.startswith(b"PK"):
            _require_modest(content, share(progress, 0, 0.2))
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            merges = b"opendocument" not in content[:200]
            sheets = _sheets(book, file, merges, share(progress, 0.2, 1))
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
                    if cells := _FILLED.findall(piece):
                        columns = max(columns, *map(_number, {letters for letters, _ in cells}))
                        rows = max(rows, int(cells[-1][1]))
                    require_room(rows, columns)
                    done += len(piece)
                    progress(done / total)


def _number(letters: bytes) -> int:
    """A is column 1, and AA column 27."""
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _sheets(book: Any, file: str, merges: bool, progress: Progress) -> list[Sheet]:
    names = [
        each.name
        for each in book.sheets_metadata
        if each.typ == calamine.SheetTypeEnum.WorkSheet
        and each.visible == calamine.SheetVisibleEnum.Visible
    ]
    sheets, cells = [], 0
    for number, name in enumerate(names):
        found = book.get_sheet_by_name(name, load_merged_cells=merges)
        if found.start is None:
            continue
        require_room(found.end[0] + 1, found.width, cells)
        cells += found.height * found.width
        part = share(progress, number / len(names), (number + 1) / len(names))
        lines: list[list[str]] = []
        for piece in in_pieces(found.iter_rows(preserve_errors=True), found.height, part):
            lines += [list(map(_text, line)) for line in piece]
        lines[:0] = [[] for _ in range(found.end[0] + 1 - len(lines))]
        for (top, left), (bottom, _) in found.merged_cell_ranges if merges else ():
            _fill_down(lines[top : bottom + 1], left - found.start[1])
        if any("".join(line).strip() for line in lines):
            sheets.append(Sheet(lines, file, name))
    return sheets


def _fill_down(lines: list[list[str]], column: int) -> None:
    """An arm or date that is merged over several rows belongs to each. A number must not repeat."""
    if all(0 <= column < len(line) for line in lines) and lines:
        text = lines[0][column]
        if not re.fullmatch(r"[-\d\s.,·]*", text) or re.match(r"\d{4}-", text):
            for line in lines[1:]:
                line[column] = text


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell if cell.isascii() else visible(cell)
    if isinstance(cell, float):
        return f"{cell:.15g}".replace(".", "·")  # 15 digits are what a spreadsheet shows
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, datetime.date):
        return cell.isoformat()[:10]
    return cell.value if isinstance(cell, calamine.CellError) else str(cell)
