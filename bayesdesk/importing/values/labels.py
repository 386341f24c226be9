"""Reads a column that says one of two things: event or not, treatment or control."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from bayesdesk.errors import InputError
from bayesdesk.importing.designs import says_case_or_control
from bayesdesk.importing.lines import Lines
from bayesdesk.importing.report import Label, Labels, Question, option
from bayesdesk.importing.vocabulary import words
from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.importing.vocabulary.words import NO, YES
from bayesdesk.language import reading
from bayesdesk.language.units import counted

MAX_LABELS = 30  # more different things than this is the wrong column


def read_column(
    lines: Lines, role: str, usual: Mapping[str, set[str]] | None = None
) -> list[bool | None]:
    """True for the column's first choice, False for its second, and None for neither.

    For arms, `usual` holds the labels that name each beyond doubt; yes and no then mean nothing.
    """
    column, cells, header = lines.roles.offered[role], lines.cells[role], lines.header(role)
    first, second = (key for key, _ in column.choices)
    neither = {"exclude": "Leave out"} if usual else {lines.roles.key(role, "missing"): "Missing"}
    options = dict(column.choices) | neither
    rows = Counter(cells)
    meaning = words.meaning_among(rows)
    spellings = defaultdict(list)
    for text in rows:
        spellings[meaning(text)].append(text)
        if len(spellings) > MAX_LABELS:
            raise InputError(
                f"“{header}” cannot be the {column.label.lower()}: it says more than {MAX_LABELS} "
                f"different things, such as {words.quoted(list(rows)[:3])}."
            )
    said = {meaning(text): key for key in options for text in lines.report.choices.all(key)}
    keys = {each: next(iter(neither)) for each in spellings if words.is_missing(each)} | said
    _infer(keys, [each for each in spellings if each not in keys], first, second, usual)
    labels = [
        Label(texts, sum(rows[text] for text in texts), keys.get(each, ""))
        for each, texts in spellings.items()
    ]
    labels.sort(key=lambda label: words.is_missing(meaning(label.spellings[0])))
    found = lines.report.labels[role] = Labels(role, header, options, labels)
    lines.tell(role, counted(len(labels), "label"))
    for key, other in ((first, second), (second, first)):
        named = [each for each in said if said[each] == key]
        absent = named and not any(each in spellings or each in (YES, NO) for each in named)
        if absent and other not in said.values():  # mistyped, it would turn every row around
            raise Question(
                f"No row of “{header}” says {words.quoted(list(lines.report.choices.all(key)))}. "
                f"It says {words.quoted([label.spellings[0] for label in labels])}.",
                f"If that is so, name the other label too, with --value {other}=TEXT.",
            )
    _require_settled(lines, role, found)
    truth = {first: True, second: False}
    values = {text: truth.get(label.value) for label in labels for text in label.spellings}
    return list(map(values.__getitem__, cells))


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


def _require_settled(lines: Lines, role: str, found: Labels) -> None:
    unsettled = [label.spellings[0] for label in found.labels if not label.value]
    if not unsettled:
        return
    first, *_ = found.options
    if len(unsettled) == 2 and not any(label.value == first for label in found.labels):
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


def read_texts(lines: Lines, role: str) -> list[str]:
    """The names of rows, which may say anything."""
    lines.tell(role, "text")
    return list(map(_as_typed, lines.cells[role]))


def _as_typed(text: str) -> str:
    if "·" in text and reading.is_number(text):
        return text.replace("·", ".")
    return " ".join(reading.without_apostrophe(text).split())


def in_words(found: Labels) -> str:
    """“Died”: event is “yes” (4); no event is “no” (3); missing is “pending” (1)."""
    parts = []
    for key, name in found.options.items():
        if labels := [label for label in found.labels if label.value == key]:
            texts = [text for label in labels for text in label.spellings]
            rows = counted(sum(label.rows for label in labels), "row")
            parts.append(f"{words.quoted(texts, 8)} as {name.lower()} ({rows})")
    return f"In “{found.header}”, read {'; '.join(parts)}."
