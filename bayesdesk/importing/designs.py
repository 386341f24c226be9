"""Recognises a study's design from its sheet: case–control, before and after, or time to event."""

import re
from itertools import permutations
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.rows import Rows
from bayesdesk.importing.layout import Table
from bayesdesk.importing.lines import Lines
from bayesdesk.importing.vocabulary import words
from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.language.units import counted

_CASE, _CONTROL = re.compile(r"\bcases?\b"), re.compile(r"\bcontrols?\b")
_FIRST = re.compile(r"\b(before|initial|start|admission|bl|(t|weeks|days|months|visit) 0)\b")
_LATER = re.compile(
    r"\b(after|final|end|discharge|follow ?up|fu|(t|weeks|days|months|visit) [1-9]\d*|"
    r"\d+ (weeks|days|months))\b"
)
_TIME = re.compile(
    r"\b(time|futime|survival|surv|os|pfs|dfs|tte)\b|\b(days|weeks|months|years) to\b"
)
_DURATION = re.compile(r"\b(days|weeks|months|years|follow ?up)\b")
_STATUS = re.compile(r"\b(status|fustat|event|delta|dead|died|death)$")
_CENSORED = re.compile(r"\b(cens|censor\w*|cnsr|zens\w*|censur\w*)\b")


def says_case_or_control(labels: list[str]) -> bool:
    found = {english(words.uncoded(label)).removesuffix("s") for label in set(labels)}
    return found == {"case", "control"}


def with_sampling(lines: Lines, kind: Kind[Any]) -> Kind[Any]:
    """As a case–control study, if the sheet sets cases against controls."""
    has_option = any(field.place == ("sampling",) for field in kind.fields())
    if not has_option or "sampling" in lines.report.choices.options or not _is_case_control(lines):
        return kind
    if kind.analysis.data and kind.analysis.sampling != "case_control":
        lines.report.cautions.append(
            "This sheet sets cases against controls, but the analysis is not a case–control study."
        )
        return kind
    lines.report.note(
        "The sheet sets cases against controls, so it is taken as a case–control study, which "
        "cannot give risks."
    )
    return type(kind)(kind.with_field(("sampling",), "case_control"))


def _is_case_control(lines: Lines) -> bool:
    """“Control cases” beside “Treatment cases” is a trial: both words must take the same place."""
    headers = {english(lines.header(role)) for role in lines.cells}
    with_cases = {_CASE.sub("*", each) for each in headers if _CASE.search(each)}
    if with_cases & {_CONTROL.sub("*", each) for each in headers if _CONTROL.search(each)}:
        return True
    return any(
        _lists_cases_and_controls(lines, role)
        or re.fullmatch(r"case (or )?control( status)?", english(lines.header(role)))
        for role in ("arm", "outcome")
        if role in lines.cells and lines.roles.offered[role].form == "choice"
    )


def _lists_cases_and_controls(lines: Lines, role: str) -> bool:
    firsts = lines.table.sample(lines.origins[role])
    if not says_case_or_control([*firsts, "case", "control"]):
        return False  # the top of a long sheet is nearly always enough
    return says_case_or_control([t for t in lines.survey(role).texts if not words.is_missing(t)])


def by_exposure(rows: Rows, lines: Lines, kind: Kind[Any]) -> tuple[Rows, Kind[Any]]:
    """A case–control study's groups are the exposed and the rest, and its events are the cases.

    A table that has the cases and the controls as its groups is transposed.
    """
    arm = _arm_of_cases(lines) if getattr(kind.analysis, "sampling", "") == "case_control" else ""
    if not arm:
        return rows, kind
    turned, unknown = [], 0
    row: Any
    for row in rows:
        cases, controls = (row.treatment, row.control)[:: 1 if arm == "treatment" else -1]
        exposed, others = cases.events + controls.events, cases.n - cases.events
        treatment = replace(cases, n=exposed, missing=0)
        control = replace(cases, events=others, n=cases.n + controls.n - exposed, missing=0)
        turned.append(replace(row, treatment=treatment, control=control))
        unknown += cases.missing + controls.missing
    what = lines.header(
        next(r for r in ("outcome", "events", "treatment.events") if r in lines.cells)
    )
    lines.report.note(f"The groups are the exposed and the unexposed, by “{what}”.")
    if unknown:
        lines.report.cautions.append(f"Left out {counted(unknown, 'patient')} of unknown exposure.")
    names = {"treatment_name": "exposed", "control_name": "unexposed"}
    names = {key: getattr(kind.analysis, key) or name for key, name in names.items()}
    return tuple(turned), type(kind)(replace(kind.analysis, **names))


def _arm_of_cases(lines: Lines) -> str:
    if found := lines.report.labels.get("arm"):
        texts = {each.value: english(each.spellings[0]) for each in found.labels}
    else:
        roles = {arm: f"{arm}.events" for arm in words.ARM_WORDS}
        texts = {arm: english(lines.header(r)) for arm, r in roles.items() if r in lines.cells}
    cases = [arm for arm in words.ARM_WORDS if _CASE.search(texts.get(arm, ""))]
    return cases[0] if len(cases) == 1 and any(map(_CONTROL.search, texts.values())) else ""


def time_to_event(table: Table) -> str:
    """Why no question fits, if the sheet has a time and says whether it ended in the event."""
    headers = list(map(english, table.headers))
    for time, status in permutations(_matching(table, _TIME, _DURATION, _STATUS, _CENSORED), 2):
        labels = set(table.sample(status))
        if not (_is_measured(table, time) and 0 < len(labels) <= 3):
            continue
        is_censored = any(map(_CENSORED.search, map(english, (headers[status], *labels))))
        is_timed = _TIME.search(headers[time]) and _STATUS.search(headers[status])
        is_status = _DURATION.search(headers[time]) and headers[status] == "status"
        if is_timed or is_status or (is_censored and "age" not in headers[time].split()):
            return (
                f"“{table.title(time)}” and “{table.title(status)}” are times to an event, some "
                "cut short by the end of follow-up, and there is no survival analysis. If the risk "
                "is steady over time, they can be taken as rates."
            )
    return ""


def before_and_after(table: Table) -> str:
    """Why no question fits, if two columns measure the same thing at two times."""
    for first, later in permutations(_matching(table, _FIRST, _LATER), 2):
        one, other = english(table.headers[first]), english(table.headers[later])
        same = _FIRST.sub("", one).split() == _LATER.sub("", other).split()
        are_paired = same and _FIRST.search(one) and _LATER.search(other)
        if are_paired and _is_measured(table, first) and _is_measured(table, later):
            return (
                f"“{table.title(first)}” and “{table.title(later)}” measure the same patients "
                "before and after. Work out each patient's change in the sheet, and ask about its "
                "mean."
            )
    return ""


def _matching(table: Table, *patterns: re.Pattern[str]) -> list[int]:
    found = (
        index
        for index, header in enumerate(table.headers)
        if any(p.search(english(header)) for p in patterns) or english(header) == "outcome"
    )
    return list(found)[:40]


def _is_measured(table: Table, index: int) -> bool:
    cells = table.sample(index)
    return words.mostly(words.is_figure, cells) and len(set(cells)) > 2
