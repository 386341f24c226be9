"""Finds the table in a sheet: its header, and which lines are data rather than titles or notes."""

import re
import statistics
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import filterfalse, islice
from operator import itemgetter
from typing import Any

from bayesdesk.errors import InputError
from bayesdesk.importing.footers import footer_start
from bayesdesk.importing.formats.sheet import Sheet
from bayesdesk.importing.report import BLANK, ImportReport, Question
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.reading import is_number, without_apostrophe

CONTINUED = "continued"  # under “included” in an export: the line has more of the row above

_TOP = 80  # lines in which the header is looked for
_WIDEST = 20  # columns that are enough to tell a header from a patient
_BOTTOM = 40  # lines that are all examined as possible notes
_PIECE = 200  # lines, which fit in the processor's cache
_NOTE = re.compile(
    r"[*†‡]|# |```|(notes?|nb|sources?|key|legend|abbreviations)\b\s*[:.]|"
    r"(exported|generated|printed|prepared|end of|version|updated|\w+ by)\b|page \d|\(?\d+ rows?\b",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-=:+_ ]*[-=_]{3}[-=:+_ ]*")

Line = list[str]


@dataclass(frozen=True, eq=False)
class SheetTable:
    """The header and the lines of data of a sheet."""

    sheet: Sheet
    header_row: int  # 0 if there is none
    headers: list[str]
    numbers: list[int]  # of the rows, as in her spreadsheet program
    lines: list[Line]  # all at least as long as the headers
    units: Line  # the row of units under the header, if there is one
    judged: dict[int, Any] = field(default_factory=dict, init=False)  # by `identifiers`
    _samples: dict[int, list[str]] = field(default_factory=dict, init=False)

    @property
    def is_exported(self) -> bool:
        """Whether these are an analysis's own rows, which mean just what they say."""
        return (
            self.headers[:2] in (["label", "date"], ["study", "date"])
            and self.headers[-1] == "included"
        )

    def columns(self, indexes: Collection[int]) -> dict[int, list[str]]:
        """A few lines at a time: going down one whole column after another is far slower."""
        found: dict[int, list[str]] = {index: [] for index in indexes}
        for start in range(0, len(self.lines), _PIECE):
            lines = self.lines[start : start + _PIECE]
            for index, cells in found.items():
                cells += map(str.strip, map(itemgetter(index), lines))
        return found

    def cells(self, index: int) -> Iterator[str]:
        return map(str.strip, map(itemgetter(index), self.lines))

    def sample(self, index: int) -> list[str]:
        """The first cells of a column that are not missing."""
        if index not in self._samples:
            self._samples[index] = list(
                filterfalse(words.is_missing, islice(self.cells(index), 60))
            )
        return self._samples[index]

    def title(self, index: int) -> str:
        return self.headers[index] or f"Column {index + 1}"

    def reference(self, index: int) -> str:
        """How SheetChoices.columns names this column."""
        header = self.headers[index]
        return header if header and self.headers.count(header) == 1 else f"#{index + 1}"

    def matching(self, header: str) -> list[int]:
        """The columns that a header, or a position such as #3, can mean."""
        for form in (str, lambda text: " ".join(text.casefold().split()), words.plain):
            wanted = form(header)
            if found := [i for i, own in enumerate(self.headers) if own and form(own) == wanted]:
                return found
            if re.fullmatch(r"#[1-9][0-9]{0,5}", header) and int(header[1:]) <= len(self.headers):
                return [int(header[1:]) - 1]
        return [i for i, text in enumerate(self.sheet.descriptions) if text and text == header]

    def index_of(self, header: str) -> int:
        found = self.matching(header)
        if not found:
            raise InputError(f"No column is headed “{header}”. {self.in_words()}")
        if len(found) > 1:
            raise Question(
                f"{len(found)} columns are headed “{header}”.",
                f"Name one by its position: {' or '.join(f'#{i + 1}' for i in found)}.",
            )
        return found[0]

    def in_words(self) -> str:
        if not any(self.headers):
            return f"The table has no header; its columns are #1 to #{len(self.headers)}."
        return f"The columns are {words.quoted(list(filter(None, self.headers)), 40)}."


def find_table(sheet: Sheet, is_known: Callable[[str], bool], report: ImportReport) -> SheetTable:
    """`is_known` says whether a text is a header that is being looked for."""
    top = {}
    for index, line in enumerate(sheet.lines):
        if "".join(line).strip() and not _RULE.fullmatch("".join(line)):
            top[index] = [cell.strip() for cell in line]
            if len(top) == _TOP:
                break
    said = report.choices.one("header") or ("1" if sheet.descriptions else "")
    if said and (not said.isdecimal() or len(said) > 9 or int(said) > len(sheet.lines)):
        raise Question(f"There is no row “{said}”.", "Give --value header=ROW, or 0 for none.")
    at = int(said) - 1 if said else _header_line(top, is_known)
    body = [line for index, line in top.items() if index > at]
    headers = [" ".join(cell.split()) for cell in sheet.lines[at]] if at >= 0 else []
    named = len(headers)
    width = max(named, *map(len, body), 0) if at < 0 or sheet.name else named
    headers += [""] * (width - named)
    report.left_out |= {index + 1: "above the table" for index in top if index < at}
    if at - 1 in top and _names_groups(top[at - 1], headers):
        headers = _under_groups(top[at - 1], headers)
        del report.left_out[at]
    may_give_units = at >= 0 and at + 1 in top and not sheet.descriptions
    units = body[0] if may_give_units and _gives_units(body[0], body[1:]) else []
    if units:
        report.left_out[at + 2] = "which gives units"
    for row in report.choices.all("skip"):
        if not row.isdecimal() or len(row) > 9 or not 0 < int(row) <= len(sheet.lines):
            raise InputError(f"There is no row “{row}” to leave out.")
        report.left_out[int(row)] = "as you asked"
    return _rejoined(
        SheetTable(sheet, at + 1, headers, *_body(sheet, at, len(headers), report), units)
    )


def _filled(line: Line) -> int:
    return sum(map(bool, map(str.strip, line)))


def _header_line(top: dict[int, Line], is_known: Callable[[str], bool]) -> int:
    """The line of words that names most of what is wanted, or else the first full one."""
    if not top:
        return -1
    usual = statistics.median_high(map(_filled, list(top.values())[len(top) // 2 :]))
    best, best_score = -1, (0, 0, False)
    numbers_seen = labels_seen = False
    for index, line in top.items():
        figures = sum(map(words.is_figure, line))
        labels = _labels_of_patients(index, top) if figures < _filled(line) / 2 + 1 else set()
        known = sum(is_known(cell) for column, cell in enumerate(line) if column not in labels)
        if figures > known or (figures and known < 2):
            numbers_seen = numbers_seen or _filled(line) >= usual
        elif _filled(line) >= min(usual, 2) and (known > 1 or not labels):
            # Export details above the table can look like data, so known names still count.
            wide = _filled(line) >= 0.6 * usual
            score = known, min(_filled(line), usual), index + 1 in top
            plausible = wide and not labels_seen and (known or not numbers_seen)
            if score > best_score and (known > 1 or plausible):
                best, best_score = index, score
        elif _filled(line) >= usual:
            labels_seen = True
    full = [index for index, line in top.items() if _filled(line) >= usual]
    if best < 0 and usual > 2 and _heads_numbers(top[full[0]], [top[i] for i in full[1:]]):
        return full[0]
    return best


def _heads_numbers(line: Line, below: list[Line]) -> bool:
    """Whether a line is a header although some of it is numbers, such as years or wavelengths."""
    return len(below) > 2 and any(
        cell[:1].isalpha()
        and not words.is_missing(cell)
        and words.meaning(cell) not in (words.YES, words.NO)
        and cell.casefold() != "total"
        and all(is_number("".join(other[column : column + 1])) for other in below)
        for column, cell in enumerate(line)
    )


def _labels_of_patients(at: int, top: dict[int, Line]) -> set[int]:
    """The columns in which this line says what others say too, as a header would not."""
    line = top[at]
    if all(map(words.is_missing, line)):
        return set(range(len(line)))
    others = [other for i, other in top.items() if i != at and (other != line or len(line) == 1)]
    columns = set()
    for column, cell in enumerate(line[:_WIDEST]):
        found = [words.meaning(other[column]) for other in others if column < len(other)]
        if words.meaning(cell) in (words.YES, words.NO):  # but “n” may head a column of counts
            known = [each for each in found if not words.is_missing(each)]
            yes_or_no = known.count(words.YES) + known.count(words.NO)
            recurs = yes_or_no > 0.7 * len(known) and cell.casefold() not in ("n", "y", "event")
        else:
            least = max(len(found) / 5, 1) if len(line) > 1 else 0
            recurs = bool(cell) and found.count(words.meaning(cell)) > least
        columns |= {column} if recurs else set()
    return columns


def _names_groups(above: Line, headers: list[str]) -> bool:
    """Whether the headers need the line above them, as “Events, N, Events, N” do."""
    names = [words.plain(header) for header in headers if header]
    return len(set(names)) < len(names) and _filled(above) > 1


def _under_groups(above: Line, headers: list[str]) -> list[str]:
    joined, group = [], ""
    for index, header in enumerate(headers):
        own = above[index] if index < len(above) else ""
        group = own or group  # a merged heading is stored in its first cell only
        joined.append(f"{group} {header}".strip() if header else own)
    return joined


def _gives_units(line: Line, below: list[Line]) -> bool:
    """Whether a line has words where all the lines below it have numbers, and nothing else."""
    in_numbers = elsewhere = 0
    for column, cell in enumerate(line):
        cells = [other[column] for other in below if column < len(other) and other[column]]
        if words.is_figure(cell):
            return False
        if words.is_missing(cell):
            continue
        if cells and sum(map(words.is_figure, cells)) > 0.7 * len(cells):
            is_word = words.meaning(cell) not in (words.YES, words.NO) or cell == "n"
            in_numbers += is_word and not re.match(r"[<>≤≥#~]|.*\s\d", cell)
        else:
            elsewhere += not cell.startswith(("(", "["))
    return in_numbers > (1 if elsewhere else 0)


def _body(sheet: Sheet, at: int, width: int, report: ImportReport) -> tuple[list[int], list[Line]]:
    """The numbers of the rows of data below line `at`, and their lines."""
    lines, left_out = list(sheet.lines), report.left_out
    header = sheet.lines[at] if at >= 0 and width > 1 else None
    end = len(lines)
    while end > at + 1 and not "".join(lines[end - 1]).strip():
        end -= 1
    # Nearly every line is full, so only the others are looked at closely.
    start, stop = min(at + 3, end), max(end - _BOTTOM, at + 3)
    odd = [*range(at + 1, start), *_odd(lines, start, stop, width, header), *range(stop, end)]
    firsts = [line[0] for line in lines[at + 1 : at + 200] if _filled(line) >= min(width, 2) > 0]
    is_note, below_gap = _note_test(firsts, width), False
    for index in odd:
        line, number = lines[index], index + 1
        text = "".join(line).strip()
        below_gap = not text or (below_gap and number - 1 in left_out)
        if number in left_out:
            continue
        if not text or _RULE.fullmatch(text):
            left_out[number] = BLANK
        elif line == header:
            left_out[number] = "which repeats the header"
        elif not sheet.descriptions and is_note(line, below_gap):
            left_out[number] = "a note"
        elif _filled(line[width:]):
            raise Question(
                f"Row {number:,} has {len(line)} cells, but the table has {width} columns: "
                f"“{words.brief(sheet.separator.join(line))}”. Is there a comma in a number or "
                "a name? Put that cell in quotation marks.",
                f"Or leave the row out with --value skip={number}.",
            )
        else:
            lines[index] = line + [""] * (width - len(line))
    numbers = list(filterfalse(left_out.__contains__, range(at + 2, end + 1)))
    if not sheet.descriptions:
        start = footer_start(lines, numbers)
        left_out |= dict.fromkeys(numbers[start:], "below the table")
        del numbers[start:]
    return numbers, [lines[number - 1] for number in numbers]


def _odd(lines: list[Line], start: int, stop: int, width: int, header: Line | None) -> list[int]:
    """The lines that are of another width, or hold one cell at most, or repeat the header."""
    found, blanks = [], max(width - 1, 1)
    for top in range(start, stop, _PIECE):
        piece = lines[top : min(top + _PIECE, stop)]
        if set(map(len, piece)) != {width} or not all(map(all, piece)) or header in piece:
            found += [
                index
                for index, line in enumerate(piece, top)
                if len(line) != width or line.count("") >= blanks or line == header
            ]
    return found


def _note_test(firsts: list[str], width: int) -> Callable[[Line, bool], bool]:
    """A note must be told from a patient of whom only the name or number is known yet."""
    usual = statistics.median_high([len(cell.split()) for cell in firsts] or [1])
    numbered = sum(bool(re.search(r"\d", cell)) for cell in firsts) > 0.7 * len(firsts)

    def is_note(line: Line, below_gap: bool) -> bool:
        cells = [cell.strip() for cell in line if cell.strip()]
        text = " ".join(cells)
        if _NOTE.match(text) and (len(cells) < width or width == 1 or below_gap):
            return not words.is_figure(cells[-1]) or below_gap or len(cells) == 1
        if words.is_missing(text) or any(map(words.is_figure, cells)):
            return False
        size, sentence = len(cells[0].split()), text.endswith(".")
        if len(cells) > 1 or width == 1:  # the commas of a note split it into cells
            return size > usual + 1 and (sentence or (below_gap and len(cells) != width > 1))
        unlike = size > usual or (numbered and not re.search(r"\d", text))
        return size > usual + 2 or (unlike and (below_gap or sentence))

    return is_note


def _rejoined(table: SheetTable) -> SheetTable:
    """An exported table with each row on one line again."""
    last = len(table.headers) - 1
    if not table.is_exported or CONTINUED not in table.cells(last):
        return table
    rows: dict[int, list[str]] = {}
    above = -1  # the number of the last line that was used
    for number, line in zip(table.numbers, table.lines, strict=True):
        if line[last] != CONTINUED:
            row = rows[number] = list(line)
        elif above != number - 1:  # its row was left out
            continue
        else:
            for index, header in enumerate(table.headers[:last]):
                if line[index] and header != "measure":
                    row[index] += f"; {without_apostrophe(line[index])}"
        above = number
    return replace(table, numbers=list(rows), lines=list(rows.values()))
