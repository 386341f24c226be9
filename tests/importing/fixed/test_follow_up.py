"""Sheets of times to an event."""

import pytest

from bayesdesk import kinds
from bayesdesk.importing import questions
from bayesdesk.importing.formats import text

TIMES = "arm,Time (weeks),status\nDrug,3,1\nPlacebo,5,0\nDrug,8,0\nPlacebo,2,1\n"
DATED = (
    "ID,Date of birth,Arm,Date randomised,Date of death,Last follow-up,Status\n"
    "1,1950-03-04,Drug,2024-01-10,2024-03-01,2024-02-01,Dead\n"
    "2,1961-07-21,Placebo,2024-01-20,,2024-06-01,Alive\n"
    "3,1944-11-30,Placebo,2024-02-09,2024-02-19,,Dead\n"
)


def test_dates_become_durations_and_none_is_stored(new):
    made = new("survival", DATED)
    assert made.column("days") == [51, 133, 10] and made.column("entry") == [0, 10, 30]
    assert made.column("event") == [True, False, True]
    assert not {"2024", "1950"} & set(made.path.read_text().replace("-", '"').split('"'))


def test_a_censored_patient_without_an_end_date_is_never_dropped_in_silence(new):
    assert new("survival --column last_seen=", DATED).refused("Row 3", "last seen")


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        (TIMES.replace(",5,", ",-5,"), ("Row 3", "cannot be negative")),
        (DATED.replace("2024-02-19", "2024-02-01"), ("Row 4", "comes before the start")),
        (DATED.replace("2024-02-09", "2024-02"), ("Row 4", "whole date")),
        (TIMES.replace(",0", ",2"), ("Which is “Event”", "event=2")),
        (TIMES.replace("status", "censored"), ("Which is “Event”", "event=0")),
        (TIMES.replace(" (weeks)", ""), ("does not say its unit",)),
        ("time,status\n3,1\n5,0\n8,1\n", ("does not say its unit",)),
    ],
)
def test_what_cannot_be_known_or_right_is_refused(new, sheet, words):
    assert new("survival", sheet).refused(*words)


def test_under_censored_she_says_which_code_is_the_event(new):
    made = new("survival --value event=0", TIMES.replace("status", "censored"))
    assert made.column("event") == [False, True, True, False]


def test_a_spreadsheets_day_numbers_are_dates_and_not_times(new):
    sheet = "Arm,Date randomised,Last follow-up,Status\n" + "".join(
        f"{arm},{45300 + i},{45310 + 2 * i},{i % 2}\n"
        for i, arm in enumerate(["Drug", "Placebo"] * 2)
    )
    assert new("survival", sheet).column("days") == [10, 11, 12, 13]


def test_a_sheet_without_arms_is_one_group(new):
    made = new("survival --set horizon=4", "Time (weeks),status\n3,1\n5,0\n8,1\n").analysis
    assert (made["groups"], made["time_unit"], made["horizon"]) == ("one", "weeks", 4)


def test_a_regression_takes_a_time_and_status_as_its_outcome(new):
    made = new("regression", TIMES)
    assert made.analysis["outcome"] == "survival" and made.column("time") == [3, 5, 8, 2]


def test_visits_are_put_in_order_though_their_column_is_a_predictor(new):
    sheet = "ID,Arm,Visit,SBP\n" + "".join(
        f"{i},{('Drug', 'Placebo')[i % 2]},{visit},{start + i}\n"
        for visit, start in (("Week 12", 120), ("Baseline", 150))
        for i in range(1, 7)
    )
    made = new("regression --column outcome=SBP --value repeats=last", sheet)
    assert made.column("y") == list(range(121, 127))


@pytest.mark.parametrize("header", ["Event-free", "Still alive", "Survivor"])
def test_a_yes_for_being_spared_is_not_taken_for_the_event(new, header):
    made = new(f"survival --column 'outcome={header}'", TIMES.replace("status", header))
    assert made.refused("Which is “Event”", "event=0")


def test_a_date_of_death_says_that_there_was_an_event(new):
    sheet = "".join(line.rpartition(",")[0] + "\n" for line in DATED.splitlines())
    made = new("survival", sheet)
    assert made.column("days") == [51, 133, 10] and made.column("event") == [True, False, True]
    assert questions.propose([text.split(sheet)], kinds.all_kinds()).kind.name() == "survival"
    assert new("survival", sheet.replace("Date of death", "End date")).refused("Event or censored")


def test_patients_without_follow_up_are_accounted_for(new):
    made = new("survival", TIMES + "Drug,,1\nPlacebo,4,\n")
    assert made.column("time") == [3, 5, 8, 2, None, None]
    assert "2 without a time or an outcome, not counted" in made.said
