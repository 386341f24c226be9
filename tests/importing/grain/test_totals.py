"""A total is not data, wherever it stands and whatever it is called."""

import random

import pytest

WARDS = ["Ash,12,131", "Birch,7,88", "Cedar,21,164", "Damson,4,57"]


@pytest.mark.parametrize(
    ("at", "line"),
    [(0, "Trust,44,440"), (4, "Région,44,440"), (2, "East,19,219"), (2, "West,25,221")]
    + [(4, "Medicine,33,295"), (1, "Klinikum,44,440")],
)
def test_a_row_that_sums_others_is_a_total_wherever_it_stands(new, at, line):
    sheet = "\n".join(["label,events,n", *WARDS[:at], line, *WARDS[at:]])
    assert new("proportion", sheet).refused(f"Row {at + 2}", "is the sum of")
    assert new("proportion --value totals=skip", sheet).sums("events n") == [44, 440]


def test_a_sum_in_a_sheet_without_labels(new):
    assert new("proportion", "events,n\n12,131\n7,88\n19,219\n").refused("Row 4", "is the sum of")


def test_totals_within_totals(new):
    lines = ["Trust,44,440", "East,19,219", *WARDS[:2], "West,25,221", *WARDS[2:]]
    made = new("proportion --value totals=skip", "\n".join(["label,events,n", *lines]))
    assert made.column("label") == ["Ash", "Birch", "Cedar", "Damson"]


@pytest.mark.parametrize(
    "body",
    [
        "Batch 1,3,12\nBatch 2,4,13\nBatch 3,7,25\n",
        "January,2,10\nFebruary,5,20\nMarch,3,10\n",
        "A,2,10\nB,3,10\nC,5,20\n",
        "Ash,2,10\nBirch,5,20\nCedar,3,10\n",
        "Ash,2,10\nBirch,3,10\nCedar,5,20\n",
        "Ash,0,10\nBirch,0,10\nCedar,0,20\nDamson,1,10\n",
    ],
)
def test_batches_that_happen_to_add_up_are_counted_unasked(new, body):
    assert len(new("proportion", "label,events,n\n" + body).rows) == body.count("\n")


def test_chance_seldom_makes_ordinary_wards_look_like_totals(new):
    rng, asked = random.Random(4), 0
    for _ in range(60):
        sizes = [rng.randint(8, 90) for _ in range(rng.randint(3, 12))]
        rows = [f"{'xyz' * (i + 1)},{rng.randint(0, n // 3)},{n}\n" for i, n in enumerate(sizes)]
        asked += new("proportion", "label,events,n\n" + "".join(rows)).status != 0
    assert asked <= 1


def test_each_arm_may_have_a_total_of_its_own(new):
    rows = [(f"{chr(97 + i) * 3}", 3 + i * i % 7, 41 + 3 * i) for i in range(15)]
    rows.append(("Review", sum(row[1] for row in rows), sum(row[2] for row in rows)))
    body = "".join(f"{s},Drug,{k},{n}\n{s},Placebo,{2 * k},{2 * n}\n" for s, k, n in rows)
    assert new("meta_analysis", "study,arm,events,n\n" + body).refused("is the sum of 15 rows")


def test_a_pooled_estimate_is_known_by_its_weight(new):
    sheet = "study,OR,se,Weight (%)\nAsh,0.5,0.3,30.8\nBirch,0.7,0.2,69.2\nRevue,0.63,0.17,100.0\n"
    assert new("meta_analysis", sheet).column("label") == ["Ash", "Birch"]


def test_a_mean_that_pools_the_others_shows_a_total(new):
    sheet = "label,n,mean,sd\nMen,20,5,2\nWomen,30,6.1,2\nCohort,50,{},2.05\n"
    assert new("mean", sheet.format(5.66)).refused("is the sum of")
    assert len(new("mean", sheet.format(4.81)).rows) == 3
