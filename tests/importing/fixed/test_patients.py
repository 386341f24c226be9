"""Sheets with one row for each patient."""

import random
import statistics

import pytest

ARMS = "treatment.events treatment.n treatment.missing control.events control.n control.missing"


def outcomes(*labels):
    return "id,outcome\n" + "".join(f"P{i},{label}\n" for i, label in enumerate(labels))


def test_missing_outcomes_are_counted_and_are_never_failures(new):
    made = new(
        "proportion",
        outcomes(*["Yes", "y ", "1", "TRUE", "1.0", "no", "N", "0", "false", "NA", "Pending", ""]),
    )
    assert made.sums("events n missing") == [5, 9, 3]
    assert "“Pending”" in made.said


@pytest.mark.parametrize(
    ("labels", "values", "expected"),
    [
        ("died alive Alive.", "event=DIED", [1, 3, 0]),
        ("yes no no", "event=no", [2, 3, 0]),
        ("1 2 2", "event=2", [2, 3, 0]),
        ("1 2 2", "event=1", [1, 3, 0]),
        ("0 0 0", "", [0, 3, 0]),
        ("1 1 1", "", [3, 3, 0]),
        ("+ - -", "", [1, 3, 0]),
        ("yes - no", "", [1, 2, 1]),
        ("1 0 999", "missing=999", [1, 2, 1]),
        ("CR PR SD PD", "event=CR event=PR no_event=SD no_event=PD", [2, 4, 0]),
        ("died alive moved", "event=died missing=moved", [1, 2, 1]),
        ("alive alive", "event=died no_event=alive", [0, 2, 0]),
    ],
)
def test_labels_mean_what_she_says(new, labels, values, expected):
    options = " ".join(f"--value {value}" for value in values.split())
    made = new(f"proportion {options}", outcomes(*labels.split()))
    assert made.sums("events n missing") == expected


@pytest.mark.parametrize(
    ("labels", "options", "cause"),
    [
        ("died alive", "", "--value event=died"),
        ("1 2", "", "--value event=2"),
        ("1 0 999", "", "--value missing=999"),
        ("1 999", "--value event=1", "--value missing=999"),
        ("0 1 2", "--value event=1", "“2”"),
        ("yes maybe", "--value event=yes", "“maybe”"),
        ("died alive transferred", "--value event=died", "“transferred”"),
        ("died died", "--value event=dead", "No row"),
    ],
)
def test_a_label_in_doubt_is_refused(new, labels, options, cause):
    assert new(f"proportion {options}", outcomes(*labels.split())).refused(cause)


def test_arms_are_never_guessed_from_codes(new):
    sheet = "arm,outcome\n1,yes\n0,no\n0,yes\n,yes\n1,\n"
    assert new("two_proportions", sheet).refused("Which is the treated group")
    made = new("two_proportions --value treatment=0", sheet)
    assert made.sums(ARMS) == [1, 2, 0, 1, 1, 1] and "row 5, in neither group" in made.said
    assert new("two_proportions", "arm,outcome\nplacebo,1\nusual care,0\n").refused("treated")


def test_a_third_arm_can_be_left_out(new):
    sheet = "arm,outcome\nLow,1\nHigh,1\nPlacebo,0\n"
    assert new("two_proportions --value treatment=High", sheet).refused("“Low”", "exclude")
    made = new("two_proportions --value treatment=High --value exclude=Low", sheet)
    assert made.sums(ARMS) == [1, 1, 0, 0, 1, 0]
    assert (made.analysis["treatment_name"], made.analysis["control_name"]) == ("High", "Placebo")


@pytest.mark.parametrize(
    "below",
    ["Total,7", "Mean,2.33\nSD,1.53", "\nCompiled by the audit office", "Total score,7"]
    + ["\nHighest,4\nLowest,1", "Note: scores are out of 10"],
)
def test_summaries_and_notes_below_the_list_are_not_patients(new, below):
    made = new("mean", outcomes(1, 2, 4) + below + "\n")
    assert made.column("values") == [[1], [2], [4]] and "Left out" in made.said


def test_a_nameless_last_row_that_sums_the_rest_is_asked_about(new):
    assert new("mean", outcomes(1, 2, 4) + ",7\n").refused("Row 5", "--value totals=skip")


def test_a_last_patient_is_not_taken_for_a_note_or_a_summary(new):
    sheet = "name,outcome\nAnn Lee,1\nBo Ek,0\nMax,1\n\nCy Ng,\nMary Ann Smith,\n"
    assert new("proportion", sheet).sums("n missing") == [3, 2]
    sheet = "operation,outcome\nTotal,1\nPartial,0\nTotal,0\n"
    assert new("proportion", sheet).sums("events n") == [1, 3]


@pytest.mark.parametrize(("kind", "more"), [("proportion", "outcome"), ("rate", "events")])
def test_names_and_hospital_numbers_stay_out_of_the_project(new, kind, more):
    sheet = f"Name,Hospital no,Date of birth,{more},days\nQuixote,K774411,1931-05-27,1,3\n"
    made = new(kind, sheet)
    assert made.sums("events") == [1]
    assert not any(text in made.path.read_text() for text in ("Quixote", "774411", "1931"))


DATED = "date,outcome\n2026-02-01,1\n2026-01-15,0\n,1\n2026-01-15,1\n2026-01-20,0\n"


@pytest.mark.parametrize(
    ("steps", "dates", "sizes"),
    [
        ("date", ["2026-01-15", "2026-01-20", "2026-02-01", None], [2, 1, 1, 1]),
        ("month", ["2026-01", "2026-02", None], [3, 1, 1]),
        ("2", ["2026-01-15", "2026-02-01", None], [2, 2, 1]),
        ("all", [None], [5]),
    ],
)
def test_patients_are_grouped_into_steps(new, steps, dates, sizes):
    made = new(f"proportion --value steps={steps}", DATED)
    assert (made.column("date"), made.column("n")) == (dates, sizes)


def test_a_table_of_counts_is_not_taken_for_two_patients(new):
    sheet = "outcome,count\nyes,18\nno,14\n"
    assert new("proportion", sheet).sums("events n") == [18, 32]
    assert new("proportion", sheet.replace("count", "n")).refused("--column count=n")


def test_measurements_keep_their_values_and_a_code_is_questioned(new):
    rng = random.Random(1)
    values = [round(rng.gauss(130, 15), 3) for _ in range(500)]
    sheet = "value\n" + "\n".join(map(str, [*values, 999])).replace(".", ",")
    assert new("mean", sheet).refused("Row 502", "--value missing=999")
    made = new("mean --value missing=999", sheet)
    assert [x for step in made.column("values") for x in step or ()] == values
    assert made.sums("missing") == [1] and f"mean {statistics.mean(values):.2f}" in made.said
    assert new("mean", "value\n700\n999\n3400\n").column("values")[1] == [999]


def test_a_test_against_its_reference(new):
    sheet = "test,disease\n" + "pos,1\n" * 4 + "neg,1\n" * 3 + "pos,0\n" * 2 + "neg,0\n,1\npos,\n"
    assert new("diagnostic", sheet).sums("tp fn fp tn missing") == [4, 3, 2, 1, 2]


def test_events_in_time_at_risk(new):
    sheet = "arm,outcome,days\ndrug,2,10.5\nplacebo,yes,3\ndrug,no,4\ndrug,NA,100\n"
    made = new("two_rates", sheet)
    assert made.sums("treatment.events treatment.exposure control.events") == [2, 14.5, 1]
    assert "missing for 1 patient" in made.said
    assert new("two_rates --value steps=all", sheet + "drug,0,-1\n").refused("Row 6", "negative")
