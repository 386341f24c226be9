"""Several columns named at once: a range such as ch001..ch050, or a pattern with * or ?."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from bayesdesk.importing.layout import Table

EVERY = "*"


def is_several(table: Table, text: str) -> bool:
    return text not in table.headers and any(sign in text for sign in ("*", "?", ".."))


def columns_named(table: Table, text: str) -> Sequence[int]:
    if not is_several(table, text):
        return table.matching(text)
    if ".." in text:
        first, last = sorted(table.index_of(end.strip()) for end in text.split("..", 1))
        return range(first, last + 1)
    pattern = text.casefold().replace("[", "[[]")
    return [i for i, header in enumerate(table.headers) if fnmatchcase(header.casefold(), pattern)]
