"""Keeps a study's several outcomes, subgroups or arms from being pooled as separate studies."""

import dataclasses
import re
from collections import defaultdict

from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.report import BLANK, ImportReport, Question, Setting, option
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.vocabulary import words
from bayesdesk.importing.vocabulary.glossary import english

_OUTCOME = re.compile(
    r"((primary|secondary) )?(outcomes?|end points?|analysis|comparison|event|adverse event|"
    r"complications?|side effects?|model)"
    r"( (name|number|id|group|type|label|measure|title))?|outclab"
)
_PART = re.compile(r"\b(subgroup|arm|group|treatment|time|follow|visit|dose|measure)")
_ASIDE = re.compile(r"(.+?)\s*(?:[(\[]|: | [-–] )(\D+?)[)\]]?")  # Ash 2011 (bleeding)
_FILLER = re.compile(r"\bet al\b|[.,()\[\]*†‡]")
_STEM = re.compile(r"\D+(19|20)\d\d")  # the author and the year
_ALL = "all"
_FEW = 12  # different numbers, which may be codes for outcomes
_MOST = 400  # choices


def with_one_outcome(table: SheetTable, report: ImportReport) -> SheetTable:
    """Only the lines of the outcome that she has chosen, if they are of several.

    This comes before the roles, since another outcome may fill other columns.
    """
    names, title = _outcomes(table)
    if len(set(names) - {""}) < 2:
        return table
    doubt = f"This sheet holds several outcomes, which must not be pooled: “{title}” says"
    kept = chosen(report, "outcome.only", names, doubt, "All: they are the same outcome")
    for number, is_kept in zip(table.numbers, kept, strict=True):
        report.left_out |= {} if is_kept else {number: "of another outcome"}
    numbers = [number for number in table.numbers if number not in report.left_out]
    lines = [line for line, is_kept in zip(table.lines, kept, strict=True) if is_kept]
    return dataclasses.replace(table, numbers=numbers, lines=lines)


def _outcomes(table: SheetTable) -> tuple[list[str], str]:
    """Each line's outcome, and the header that gives it. None, if each study has just one line."""
    headers = list(map(english, table.headers))
    every = range(len(headers))
    worded = [i for i in every if not words.mostly(words.is_figure, table.sample(i))]
    named = [i for i in every if _OUTCOME.fullmatch(headers[i])]
    numbered = [i for i in named if i not in worded and " " in headers[i]]
    named = [i for i in named if i in worded and table.sample(i)]
    if not (named or numbered):
        return [], ""
    labels = [i for i in every if words.names_studies(table.headers[i])]
    label = next(iter(labels + [i for i in worded if i not in named and table.sample(i)]), None)
    columns = table.columns({*named, *numbered, *([] if label is None else [label])})
    studies = [""] * len(table.lines) if label is None else columns[label]
    has_one_each = not numbered and all(studies) and len(set(studies)) == len(studies)
    if has_one_each and len(set(columns[named[-1]])) > len(studies) / 2:
        return [], ""  # each study describes its outcome in its own words
    parts = [[columns[i][at] for i in numbered + named] for at in range(len(table.lines))]
    names: dict[tuple[str, ...], str] = {}
    keys: list[tuple[str, ...]] = []
    key: tuple[str, ...] = ()
    for own, study, line in zip(parts, studies, table.lines, strict=True):
        key = tuple(own) if any(own) else key  # it may be written once, above blanks
        keys.append(key)
        if key not in names and sum(map(words.is_figure, line)) > len(numbered) + bool(numbered):
            # RevMan 5 numbers its outcomes, and names each in its first line.
            text = ", ".join(filter(None, key[len(numbered) :])) if named else study
            names[key] = f"{'.'.join(key[: len(numbered)])} {text}".strip()
    return [names.get(key, "") for key in keys], table.title((named or numbered)[-1])


def chosen(
    report: ImportReport, key: str, names: list[str], doubt: str, for_all: str
) -> list[bool]:
    """Whether each line is of the part that she has chosen: by its name, or by words in it."""
    different = list(dict.fromkeys(filter(None, names)))[:_MOST]
    options = {name: words.brief(name) for name in different} | {_ALL: for_all}
    value = ""
    for said in report.choices.all(key):
        same = [name for name in options if words.plain(name) == words.plain(said)]
        alike = [name for name in options if f" {said.casefold()} " in f" {name.casefold()} "]
        shortest = [name for name in alike if name.casefold().endswith(said.casefold())]
        value = next((each[0] for each in (same, alike, shortest) if len(each) == 1), value)
    report.settings[key] = Setting("Use only", options, value)
    if not value:
        raise Question(
            f"{doubt} {words.quoted(different, 12)}. Which is wanted?",
            f"Give {option('value', 'only', different[0])}, or another; or --value only={_ALL}.",
        )
    return [value in (name, _ALL) for name in names]


def settle_repeats(lines: SheetLines, of_studies: bool) -> None:
    """Batches may share a label, as a ward's months do. Studies may not."""
    table = lines.table
    headed = [i for i, header in enumerate(table.headers) if words.names_studies(header)]
    label = lines.origins.get("label", next(iter(headed), None))
    if label is None or not (of_studies or label in headed):
        return
    studies = lines.cells.get("label") or lines.column(label)
    if not of_studies and len(set(studies)) == 1:
        return  # these are the batches of one trial
    asides = [_ASIDE.fullmatch(study) for study in studies]
    if len({each[2].casefold() for each in asides if each}) <= sum(map(bool, asides)) / 2:
        studies = [each[1] if each else study for each, study in zip(asides, studies, strict=True)]
    # The same author in another year, or under another number, is another study.
    more = [i for i, h in enumerate(table.headers) if re.search(r"\byears$", english(h))]
    more = [i for i in more if words.mostly(re.compile(r"(19|20)\d\d").match, table.sample(i))]
    columns = [lines.cells[role] for role in ("date", "arm") if role in lines.cells]
    columns += [lines.column(i) for i in {*more, *headed} - set(lines.origins.values())]
    spellings = [" ".join(_FILLER.sub(" ", study.casefold()).split()) for study in studies]
    repeats = _alike(spellings, columns)
    controls = [cells for role, cells in lines.cells.items() if role.startswith("control.")]
    if controls and not repeats:  # “Ash 2011a” and “Ash 2011b”, compared with the same controls
        repeats = _alike([stem[0] if (stem := _STEM.match(s)) else "" for s in spellings], controls)
    if not repeats:
        return
    doubt = (
        f"“{words.brief(studies[repeats[0][0]])}” is in {len(repeats[0])} rows, which may be its "
        "arms, outcomes or subgroups, and must not be pooled if they share patients."
    )
    title, names = _what_differs(lines, repeats)
    if not names:
        options = {_ALL: "Different patients"}
        question = f"{doubt} Leave out the rows that are not wanted, or say that all count."
        rows = [lines.numbers[index] for index in repeats[0]]
        lines.report.settle("studies", "A study's rows are", options, "", question, rows=rows)
        return
    doubt += f" {title} says"
    kept = chosen(lines.report, "part.only", names, doubt, "All: they are different patients")
    shared = {index for own in repeats for index in own}
    others = [i for i, is_kept in enumerate(kept) if not is_kept and (names[i] or i in shared)]
    lines.leave_out(others, "of another outcome or subgroup")


def _alike(names: list[str], columns: list[list[str]]) -> list[list[int]]:
    """The sets of lines that have the same name, and the same cells in these columns."""
    found = defaultdict(list)
    for index, key in enumerate(zip(names, *columns, strict=True)):
        found[key].append(index)
    return [own for key, own in found.items() if key[0] and own[1:]]


def _what_differs(lines: SheetLines, repeats: list[list[int]]) -> tuple[str, list[str]]:
    """What tells a study's lines apart, with its name for each: a column, or headings."""
    table, candidates = lines.table, []
    for index in set(range(len(table.headers))) - set(lines.origins.values()):
        cells, is_named = lines.column(index), bool(_PART.search(english(table.headers[index])))
        are_words = not words.mostly(words.is_figure, cells)
        if is_named or are_words or len(set(cells)) <= min(_FEW, len(cells) / 3):
            rank = 0 if is_named else 1 if are_words else 2
            candidates.append((rank, f"“{table.title(index)}”", cells))
    asides = map(_ASIDE.fullmatch, lines.cells.get("label") or [""] * len(lines.numbers))
    candidates.append((0, "Its label", [each[2] if each else "" for each in asides]))
    candidates.append((0, "The heading above them", headings(lines)))
    best: tuple[tuple[int, ...], str, list[str]] = ((0,), "", [])
    for rank, title, cells in candidates:
        told_apart = sum(len({cells[index] for index in own}) - 1 for own in repeats)
        best = min(best, ((-told_apart, rank, len(set(cells))), title, cells))
    return best[1:]


def headings(lines: SheetLines) -> list[str]:
    """For each line, the words of the nearest heading above it."""
    left_out, sheet = lines.report.left_out, lines.table.sheet.lines
    found, heading, above = [], "", lines.table.header_row
    for number in lines.numbers:
        for other in range(above + 1, number):
            text = next((cell for cell in sheet[other - 1] if re.search(r"[^\W\d]", cell)), "")
            if left_out.get(other, BLANK) != BLANK and not words.is_total(text):
                heading = text.strip() or heading
        found.append(heading)
        above = number
    return found
