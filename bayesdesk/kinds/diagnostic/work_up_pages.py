"""The work-up as she types it, in a table of tests; and its steps as figures."""

import dataclasses
import re
from functools import partial
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.scene import rounding_for
from bayesdesk.bedside.figures_given import given_field
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import HANDOUT, Button, Page, Table
from bayesdesk.errors import Place
from bayesdesk.kinds.common.binomial import FLAT
from bayesdesk.kinds.diagnostic.patient import (
    SIGNS,
    Patient,
    interval_of,
    step_name,
    written,
)
from bayesdesk.kinds.diagnostic.stored import (
    FIGURES,
    MAX_TESTS,
    PRE_TEST,
    RATIOS,
    SHARES,
    DiagnosticAnalysis,
    FurtherTest,
)
from bayesdesk.kinds.diagnostic.work_up import Test
from bayesdesk.kinds.diagnostic.work_up_figures import (
    before_and_after,
    dragged,
    nomogram,
    step_by_step,
)
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PERCENT
from bayesdesk.project import paths

OPEN_WORK_UP = Button("Open the work-up", opens="patient")

_HEADINGS = ("Test", "Sensitivity", "Specificity", "LR+", "LR−", "Result")
_HOW = (
    "Type a figure as 85, as a 95% range (80 to 90), or as a study's counts (45 of 50); and a "
    "result as + or -. Leave the next test's result empty. Drag on the nomogram's scales."
)
_FIGURE = "A number, a 95% range such as 80 to 90, or a study's counts such as 45 of 50."
_THRESHOLDS = (
    Field(
        ("test_threshold",), "Test above", "number",
        "Your own threshold: below it you would neither test nor treat.", PERCENT, optional=True,
    ),
    Field(
        ("treat_threshold",), "Treat above", "number",
        "Your own threshold: above it you would treat without more tests.", PERCENT,
        optional=True,
    ),
)  # fmt: skip
_ALIKE = Field(
    ("repeats_alike",), "Repeats alike", "number",
    "0% if repeats of a test are independent, and 100% if they add nothing. Empty gives both.",
    PERCENT, optional=True, placeholder="from 0 to 100",
)  # fmt: skip


def with_patient_entry(
    analysis: DiagnosticAnalysis, place: Place, value: Any
) -> DiagnosticAnalysis:
    """After an entry in the work-up. A test comes with its first entry, and goes with its last."""
    if place[-1] in ("results", "result"):
        value = re.sub("(?i)neg[a-z]*", "-", re.sub("(?i)pos[a-z]*", "+", value))
    if place[0] in RATIOS:  # the priors cannot be about these, so the test becomes a further one
        first = FurtherTest(
            name=analysis.test_name, result=analysis.results, **{str(place[0]): value}
        )
        tests = (first, *analysis.further_tests)
        return replace(analysis, test_name="", results="", further_tests=tests)
    if place[0] != "further_tests":
        return paths.put(analysis, place, value)
    test, key = paths.get(analysis, place[:2]) or FurtherTest(), place[2]
    for these, those in ((SHARES, RATIOS), (RATIOS, SHARES)):
        if key in these and value is not None:  # in place of the others
            test = replace(test, **dict.fromkeys(those))
    test = paths.put(test, place[2:], value)
    return paths.put(analysis, place[:2], None if test == FurtherTest() else test)


def work_up_page(patient: Patient) -> Page:
    analysis = patient.analysis
    help = "Your patient's probability before any test: a number, or a 95% range such as 10 to 30."
    empty = "such as: 15" if "prevalence" in patient.unknown else "the prevalence"
    before = given_field(("pre_test",), "Before testing", help, analysis.pre_test, PRE_TEST, empty)
    repeats = any(each.is_repeat for each in patient.work_up.findings)
    buttons = [Button("Remove last test", _without_last)] * bool(analysis.further_tests)
    buttons += [Button("New patient", _without_patient), HANDOUT] * analysis.has_patient
    return Page(
        nomogram(patient),
        table=_tests_table(patient),
        hint=_HOW,
        fields=(before, *_THRESHOLDS, *[_ALIKE] * (repeats or analysis.repeats_alike is not None)),
        buttons=tuple(buttons),
        pick=partial(dragged, patient),
        pick_name="Drag Nomogram",
        with_timeline=True,
    )


def _without_last(analysis: DiagnosticAnalysis) -> DiagnosticAnalysis:
    return replace(analysis, further_tests=analysis.further_tests[:-1])


def _without_patient(analysis: DiagnosticAnalysis) -> DiagnosticAnalysis:
    """The tests and her thresholds stay, for the next."""
    tests = tuple(replace(each, result="") for each in analysis.further_tests)
    return replace(analysis, pre_test=None, results="", further_tests=tests)


def _tests_table(patient: Patient) -> Table:
    analysis, (first, *further) = patient.analysis, patient.work_up.tests
    is_blank = set(SHARES) <= set(patient.unknown)
    is_unused = is_blank and further and not (analysis.test_name or first.results)
    rows = [] if is_unused else [_first_row(patient, first, is_blank)]
    rows += [_further_row(index, test.stated) for index, test in enumerate(further)]
    if len(further) < MAX_TESTS:
        rows.append(_further_row(len(further), None))
    fields = {(i, j): f for i, row in enumerate(rows) for j, (_, f) in enumerate(row) if f}
    return Table(_HEADINGS, tuple(tuple(text for text, _ in row) for row in rows), fields=fields)


_Cell = tuple[str, Field | None]


def _text_cell(place: Place, label: str, text: str, empty: str) -> _Cell:
    return text, Field(place, label, "text", placeholder=empty)


def _result_cell(place: Place, results: str | None) -> _Cell:
    chain = ["+" if sign == "+" else "−" for sign in results or "" if sign in "+-−–"]
    text = SIGNS[chain[0].replace("−", "-")] if len(chain) == 1 else " ".join(chain)
    return _text_cell(place, "Result", text, "+ or −")


def _figure_cell(place: Place, given: Any) -> _Cell:
    quantity = FIGURES[str(place[-1])]
    field = given_field(place, quantity.short or quantity.label, _FIGURE, given, quantity)
    field = dataclasses.replace(field, counted=not quantity.unit.ratio)
    return field.in_words(given), field


def _first_row(patient: Patient, test: Test, is_blank: bool) -> list[_Cell]:
    """Its figures are the chosen prior's, which any data update."""
    scene, cells = patient.scene, list[_Cell]()
    for name, quantity in FIGURES.items():
        summary = (
            None if set(SHARES) & set(patient.unknown) else scene.prior.summary(name, scene.stop)
        )
        found = rounding_for(summary, quantity).short(summary.median) if summary else ""
        if name in RATIOS:
            cells.append(_figure_cell((name,), None) if is_blank else (found, None))
        elif scene.has_data:
            cells.append((found and f"{found} (data)", None))
        else:
            stated = scene.prior.stated[name]
            place = "priors", scene.index, "beliefs", name
            cells.append(_figure_cell(place, None if stated == FLAT else stated))
    named = _text_cell(("test_name",), "Test", patient.analysis.test_name, "its name")
    return [named, *cells, _result_cell(("results",), test.results)]


def _further_row(index: int, stated: FurtherTest | None) -> list[_Cell]:
    test, place = stated or FurtherTest(), ("further_tests", index)
    return [
        _text_cell((*place, "name"), "Test", test.name, "its name" if stated else "another test"),
        *(_figure_cell((*place, name), getattr(test, name)) for name in FIGURES),
        _result_cell((*place, "result"), test.result),
    ]


def steps_page(patient: Patient) -> Page:
    if not (patient.analysis.has_patient and patient.steps):
        text = "Give a patient under Work-up, and her probability after each result is drawn here."
        return Page(text=text, buttons=(OPEN_WORK_UP,))
    scene, named = patient.scene, [(step_name(each.finding), each) for each in patient.steps]
    named += [
        (f"If {shortened(test.name)} is {word}", outcome)
        for test, outcomes in patient.pending
        for word, outcome in zip(SIGNS.values(), outcomes, strict=True)
    ]
    columns = {
        "Step": [name for name, _ in named],
        "Probability": [written(step) for _, step in named],
        f"{scene.level} interval": [interval_of(scene, step) for _, step in named],
        "Your thresholds": [patient.zone(step) if patient.thresholds else "" for _, step in named],
    }
    columns = {heading: cells for heading, cells in columns.items() if any(cells)}
    rows = tuple(zip(*columns.values(), strict=True))
    ranges = any(len(step.summaries) > 1 for _, step in named)
    return Page(
        step_by_step(patient, labelled=True),
        table=Table(tuple(columns), rows, chosen=len(patient.steps) - 1),
        note="A range runs between repeats that add nothing and independent ones." * ranges,
        table_below=True,
    )


def change_page(patient: Patient) -> Page:
    if patient.waiting_for or not patient.steps:
        text = "Your patient's probability, before testing and after, will be drawn here."
        return Page(text=text, buttons=(OPEN_WORK_UP,))
    return Page(before_and_after(patient))
