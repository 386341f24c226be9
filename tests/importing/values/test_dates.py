"""Dates, in all the ways that a sheet writes them."""

import pytest


@pytest.mark.parametrize(
    "text",
    ["2026-03-04", "2026/3/4", "04.03.2026", "4/3/26", "4 Mar 2026", "4-Mar-26", "March 4, 2026"]
    + ["4th March 2026", "20260304", "46085", "2026-03-04T23:30:00Z", "04/03/2026 9:15 PM"],
)
def test_the_usual_date_spellings(new, text):
    made = new("proportion --value dates=day_first", f'date,events,n\n"{text}",1,2\n')
    assert made.column("date") == ["2026-03-04"]


def test_a_year_may_have_been_written_as_a_decimal(new):
    assert new("proportion", "year,events,n\n1959.0,1,2\n").column("date") == ["1959"]


def test_one_date_settles_the_order_for_its_column(new):
    made = new("proportion", "date,events,n\n03/04/2026,1,2\n03/25/2026,1,2\n")
    assert made.column("date") == ["2026-03-04", "2026-03-25"]


def dated(*days):
    return "date,events,n\n" + "".join(f'"{day}",{i % 2},9\n' for i, day in enumerate(days))


@pytest.mark.parametrize(
    "form", ["Wed {}", "Mi., {} 14:05", "{}, 2:05 PM", "09:00 {}", "{} (ward round)", "w/c {}"]
)
def test_day_and_month_are_settled_once_whatever_surrounds_them(new, form):
    sheet = dated(form.format("04/03/2026"), form.format("25/02/2026"))
    assert new("proportion", sheet).column("date") == ["2026-03-04", "2026-02-25"]
    assert new("proportion", dated(form.format("04/03/2026"))).refused("day or the month")


@pytest.mark.parametrize("code", ["01-01-2996", "12/31/9999", "1900-01-01", "00.00.0000"])
def test_a_date_that_cannot_be_real_is_a_code(new, code):
    made = new("proportion", dated("22-06-2025", code))
    assert made.column("date") == ["2025-06-22", None] and "code for an unknown date" in made.said


def test_a_year_of_two_digits_is_not_in_the_future(new):
    made = new("proportion", dated("14/06/72", "3 May 68", "20/03/05"))
    assert made.column("date") == ["1972-06-14", "1968-05-03", "2005-03-20"]
