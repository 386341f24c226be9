"""Reads a column of labels, each of which stands for one of its role's choices."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from bayesdesk.errors import InputError
from bayesdesk.importing import designs
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.report import CellLabel, ColumnLabels, Question, option
from bayesdesk.importing.vocabulary import words
from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.importing.vocabulary.words import NO, YES, says_case_or_control
from bayesdesk.language import reading
from bayesdesk.language.units import counted

MAX_LABELS = 30  # more different things than this is the wrong column
_ENDED = re.compile(r"events?|dead|died|deaths?|deceased")
_CUT_SHORT = re.compile(r"censor\w*|alive|living")


# Is given the keys so far, by the meaning of each label, and the labels that have none. Adds more.
_Inference = Callable[[dict[str, str], list[str]], None]


def read_column(
    lines: SheetLines, role: str, usual: Mapping[str, set[str]] | None = None
) -> list[bool | None]:
    """True for the first of the column's two choices, False for the second, None for neither.

    For arms, `usual` holds the labels that name each beyond doubt; yes and no then mean nothing.
    """
    first, second = (key for key, _ in lines.roles.offered[role].choices)
    neither = {"exclude": "Leave out"} if usual else {lines.roles.key(role, "missing"): "Missing"}
    infer: _Inference = partial(_infer, first=first, second=second, usual=usual)
    if first == "event" and (second == "censored" or "time" in lines.cells):
        is_doubtful = designs.speaks_of_censoring(lines.header(role))
        infer = partial(_infer_censoring, first=first, second=second, is_doubtful=is_doubtful)
    found = _labels(lines, role, neither, infer)
    _require_named_labels(lines, found, first, second)
    return _values(lines, found, {first: True, second: False})


def read_levels(lines: SheetLines, role: str) -> list[str | None]:
    """The key of each cell's choice, among any number. A cell may give a choice's key or words."""
    choices = lines.roles.offered[role].choices
    named = {words.meaning(text): key for key, shown in choices for text in (key, shown)}

    def infer(keys: dict[str, str], unsettled: list[str]) -> None:
        keys |= {each: named[each] for each in unsettled if each in named}

    found = _labels(lines, role, {lines.roles.key(role, "missing"): "Missing"}, infer)
    return _values(lines, found, {key: key for key, _ in choices})


def _labels(
    lines: SheetLines, role: str, neither: dict[str, str], infer: _Inference
) -> ColumnLabels:
    """What the column says, and what each thing stands for. The report is told."""
    column, header = lines.roles.offered[role], lines.header(role)
    options = dict(column.choices) | neither
    rows = Counter(lines.cells[role])
    meaning = words.meaning_among(rows)
    spellings = defaultdict(list)
    for text in rows:
        spellings[meaning(text)].append(text)
        if len(spellings) > MAX_LABELS:
            raise InputError(
                f"“{header}” cannot be the {column.label.lower()}: it says more than {MAX_LABELS} "
                f"different things, such as {words.quoted(list(rows)[:3])}."
            )
    keys = {each: next(iter(neither)) for each in spellings if words.is_missing(each)}
    keys |= lines.report.choices.keys_by_meaning(options, meaning)
    infer(keys, [each for each in spellings if each not in keys])
    labels = [
        CellLabel(texts, sum(rows[text] for text in texts), keys.get(each, ""))
        for each, texts in spellings.items()
    ]
    labels.sort(key=lambda label: words.is_missing(meaning(label.spellings[0])))
    found = lines.report.labels[role] = ColumnLabels(role, header, options, labels)
    lines.tell(role, counted(len(labels), "label"))
    return found


def _require_named_labels(lines: SheetLines, found: ColumnLabels, first: str, second: str) -> None:
    """A label that she has mistyped would turn every row around."""
    texts = [text for label in found.labels for text in label.spellings]
    meaning = words.meaning_among(texts)
    present = {YES, NO, *map(meaning, texts)}
    said = lines.report.choices.keys_by_meaning(found.options, meaning)
    for key, other in ((first, second), (second, first)):
        named = [each for each in said if said[each] == key]
        if named and present.isdisjoint(named) and other not in said.values():
            wanted = words.quoted(list(lines.report.choices.all(key)))
            raise Question(
                f"No row of “{found.header}” says {wanted}. "
                f"It says {words.quoted([label.spellings[0] for label in found.labels])}.",
                f"If that is so, name the other label too, with --value {other}=TEXT.",
            )


def _values(lines: SheetLines, found: ColumnLabels, by_key: Mapping[str, Any]) -> list[Any]:
    _require_settled(lines, found.role, found)
    values = {text: by_key.get(label.value) for label in found.labels for text in label.spellings}
    return list(map(values.__getitem__, lines.cells[found.role]))


def _infer(
    keys: dict[str, str],
    unsettled: list[str],
    first: str,
    second: str,
    usual: Mapping[str, set[str]] | None,
) -> None:
    """Add to `keys` what goes without saying."""
    if usual and not {first, second} & set(keys.values()):
        forms = {each: {each, english(words.uncoded(each))} for each in unsettled}
        known = {each: arm for each in unsettled for arm in usual if forms[each] & usual[arm]}
        if len(set(known.values())) == len(known):  # placebo against usual care names no arm
            keys |= known
    if not usual and not {first, second} & set(keys.values()) and says_case_or_control(unsettled):
        keys |= {each: first if "case" in english(each) else second for each in unsettled}
    sides = {side: {each for each in keys if keys[each] == side} for side in (first, second)}
    if not usual and sides[first] <= {YES} and YES not in sides[second]:
        rest = [each for each in unsettled if each not in (YES, NO)]
        # In a column of 1 and 2, the 1 is not a yes until she says so.
        if NO in unsettled or sides[first] or sides[second] or not any(map(str.isdigit, rest)):
            keys.setdefault(YES, first)
        if NO in unsettled:
            keys[NO] = second
            return
        if not all(map(str.isdigit, rest)) and (YES in unsettled or sides[first]):
            return  # the opposite of yes is no, not "maybe"
    rest = [each for each in unsettled if each not in keys]
    if len(rest) == 1 and bool(sides[first]) != bool(sides[second]) and not words.is_code(rest[0]):
        keys[rest[0]] = second if sides[first] else first


def _infer_censoring(
    keys: dict[str, str], unsettled: list[str], first: str, second: str, is_doubtful: bool
) -> None:
    """Likewise for how follow-up ended. If it `is_doubtful`, a yes or a 1 may mean either."""
    for key, pattern in ((first, _ENDED), (second, _CUT_SHORT)):
        if key not in keys.values():
            keys |= {each: key for each in unsettled if pattern.fullmatch(english(each))}
    if not is_doubtful:
        _infer(keys, [each for each in unsettled if each not in keys], first, second, None)
    elif len(sides := {first, second} - set(keys.values())) == 1 == len(unsettled):
        keys.setdefault(unsettled[0], sides.pop())


def _require_settled(lines: SheetLines, role: str, found: ColumnLabels) -> None:
    unsettled = [label.spellings[0] for label in found.labels if not label.value]
    if not unsettled:
        return
    first, *_ = found.options
    is_either = len(unsettled) == 2 == len(lines.roles.offered[role].choices)
    if is_either and not any(label.value == first for label in found.labels):
        what = "the treated group" if role == "arm" else f"“{found.options[first]}”"
        raise Question(
            f"“{found.header}” says {words.quoted(unsettled)}. Which is {what}?",
            "Give " + " or ".join(option("value", first, text) for text in unsettled) + ".",
        )
    where = lines.where(lines.cells[role].index(unsettled[0]), role)
    raise Question(
        f"{where}: what {'does' if len(unsettled) == 1 else 'do'} {words.quoted(unsettled)} mean?",
        f"Give {' or '.join(option('value', key, unsettled[-1]) for key in found.options)}"
        f"{', and likewise for each' * (len(unsettled) > 1)}.",
    )


def read_texts(lines: SheetLines, role: str) -> list[str]:
    """The names of rows, which may say anything."""
    lines.tell(role, "text")
    return list(map(_as_typed, lines.cells[role]))


def _as_typed(text: str) -> str:
    if "·" in text and reading.is_number(text):
        return text.replace("·", ".")
    return " ".join(reading.without_apostrophe(text).split())
