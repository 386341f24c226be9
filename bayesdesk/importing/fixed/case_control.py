"""Recognises a case–control study, and makes its groups the exposed and the unexposed."""

import re
from typing import Any

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.rows import Rows
from bayesdesk.analysis.sheets import FixedColumns, spec_of
from bayesdesk.importing.fixed.options import with_arm_names, with_option
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.vocabulary import words
from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.importing.vocabulary.words import says_case_or_control
from bayesdesk.language.units import counted

_CASE, _CONTROL = re.compile(r"\bcases?\b"), re.compile(r"\bcontrols?\b")


def with_sampling(lines: SheetLines, kind: Kind[Any]) -> Kind[Any]:
    """As a case–control study, if the sheet sets cases against controls."""
    sampling = spec_of(kind).option(kind.analysis, "sampling")
    if not sampling or "sampling" in lines.report.choices.options or not _is_case_control(lines):
        return kind
    if kind.analysis.data and sampling != "case_control":
        lines.report.cautions.append(
            "This sheet sets cases against controls, but the analysis is not a case–control study."
        )
        return kind
    lines.report.note(
        "The sheet sets cases against controls, so it is taken as a case–control study, which "
        "cannot give risks."
    )
    return with_option(kind, "sampling", "case_control")


def _is_case_control(lines: SheetLines) -> bool:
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


def _lists_cases_and_controls(lines: SheetLines, role: str) -> bool:
    firsts = lines.table.sample(lines.origins[role])
    if not says_case_or_control([*firsts, "case", "control"]):
        return False  # the top of a long sheet is nearly always enough
    return says_case_or_control([t for t in lines.survey(role).texts if not words.is_missing(t)])


def by_exposure(
    rows: Rows, lines: SheetLines, kind: Kind[Any], spec: FixedColumns
) -> tuple[Rows, Kind[Any]]:
    """Transposes a table that has the cases and the controls as its groups."""
    is_case_control = spec.option(kind.analysis, "sampling") == "case_control"
    if not (is_case_control and spec.by_exposure and (arm := _arm_of_cases(lines))):
        return rows, kind
    turned, unknowns = zip(*(spec.by_exposure(row, arm) for row in rows), strict=True)
    what = lines.header(
        next(r for r in ("outcome", "events", "treatment.events") if r in lines.cells)
    )
    lines.report.note(f"The groups are the exposed and the unexposed, by “{what}”.")
    if unknown := sum(unknowns):
        lines.report.cautions.append(f"Left out {counted(unknown, 'patient')} of unknown exposure.")
    return turned, with_arm_names(kind, {"treatment": "exposed", "control": "unexposed"})


def _arm_of_cases(lines: SheetLines) -> str:
    if found := lines.report.labels.get("arm"):
        texts = {each.value: english(each.spellings[0]) for each in found.labels}
    else:
        roles = {arm: f"{arm}.events" for arm in words.ARM_WORDS}
        texts = {arm: english(lines.header(r)) for arm, r in roles.items() if r in lines.cells}
    cases = [arm for arm in words.ARM_WORDS if _CASE.search(texts.get(arm, ""))]
    return cases[0] if len(cases) == 1 and any(map(_CONTROL.search, texts.values())) else ""
