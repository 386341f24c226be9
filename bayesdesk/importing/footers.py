"""Finds a key, legend or summary under a table: lines that are unlike the columns above them."""

import re

from bayesdesk.importing.vocabulary import words

Line = list[str]

_LONGEST = 40  # lines
_SAMPLE = 200  # lines of the table
_FEW = 8  # different words, which are then all that a column can say
_EXPLAINS = re.compile(
    r"\S\s*[=→]\s*\S|:$|^(key|legende?|légende|leyenda|codes?|coding|notes?|abbreviations)\b",
    re.IGNORECASE,
)


def footer_start(lines: list[Line], numbers: list[int]) -> int:
    """The place among `numbers`, the rows of the table, at which its footer starts."""
    size = len(numbers)
    for at in range(max(size - _LONGEST, 2), size):
        cells = [cell.strip() for cell in lines[numbers[at] - 1]]
        explains = any(map(_EXPLAINS.search, cells))
        is_remark = "" in cells and not any(map(words.is_figure, cells))
        if not (explains or is_remark or numbers[at] > numbers[at - 1] + 1):
            continue
        above = [lines[number - 1] for number in numbers[max(at - _SAMPLE, 0) : at]]
        columns = [_Column(each) for each in zip(*above, strict=False)]
        below = [_likeness(columns, lines[number - 1]) for number in numbers[at:]]
        like, unlike = below[0]
        between = (cell for line in lines[numbers[at - 1] : numbers[at] - 1] for cell in line)
        if explains or any(map(_EXPLAINS.search, between)):
            starts = unlike >= max(like, 1) or (not explains and _is_nobody(above, cells))
        elif numbers[at] > numbers[at - 1] + 1 and like == 1 and _is_nobody(above, cells):
            starts = True
        else:  # one new word may be a new label, unless it stands where figures do
            filled = [c for c, cell in zip(columns, cells, strict=False) if cell]
            is_stray = is_remark and any(column.holds_figures for column in filled)
            starts = not like and unlike > (0 if is_stray else 1)
        if starts and all(
            unlike or like < max(len(columns) / 2, 1 + (not cells[0])) for like, unlike in below
        ):
            return at
    return size


def _is_nobody(above: list[Line], cells: Line) -> bool:
    """Whether it lacks the number or name that every line above has to itself."""
    firsts = {line[0].strip() for line in above} - {""}
    return not cells[0] and len(firsts) == len(above) > 3


def _likeness(columns: list["_Column"], line: Line) -> tuple[int, int]:
    """How many of its cells are like their columns, and how many are not."""
    cells = zip(columns, map(str.strip, line), strict=False)
    found = [column.is_like(cell) for column, cell in cells if not words.is_missing(cell)]
    return found.count(True), found.count(False)


class _Column:
    def __init__(self, cells: tuple[str, ...]) -> None:
        known = [cell.strip() for cell in cells if not words.is_missing(cell)]
        self._forms = set(map(_form, known))
        self.holds_figures = self._forms == {"figure"}
        meanings = set(map(words.meaning, known))
        self._labels = meanings if len(meanings) <= min(_FEW, len(known) / 2) else None

    def is_like(self, cell: str) -> bool:
        if _form(cell) not in self._forms:
            return False
        return not self._labels or words.is_figure(cell) or words.meaning(cell) in self._labels


def _form(cell: str) -> str:
    return "figure" if words.is_figure(cell) else "key" if _EXPLAINS.search(cell) else "words"
