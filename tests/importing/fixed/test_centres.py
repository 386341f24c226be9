"""Patients are added up within their centres or matched sets."""

import pytest


def centres(header, name="{}"):
    return f"id,{header},arm,outcome\n" + "".join(
        f"{i},{name.format(i % 3 + 1)},{'Drug' if i % 2 else 'Placebo'},{int(i < 9)}\n"
        for i in range(24)
    )


@pytest.mark.parametrize(
    ("header", "name", "first"),
    [
        ("Site", "{}", "Site 1"),
        ("Zentrum", "Ulm {}", "Ulm 1"),
        ("hospital_id", "{}", "hospital_id 1"),
    ]
    + [("Ward", "{}B", "1B"), ("Stratum", "age {}", "age 1")],
)
def test_each_centre_has_a_row_of_its_own(new, header, name, first):
    made = new("two_proportions", centres(header, name))
    assert made.column("treatment.n") == [4, 4, 4] and made.column("label")[0] == first
    assert len(new("two_proportions --value steps=all", centres(header, name)).rows) == 1


@pytest.mark.parametrize("header", ["Pair", "Pair ID", "Matched set"])
def test_matched_patients_stay_together_without_their_code(new, header):
    rows = [(704211 + 37 * i, arm, i % 2) for arm in ("Drug", "Placebo") for i in range(301)]
    sheet = f"{header},arm,outcome\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows)
    made = new("two_proportions", sheet)
    assert made.column("treatment.events") == made.column("control.events") == [0, 1] * 150 + [0]
    assert made.column("label")[8] == "Matched set 9" and "704" not in str(made.analysis)


def test_a_hospital_number_is_no_centre(new):
    sheet = "Hospital,arm,outcome\n" + "".join(f"{704211 + 37 * i},Placebo,1\n" for i in range(9))
    assert "7042" not in str(new("two_proportions", sheet).analysis)


def test_the_limit_on_patients_holds_for_counted_rows(new):
    assert new("proportion", "outcome,count\nyes,500001\nno,500001\n").refused("1,000,000")
