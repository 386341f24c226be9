"""A key, note or summary near the table is not patients."""

import pytest

PATIENTS = "id,sex,outcome\n" + "".join(f"{i},{i % 2 + 1},{int(i < 3)}\n" for i in range(1, 7))


@pytest.mark.parametrize(
    "below",
    [
        ",Key,\n,1 = male,\n,2 = female,\n",
        "Legende:,,\n,1 = Mann,1 = ja\n,2 = Frau,0 = nein\n",
        ",,1=yes\n,,0=no\n",
        "\nGroup,Patients,Deaths\nMen,3,1\nWomen,3,1\n",
        "Checked by,AB,\n",
        ",male is 1,\n",
    ],
)
def test_a_key_or_footer_is_not_patients(new, below):
    made = new("proportion", PATIENTS + below)
    assert made.sums("events n missing") == [2, 6, 0] and "Left out" in made.said


def test_a_key_beside_the_table_is_not_patients(new):
    sheet = (
        "arm,outcome,,\nA,1,,Key\nB,0,,1 died\nA,0,,0 alive\nB,,,A drug\nA,1,,\nB,1,,\n,,,B none\n"
    )
    assert new("proportion", sheet).sums("events n missing") == [3, 5, 1]


def test_a_last_patient_with_no_outcome_yet_is_missing(new):
    assert new("proportion", PATIENTS + "\n7,1,\n8,,pending\n").sums("n missing") == [6, 2]


def sheet(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("footer", [",,\nCoding,,\n1,mild,\n2,severe,\n", ",,\n,,14.5\n,,2.4\n"])
def test_figures_set_apart_below_the_table_are_nobody(new, footer):
    made = new(
        "mean", sheet("No,grade,outcome", [(i, i % 2 + 1, 10 + i) for i in range(8)]) + footer
    )
    assert len(made.rows) == 8
    assert "below the table" in made.said
