"""Reads a column of categories: their names, their order, and which is the reference."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from bayesdesk.analysis.sheets import Level
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.values import missing_codes, numbers
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.reading import without_apostrophe

_UNEXPOSED = {
    words.NO, "none", "absent", "never", "nil", "normal", "reference", "baseline", "untreated",
    "unexposed", "standard", "conventional", "usual", *words.ARM_WORDS["control"],
}  # fmt: skip
_MANY = 20  # rows, among which a category that only one has may be a slip
_NEGATED = re.compile(r"(no|non|not|never)\b")


def name_of(level: Level) -> str:
    return level if isinstance(level, str) else f"{level:.15g}"


def read_column(
    lines: SheetLines, role: str, known: Sequence[Level]
) -> tuple[list[Level | None], list[Level]]:
    """Each cell's category, and the categories in order. Those `known` keep their spelling."""
    rows = Counter(lines.cells[role])
    meaning = words.meaning_among(rows)
    missing = {text for text in numbers.missing_in(lines, role) if meaning(text) != words.NO}
    missing |= {text for text in rows if words.is_missing(meaning(text))}  # 9_unknown
    texts = [text for text, _ in rows.most_common() if text not in missing or text in known]
    missing_codes.question_among_words(lines, role, texts)
    names = _names(texts)
    spellings = defaultdict(list)
    for text in texts:
        spellings[meaning(names[text])].append(text)
    theirs = {meaning(name_of(level)): level for level in known}
    levels: dict[str, Level] = {}
    for each, alike in sorted(spellings.items(), key=lambda item: _order(item[1][0])):
        level = theirs.get(each, names[alike[0]])
        levels |= dict.fromkeys(alike, level)
        if others := [text for text in alike if names[text] != name_of(level)]:
            said = f"read {words.quoted(others)} as “{name_of(level)}”"
            lines.report.note(f"In “{lines.header(role)}”, {said}.")
        if len(texts) > 2 and sum(rows[text] for text in alike) == 1 and rows.total() > _MANY:
            lines.report.note(
                f"In “{lines.header(role)}”, only one row says {words.quoted(alike)}."
            )
    return list(map(levels.get, lines.cells[role])), list(dict.fromkeys(levels.values()))


def _names(texts: list[str]) -> dict[str, str]:
    """“0_placebo” is placebo, unless only their numbers tell two labels apart."""
    tidy = {text: " ".join(without_apostrophe(text).split()) for text in texts}
    coded = {name.casefold() for name in tidy.values() if words.uncoded(name) != name}
    if len(set(map(words.uncoded, coded))) < len(coded):
        return tidy
    return {text: words.uncoded(name) for text, name in tidy.items()}


def _order(text: str) -> list[Any]:
    """Alphabetical, but 2 comes before 10; and so coded labels are in the order of their codes."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def unexposed(levels: Sequence[Level]) -> Level | None:
    """The category that says no, none or placebo, if just one does."""
    meaning = words.meaning_among(levels)
    meanings = {level: meaning(name_of(level)) for level in levels}
    for test in (_UNEXPOSED.__contains__, _NEGATED.match):
        if found := [level for level in levels if test(meanings[level])]:
            return found[0] if len(found) == 1 else None
    return None
