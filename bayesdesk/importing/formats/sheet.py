"""A sheet: cells as text, wherever they came from, and the limits on its size."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from bayesdesk.analysis.limits import MAX_ROWS
from bayesdesk.errors import InputError

MAX_FILE_BYTES = 300_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_LINES = MAX_ROWS + 50_000  # with room for titles, blank rows and notes
MAX_COLUMNS = 2000
MAX_CELLS = 20_000_000  # as text they take up to 1.4 GB, and the import must fit in 3 GB
_SPARE_CELLS = 100_000  # for headers, titles and notes
MOST_TRIED = 10  # sheets of a workbook, when a question or a layout is proposed
_TOP = 300  # lines of each

UNCALCULATED = "#FORMULA"  # in place of a formula whose result the file does not hold

_INVISIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\u200e\u200f\u2060\ufeff]")


@dataclass(frozen=True, eq=False)
class Sheet:
    """Line i is row i + 1 in her spreadsheet program. Lines may differ in length.

    A number that a workbook stores as a number has a raised dot for its decimal point, so that
    no guess about the format of typed numbers can touch it. One that is shown as a percentage is
    written as it is shown: 6·5%, not 0·065.
    """

    lines: list[list[str]]
    file: str = ""  # the file's name; empty for pasted text
    name: str = ""  # within a workbook
    separator: str = ""
    notes: tuple[str, ...] = ()  # what she must be told of how the file was read
    # These two are by column. `values.cells` applies them, once its role is known.
    merged: Mapping[int, Mapping[int, str]] = field(default_factory=dict)  # figures, by row number
    codes: Mapping[int, Mapping[str, str]] = field(default_factory=dict)  # each label's number
    # SPSS and Stata describe each variable. Their first line is the header, and the rest are data.
    descriptions: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        return f"{self.file} ({self.name})" if self.name else self.file


def tops(sheets: list[Sheet]) -> list[Sheet]:
    """As much of a file as is enough to find the columns in."""
    return [replace(sheet, lines=sheet.lines[:_TOP]) for sheet in sheets[:MOST_TRIED]]


def require_room(lines: int, columns: int, other_cells: int = 0) -> None:
    """Raise InputError if a sheet of this size is past a limit."""
    for size, limit, what in (
        (lines, MAX_LINES, f"{MAX_ROWS:,} rows"),
        (columns, MAX_COLUMNS, f"{MAX_COLUMNS:,} columns"),
        (lines * columns + other_cells, MAX_CELLS + _SPARE_CELLS, f"{MAX_CELLS:,} cells"),
    ):
        if size > limit:
            raise InputError(
                f"This goes past the limit of {what}. Copy the rows and columns that you need "
                "to a new file."
            )


def require_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"An analysis can hold at most {MAX_ROWS:,} rows.")


def visible(text: str) -> str:
    """Without characters that cannot be seen, and with each accent joined to its letter."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


@lru_cache(maxsize=1 << 16)  # equal numbers share one text, which saves most of the memory
def stored_number(value: float) -> str:
    """A number as `Sheet` holds it, with a raised dot."""
    return f"{value:.15g}".replace(".", "·")  # 15 digits are what a spreadsheet shows
