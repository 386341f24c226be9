"""Counts by level, in each of the ways that they are written down."""

import pytest

from bayesdesk import kinds
from bayesdesk.importing import questions
from bayesdesk.importing.formats import text

BY_LEVEL = (
    "mRS at 90 days,Drug (N=30),Usual care (N=27)\n0,6 (20%),1 (4%)\n1,9 (30%),5 (19%)\n"
    "2,–,8 (30%)\n6,15 (50%),13 (48%)\nTotal,30,27\nMissing,2,1\n"
)
BY_ARM = "mRS,0,1,2,3,4,5,6,Total,Missing\nDrug,6,9,0,0,0,0,15,30,2\nPlacebo,1,5,8,0,0,0,13,27,1\n"


def patients(header, *levels):
    arms = ("Drug", "Placebo")
    return f"arm,{header}\n" + "".join(f"{arms[i % 2]},{x}\n" for i, x in enumerate(levels * 2))


@pytest.mark.parametrize("sheet", [BY_LEVEL, BY_ARM], ids=["by level", "by arm"])
def test_a_printed_table_either_way_round(new, sheet):
    made = new("ordinal", sheet)
    [row] = made.rows
    assert (row["treatment"], row["control"]) == ([6, 9, 0, 0, 0, 0, 15], [1, 5, 8, 0, 0, 0, 13])
    assert row["missing"] == {"treatment": 2, "control": 1}
    assert (made.analysis["scale"], made.analysis["treatment_name"]) == ("rankin", "Drug")


@pytest.mark.parametrize(
    ("header", "cells", "arguments", "levels"),
    [
        ("GOS-E", "1 8 3", "", "8 7 6 5 4 3 2 1"),
        ("outcome", "severe none Mild", "", "none Mild severe"),
        ("Pain relief", "mild none moderate", "", "moderate mild none"),
        ("Improvement", "none complete marked slight", "", "complete marked slight none"),
        ("Allergic response", "mild none severe", "", "none mild severe"),
        ("Toxicity", "marked none some", "--value best=lowest", "none some marked"),
        ("Mobility", "none complete some", "--value best=highest", "complete some none"),
        ("response", "PD CR SD PR NA", "", "CR PR SD PD"),
        ("grade", "1 2 4", "--value best=highest", "4 3 2 1"),
        ("NYHA", "III I II", "--value best=lowest", "I II III"),
        ("status", "1_dead 3_home 2_nursing", "--column outcome=status", "home nursing dead"),
        ("outcome", "red green amber", "--set 'levels=green; amber; red'", "green amber red"),
        ("mRS", "0 3 9", "--value missing=9", "0 1 2 3 4 5 6"),
    ],
)
def test_the_levels_and_their_order_are_found(new, header, cells, arguments, levels):
    made = new(f"ordinal {arguments}", patients(header, *cells.split()))
    assert made.analysis["levels"] == levels.split()
    assert sum(sum(row["treatment"]) + sum(row["control"]) for row in made.rows) == 2 * len(
        set(cells.split()) - {"NA", "9"}
    )


@pytest.mark.parametrize(
    ("header", "cells", "asked"),
    [
        ("grade", "1 2 4", "Which end is the best"),
        ("mRS", "1 4 7", "Which end is the best"),  # coded from 1, so not the ready-made scale
        ("mRS", "0 3 9", "or is it missing"),
        ("outcome", "red green amber", "What is their order"),
        ("outcome", " ".join(map(str, range(25))), "at most 20 levels"),
    ],
)
def test_what_is_in_doubt_is_asked(new, header, cells, asked):
    assert new("ordinal", patients(header, *cells.split())).refused(asked)


def test_which_arm_is_treated_is_never_guessed(new):
    sheet = "Pain,Left,Right\nnone,3,1\nmild,2,2\nsevere,1,4\n"
    assert new("ordinal", sheet).refused("--column treatment=Left")
    assert new("ordinal --column treatment=Right --set good=2", sheet).rows[0]["treatment"] == [
        1,
        2,
        4,
    ]


@pytest.mark.parametrize(
    ("sheet", "kind"),
    [
        (BY_LEVEL, "ordinal"),
        (BY_ARM, "ordinal"),
        (patients("mRS", 0, 3, 6), "ordinal"),
        (patients("outcome", "worse", "better", "same"), "ordinal"),
        (patients("outcome", "died", "alive", "alive"), "two_proportions"),
        (patients("score", *range(9)), "two_means"),
    ],
)
def test_it_is_proposed_where_it_fits(sheet, kind):
    found = questions.propose([text.split(sheet)], kinds.all_kinds())
    assert (found.kind.name(), found.objection) == (kind, "")


@pytest.mark.parametrize("cell", ["n/a", "2.6", "see note"])
def test_a_level_with_a_bad_count_is_never_passed_over(new, cell):
    assert new("ordinal", BY_ARM.replace("Drug,6", f"Drug,{cell}")).refused("Row 2")


def test_percentages_are_doubted(new):
    sheet = "Drug{},Placebo,Pain\n50,20,none\n30,30,mild\n20,50,severe\n"
    assert "Are these percentages?" in new("ordinal", sheet.format("")).said
    assert "add up to 100" in new("ordinal", sheet.format(" (n=48)")).said


def test_mere_amounts_do_not_say_which_end_is_good(new):
    assert new("ordinal", patients("Toxicity", "none", "some", "marked")).refused("Which end")
