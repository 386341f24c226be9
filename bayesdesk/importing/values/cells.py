"""Takes the cells in use out of a table, each holding one figure as it was meant.

A file's merges, value labels and percentages can be applied only once the roles are known.
"""

import re

from bayesdesk.errors import InputError
from bayesdesk.importing.formats.sheet import UNCALCULATED
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.report import ImportReport, Question
from bayesdesk.importing.roles import PREFIX, Roles
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.values import compound
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.reading import is_number, without_apostrophe

_SPREADS = {"sd": "Standard deviations", "se": "Standard errors"}


def lines_of(table: SheetTable, roles: Roles, report: ImportReport) -> SheetLines:
    """The cells of each role, with those such as 44/124 shared out among several."""
    lines = SheetLines(table, roles, report, list(table.numbers), {}, {}, {}, list(table.lines))
    owners: dict[int, str] = {}
    cells_at = lines.fetched = table.columns({0, *roles.found.values()})  # the first names a row
    for role, index in roles.found.items():  # a column's own role comes before those it fills
        column, owner = roles.offered[role], roles.offered[owners.setdefault(index, role)]
        if owner is column or not (column.is_numeric and owner.is_numeric):
            lines.cells[role], lines.origins[role] = list(cells_at[index]), index
    for role in lines.cells:
        _refuse_formulas(lines, role)
        _carry_merged_figures(lines, role)
        if roles.is_measured(role, lines.header(role), report.choices):
            _use_codes(lines, role)
            if not roles.keeps_percent_sign:
                _drop_percent_signs(lines, role)
    for role, cells in lines.cells.items():
        if roles.offered[role].form == "numbers":  # an exported list may start with a minus
            cells[:] = map(without_apostrophe, cells)
    if roles.layout != "patient":
        for role in [role for role in lines.cells if roles.offered[role].is_numeric]:
            _split(lines, role)
    for role, index in roles.found.items():
        if role not in lines.cells:
            raise Question(
                f"“{table.title(index)}” cannot be both {owners[index]} and {role}.",
                "Give each a column of its own.",
            )
    return lines


def _refuse_formulas(lines: SheetLines, role: str) -> None:
    if lines.table.sheet.notes and UNCALCULATED in lines.cells[role]:
        raise InputError(
            f"{lines.where(lines.cells[role].index(UNCALCULATED), role)}: this formula has never "
            "been calculated, so the file holds no result for it. Open the file in a spreadsheet "
            "program, have it recalculate, and save it."
        )


def _carry_merged_figures(lines: SheetLines, role: str) -> None:
    """An arm, year or dose belongs to each of its rows. A result would be counted again."""
    merged = lines.table.sheet.merged.get(lines.origins[role])
    if merged and (role.startswith(PREFIX) or not lines.roles.offered[role].is_numeric):
        lines.cells[role][:] = map(merged.get, lines.numbers, lines.cells[role])


def _use_codes(lines: SheetLines, role: str) -> None:
    """A labelled score, wanted as a measurement. A label that is a number is the measurement."""
    codes = lines.table.sheet.codes.get(lines.origins[role], {})
    codes = {label: code for label, code in codes.items() if not words.is_missing(label)}
    if len(codes) > 2 and not any(map(is_number, codes)):
        lines.rewrite(role, codes)
        label = min(codes, key=codes.__getitem__)
        lines.report.note(
            f"“{lines.header(role)}” is read as the numbers behind its labels, such as "
            f"{codes[label].replace('·', '.')} for “{label}”."
        )


def _drop_percent_signs(lines: SheetLines, role: str) -> None:
    """A measurement of 6.5% is 6.5."""
    if "%" not in "".join(lines.cells[role]):
        return
    texts = dict.fromkeys(lines.cells[role])
    bare = {t: t[:-1].rstrip() for t in texts if t.endswith("%") and is_number(t[:-1])}
    if bare and (plain := next(filter(is_number, texts), "")):
        message = f"“{plain.replace('·', '.')}” has no % sign, unlike others in its column."
        lines.refuse(lines.cells[role].index(plain), role, message)
    if bare:
        lines.rewrite(role, bare)
        example = next(iter(bare.values())).replace("·", ".")
        lines.report.note(f"“{lines.header(role)}” is in percent: {example}% is read as {example}.")


def _split(lines: SheetLines, role: str) -> None:
    """Share out the figures of cells like 44/124 (35%) among their roles."""
    offered, cells = lines.roles.offered, lines.cells[role]
    column = offered[role]

    def cells_of(other: str) -> list[str]:
        lines.origins.setdefault(other, lines.origins[role])
        return lines.cells.setdefault(other, [""] * len(cells))

    split = {text: parts for text in set(cells) if (parts := compound.parts(column, text))}
    for index, text in enumerate(list(cells) if split else ()):
        for key, part in split.get(text, {}).items():
            if key == "share":
                lines.shares.setdefault(role, {})[lines.numbers[index]] = part
                continue
            keys = {"size": ("n", "exposure")}.get(key, (key,))
            keys = (_spread(lines, role),) if key == "spread" else keys
            other = compound.sibling(column, offered, *keys)
            if other is None:
                lines.refuse(index, role, f"“{text}” is not a number.")
            there = cells_of(other)[index]
            if other != role and there and re.sub(r"\D", "", there) != re.sub(r"\D", "", part):
                lines.refuse(index, role, f"“{text}” disagrees with “{there}” in the same row.")
            cells_of(other)[index] = part
    if split:
        lines.tell(role, "several figures in each cell")
    size = compound.size_in_header(lines.header(role)) if column.place[-1] in compound.LEADS else ""
    other = compound.sibling(column, offered, "n")
    if size and other and lines.roles.found.get(other) == lines.origins[role]:
        if not any(cells_of(other)) and sum(map(words.is_figure, cells)) > 1:
            raise Question(
                f"“{lines.header(role)}” gives one number of patients for several rows, which "
                "would count the same patients again in each. Keep the one row that you need.",
                "Leave the others out with --value skip=ROW.",
            )
        if not any(cells_of(other)):
            cells_of(other)[:] = [size if cell else "" for cell in cells]


def _spread(lines: SheetLines, role: str) -> str:
    """Taking an SE for an SD would make the data seem far more certain than they are."""
    header = set(words.plain(lines.header(role)).split())
    stated = "se" if header & {"se", "sem"} else "sd" if "sd" in header else ""
    doubt = f"The second figures in “{lines.header(role)}” could be SDs or standard errors."
    return lines.report.settle("spread", "After each mean", _SPREADS, stated, doubt)
