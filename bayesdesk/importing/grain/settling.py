"""Settles what one row is: a patient, a visit, an arm of a study, a study, a batch, or not data.

`settle` leaves a line for each patient, batch or arm, and says which it is. Totals are found in
`totals`, repeated patients in `visits` and `same_patients`, and repeated studies in `studies`.
"""

from itertools import compress, pairwise

from bayesdesk.analysis.sheets import RowType
from bayesdesk.importing.formats.sheet import require_rows
from bayesdesk.importing.grain import same_patients, studies, totals, visits
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.roles import ARM, CENTRE, PREFIX
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.units import counted

# Roles that may be written once for many rows
_LABELS = ("label", "factor", "date", ARM.role, CENTRE.role)
_BLANKS = {"down": "The label above it", "none": "Not known"}
_SAMPLE = 200  # lines


def settle(lines: SheetLines, row_type: RowType) -> None:
    """Leaves out the lines that are not data, and says in the report what the rest are."""
    if lines.table.is_exported:
        lines.report.each_row = "Each row is a row of exported data."
    elif lines.roles.layout == "patient" and "events" not in lines.cells:
        _of_patients(lines)
    else:
        _of_batches(lines, row_type)


def _of_patients(lines: SheetLines) -> None:
    outcome = lines.roles.outcome
    totals.drop_from_patients(lines, outcome)
    are_counted = lines.roles.frequency in lines.cells
    key = None if are_counted else visits.patient_column(lines)
    names = None if key is None else visits.names_in(lines, key)
    if key is not None and names and _stands_above_blanks(names):
        names = _carried(lines, names, lines.table.title(key), is_sure=True)
    strays = _strays(lines, outcome, names)
    lines.leave_out(strays, "which is no patient")
    if key is not None and names:
        names = [name for i, name in enumerate(names) if i not in strays] if strays else names
        visits.join(lines, key, names, outcome)
    _carry_labels(lines)
    require_rows(len(lines.numbers))
    what = "several patients who are alike" if are_counted else "a patient"
    lines.report.each_row = lines.report.each_row or f"Each row is {what}."


def _of_batches(lines: SheetLines, row_type: RowType) -> None:
    _carry_labels(lines)
    are_batches = lines.roles.layout != "patient"  # and not patients counted by their predictors
    if are_batches:
        _drop_headings(lines)
    totals.drop_from_batches(lines)
    if "factor" in lines.roles.offered and "factor" not in lines.cells and "label" in lines.cells:
        # A published forest plot has each factor as a heading above its subgroups.
        lines.cells["factor"] = studies.headings(lines)
        lines.origins["factor"] = lines.origins["label"]
    if are_batches and not any(lines.cells.get("factor", ())):  # factors do share their patients
        studies.settle_repeats(lines, row_type.published)
        same_patients.settle(lines)
    part = "one arm of " * (lines.roles.layout == "arm")
    lines.report.each_row = f"Each row is {part}{row_type.noun}."


def _drop_headings(lines: SheetLines) -> None:
    """Headings of sections, and months that are still to come."""
    numeric = {r: cells for r, cells in lines.cells.items() if lines.roles.offered[r].is_numeric}
    if any(lines.roles.offered[role].form == "numbers" for role in numeric) and len(numeric) < 3:
        return  # a blank among raw values is a patient whose value is missing
    empty = [i for i, cells in enumerate(zip(*numeric.values(), strict=True)) if not any(cells)]
    lines.leave_out(empty, "with no figures")


def _strays(lines: SheetLines, outcome: str, names: list[str] | None) -> set[int]:
    """The lines with nothing that patients have, such as part of a key beside the table."""
    if "" not in lines.cells[outcome]:
        return set()
    top = lines.raw[:_SAMPLE]
    headed = [
        i for i, header in enumerate(lines.table.headers) if header or not lines.table.header_row
    ]
    usual = [i for i in headed if sum(bool(line[i].strip()) for line in top) > len(top) / 2]
    usual += lines.origins.values()
    blanks = compress(range(len(lines.raw)), (not cell for cell in lines.cells[outcome]))
    return {
        index
        for index in blanks
        if not (names and names[index]) and not any(lines.raw[index][i].strip() for i in usual)
    }


def _stands_above_blanks(cells: list[str]) -> bool:
    """Whether most labels have a blank below them, as missing values would seldom arrange."""
    blanks = cells.count("") if "" in cells[:_SAMPLE] else 0
    if not blanks or not cells[0] or blanks < len(cells) / 3:
        return False
    runs = sum(1 for cell, below in pairwise(cells) if cell and not below)
    return runs >= (len(cells) - blanks) / 2 and blanks < len(cells) - 1


def _carry_labels(lines: SheetLines) -> None:
    for role, cells in list(lines.cells.items()):
        if not (role in _LABELS or role.startswith(PREFIX)) or not _stands_above_blanks(cells):
            continue
        written = list(filter(None, cells))
        changes = all(one != other for one, other in pairwise(written))
        is_arm = role == ARM.role or words.names_arms(lines.header(role))
        is_label = is_arm or role in _LABELS
        # A date or a predictor may simply be missing in most rows. An arm may not.
        if not is_arm and not (changes and (is_label or not words.is_figure(written[0]))):
            continue
        headings = [
            index
            for index, line in enumerate(lines.raw)
            if cells[index] and sum(bool(cell.strip()) for cell in line) == 1
        ]
        lines.cells[role][:] = _carried(lines, cells, lines.header(role), changes and is_label)
        if len(headings) == len(written) and "" not in lines.cells[role]:
            lines.leave_out(headings, "a heading")


def _carried(lines: SheetLines, cells: list[str], header: str, is_sure: bool) -> list[str]:
    doubt = (
        f"“{header}” is blank in {counted(cells.count(''), 'row')}. Does each blank mean the "
        "label above it, or is it not known?"
    )
    if lines.report.settle("fill", "A blank label is", _BLANKS, "down" * is_sure, doubt) == "none":
        return cells
    lines.report.note(f"In “{header}”, each blank takes the label above it.")
    above = ""
    return [above := cell or above for cell in cells]
