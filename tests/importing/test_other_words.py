"""Sheets whose headers give little away, so that the values must."""

import json

import pytest

from bayesdesk import kinds
from bayesdesk.importing import questions
from bayesdesk.importing.formats import text

SURNAMES = ["Achterberg", "Quiroga", "Vasquez", "Oyelaran", "Thistle", "Marchetti", "Dlamini"]
TRIALS = "Trial,Events treatment,Total treatment,Events control,Total control\n"


def sheet(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("Checked by", lambda i: SURNAMES[i % 3]),
        ("Radiologist", lambda i: ["AQ", "VO", "TM"][i % 3]),
        ("Surgeon", lambda i: SURNAMES[i % 2].lower()),
        ("Guardian", lambda i: SURNAMES[i % 4]),
        ("v7", lambda i: SURNAMES[i % 7]),
        ("v7", lambda i: f"{SURNAMES[i % 3]} {'KLM'[i % 3]}"),
        ("v7", lambda i: f"{481003 + 977 * i}.0"),
        ("v7", lambda i: 2003 + 2377 * i),
        ("Theatre no", lambda i: 311 + 53 * i),
        ("Longitude", lambda i: f"-1.{40711 + 13 * i}"),
    ],
)
def test_what_could_identify_someone_is_not_a_predictor(new, header, value):
    rows = [(i, 40 + i % 23, value(i), i % 3 == 0) for i in range(42)]
    made = new("regression", sheet(f"id,age,{header},outcome", rows))
    assert header not in json.dumps(made.analysis)
    assert f"could identify someone: “id” and “{header}”" in made.said


def test_ordinary_categories_and_amounts_are_predictors(new):
    rows = [
        (["Nurse", "Midwife", "Doctor"][i % 3], ["Blue Shield", "Self Pay"][i % 2], 101 + i * 7, i)
        for i in range(42)
    ]
    made = new("regression", sheet("Seen by,Insurance,Platelet number,outcome", rows))
    assert list(made.rows[0]["x"]) == ["Seen by", "Insurance", "Platelet number"]


def test_dates_long_ago_are_not_stored_even_in_order(new):
    rows = [(f"{1935 + 5 * i}-04-1{i}", i % 2) for i in range(8)]
    assert "1940" not in json.dumps(new("proportion", sheet("Date,outcome", rows)).analysis)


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


def test_rows_of_one_odd_size_may_be_the_same_patients(new):
    rows = [("Rash", 9, 173), ("Fever", 21, 173), ("Cough", 14, 173)]
    content = sheet("What,events,n", rows)
    assert new("proportion", content).refused("same size, 173", "“Rash”, “Fever” and “Cough”")
    assert new("proportion --value only=Fever", content).sums("events n") == [21, 173]
    assert new("proportion --value only=all", content).sums("n") == [519]
    assert new("proportion", content.replace("173", "150")).sums("n") == [450]


def test_arms_and_exposures_of_one_odd_size(new):
    arms = "Symptom,Arm,Events,N\nItch,Drug,4,67\nItch,Placebo,9,71\n"
    arms += "Ache,Drug,2,67\nAche,Placebo,5,71"
    assert new("two_proportions", arms).refused("67 and 71", "“Itch” and “Ache”")
    assert new("two_proportions --value only=Ache", arms).sums("control.events") == [5]
    rates = "Germ,events,Line days\nStaph,2,7313\nYeast,6,7313\nOther,1,7313\n"
    assert new("rate", rates).refused("7,313")


def test_headers_may_start_with_their_level(new):
    made = new("meta_analysis", "Study,SMD,95% CI lower,95% CI upper\nElm,0.4,0.1,0.7\n")
    assert made.sums("estimate lower upper") == [0.4, 0.1, 0.7]


def test_a_test_at_several_cut_offs_is_not_added_up(new):
    content = "Level,TP,FP,FN,TN\n5,38,50,3,71\n10,33,20,8,101\n20,25,4,16,117\n"
    assert new("diagnostic", content).refused("41 and 121")
    assert new("diagnostic --value only=10", content).sums("tp tn") == [33, 101]


def test_subgroups_that_divide_the_same_patients(new):
    content = "Who,events,n\nMen,17,111\nWomen,12,96\nYoung,8,77\nMiddle,9,70\nOld,12,60\n"
    assert new("proportion", content).refused("“Men, Women”", "“Young, Middle, Old”")
    assert new("proportion --value only=Women", content).sums("events n") == [29, 207]


@pytest.mark.parametrize(
    "second", ["Elm et al. (2004),5,80,9,77", "Elm 2004b,3,81,11,79", "Elm 2004 (5 mg),3,81,11,79"]
)
def test_a_study_in_another_spelling_or_with_the_same_controls(new, second):
    content = f"{TRIALS}Elm 2004,6,80,11,79\n{second}\nYew 2010,2,40,5,44\n"
    assert new("meta_analysis", content).refused("“Elm 2004” is in 2 rows")


def test_studies_of_two_outcomes_are_not_pooled_even_if_none_repeats(new):
    rows = [(f"T{i}", ["Stroke", "Rash"][i % 2], 3 + i, 71 + i, 9, 83 + 2 * i) for i in range(4)]
    content = sheet(TRIALS.strip().replace("Trial", "Trial,Outcome"), rows)
    assert new("meta_analysis", content).refused("“Stroke” and “Rash”")


@pytest.mark.parametrize("footer", [",,\nCoding,,\n1,mild,\n2,severe,\n", ",,\n,,14.5\n,,2.4\n"])
def test_figures_set_apart_below_the_table_are_nobody(new, footer):
    made = new(
        "mean", sheet("No,grade,outcome", [(i, i % 2 + 1, 10 + i) for i in range(8)]) + footer
    )
    assert len(made.rows) == 8
    assert "below the table" in made.said


@pytest.mark.parametrize(("header", "value"), [("Inverse variance", 16), ("1/SE", 4)])
def test_an_inverse_is_not_a_standard_error(new, header, value):
    made = new("effect --column se=#2", f"MD,{header}\n1.5,{value}\n")
    assert made.column("se") == [0.25]


def test_standard_errors_of_each_arm_give_their_sds(new):
    header = ",".join(
        f"{arm} {f}" for arm in ("Treatment", "Control") for f in ("n", "mean", "SEM")
    )
    made = new("meta_analysis", f"Study,{header}\nElm,25,9,0.4,16,11,0.5\n")
    assert made.sums("treatment.sd control.sd") == [2, 2]


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("mean", "n,Median,IQR\n20,4,2\n"),
        ("rate", "events,Mean follow-up (years)\n20,2.5\n"),
        ("rate", "events,Rate per 1000 bed days\n20,2.5\n"),
    ],
)
def test_a_header_that_says_otherwise_is_not_guessed(new, kind, content):
    assert new(kind, content).refused("Choose the column")


@pytest.mark.parametrize("codes", [[-1, -1, -1], [-1, -2, -1], [444], [1000, 1000]])
def test_more_codes(new, codes):
    content = sheet("id,stay", enumerate([*range(1, 25), *codes]))
    assert new("mean --column outcome=stay", content).refused(f"{codes[0]} is far")


def test_a_change_may_dip_below_zero(new):
    content = sheet("id,change", enumerate([*range(1, 25), -1, -1]))
    assert len(new("mean --column outcome=change", content).rows) == 26


def test_a_column_of_values_for_each_arm(new):
    content = sheet("Treatment,Control", [(60 + i, 70 + i) for i in range(9)] + [(999, 75)])
    assert new("two_means", content).refused("999 is far")
    assert "mean 64.00 in 9 patients" in new("two_means --value missing=999", content).said


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (sheet("age,outcome", [(40 + i, 3 * i) for i in range(12)]), "mean"),
        (
            sheet(
                "study_id,instance,group,relapse",
                [(i // 2, 1, ["Placebo", "Drug"][i // 2 % 2], int(i > 7)) for i in range(12)],
            ),
            "two_proportions",
        ),
    ],
)
def test_the_question_that_is_proposed(content, kind):
    found = questions.propose([text.split(content)], kinds.all_kinds())
    assert (kinds.NAMES[kinds.all_kinds().index(found.kind)], found.objection) == (kind, "")


def test_authors_are_not_guessed_to_be_patients(new):
    content = sheet("Author,blinded", [(name, i % 2) for i, name in enumerate(SURNAMES)])
    assert new("proportion", content).refused("Choose the column")


def test_mixed_units_are_refused_by_name(new):
    assert new("mean", "outcome\n3.1 kg\n2900 g\n3.4 kg\n").refused("mixes units: “kg” and “g”")
