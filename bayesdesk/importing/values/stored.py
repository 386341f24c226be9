"""Applies a file's formulas, merges, value labels and percentages, once the roles are known."""

from typing import TYPE_CHECKING

from bayesdesk.errors import InputError
from bayesdesk.importing.predictors.headers import PREFIX
from bayesdesk.importing.readers.sheet import UNCALCULATED
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.reading import is_number

if TYPE_CHECKING:
    from bayesdesk.importing.lines import Lines

_MEASURED = ("outcome", "values", "mean", "sd")


def read_as_meant(lines: "Lines") -> None:
    for role in lines.cells:
        _refuse_formulas(lines, role)
        _carry_merged_figures(lines, role)
        if _is_measured(lines, role):
            _use_codes(lines, role)
            _drop_percent_signs(lines, role)


def _is_measured(lines: "Lines", role: str) -> bool:
    """Whether the role is known to be an amount on her own scale: not a count, ratio or share."""
    column, said = lines.roles.offered[role], lines.report.choices
    if role.startswith(PREFIX):
        return lines.header(role) in said.all("numbers")
    if role == "y":
        return said.one("outcome") == "continuous"
    return column.form in ("number", "numbers") and column.place[-1] in _MEASURED


def _refuse_formulas(lines: "Lines", role: str) -> None:
    if lines.table.sheet.notes and UNCALCULATED in lines.cells[role]:
        raise InputError(
            f"{lines.where(lines.cells[role].index(UNCALCULATED), role)}: this formula has never "
            "been calculated, so the file holds no result for it. Open the file in a spreadsheet "
            "program, have it recalculate, and save it."
        )


def _carry_merged_figures(lines: "Lines", role: str) -> None:
    """An arm, year or dose belongs to each of its rows. A result would be counted again."""
    merged = lines.table.sheet.merged.get(lines.origins[role])
    if merged and (role.startswith(PREFIX) or not lines.roles.offered[role].is_numeric):
        lines.cells[role][:] = map(merged.get, lines.numbers, lines.cells[role])


def _use_codes(lines: "Lines", role: str) -> None:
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


def _drop_percent_signs(lines: "Lines", role: str) -> None:
    """A measurement of 6.5% is 6.5. A regression keeps the sign as its unit, later."""
    if role == "y" or role.startswith(PREFIX):
        return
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
