"""Which columns are never proposed as predictors. She can still choose any of them."""

import re

from bayesdesk.importing import identifiers
from bayesdesk.importing.predictors.names import is_export
from bayesdesk.importing.roles import PREFIX
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.values import amounts
from bayesdesk.importing.vocabulary import dates, words
from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.language.reading import is_number, one_of_each_shape

_PERSONAL = "may identify someone"
_SAMPLE = 200  # lines, from all through the table
_REMARKS = re.compile(r"\b(notes?|comments?|remarks?)\b")
_MAY_RISE = re.compile(r"\b(x|t|time|dose|age|(year|month|week|day|hour|minute)s?)\b")
_NUMBERING = re.compile(r"row|rownames|index|obs|number|sample|unnamed \d+")


def unsuitable(table: SheetTable, most_levels: int) -> dict[int, str]:
    """The reason, by column. Where some headers say “x.”, as exported ones do, only those suit."""
    if is_export(table):
        return {i: "not headed x." for i, h in enumerate(table.headers) if not h.startswith(PREFIX)}
    lines = table.lines[:: len(table.lines) // _SAMPLE + 1 | 1]  # odd, as arms may alternate
    found = {}
    for index, header in enumerate(table.headers):
        if identifiers.sort_of(table, index):
            found[index] = _PERSONAL
            continue
        cells = [line[index].strip() for line in lines]
        if len(set(cells) - {""}) < 2:  # the sample may have passed over a rare value
            cells += set(table.cells(index)) - set(cells)
        if reason := _reason(words.plain(header), cells, table.sample(index), most_levels):
            found[index] = reason
    return found


def _reason(header: str, cells: list[str], firsts: list[str], most_levels: int) -> str:
    meaning = words.meaning_among(cells)
    known = [cell for cell in cells if not words.is_missing(cell) or meaning(cell) == words.NO]
    different = len(set(known))
    if _NUMBERING.fullmatch(english(header)):
        return "numbers the rows"
    if not known:
        return "empty"
    if are_dates(header, known):
        return "dates"
    if _REMARKS.search(header):
        return "free text"
    if not amounts.are_amounts(known):
        different = len(set(map(words.meaning, known)))
        # Under an unknown header, words that only a few rows share each may be anyone's names.
        are_rare = different > max(len(known) / 4, 4) and not identifiers.names_categories(header)
        if are_rare or different > min(max(len(known) / 2, 2), most_levels):
            return "names or free text"
    elif identifiers.counts_up(firsts) and different == len(known) and not _MAY_RISE.search(header):
        return "numbers the rows"
    if len(known) < len(cells) / 2:
        return "mostly missing"
    return "always the same" if different == 1 and len(cells) > 1 else ""


def are_dates(header: str, cells: list[str]) -> bool:
    shapes = one_of_each_shape(cells[:20])
    if "date" not in header.split() and words.mostly(is_number, shapes):
        return False
    return words.mostly(lambda text: words.is_figure(text) and dates.is_date(text), shapes)
