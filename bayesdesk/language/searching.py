"""Ranks named things by how well they match a few typed words."""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

Words = tuple[str, ...]

_FILLERS = {"a", "an", "the", "of", "for", "my", "i", "do", "to", "is", "in"}
_LIKENESS = 0.8  # one wrong letter in five


@dataclass(frozen=True, kw_only=True)
class Findable:
    title: str
    keywords: str = ""  # its other names, with commas between
    detail: str = ""  # said under the title
    context: str = ""  # words that only count when the others do not
    penalty: int = 0  # how many grades of match it gives way by


F = TypeVar("F", bound=Findable)


def ranked(query: str, things: Sequence[F]) -> list[F]:
    """Those that have every word, best first and otherwise in their order.

    A word may be unfinished. If nothing is found, the nearest spelling is tried.
    """
    wanted = _words(query)
    wanted = tuple(word for word in wanted if word not in _FILLERS) or wanted
    if not wanted:
        return []
    return _ranked(wanted, things) or _ranked(_respelled(wanted, things), things)


def _ranked(wanted: Words, things: Sequence[F]) -> list[F]:
    found = [(rank, thing) for thing in things if (rank := _rank(wanted, thing)) is not None]
    return [thing for _, thing in sorted(found, key=lambda pair: pair[0])]


def _rank(wanted: Words, thing: Findable) -> int | None:
    """0 is a whole name, then a name's start, part of a name, and words from here and there."""
    if not _has_all(wanted, _all_words(thing)):
        return None
    names = [_name(each) for each in (thing.title, *thing.keywords.split(","))]
    typed = _name(" ".join(wanted))
    tests = (
        typed in names,
        any(_starts(wanted, name) for name in names),
        any(_has_all(wanted, name) for name in names),
        _has_all(wanted, _words(f"{thing.title} {thing.keywords} {thing.detail}")),
        True,
    )
    return tests.index(True) + thing.penalty


def _starts(wanted: Words, name: Words) -> bool:
    return len(name) >= len(wanted) and all(map(str.startswith, name, wanted))


def _has_all(wanted: Words, words: Words) -> bool:
    """A lone letter that she has typed past, as in “t test”, is a whole word."""
    return all(
        word in words
        if len(word) == 1 and index < len(wanted) - 1
        else any(each.startswith(word) for each in words)
        for index, word in enumerate(wanted)
    )


def _respelled(wanted: Words, things: Sequence[Findable]) -> Words:
    known = {word for thing in things for word in _all_words(thing)}

    def nearest(word: str) -> str:
        alike = [each for each in known if each[0] == word[0]]  # a slip is seldom the first letter
        if any(each.startswith(word) for each in alike):
            return word
        return next(iter(difflib.get_close_matches(word, alike, 1, _LIKENESS)), word)

    return tuple(map(nearest, wanted))


def _all_words(thing: Findable) -> Words:
    return _words(f"{thing.title} {thing.keywords} {thing.detail} {thing.context}")


def _name(text: str) -> Words:
    return tuple(word for word in _words(text) if word not in _FILLERS)


@lru_cache(maxsize=4096)
def _words(text: str) -> Words:
    """Without case, accents, punctuation or the s of a plural."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("×", "x"))
    plain = "".join(each for each in letters if not unicodedata.combining(each))
    words = re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", plain))
    return tuple(re.sub(r"(?<=..[^s])s$", "", word) for word in words)
