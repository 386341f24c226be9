"""A patient's several rows are never counted as several patients."""

import pytest

ARMS = "treatment.events treatment.n control.events control.n"


def visits(header="patient_id", name="{}", visit="visit"):
    """Four patients, whose values at three visits are 10, 12 and 17 more than their number."""
    return f"{header},{visit},outcome\n" + "".join(
        f"{name.format(patient)},{number},{patient + more}\n"
        for number, more in ((2, 12), (1, 10), (3, 17))
        for patient in range(1, 5)
    )


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("patient_id", "{}"),
        ("PatID", "{}"),
        ("Subject", "S{}"),
        ("USUBJID", "T-01-00{}"),
        ("Patienten-Nr.", "{}"),
        ("N° dossier", "{}"),
        ("ID paciente", "{}"),
        ("Hosp No", "70031{}"),
        ("Kennziffer", "RX70031{}"),
        ("Chick", "{}"),
        ("No.", "{}"),
        ("ID", "{}"),
        ("Study ID", "{}"),
    ],
)
def test_a_repeated_identifier_is_asked_about_whatever_it_is_called(new, header, name):
    assert new("mean", visits(header, name)).refused(header, "12 rows are 4 patients", "=change")


@pytest.mark.parametrize(
    ("way", "more"), [("first", [10]), ("last", [17]), ("mean", [13]), ("2", [12])]
)
def test_each_patient_gives_one_value_in_the_order_of_the_visits(new, way, more):
    made = new(f"mean --value repeats={way}", visits())
    assert made.column("values") == [[patient + more[0]] for patient in range(1, 5)]
    assert "Each row is a visit or form: the 12 rows are 4 patients" in made.said


def test_a_change_needs_two_visits_and_ignores_codes(new):
    sheet = "id,outcome\n1,50\n1,41\n2,60\n3,55\n3,999\n3,57.5\n"
    made = new("mean --value repeats=change --value missing=999", sheet)
    assert made.column("values") == [[-9], None, [2.5]] and made.sums("missing") == [1]


def test_an_event_at_any_visit(new):
    sheet = "mrn,outcome\nA1,no\nA1,yes\nA1,no\nB2,no\nB2,\nC3,\nC3,\n"
    assert new("proportion", sheet).refused("repeats=any")
    assert new("proportion --value repeats=any", sheet).sums("events n missing") == [1, 2, 1]


def test_spells_of_time_at_risk_are_added_for_each_patient(new):
    sheet = "patient,events,days\n1,1,30\n1,1,30\n2,0,45\n"
    assert new("rate", sheet).refused("repeats=sum")
    made = new("rate --value repeats=sum", sheet)
    assert (made.column("events"), made.column("exposure")) == ([2, 0], [60, 45])


def test_forms_that_hold_one_value_each_are_joined_unasked(new):
    sheet = "record_id,event,arm,age,died\n" + "".join(
        f"{i},baseline,{'Drug' if i % 2 else 'Placebo'},{50 + i * i},\n{i},day 28,,,{int(i < 3)}\n"
        for i in range(1, 7)
    )
    assert new("two_proportions --column outcome=died", sheet).sums(ARMS) == [1, 3, 1, 3]
    made = new("regression --column outcome=died --column predictor=age", sheet)
    assert [(row["x"]["age"], row["y"]) for row in made.rows[:3]] == [(51, 1), (54, 1), (59, 0)]


def test_patients_numbered_afresh_in_each_centre_or_arm(new):
    rows = [(where, i) for where in ("Drug", "Placebo") for i in (1, 2, 3)]
    body = "".join(f"{where},{i},{int(i == 1)}\n" for where, i in rows)
    assert new("proportion", "centre,patient,outcome\n" + body).sums("events n") == [2, 6]
    assert new("two_proportions", "arm,patient,outcome\n" + body).refused("“arm”", "separate")
    made = new("two_proportions --value repeats=separate", "arm,patient,outcome\n" + body)
    assert made.sums(ARMS) == [1, 3, 1, 3]


def test_two_patients_may_share_a_name_a_birthday_or_a_study(new):
    sheet = "Study ID,Name,DOB,MRN,outcome\n" + "".join(
        f"ACE,Ann Lee,1950-01-01,40{i},{i % 2}\n" for i in range(6)
    )
    assert new("proportion", sheet).sums("events n") == [3, 6]


def test_one_number_given_to_two_patients_is_not_joined_unasked(new):
    rows = [f"{min(i, 11)},{40 + i},no\n" for i in range(1, 13)]
    assert new("proportion", "id,age,outcome\n" + "".join(rows)).refused("rows 12 and 13")
    assert new("proportion", "id,age,outcome\n" + "".join(rows[:11] + rows[:1])).sums("n") == [11]


def sheet(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def test_numbers_that_count_up_in_runs_are_patients(new):
    rows = [(f"g{i}", side, 10 + i + len(side)) for i in range(1, 9) for side in ("L", "Right")]
    assert new("mean", sheet("tag,side,outcome", rows)).refused("8 patients, by “tag”")
    assert len(new("mean", sheet("pair,side,outcome", rows)).rows) == 16


def test_a_number_is_the_same_without_its_zeros(new):
    assert new("mean", "id,outcome\n004,7\n5,8\n4,9\n").refused("3 rows are 2 patients")


def test_a_name_in_two_columns_tells_patients_apart(new):
    content = "Forename,Surname,outcome\nAn,Vo,1\nAn,Li,2\nBo,Vo,3\nAn,Vo,5\n"
    assert new("mean", content).refused("4 rows are 3 patients")
    content = "Initials,DOB,outcome\nAV,1950-01-02,1\nBV,1961-05-06,2\nAV,1950-01-02,3\n"
    assert new("mean", content).refused("3 rows are 2 patients")


@pytest.mark.parametrize(
    ("header", "visits"),
    [
        ("visit", ["Baseline", "Week 4", "Week 12"]),
        ("visit", ["6 weeks", "3 months", "1 year"]),
        ("time", ["pre-op", "day 2", "discharge"]),
        ("Seen", ["28/01/2025", "03/02/2025", "01/03/2025"]),
    ],
)
def test_visits_are_put_in_order_of_time(new, header, visits):
    rows = [(i, visits[k], 10 * i + k * k) for i in (1, 2) for k in (2, 0, 1)]
    made = new("mean --value repeats=change", sheet(f"id,{header},outcome", rows))
    assert made.column("values") == [[4], [4]]
