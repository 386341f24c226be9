"""`bayesdesk new`: make a project from a spreadsheet."""

import dataclasses
import gc
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from bayesdesk import kinds
from bayesdesk.analysis.kind import Kind
from bayesdesk.blocks.fields import Field
from bayesdesk.commands import about_file
from bayesdesk.editing import check
from bayesdesk.errors import InputError
from bayesdesk.importing import merging, questions
from bayesdesk.importing.formats.files import open_sheets
from bayesdesk.importing.formats.sheet import Sheet
from bayesdesk.importing.formats.text import SEPARATORS
from bayesdesk.importing.importer import reader_for
from bayesdesk.importing.reader import Reader, Settings
from bayesdesk.importing.reading import SheetReading
from bayesdesk.importing.report import Question, SheetChoices, option
from bayesdesk.importing.roles import PREDICTOR
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.units import counted
from bayesdesk.project import file
from bayesdesk.project.values import Project

_TITLE = Field(("title",), "Title", "text")


def describe(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("kind", choices=kinds.TYPES, metavar="KIND", help=", ".join(kinds.TYPES))
    add("--data", type=Path, required=True, metavar="FILE", help="CSV, xlsx, xls, ods, sav or dta")
    add("-o", "--output", type=Path, required=True, metavar="PROJECT", help="the file to write")
    for flag, form, help in (
        ("--column", "ROLE=HEADER", "which column holds what: events=Deaths, predictor=age, n=#3"),
        ("--value", "ROLE=TEXT", "what a label means, or an answer: event=died, dates=day_first"),
        ("--set", "OPTION=VALUE", "an option of the kind: measure=hazard_ratio"),
    ):
        add(flag, action="append", default=[], metavar=form, help=help)
    add("--sheet", default="", metavar="NAME", help="which sheet of a workbook")
    add("--encoding", default="", help="of text that is not UTF-8, UTF-16 or Western: cp1250")
    add("--separator", default="", choices=SEPARATORS, help="if it is not found correctly")


def run(options: Namespace) -> None:
    settings, choices = _pairs(options.set, "--set"), _choices(options)
    title = options.data.stem.encode(errors="surrogateescape").decode(errors="replace")
    kind = kinds.kind_of(replace(kinds.kind_named(options.kind).new(), title=title))
    choices, first, later = reader_for(kind).from_command_line(choices, settings)
    kind = _with_options(kind, first)
    _check_keys(reader_for(kind), choices)
    choices = dataclasses.replace(choices, options=frozenset(k.split(".")[0] for k, _ in settings))
    if options.output.resolve() == options.data.resolve():
        raise InputError("The project would replace the spreadsheet. Give -o another name.")
    collecting = gc.isenabled()
    gc.disable()  # a sheet is a great many lists, and none of them is garbage
    try:
        with about_file(options.data):
            sheets = open_sheets(options.data, options.encoding, options.separator)
            kind = questions.fitting_layout(sheets, kind, choices)
            reading = _read(sheets, kind, choices, options)
            kind = kinds.kind_of(merging.merge(reading, merging.ADD))
        project = Project((_with_options(kind, later).analysis,))
    finally:
        if collecting:
            gc.enable()

    from bayesdesk.document.saving import write_atomically  # bad input need not wait for Qt

    write_atomically(options.output, file.encode(project))
    print(*_account(reading), f"Wrote {options.output}.", sep="\n")


def _pairs(texts: list[str], flag: str) -> Settings:
    for text in texts:
        if "=" not in text:
            raise InputError(f"{flag} needs the form NAME=VALUE, not “{text}”.")
    return [(key.strip(), value.strip()) for key, _, value in (t.partition("=") for t in texts)]


def _with_options(kind: Kind[Any], settings: Settings) -> Kind[Any]:
    for key, text in settings:
        fields = {".".join(map(str, field.place)): field for field in (_TITLE, *kind.fields())}
        if key not in fields:
            raise InputError(f"--set: “{key}” is not an option. They are: {', '.join(fields)}.")
        try:
            before = kind.analysis
            kind = kinds.kind_of(kind.with_field(fields[key].place, _option(fields[key], text)))
            check(kind, before)
        except InputError as error:
            raise InputError(f"--set {key}: {error.message}") from None
    return kind


def _option(field: Field, text: str) -> Any:
    if field.form != "choice":
        return field.read(text)
    for value, shown in field.choices:
        if words.plain(text) in (words.plain(str(value)), words.plain(shown)):
            return value
    raise InputError(f"“{text}” is not one of: {', '.join(str(v) for v, _ in field.choices)}.")


def _choices(options: Namespace) -> SheetChoices:
    values = defaultdict(list)
    for key, text in _pairs(options.value, "--value"):
        values[key].append(text)
    columns = _pairs(options.column, "--column")
    predictors = tuple(header for role, header in columns if role.casefold() == PREDICTOR)
    return SheetChoices(
        {role: header for role, header in columns if role.casefold() != PREDICTOR},
        {key: tuple(texts) for key, texts in values.items()},
        tuple(filter(None, predictors)) if predictors else None,
    )


def _check_keys(reader: Reader[Any], choices: SheetChoices) -> None:
    for key in choices.values:
        if not reader.knows(key):
            raise InputError(f"--value: “{key}” is not one of: {', '.join(reader.keys())}.")


def _read(
    sheets: list[Sheet], kind: Kind[Any], choices: SheetChoices, options: Namespace
) -> SheetReading:
    reader = reader_for(kind)
    reading = reader.read(_sheet(sheets, options.sheet, kind, choices), choices)
    reader.require_answers_apply(reading)
    problem = _guesses(reading) or reading.problem
    if isinstance(problem, Question):
        raise InputError(f"{problem.message} {problem.remedy}")
    if problem:
        raise problem
    if len(sheets) > 1:
        others = [sheet.name for sheet in sheets if sheet is not reading.sheet]
        reading.report.note(f"Other sheets were not read: {words.quoted(others)}.")
    return reading


def _sheet(sheets: list[Sheet], name: str, kind: Kind[Any], choices: SheetChoices) -> Sheet:
    if name:
        found = [sheet for sheet in sheets if sheet.name.strip().casefold() == name.casefold()]
    else:
        found = questions.sheets_with_data(sheets, kind, choices)
    if len(found) == 1:
        return found[0]
    if not sheets[0].name:
        raise InputError("This is text, which has no sheets. Leave out --sheet.")
    problem = "Several sheets could hold the data" if found else f"No sheet “{name}” has data"
    names = words.quoted([sheet.name for sheet in found or sheets], 40)
    raise InputError(f"{problem}. Give --sheet with one of {names}.")


def _guesses(reading: SheetReading) -> Question | None:
    """The window shows a guess for her to confirm. Here nobody would see it in time."""
    table, found = reading.table, reading.roles
    if not (table and found and found.guessed) or found.lacking:
        return None
    guessed = [role for role in found.found if role in found.guessed]
    options = " ".join(option("column", r, table.reference(found.found[r])) for r in guessed)
    count = found.frequency
    otherwise = f" or --column {count}= if it is not a count" * (count in guessed)
    return Question(
        f"The headers do not show which column is {words.quoted(guessed)}.",
        f"Say so, as in: {options}{otherwise}. {table.in_words()}",
    )


def _account(reading: SheetReading) -> list[str]:
    """What was read from the sheet, in lines of text."""
    table, found, report = reading.table, reading.roles, reading.report
    assert table and found
    size = counted(len(reading.rows), "row")
    lines = [f"Read {reading.sheet.source} into {size} of data: {reading.read_back}."]
    lines += reading.meaning()
    predictors = found.predictors
    for index in sorted({i for role, i in found.found.items() if role not in predictors}):
        used = ", ".join(role for role, each in found.found.items() if each == index)
        lines.append(f"  {used}: “{table.title(index)}” ({report.how.get(index, 'text')})")
    lines += reader_for(reading.kind).about_model(reading)
    if steps := report.settings.get("steps"):
        lines.append(f"One step for {steps.options[steps.value].lower()} (--value steps=…).")
    lines += reading.account()
    lines += reading.not_stored(12)
    return lines + [f"Caution: {caution}" for caution in report.cautions]
