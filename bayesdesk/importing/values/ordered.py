"""Reads labels as the levels of an ordered scale: her own, or else one that the labels show."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from bayesdesk.analysis.ordered_scales import MOST_LEVELS, OrderedScale
from bayesdesk.errors import InputError
from bayesdesk.importing import pairs
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.report import CellLabel, ColumnLabels, ImportReport, Question, option
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.vocabulary import grades, words
from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import counted

BEST, MISSING = "best", "missing"  # keys of SheetChoices.values
_PLACE, _LEVEL = "place_", "level_"  # the same, before a place from 1, or one of her levels
_LONGEST = 60  # letters of a level's name

# The scale, and the index in it of each label that is beyond doubt.
_Found = tuple[OrderedScale, dict[str, int]]


def is_key(key: str) -> bool:
    return key == BEST or key.startswith((_PLACE, _LEVEL))


def read_column(
    lines: SheetLines, role: str, held: OrderedScale | None
) -> tuple[OrderedScale, list[int | None]]:
    """The scale, and each line's level in it. None is missing."""
    codes = lines.table.sheet.codes.get(lines.origins[role], {})
    rows, header = Counter(lines.cells[role]), lines.header(role)
    scale, places = read_labels(lines.report, role, header, rows, held, codes)
    lines.tell(role, counted(len(scale.levels), "level"))
    return scale, list(map(places.get, lines.cells[role]))


def read_labels(
    report: ImportReport,
    role: str,
    header: str,
    rows: Mapping[str, int],
    held: OrderedScale | None,
    codes: Mapping[str, str] | None = None,
) -> _Found:
    """`rows` counts each label, and `codes` has the numbers that a file holds behind them."""
    spellings = defaultdict(list)
    for text in rows:
        spellings[words.meaning(text)].append(text)
    said_missing = set(map(words.meaning, report.choices.all(MISSING)))
    texts = [
        alike[0]
        for each, alike in spellings.items()
        if not (words.is_missing(words.uncoded(alike[0])) or each in said_missing)
    ]
    if len(texts) > MOST_LEVELS:
        raise InputError(
            f"“{header}” has {len(texts):,} different values, and a scale can have at most "
            f"{MOST_LEVELS} levels. If it is a measurement, compare its averages."
        )
    scale, known = (
        (held, _among(held, texts)) if held else _found(report, header, texts, codes or {})
    )
    # The labels of a scale that is named or numbered fall into it. Mere words make their own.
    is_fixed = bool(held or (scale.levels and all(map(grades.is_bare_number, scale.levels))))
    size = len(scale.levels) + (0 if is_fixed else len(texts) - len(known))
    ends = {0: " (best)", size - 1: " (worst)"}
    options = {f"{_PLACE}{k + 1}": f"Place {k + 1}{ends.get(k, '')}" for k in range(size)}
    if is_fixed:
        options = {
            _LEVEL + name.replace(".", "·"): f"Level {shortened(name, 24)}{ends.get(k, '')}"
            for k, name in enumerate(scale.levels)
        }
    keys, said = list(options), report.choices.keys_by_meaning(options)
    places = known | {
        t: keys.index(said[words.meaning(t)]) for t in texts if words.meaning(t) in said
    }
    labels = [
        CellLabel(
            alike,
            sum(rows[text] for text in alike),
            keys[places[alike[0]]] if alike[0] in places else MISSING * (alike[0] not in texts),
        )
        for alike in spellings.values()
    ]
    labels.sort(key=lambda label: places.get(label.spellings[0], len(keys)))
    report.labels[role] = ColumnLabels(role, header, options | {MISSING: "Missing"}, labels)
    if unsettled := [text for text in texts if text not in places]:
        raise _asking(header, unsettled, keys, scale)
    if not is_fixed and places != known:
        scale, places = _as_placed(places)
    if len(scale.levels) < 2:
        raise InputError(f"“{header}” has fewer than two levels, so there is nothing to compare.")
    report.figures[role] = (
        f"“{header}” is {f'the {scale.title}' if scale.meanings else 'an ordered scale'}, from "
        f"“{scale.levels[0]}” (best) to “{scale.levels[-1]}” (worst)"
    )
    return scale, {text: places[t] for t in places for text in spellings[words.meaning(t)]}


def _asking(header: str, unsettled: list[str], keys: list[str], scale: OrderedScale) -> Question:
    if not scale.levels:
        return Question(
            f"“{header}” says {words.quoted(unsettled, 12)}. What is their order, from the best?",
            f"Give each its place, as in {option('value', keys[0], unsettled[0])} for the best.",
        )
    return Question(
        f"“{header}” says {words.quoted(unsettled)}, which is not on the scale from "
        f"“{scale.levels[0]}” to “{scale.levels[-1]}”. Which level is it, or is it missing?",
        f"Give {option('value', MISSING, unsettled[0])}, or its level, as in "
        f"{option('value', keys[-1], unsettled[0])}.",
    )


def _among(scale: OrderedScale, texts: list[str]) -> dict[str, int]:
    """The labels that give a level's name, its number or its meaning."""
    named = {words.plain(name): k for k, name in enumerate(scale.meanings)}
    named |= {words.meaning(name): k for k, name in enumerate(scale.levels)}
    if scale.meanings:
        named |= {
            words.plain(text): len(scale.levels) - 1 for text in texts if grades.is_death(text)
        }
    found: dict[str, int] = {}
    for text in texts:
        number = None if grades.is_range(text) else grades.number_in(text)
        bare = words.uncoded(text)
        forms = (
            words.meaning(text),
            words.meaning(str(number)),
            words.meaning(bare),
            words.plain(bare),
        )
        if places := [named[form] for form in forms if form in named]:
            found[text] = places[0]
    return found


def _name(text: str) -> str:
    return shortened(" ".join(text.replace(";", ",").split()), _LONGEST)


def _as_placed(places: dict[str, int]) -> _Found:
    """Labels in one place are one level, and a place without any is none."""
    used = sorted(set(places.values()))
    are_distinct = len({words.uncoded(text).casefold() for text in places}) == len(places)
    short = {text: words.uncoded(text) if are_distinct else text for text in places}
    names = (_name(" or ".join(short[t] for t in places if places[t] == place)) for place in used)
    return OrderedScale(tuple(names)), {text: used.index(place) for text, place in places.items()}


def _found(report: ImportReport, header: str, texts: list[str], codes: Mapping[str, str]) -> _Found:
    """By a ready-made scale, by the words, or by the numbers. With none, the scale is empty."""
    numbers = {text: grades.number_in(codes.get(text, text)) for text in texts}
    present = {number for number in numbers.values() if number is not None}
    odd = [t for t, n in numbers.items() if n and words.is_code(str(n)) and n - 1 not in present]
    usual = [text for text in texts if text not in odd]  # a 9 or a 99 may mean “not known”
    for scale in filter(None, map(grades.ready_made, (header, *texts[:1]))):
        if set(known := _among(scale, texts)) >= set(usual):
            return scale, known
    if usual and (ranks := grades.ranks(usual)):
        rungs, best = dict(zip(usual, ranks, strict=True)), grades.best_end(header, usual)
        least, most = (f"“{end(usual, key=rungs.__getitem__)}”" for end in (min, max))
        if best == "highest" or not (best or _is_lowest_best(report, header, least, most, "")):
            rungs = {text: -rung for text, rung in rungs.items()}
        return _as_placed(rungs)
    deaths = [text for text in usual if grades.is_death(text)]
    by_number = {text: number for text in usual if (number := numbers[text]) is not None}
    if len(set(by_number.values())) < 2 or {*by_number, *deaths} != set(usual):
        return OrderedScale(()), {}
    low, high = min(by_number.values()), max(by_number.values())
    ends = {by_number.get(text) for text in deaths}
    default = "lowest" if high in ends else "highest" * (low in ends)
    sign = 1 if _is_lowest_best(report, header, low, high, default) else -1
    by_number = {text: sign * number for text, number in by_number.items()}
    low, high = sorted((sign * low, sign * high))
    if all(map(grades.is_bare_number, usual)) and high - low < min(MOST_LEVELS, 2 * len(usual)):
        names = tuple(str(sign * number) for number in range(low, high + 1))  # none is skipped
        return OrderedScale(names), {text: number - low for text, number in by_number.items()}
    return _as_placed(dict.fromkeys(deaths, high + 1) | by_number)


def _is_lowest_best(
    report: ImportReport, header: str, low: int | str, high: int | str, default: str
) -> bool:
    options = {"lowest": f"{low}, the lowest", "highest": f"{high}, the highest"}
    doubt = f"“{header}” runs from {low} to {high}. Which end is the best outcome?"
    return report.settle(BEST, "The best is", options, default, doubt) == "lowest"


def scale_column(table: SheetTable) -> int | None:
    """The column that is plainly an ordered outcome, and not the same at baseline."""
    found = [
        index
        for index, header in enumerate(table.headers[:300])
        if grades.seem_ordered(header, table.sample(index)) and not pairs.is_baseline(header)
    ]
    named = [i for i in found if grades.ready_made(table.headers[i]) or _is_outcome(table, i)]
    if not named and any(_is_outcome(table, index) for index in range(len(table.headers))):
        return None  # it is a predictor beside the outcome
    return (named or found)[-1] if found else None


def _is_outcome(table: SheetTable, index: int) -> bool:
    return english(table.headers[index]) == "outcome"
