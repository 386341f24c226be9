"""A number's unit comes from its header, or is asked."""

import pytest

from bayesdesk import kinds
from bayesdesk.importing.attempts import Attempt, ImportRequest
from bayesdesk.importing.formats import text
from bayesdesk.progress import unwatched


def imported(kind, content):
    return Attempt.at(ImportRequest(text.split(content), kind), unwatched)


def with_rows(name, content):
    kind = kinds.kind_named(name)
    return kinds.kind_of(imported(kind(kind.new()), content).analysis)


@pytest.mark.parametrize(
    ("header", "unit", "exposure"),
    [
        ("Catheter days", "catheter-days", 730.5),
        ("Kathetertage", "catheter-days", 730.5),
        ("Follow-up (months)", "patient-months", 730.5),
        ("Jours de suivi", "patient-days", 730.5),
        ("pyears", "", 730.5),
        ("exposure", "", 730.5),
        ("Exposure (weeks)", "patient-weeks", 730.5),
        ("Bed days (1000s)", "bed-days", 730500),
        ("person_years", "person-years", 730.5),
    ],
)
def test_an_exposure_is_in_the_unit_of_its_header(new, header, unit, exposure):
    made = new("rate", f"events,{header}\n3,730.5\n")
    assert (made.analysis["exposure_unit"], made.column("exposure")) == (unit, [exposure])
    assert f"is in {'1,000s of ' * (exposure > 1000)}{unit or 'patient-years'}" in made.said


def test_an_exposure_without_a_unit_is_asked_about(new):
    assert new("rate", "events,time\n3,80\n").refused("“time”", "--value unit=days")
    assert (
        new("rate --value unit=weeks", "events,time\n3,80\n").analysis["exposure_unit"]
        == "patient-weeks"
    )
    assert new("rate --set exposure_unit=cycles", "events,time\n3,80\n").sums("exposure") == [80]


def test_days_are_converted_to_the_years_that_are_there():
    kind = with_rows("rate", "events,years\n3,80\n")
    assert imported(kind, "events,days\n1,730.5\n").analysis.data[-1].exposure == 2


def test_a_measurement_takes_its_unit_and_another_unit_is_not_mixed_in(new):
    assert new("mean --column outcome=#1", "HbA1c\n6.5%\n7%\n").analysis["unit"] == "%"
    kind = with_rows("mean", "value (kg)\n70\n82\n")
    assert kind.analysis.unit == "kg"
    assert "in lb" in imported(kind, "value (lb)\n150\n").reading.problem.message


def test_a_percentage_is_not_taken_for_a_count(new):
    assert new("proportion", "Deaths (%),Deaths,n\n10,20,200\n").sums("events") == [20]
    given, sheet = "proportion --column events=#1", "Deaths (%),n\n10,200\n"
    assert new(given, sheet).refused("percentages", "events=percent")
    assert new(f"{given} --value events=percent", sheet).sums("events") == [20]


def test_mixed_units_are_refused_by_name(new):
    assert new("mean", "outcome\n3.1 kg\n2900 g\n3.4 kg\n").refused("mixes units: “kg” and “g”")
