"""The headers that usually mean a role: by themselves, or as one of a set."""

import re
from collections.abc import Callable

from bayesdesk.blocks.fields import Column
from bayesdesk.importing.roles import NON_EVENTS
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.vocabulary import words
from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.importing.vocabulary.words import mostly

_NOTES = re.compile(r"\(.*?\)|\[.*?\]|,\s*n\b.*|/\s*\w+$")  # brackets and units in a header
_FILLER = re.compile(r"\b(\d\d|ci|cl|limit|bound|no|number|num|of|cumulative|in|running|so far)\b")

# The headers of RevMan and other programs, for one field of the treated arm, then the controls.
_CONVENTIONS = (
    {"events": ("ai", "ci"), "n": ("n1i", "n2i")},
    {"events": ("ai", "ci"), NON_EVENTS: ("bi", "di")},
    {"events": ("x1i", "x2i"), "exposure": ("t1i", "t2i")},
    {"mean": ("m1i", "m2i"), "sd": ("sd1i", "sd2i"), "n": ("n1i", "n2i")},
    {"events": ("event e", "event c"), "n": ("n e", "n c")},
    {"mean": ("mean e", "mean c"), "sd": ("sd e", "sd c"), "n": ("n e", "n c")},
    {"events": ("xti", "xci"), "n": ("nti", "nci")},
    {"events": ("ee", "ec"), "n": ("ne", "nc")},
    {"mean": ("me", "mc"), "sd": ("se", "sc"), "n": ("ne", "nc")},
    {"events": ("events 1", "events 2"), "n": ("total 1", "total 2")},
    {"mean": ("mean 1", "mean 2"), "sd": ("sd 1", "sd 2"), "n": ("total 1", "total 2")},
    {"events": ("events 1", "events 2"), "n": ("n 1", "n 2")},
    {"mean": ("mean 1", "mean 2"), "sd": ("sd 1", "sd 2"), "n": ("n 1", "n 2")},
    {"events": ("cases exposed", "controls exposed"), "n": ("cases total", "controls total")},
    {"events": ("cases exposed", "controls exposed"), "n": ("cases n", "controls n")},
    {"events": ("cases exposed", "controls exposed"), "n": ("cases", "controls")},
    {"estimate": ("giv mean",), "se": ("giv se",)},
    {"events": ("xi",), "n": ("ni",)},
)
# For a field of this name and form in any kind, besides those that its column declares
_MORE_HEADERS = {
    ("sd", "number"): ("variance",),
    ("n", "count"): ("sample size", "randomised", "randomized", "analysed", "population"),
}


def names(column: Column) -> tuple[set[str], set[str]]:
    """The headers that are this role's own name, and those that usually mean it."""
    own = {words.plain(column.role), words.plain(column.title)}
    usual = {words.plain(name) for name in (*column.headers, str(column.place[-1]))}
    usual |= set(_MORE_HEADERS.get((str(column.place[-1]), column.form), ()))
    if column.place[-1] == "sd" and column.required:  # no role takes an SE, so it is converted
        usual |= {"se", "sem"}
    if len(column.place) > 1 and column.place[0] in words.ARM_WORDS:
        arms = {*words.ARM_WORDS[str(column.place[0])], words.plain(column.group)}
        usual = {
            f"{a} {b}" for arm in arms for name in usual for a, b in ((arm, name), (name, arm))
        }
    return own, usual


def in_english(names: set[str]) -> set[str]:
    """Not those that would lose a word, as “treatment of” would; nor letters, as of “nCi”."""
    whole = (name for name in names if len(english(name).split()) >= len(name.split()))
    return {english(name) for name in whole if len(name) > 1}


def core(header: str) -> str:
    """“No. of deaths (%)” → deaths."""
    bare = _NOTES.sub(" ", header)
    return " ".join(_FILLER.sub(" ", words.plain(bare)).split())


def translated(header: str) -> str:
    """“Todesfälle (n)” → deaths; “control_arm_total” → control total."""
    text = core(english(_NOTES.sub(" ", header)))
    return re.sub(r"(?<=\w) (arm|group)\b", "", text) if text.count(" ") > 1 else text


def by_convention(
    table: SheetTable, roles: dict[str, Column], said: dict[str, str]
) -> dict[str, int]:
    """Only a whole set of such headers counts: “ci” alone would be a confidence interval."""
    indexes = {_in_any_order(header): index for index, header in enumerate(table.headers)}
    for convention in _CONVENTIONS:
        names = {
            f"{arm}.{field}" if headers[1:] else field: _in_any_order(header)
            for field, headers in convention.items()
            for arm, header in zip(words.ARM_WORDS, headers, strict=False)
        }
        if names.keys() <= roles.keys() and set(names.values()) <= indexes.keys():
            used = {table.index_of(header) for header in said.values() if header}
            found = {role: indexes[header] for role, header in names.items() if role not in said}
            return {} if used & set(found.values()) else found
    return {}


def _in_any_order(header: str) -> str:
    return " ".join(sorted(re.findall(r"[^\W\d]+|\d+", words.plain(header))))


def of_other_arm(
    table: SheetTable, roles: dict[str, Column], found: dict[str, int]
) -> dict[str, int]:
    """Beside “Placebo deaths” and “Placebo N”, “Aspirin deaths” and “Aspirin N” are the treated."""
    controls = {r: i for r, i in found.items() if r.startswith("control.") and roles[r].required}
    if len(controls) < 2 or any(role.startswith("treatment.") for role in found):
        return {}
    headers = list(map(english, table.headers))
    control = "|".join(sorted(words.ARM_WORDS["control"], key=len, reverse=True))
    by_name: dict[str, dict[str, int]] = {}
    for role, own in controls.items():
        pattern = "(.+)".join(
            map(re.escape, re.split(rf"\b(?:{control})\b", headers[own], maxsplit=1))
        )
        for index, header in enumerate(headers):
            if (
                index not in found.values()
                and (match := re.fullmatch(pattern, header))
                and match.groups()
            ):
                by_name.setdefault(match[1], {})[role.replace("control", "treatment")] = index
    whole = [
        each
        for name, each in by_name.items()
        if len(each) == len(controls) and not words.is_total(name)
    ]
    return whole[0] if len(whole) == 1 else {}


def with_and_without(
    table: SheetTable,
    without: Column,
    roles: dict[str, Column],
    found: dict[str, int],
    said: dict[str, str],
) -> dict[str, int]:
    """Where there is no total: the columns of those with and without the event, as pos and neg.

    Only as a pair, since “Survived” alone may be the event, and “No events” their number.
    """
    events, size = (without.role.replace(NON_EVENTS, key) for key in ("events", "n"))
    if size in found or without.role in found:
        return {}
    taken = {index for role, index in found.items() if role != events}
    arm = str(without.place[0])
    arms = (
        {*words.ARM_WORDS[arm], words.plain(without.group), arm[0]} if without.place[1:] else {""}
    )

    def headed(names: set[str], form: Callable[[str], str]) -> set[int]:
        whole = {_joined(a + b) for arm in arms for n in names for a, b in ((arm, n), (n, arm))}
        return {
            index
            for index, header in enumerate(table.headers)
            if index not in taken and form(header) in whole and _holds_figures(table, index)
        }

    def negative(header: str) -> str:
        return "" if re.search(r"\bno\.", header.casefold()) else _joined(_NOTES.sub("", header))

    any_event = {"events", *roles[events].headers}.union(*(yes for yes, _ in words.OPPOSITES))
    for yes, no in (*words.OPPOSITES, (any_event, words.WITHOUT_EVENT)):
        others = headed(no, negative)
        own = headed(yes, lambda header: _joined(core(header)))
        if events in said:
            chosen = {found[events]} if events in found else set()
            own = chosen if no is words.WITHOUT_EVENT else chosen & own
        if len(others) == len(own := own - others) == 1:
            return {events: own.pop(), without.role: others.pop()}
    return {}


def _joined(header: str) -> str:
    return words.plain(header).replace(" ", "")


def _holds_figures(table: SheetTable, index: int) -> bool:
    cells = table.sample(index)
    return not cells or mostly(words.is_figure, cells)
