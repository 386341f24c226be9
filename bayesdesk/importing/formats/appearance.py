"""What a workbook shows apart from its values: percentages, hidden rows, formulas and merges.

Calamine, which reads the values, gives none of this but the merges of xlsx and xls. So xlrd is
asked about xls. The libraries for xlsx and ods take ten times as long as calamine, so their XML is
read with lxml, and only if a search of its bytes shows that there is something to find.
"""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from lxml import etree

from bayesdesk.importing.formats.sheet import require_room
from bayesdesk.progress import Progress, share

# Rows and columns count from 0.
Cells = dict[int, list[int]]  # the rows, by column
Merges = list[tuple[tuple[int, int], tuple[int, int]]]  # (top, left), (bottom, right)

_BUILT_IN_PERCENTAGES = {"9", "10"}  # 0% and 0.00%: ECMA-376 part 1, 18.8.30
# The parts of a number format in which % multiplies nothing
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')
_TRUE = ("1", "true")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_ODS_SIGNS = (
    rb'rows-spanned="(?!1")',
    rb'rows-repeated="\d{3}',
    rb":visibility=",
    rb'"percentage"',
    rb":formula=",
)


@dataclass
class Appearance:
    """That of one sheet."""

    percentages: Cells = field(default_factory=lambda: defaultdict(list))
    uncalculated: Cells = field(default_factory=lambda: defaultdict(list))
    hidden_rows: list[int] = field(default_factory=list)
    merges: Merges | None = None  # None where calamine knows them


def appearances(content: bytes, progress: Progress) -> dict[str, Appearance] | None:
    """By the name of the sheet. None if the formats cannot be read."""
    if not content.startswith(b"PK"):
        return _of_xls(content, progress)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "content.xml" in archive.namelist():
            return _of_ods(archive, progress)
        return _of_xlsx(archive, progress) if "xl/workbook.xml" in archive.namelist() else None


@cache
def column_number(letters: str) -> int:
    """A is column 1, and AA column 27."""
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _is_percentage(number_format: str) -> bool:
    return "%" in _LITERAL.sub("", number_format)


def _of_xls(content: bytes, progress: Progress) -> dict[str, Appearance] | None:
    import xlrd  # only when needed

    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except Exception:  # it has no one kind of error, and is stricter than calamine
        return None
    formats = {
        key for key, each in book.format_map.items() if _is_percentage(each.format_str or "")
    }
    styles = {each.xf_index for each in book.xf_list if each.format_key in formats}
    found: dict[str, Appearance] = defaultdict(Appearance)
    for done, sheet in enumerate(book.sheets()):
        progress(done / book.nsheets)
        look = found[sheet.name]
        look.hidden_rows = sorted(row for row, about in sheet.rowinfo_map.items() if about.hidden)
        for row in range(sheet.nrows) if styles else ():
            for column, cell in enumerate(sheet.row(row)):
                if cell.xf_index in styles and cell.ctype == xlrd.XL_CELL_NUMBER:
                    look.percentages[column].append(row)
    return found


def _of_xlsx(archive: zipfile.ZipFile, progress: Progress) -> dict[str, Appearance]:
    def parsed(name: str) -> Any:
        return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))

    book = parsed("xl/workbook.xml")
    links = parsed("xl/_rels/workbook.xml.rels")
    parts = {link.get("Id"): posixpath.join("/xl", link.get("Target"))[1:] for link in links}
    has_styles = "xl/styles.xml" in archive.namelist()
    styles = _percentage_styles(parsed("xl/styles.xml")) if has_styles else set()
    # A program that cannot calculate asks the next one to, and meanwhile stores 0 or nothing.
    is_stale = any(each.get("fullCalcOnLoad") in _TRUE for each in book.iter("{*}calcPr"))
    signs = [rb'hidden="[1t]', rb"f>" if is_stale else rb"f>\s*<(?:/|(?:\w+:)?v ?/|v></)"]
    signs += [f' s="(?:{"|".join(styles)})"'.encode()] * bool(styles)
    found: dict[str, Appearance] = defaultdict(Appearance)
    sheets = list(book.iter("{*}sheet"))
    for done, sheet in enumerate(sheets):
        part = parts[next(value for key, value in sheet.items() if key.endswith("}id"))]
        if part in archive.namelist() and _has_any(archive, part, signs):
            own = share(progress, done / len(sheets), (done + 1) / len(sheets))
            rows = _elements(archive, part, "{*}row", own)
            found[sheet.get("name")] = _of_xlsx_rows(rows, styles, is_stale)
    return found


def _percentage_styles(styles: Any) -> set[str]:
    codes = {e.get("numFmtId"): e.get("formatCode") for e in styles.iterfind("{*}numFmts/*")}
    formats = _BUILT_IN_PERCENTAGES - set(codes) | {k for k in codes if _is_percentage(codes[k])}
    used = enumerate(styles.iterfind("{*}cellXfs/*"))
    return {str(index) for index, style in used if style.get("numFmtId") in formats}


def _of_xlsx_rows(rows: Iterator[Any], percentages: set[str], is_stale: bool) -> Appearance:
    look, number = Appearance(), 0
    zeros: Cells = defaultdict(list)
    calculated = set()  # the columns in which some formula has another result than 0
    for row in rows:
        number = int(row.get("r", number + 1))
        if row.get("hidden") in _TRUE:
            look.hidden_rows.append(number - 1)
        for cell in row if percentages else ():
            is_number = cell.get("s") in percentages and cell.get("t", "n") == "n"
            if is_number and cell.findtext("{*}v"):
                look.percentages[_column_of(cell)].append(number - 1)
        for formula in row.iter("{*}f"):
            cell = formula.getparent()
            result, column = cell.findtext("{*}v"), _column_of(cell)
            if not result and (cell.get("t") != "str" or result is None):  # text may be empty
                look.uncalculated[column].append(number - 1)
            elif is_stale and result in ("0", "0.0", ""):
                zeros[column].append(number - 1)
            else:
                calculated.add(column)
    for column in zeros.keys() - calculated:
        look.uncalculated[column] += zeros[column]
    return look


def _column_of(cell: Any) -> int:
    if place := cell.get("r"):
        return column_number(place.rstrip("0123456789")) - 1
    return cell.getparent().index(cell)


def _of_ods(archive: zipfile.ZipFile, progress: Progress) -> dict[str, Appearance]:
    found: dict[str, Appearance] = defaultdict(lambda: Appearance(merges=[]))
    if not _has_any(archive, "content.xml", list(_ODS_SIGNS)):
        return found
    tops: dict[str, int] = defaultdict(int)  # the next row of each sheet
    for row in _elements(archive, "content.xml", _TABLE + "table-row", progress):
        name = next(row.iterancestors(_TABLE + "table")).get(_TABLE + "name")
        top = tops[name]
        tops[name] += int(row.get(_TABLE + "number-rows-repeated", 1))
        _add_ods_row(found[name], row, range(top, tops[name]))
    return found


def _add_ods_row(look: Appearance, row: Any, rows: range) -> None:
    """One element can stand for many equal rows, or for many equal cells."""
    assert look.merges is not None
    right = filled = 0
    for cell in row:
        left, right = right, right + int(cell.get(_TABLE + "number-columns-repeated", 1))
        kind, has_text = cell.get(_VALUE_TYPE), len(cell) > 0
        is_uncalculated = not (kind or has_text) and cell.get(_TABLE + "formula")
        if not (kind or has_text or is_uncalculated):
            continue
        filled = right
        if len(rows) > 1 or right > left + 1:
            require_room(rows.stop, right)
        if kind == "percentage" or is_uncalculated:
            for column in range(left, right):
                (look.uncalculated if is_uncalculated else look.percentages)[column] += rows
        if (height := int(cell.get(_TABLE + "number-rows-spanned", 1))) > 1:
            look.merges.append(((rows.start, left), (rows.start + height - 1, left)))
    if filled and row.get(_TABLE + "visibility", "visible") != "visible":
        look.hidden_rows += rows


def _has_any(archive: zipfile.ZipFile, part: str, signs: list[bytes]) -> bool:
    with archive.open(part) as stream:
        end = b""  # a sign may straddle two pieces
        while piece := stream.read(1 << 19):
            piece = end + piece
            if any(re.search(sign, piece) for sign in signs):
                return True
            end = piece[-100:]
    return False


def _elements(archive: zipfile.ZipFile, part: str, tag: str, progress: Progress) -> Iterator[Any]:
    """Each is thrown away after use: the whole tree would take gigabytes."""
    with archive.open(part) as stream:
        events = etree.iterparse(stream, tag=tag, resolve_entities=False)
        for count, (_, element) in enumerate(events):
            yield element
            element.clear()
            if element.getprevious() is not None:
                del element.getparent()[0]
            if count % 1000 == 0:
                progress(stream.tell() / archive.getinfo(part).file_size)
