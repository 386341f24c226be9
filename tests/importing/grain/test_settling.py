"""A label that is written once, above blanks."""

import pytest

ARMS = "treatment.events treatment.n control.events control.n"


@pytest.mark.parametrize(
    "sheet",
    [
        "arm,id,outcome\nDrug,1,1\n,2,0\n,3,1\nPlacebo,4,0\n,5,1\n,6,0\n",
        "arm,id,outcome\nDrug,,\n,1,1\n,2,0\n,3,1\nPlacebo,,\n,4,0\n,5,1\n,6,0\n",
        "ward,arm,outcome\nA,Drug,1\n,,0\n,Placebo,0\n,,1\nB,Drug,1\n,Placebo,0\n",
    ],
)
def test_a_label_written_once_carries_down(new, sheet):
    made = new("two_proportions", sheet)
    assert made.sums(f"{ARMS} treatment.missing control.missing") == [2, 3, 1, 3, 0, 0]
    assert "takes the label above it" in made.said


def test_an_identifier_written_once_carries_down(new):
    sheet = "patient,outcome\n1,5\n,7\n2,6\n,10\n"
    assert new("mean --value repeats=mean", sheet).column("values") == [[6], [8]]


def test_arms_that_are_merely_missing_do_not_carry_down(new):
    sheet = "arm,outcome\nDrug,1\nPlacebo,0\n,1\nDrug,0\nDrug,1\nPlacebo,0\n"
    assert new("two_proportions", sheet).sums(ARMS) == [2, 3, 0, 2]
    sheet = "arm,outcome\nDrug,1\n,1\nDrug,0\n,1\nPlacebo,0\n,0\n"
    assert new("two_proportions", sheet).refused("label above it", "fill=none")
