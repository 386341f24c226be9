"""Kinds that the importer has never met are read from their declarations alone."""

import dataclasses
import datetime

import pytest
from msgspec.structs import replace

from bayesdesk import kinds
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.sheets import (
    ARM_NAMES,
    FixedColumns,
    FreeColumns,
    Importable,
    OutcomeType,
    PatientSheet,
    RowType,
    Variable,
    Variables,
)
from bayesdesk.blocks.fields import Column
from bayesdesk.errors import InputError
from bayesdesk.importing import export, importer, merging, questions
from bayesdesk.importing.formats import text
from bayesdesk.importing.report import SheetChoices
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.common.patient_sheets import COUNTED
from bayesdesk.language.units import DAYS
from bayesdesk.project.values import Analysis, Row

(EVENT,) = COUNTED.columns
TIME = Column(("time",), "Time", "number", headers=("follow up",))
ARMS = "treatment", "control"


class Stored(Analysis, frozen=True, kw_only=True):
    data: tuple[Row, ...] = ()
    treatment_name: str = ""
    control_name: str = ""
    time_unit: str = "days"


class WithoutModel(Kind, Importable):
    """All that the importer uses of a kind."""

    row = Row

    @classmethod
    def new(cls):
        return Stored(priors=())

    def blank_row(self):
        return self.row()

    def tally(self, row):
        return (1,)

    def fields(self):
        return []

    def check_row(self, row):
        pass

    def read_back(self, start, stop):
        return f"{stop - start} rows"


def without_model(cls):
    cls.__abstractmethods__ = frozenset()
    return cls


def reading_of(kind, content, columns=(), **values):
    kind = kind if isinstance(kind, Kind) else kind(kind.new())
    choices = SheetChoices(dict(columns), {key: (value,) for key, value in values.items()})
    return importer.read(text.split(content), kind, choices)


def read(kind, content, fields, columns=(), **values):
    reading = reading_of(kind, content, columns, **values)
    assert reading.problem is None, reading.problem.message
    return [tuple(getattr(row, name) for name in fields.split()) for row in reading.rows]


# A row for each patient, with a time or two dates


class Followed(Row, frozen=True):
    time: float = 0
    event: bool = False
    treated: bool = False


@without_model
class Survival(WithoutModel):
    row = Followed

    def columns(self):
        either = [
            Column((name,), name, "choice", choices=((name, "Yes"), (f"not_{name}", "No")))
            for name in ("event", "treated")
        ]
        return [dataclasses.replace(TIME, required=True), *either]

    def sheet_spec(self):
        dates = (Column((name,), name, "date") for name in ("start", "end"))
        patients = PatientSheet(
            (TIME, *dates, dataclasses.replace(EVENT, headers=("status",))),
            self._patient,
            alternatives=(("time",), ("start", "end")),
            row_each=True,
            with_arm=True,
        )
        return FixedColumns(
            patients=patients,
            batches=False,
            settles=("time_unit", *ARM_NAMES),
            designs=("time_to_event",),
        )

    def _patient(self, cells):
        own = {role: value for role, (value,) in cells.items()}
        if None in own.values():
            return None
        if "time" not in own:
            start, end = (datetime.date.fromisoformat(own[role]) for role in ("start", "end"))
            if end < start:
                raise InputError("It comes before the start.", "end")
            own["time"] = (end - start).days / DAYS[self.analysis.time_unit]
        return {"time": own["time"], "event": own["outcome"], "treated": own["arm"]}


TIMES = "id,arm,Time (weeks),status\n1,Drug,3,1\n2,Placebo,5,0\n3,Drug,8,0\n4,Placebo,,1\n"
DATES = "arm,start,end,outcome\nDrug,2026-01-01,2026-01-31,yes\nPlacebo,2026-02-01,2026-02-11,no\n"


def test_a_time_or_two_dates():
    assert read(Survival, TIMES, "time event treated") == [(3, 1, 1), (5, 0, 0), (8, 0, 1)]
    assert read(Survival, DATES, "time event treated") == [(30, 1, 1), (10, 0, 0)]
    assert reading_of(Survival, TIMES).report.left_out == {5: "with a missing value"}
    assert "“end”" in reading_of(Survival, DATES.replace("end", "seen")).problem.message


def test_a_kind_can_refuse_one_patient():
    problem = reading_of(Survival, DATES.replace("02-11", "01-11")).problem
    assert problem.message == "Row 3, column “end”: It comes before the start."


def test_a_header_settles_the_unit_of_time_and_later_sheets_are_converted():
    analysis = merging.merge(reading_of(Survival, TIMES), merging.ADD)
    assert (analysis.time_unit, analysis.treatment_name) == ("weeks", "Drug")
    in_days = "arm,Time (days),status\nDrug,14,1\nPlacebo,7,0\n"
    assert read(Survival(analysis), in_days, "time") == [(2,), (1,)]
    unstated = in_days.replace(" (days)", "")
    assert "does not say its unit" in reading_of(Survival, unstated).problem.message


def test_a_row_for_each_patient_comes_back_from_its_export():
    analysis = merging.merge(reading_of(Survival, TIMES), merging.ADD)
    content = export.as_csv(export.data_lines(Survival(analysis)), 1).decode("utf-8-sig")
    again = reading_of(Survival, content)
    assert again.problem is None
    assert (again.rows, again.kind.analysis.time_unit) == (analysis.data, "weeks")


def test_a_kind_that_claims_a_design_is_proposed_for_it():
    sheets = [text.split(TIMES)]
    others = [kind for kind in kinds.all_kinds() if kind.name() != "survival"]
    assert "No question fits" in questions.propose(sheets, others).objection
    assert questions.propose(sheets, [*others, Survival]) == (Survival, "")


# Counts by level

LEVELS = "home", "care", "dead"


class ByLevel(Row, frozen=True):
    treatment: tuple[int, ...] = (0, 0, 0)
    control: tuple[int, ...] = (0, 0, 0)


@without_model
class Ordinal(WithoutModel):
    row = ByLevel

    def columns(self):
        return [
            Column((arm, index), level, "count", group=arm, required=True, headers=(level,))
            for arm in ARMS
            for index, level in enumerate(LEVELS)
        ]

    def sheet_spec(self):
        choices = tuple((level, level.title()) for level in LEVELS)
        outcome = Column(("outcome",), "Outcome", "choice", choices=choices, required=True)
        patients = PatientSheet((outcome,), lambda cells: list(map(cells["outcome"].count, LEVELS)))
        return FixedColumns(patients=patients, settles=ARM_NAMES)


GRADED = "arm,outcome\nDrug,Home\nDrug,home\nDrug,DEAD\nPlacebo,care\nPlacebo,dead\n"


@pytest.mark.parametrize(
    "content",
    [
        "Treatment home,Treatment care,Treatment dead,Control home,Control care,Control dead\n"
        "2,0,1,0,1,1\n",
        "Group,Dead,Care,Home\nDrug,1,0,2\nPlacebo,1,1,0\n",
    ],
)
def test_counts_by_level(content):
    assert read(Ordinal, content, "treatment control") == [((2, 0, 1), (0, 1, 1))]


def test_a_level_for_each_patient_and_an_unknown_one_is_asked_about():
    assert read(Ordinal, GRADED, "treatment control", steps="all") == [((2, 0, 1), (0, 1, 1))]
    other = GRADED.replace("care", "hospice")
    assert "--value care=hospice" in reading_of(Ordinal, other).problem.remedy
    assert read(Ordinal, other, "control", steps="all", care="hospice") == [((0, 1, 1),)]


# Several groups, and doses


class Counted(Row, frozen=True):
    dose: float = 0
    events: int = 0
    n: int = 0
    missing: int = 0


@without_model
class Groups(WithoutModel):
    row = Counted

    def columns(self):
        return binomial.count_columns("responded")

    def sheet_spec(self):
        group = Column(("label",), "Group", "text", required=True, headers=("basket",))
        patients = PatientSheet((group, EVENT), COUNTED.add_up)
        return FixedColumns(row_type=RowType("a group", separate=True), patients=patients)


@without_model
class Doses(WithoutModel):
    row = Counted
    dose = Column(("dose",), "Dose", "number", required=True)

    def columns(self):
        return [self.dose, *binomial.count_columns("had a toxicity")]

    def sheet_spec(self):
        def patient(cells):
            return COUNTED.add_up(cells) | {"dose": cells["dose"][0]}

        return FixedColumns(patients=PatientSheet((self.dose, EVENT), patient, row_each=True))


def test_each_group_makes_a_row():
    patients = "id,basket,response\n1,lung,yes\n2,colon,no\n3,lung,no\n4,colon,no\n5,lung,yes\n"
    counts, rows = "label,events,n\nlung,2,3\ncolon,0,2\n", [("lung", 2, 3), ("colon", 0, 2)]
    assert (
        read(Groups, patients, "label events n") == rows == read(Groups, counts, "label events n")
    )
    assert reading_of(Groups, counts).report.each_row == "Each row is a group."


def test_doses_by_cohort_or_by_patient():
    fields = "dose events n"
    assert read(Doses, "dose,events,n\n5,0,3\n10,1,3\n", fields) == [(5, 0, 3), (10, 1, 3)]
    assert read(Doses, "dose,outcome\n5,no\n10,yes\n", fields) == [(5, 0, 1), (10, 1, 1)]


# Further types of outcome, with predictors


class Patient(Row, frozen=True):
    x: dict = {}
    y: float | str | None = None
    time: float | None = None


@without_model
class Regression(WithoutModel):
    row = Patient

    def columns(self):
        return []

    def sheet_spec(self):
        return FreeColumns(
            outcome_types=(
                OutcomeType("binary", "Yes or no", "event"),
                OutcomeType("survival", "A time to an event", "event", (TIME,)),
                OutcomeType("ordered", "Ordered categories", "category"),
            ),
            variables=lambda analysis: Variables(Variable(""), "binary", ()),
            with_table=lambda analysis, rows, variables: replace(analysis, data=rows),
            reserved=(),
            most_predictors=9,
            most_levels=9,
            most_cells=999,
        )


COHORT = "age,time,outcome\n61,3.5,1\n48,9.1,0\n75,1.2,1\n"


@pytest.mark.parametrize(
    ("columns", "values"), [({"time": "time"}, {}), ({}, {"outcome": "survival"})]
)
def test_an_outcome_with_a_time(columns, values):
    reading = reading_of(Regression, COHORT, columns, **values)
    assert reading.variables.outcome_type == "survival"
    assert reading.rows[0] == Patient(x={"age": 61}, y=1, time=3.5)


def test_a_time_is_a_predictor_unless_the_outcome_needs_it():
    assert read(Regression, COHORT, "x time")[0] == ({"age": 61, "time": 3.5}, None)
    untimed = reading_of(Regression, COHORT.replace("time", "dose"), outcome="survival")
    assert untimed.problem.message == "Choose the column for “Time”."


def test_an_outcome_in_categories():
    content = "age,outcome\n61,2_severe\n48,0_none\n75,1_mild\n52,0_none\n"
    reading = reading_of(Regression, content, outcome="ordered")
    assert reading.variables.outcome.levels == ("none", "mild", "severe")
    assert [row.y for row in reading.rows] == [3, 1, 2, 1]
