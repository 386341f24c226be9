"""Rows of data from a table in which each line is a batch, or one arm of a batch."""

import re
from collections import Counter, defaultdict
from typing import Any

from bayesdesk.analysis import rows as row_tools
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.sheets import spec_of
from bayesdesk.errors import InputError
from bayesdesk.importing.fixed import steps
from bayesdesk.importing.fixed.options import arms_of
from bayesdesk.importing.fixed.steps import Step
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.report import Setting
from bayesdesk.importing.values import columns, compound
from bayesdesk.importing.vocabulary import words
from bayesdesk.progress import Progress, share

_INCOMPLETE = {"missing": "Unknown: do not count it", "zero": "Zero"}
_COUNTS = {"new": "New in each row", "running": "Running totals"}
_RUNNING = re.compile(r"\b(cum|cumul\w*|running|so far|to date|ytd)\b")
_LEVEL = re.compile(
    r"(?<![\d.])([5-9]\d(?:[.,]\d+)?)\s*(?:%|ci\b)|(?:ci|lower|low|lcl)\W?([5-9]\d)\b"
)


def read_batches(
    lines: SheetLines, kind: Kind[Any], before: row_tools.Rows, progress: Progress
) -> row_tools.Rows:
    """`before` is the data that will come before these rows."""
    offered = lines.roles.offered
    _add_level(lines)
    values: dict[str, list[Any]] = {}
    for done, role in enumerate(lines.cells):
        progress(0.4 * done / len(lines.cells))
        values[role] = steps.read_arms(lines, kind) if role == "arm" else columns.read(lines, role)
    columns.add_non_events(lines, values)
    _check_shares(lines, values)
    arms = values.pop("arm", None)
    groups = defaultdict(list)  # the roles of each arm; or of the whole row, under ()
    for role in values:
        if offered[role].is_numeric:
            groups[offered[role].place[:-1]].append(role)
    names = [role for role in values if not offered[role].is_numeric]
    found: list[Step] = []
    waiting: dict[Any, Step] = {}
    for index in range(len(lines.numbers)):
        if index % 4000 == 0:
            progress(0.4 + 0.3 * index / len(lines.numbers))
        fields = {role: values[role][index] for role in names if values[role][index] is not None}
        figures: dict[str, Any] = {}
        for place, roles in groups.items():
            if part := _part(lines, index, {role: values[role][index] for role in roles}):
                figures |= {str(place[0]): part} if place else part
        if not figures or (arms and arms[index] is None):
            reason = "with no group" if figures else "with figures that are not known"
            lines.report.left_out[lines.numbers[index]] = reason
        elif arms:
            arm = "treatment" if arms[index] else "control"
            _add_arm(found, waiting, Step(index, fields), arm, figures)
        else:
            found.append(Step(index, fields | figures))
    _drop_padding(found, lines)
    compares = arms_of(kind) and "estimate" not in lines.cells and not lines.table.is_exported
    if compares and spec_of(kind).row_type.separate:
        found = _with_both_arms(found, lines)
    _list_levels(found, kind)
    return _as_new_counts(lines, kind, found, before, share(progress, 0.7, 1))


def _add_level(lines: SheetLines) -> None:
    """A 90% interval taken for 95% would overstate the evidence, so the header is read for it."""
    if "level" not in lines.roles.offered or not any(lines.cells.get("lower", ())):
        return
    stated = _LEVEL.search(lines.header("lower").casefold())
    level = lines.report.choices.one("level") or (stated[1] or stated[2] if stated else "95")
    cells = lines.cells.setdefault("level", [""] * len(lines.numbers))
    lines.origins.setdefault("level", lines.origins["lower"])
    if not all(cells):
        options = {each: f"{each}%" for each in sorted({"80", "90", "95", "99", level.rstrip("%")})}
        lines.report.settings["level"] = Setting("The intervals are", options, level.rstrip("%"))
        lines.report.note(f"The intervals are taken to be {level.rstrip('%')}% intervals.")
        cells[:] = [cell or level.replace(",", ".") for cell in cells]


def _check_shares(lines: SheetLines, values: dict[str, list[Any]]) -> None:
    """A printed percentage that its count does not give shows a slip, or another denominator."""
    offered = lines.roles.offered
    for role, shares in lines.shares.items():
        size = compound.sibling(offered[role], offered, "n")
        if offered[role].place[-1] != "events" or size not in values:
            continue
        for number, events, n in zip(lines.numbers, values[role], values[size], strict=True):
            text = shares.get(number, "").replace(",", ".").replace("·", ".")
            if n and events is not None and re.fullmatch(r"\d*\.?\d+", text):
                last_digit = 10.0 ** -len(text.partition(".")[2])
                if abs(100 * events / n - float(text)) > last_digit:
                    lines.report.cautions.append(
                        f"Row {number:,} prints {text}%, but {events:,} of {n:,} is "
                        f"{events / n:.1%}. The counts were used."
                    )
                    break


def _part(lines: SheetLines, index: int, values: dict[str, Any]) -> dict[str, Any]:
    """One arm's fields in one line. Empty if nothing is known of it."""
    offered = lines.roles.offered
    part = {str(offered[r].place[-1]): value for r, value in values.items() if value is not None}
    if len(part) == len(values):
        return part
    lead = offered[next(iter(values))]
    can_count_missing = compound.sibling(lead, offered, "missing")
    if len(values) == 1 and lead.form == "numbers" and can_count_missing:
        return {"missing": 1}
    lacking = [role for role, value in values.items() if value is None and offered[role].required]
    if not part.keys() - {"level"}:
        if lead.place[:-1]:
            lines.report.note(f"Some rows have no figures for {lead.group}.")
        return {}
    if not lacking:
        return part
    if not all(offered[role].adds_up or offered[role].place[-1] == "events" for role in lacking):
        if all(lines.cells[role][index] and offered[role].group for role in lacking):
            return {}  # such as NA: this study did not report it
        lines.refuse(index, lacking[0], "A number is needed.")
    text = lines.cells[lacking[0]][index]
    doubt = (
        f"{lines.where(index, lacking[0])} {f'says “{text}”' if text else 'is blank'}. "
        "Is that an unknown number, or zero?"
    )
    # “Pending” is no zero, and its patients can be counted as missing. A blank or dash may be one.
    default = "missing" if can_count_missing and "n" in part and re.search(r"\w", text) else ""
    if lines.report.settle("blank", "A blank count is", _INCOMPLETE, default, doubt) == "zero":
        return part | {str(offered[role].place[-1]): 0 for role in lacking}
    if can_count_missing and part.get("n"):
        lines.report.note(
            f"Where the events are {words.quoted([text])}, the patients count as missing."
        )
        return dict.fromkeys(("events", "n"), 0) | {"missing": part["n"] + part.get("missing", 0)}
    lines.report.note("Where a count is unknown, that group's other figures are not used.")
    return {}


def _add_arm(
    found: list[Step], waiting: dict[Any, Step], step: Step, arm: str, figures: dict[str, Any]
) -> None:
    """The two arms of a batch have the same label and date; or are neighbours, with none repeated.

    `waiting` holds the steps that have one arm so far, by their label and date.
    """
    key = step.fields.get("label"), step.fields.get("date")
    own = waiting.pop(key, None) if any(key) else None
    if own is None and found:
        same = all(found[-1].fields.get(name) == x for name, x in step.fields.items() if x)
        own = found[-1] if same else None
    if own is None or arm in own.fields:
        found.append(own := step)
        waiting[key] = step
    own.fields[arm] = figures


def _with_both_arms(found: list[Step], lines: SheetLines) -> list[Step]:
    """A study with one arm has nothing to compare. Nor has the third line of a study."""
    labels = Counter(step.fields.get("label") for step in found)
    for step in (step for step in found if not step.fields.keys() >= set(words.ARM_WORDS)):
        if (label := step.fields.get("label")) and labels[label] > 1 and "arm" in lines.cells:
            message = f"“{label}” has more than two arms. Keep two, or combine them in the sheet."
            lines.refuse(step.line, "arm", message)
        lines.report.left_out[lines.numbers[step.line]] = "with figures for only one group"
    return [step for step in found if lines.numbers[step.line] not in lines.report.left_out]


def _drop_padding(found: list[Step], lines: SheetLines) -> None:
    """Of two columns of raw values one may be shorter, and the blanks below it are nobody."""
    for role, cells in lines.cells.items():
        column = lines.roles.offered[role]
        if column.form == "numbers" and len(column.place) > 1:
            for step in reversed(found):
                if cells[step.line] or step.fields.get(str(column.place[0])) != {"missing": 1}:
                    break
                del step.fields[str(column.place[0])]


def _list_levels(found: list[Step], kind: Kind[Any]) -> None:
    """Columns such as treatment.0 and treatment.1 are stored as one list of counts."""
    levels = Counter(str(c.place[0]) for c in kind.columns() if isinstance(c.place[-1], int))
    for name, size in levels.items():
        for step in (step for step in found if name in step.fields):
            step.fields[name] = [step.fields[name].get(str(level), 0) for level in range(size)]


def _as_new_counts(
    lines: SheetLines,
    kind: Kind[Any],
    found: list[Step],
    before: row_tools.Rows,
    progress: Progress,
) -> row_tools.Rows:
    own, report = kind.columns(), lines.report
    rows = steps.to_rows(found, lines, kind, progress)
    summed = [role for role in lines.cells if lines.roles.offered[role].adds_up]
    if not summed:
        if report.choices.one("counts") not in ("", "new"):
            raise InputError("These figures do not add up, so they cannot be running totals.")
        return rows
    named = [h for h in map(lines.header, summed) if _RUNNING.search(words.plain(h))]
    options = _COUNTS | ({"continued": "Running totals, with the earlier rows"} if before else {})
    doubt = f"{words.quoted(named[:1])} may hold running totals, which must not be added up."
    counts = report.settle("counts", "The counts are", options, "" if named else "new", doubt)
    days = [row.date or "" for row in rows]
    step = -1 if all(days) and days == sorted(days, reverse=True) != sorted(days) else 1
    if counts == "new":
        if not (lines.has_total or report.choices.one("counts")) and row_tools.never_fall(
            rows[::step], own
        ):
            report.cautions.append("The counts never fall: check that they are not running totals.")
        return rows
    earlier, found = before if counts == "continued" else (), found[::step]
    try:
        rows = row_tools.from_running_totals(rows[::step], own, earlier)
    except InputError as error:
        role = ".".join(map(str, error.place[2:]))
        lines.refuse(found[int(error.place[1]) - len(earlier)].line, role, error.message)
    steps.check_rows(rows, found, lines, kind, "Since the row before it: ")
    report.note("The running totals were turned into what each row adds.")
    return rows
