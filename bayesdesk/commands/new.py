"""`bayesdesk new`: make a project from a spreadsheet."""

import gc
import shlex
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from bayesdesk import kinds
from bayesdesk.analyses.checking import check
from bayesdesk.analyses.kind import Kind
from bayesdesk.commands import about_file
from bayesdesk.display.fields import Field
from bayesdesk.errors import InputError
from bayesdesk.importing import importer, merging, roles, words
from bayesdesk.importing.files import open_sheets
from bayesdesk.importing.report import Choices, Question
from bayesdesk.importing.sheet import Sheet
from bayesdesk.importing.text import SEPARATORS
from bayesdesk.project import file
from bayesdesk.project.values import Project

_TITLE = Field(("title",), "Title", "text")


def describe(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("kind", choices=kinds.TYPES, metavar="KIND", help=", ".join(kinds.TYPES))
    add("--data", type=Path, required=True, metavar="FILE", help="CSV, text, xlsx, xls or ods")
    add("-o", "--output", type=Path, required=True, metavar="PROJECT", help="the file to write")
    for option, form, help in (
        ("--column", "ROLE=HEADER", "which column holds what: events=Deaths, outcome=Died, n=#3"),
        ("--value", "ROLE=TEXT", "what a label means, or an answer: event=died, dates=day_first"),
        ("--set", "OPTION=VALUE", "an option of the kind: measure=hazard_ratio"),
    ):
        add(option, action="append", default=[], metavar=form, help=help)
    add("--sheet", default="", metavar="NAME", help="which sheet of a workbook")
    add("--encoding", default="", help="of text that is not UTF-8, UTF-16 or Western: cp1250")
    add("--separator", default="", choices=SEPARATORS, help="if it is not found correctly")


def run(options: Namespace) -> None:
    kind = _new_kind(options.kind, options.data.stem, _pairs(options.set, "--set"))
    choices = _choices(kind, options)
    fixed = [key.partition(".")[0] for key, _ in _pairs(options.set, "--set")]
    if options.output.resolve() == options.data.resolve():
        raise InputError("The project would replace the spreadsheet. Give -o another name.")
    collecting = gc.isenabled()
    gc.disable()  # a sheet is a great many lists, and none of them is garbage
    try:
        with about_file(options.data):
            sheets = open_sheets(options.data, options.encoding, options.separator)
            kind = importer.fitting_layout(sheets, kind, choices, fixed)
            reading = _read(sheets, kind, choices, options)
            project = Project((merging.merge(kind, reading, merging.ADD),))
    finally:
        if collecting:
            gc.enable()

    from bayesdesk.document.saving import write_atomically  # bad input need not wait for Qt

    write_atomically(options.output, file.encode(project))
    print(*_account(reading), f"Wrote {options.output}.", sep="\n")


def _pairs(texts: list[str], option: str) -> list[tuple[str, str]]:
    for text in texts:
        if "=" not in text:
            raise InputError(f"{option} needs the form NAME=VALUE, not “{text}”.")
    return [(key.strip(), value.strip()) for key, _, value in (t.partition("=") for t in texts)]


def _new_kind(name: str, title: str, settings: list[tuple[str, str]]) -> Kind[Any]:
    blank = kinds.kind_named(name).new()
    title = title.encode(errors="surrogateescape").decode(errors="replace")
    kind = kinds.kind_of(replace(blank, title=title))
    for key, text in settings:
        fields = {".".join(map(str, field.place)): field for field in (_TITLE, *kind.fields())}
        if key not in fields:
            raise InputError(f"--set: “{key}” is not an option. They are: {', '.join(fields)}.")
        try:
            kind = kinds.kind_of(kind.with_field(fields[key].place, _option(fields[key], text)))
            check(kind)
        except InputError as error:
            raise InputError(f"--set {key}: {error.message}") from None
    return kind


def _option(field: Field, text: str) -> Any:
    if field.form != "choice":
        return field.read(text)
    for value, _ in field.choices:
        if words.plain(str(value)) == words.plain(text):
            return value
    raise InputError(f"“{text}” is not one of: {', '.join(str(v) for v, _ in field.choices)}.")


def _choices(kind: Kind[Any], options: Namespace) -> Choices:
    columns = [column for layout in roles.offered(kind).values() for column in layout.values()]
    keys = [*dict.fromkeys(key for c in columns for key, _ in c.choices), *importer.SETTINGS]
    values = defaultdict(list)
    for key, text in _pairs(options.value, "--value"):
        if key not in keys:
            raise InputError(f"--value: “{key}” is not one of: {', '.join(keys)}.")
        values[key].append(text)
    said = {key: tuple(texts) for key, texts in values.items()}
    return Choices(dict(_pairs(options.column, "--column")), said)


def _read(
    sheets: list[Sheet], kind: Kind[Any], choices: Choices, options: Namespace
) -> importer.Reading:
    reading = importer.read(_sheet(sheets, options.sheet, kind, choices), kind, choices)
    problem = _guesses(reading) or reading.problem
    if isinstance(problem, Question):
        raise InputError(f"{problem.message} {problem.remedy}")
    if problem:
        raise problem
    if len(sheets) > 1:
        others = [sheet.name for sheet in sheets if sheet is not reading.sheet]
        reading.report.note(f"Other sheets were not read: {words.quoted(others)}.")
    return reading


def _sheet(sheets: list[Sheet], name: str, kind: Kind[Any], choices: Choices) -> Sheet:
    if name:
        found = [sheet for sheet in sheets if sheet.name.strip().casefold() == name.casefold()]
    else:
        found = importer.sheets_with_data(sheets, kind, choices)
    if len(found) == 1:
        return found[0]
    if not sheets[0].name:
        raise InputError("This is text, which has no sheets. Leave out --sheet.")
    problem = "Several sheets could hold the data" if found else f"No sheet “{name}” has data"
    names = words.quoted([sheet.name for sheet in found or sheets], 40)
    raise InputError(f"{problem}. Give --sheet with one of {names}.")


def _guesses(reading: importer.Reading) -> Question | None:
    """The window shows a guess for her to confirm. Here nobody would see it in time."""
    table, found = reading.table, reading.roles
    if not (table and found and found.guessed) or found.lacking:
        return None
    guessed = [role for role in found.found if role in found.guessed]
    options = " ".join(
        "--column " + shlex.quote(f"{role}={table.reference(found.found[role])}")
        for role in guessed
    )
    otherwise = " or --column count= if it is not a count" if "count" in guessed else ""
    return Question(
        f"The headers do not show which column is {words.quoted(guessed)}.",
        f"Say so, as in: {options}{otherwise}. {roles.headers_in_words(table)}",
    )


def _account(reading: importer.Reading) -> list[str]:
    table, found, report = reading.table, reading.roles, reading.report
    assert table and found
    size = words.counted(len(reading.rows), "row")
    lines = [f"Read {reading.sheet.source} into {size} of data: {reading.read_back}."]
    for index in sorted(set(found.found.values())):
        used = ", ".join(role for role, each in found.found.items() if each == index)
        lines.append(f"  {used}: “{table.title(index)}” ({report.how[index]})")
    if steps := report.settings.get("steps"):
        lines.append(f"One step for {steps.options[steps.value].lower()} (--value steps=…).")
    lines += reading.account()
    if unused := reading.unused():
        lines.append(f"Not stored: {words.quoted(unused, 12)}.")
    return lines + [f"Caution: {caution}" for caution in report.cautions]
