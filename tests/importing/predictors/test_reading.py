"""A table for regression, through `bayesdesk new`."""

import pytest

AGES = [34, 71, 58, 45, 62, 29, 80, 53, 66, 41, 77, 38]
DIED = [0, 1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1]


def table(columns, mark=","):
    lines = [list(columns), *zip(*columns.values(), strict=True)]
    return "".join(mark.join(map(str, line)) + "\n" for line in lines)


def with_column(header, cells):
    """Twelve patients, with these cells repeated as often as needed."""
    return table({"outcome": DIED, "age": AGES, header: (cells * 12)[:12]})


def predictors(made):
    return {each["name"]: each for each in made.analysis["predictors"]}


def cells(made, name):
    return [row["x"][name] for row in made.rows]


def test_only_the_chosen_columns_are_stored(new):
    sheet = table({"Name": [f"Quixote {i}" for i in AGES], "Died": DIED, "Age": AGES, "BP": AGES})
    made = new("regression --column outcome=died --column predictor=age", sheet)
    assert [(row["x"], row["y"]) for row in made.rows] == [
        ({"Age": age}, died) for age, died in zip(AGES, DIED, strict=True)
    ]
    assert (made.analysis["outcome"], made.analysis["outcome_name"]) == ("binary", "Died")
    assert "5 of 12 patients had the event" in made.said and "Quixote" not in made.path.read_text()


def test_roles_can_be_the_fields_of_a_row(new):
    made = new("regression --column y=b --column x.years=a", table({"a": AGES, "b": AGES[::-1]}))
    assert made.rows[0]["x"] == {"years": 34} and made.column("y") == AGES[::-1]
    assert made.analysis["outcome"] == "continuous"


def test_with_no_predictor_named_every_column_that_suits_is_one(new):
    sheet = {
        "Patient ID": [f"W{i}" for i in range(12)],
        "seq": range(101, 113),
        "ref": [4_000_000 + 977 * i for i in AGES],
        "who": [f"Quixote {chr(65 + i)}" for i in range(12)],
        "seen": [f"2026-03-{i + 10}" for i in range(12)],
        "Comments": ["fine", ""] * 6,
        "country": ["UK"] * 12,
        "lactate": [2.5, "", "", ""] * 2 + [3.5, "", "", ""],
        "Birth weight": AGES,
        "sex": ["F", "M"] * 6,
        "y": DIED,
    }
    made = new("regression", table(sheet))
    assert list(predictors(made)) == ["Birth weight", "sex"]
    assert "Every other column that suits" in made.said and "“seq” (numbers the rows)" in made.said
    assert new("regression --column predictor=seen", table(sheet)).refused("holds dates")


def test_a_rare_value_does_not_escape_the_sample(new):
    sheet = table({"y": DIED * 50, "rare": ["no", "yes"] + ["no"] * 598})
    assert predictors(new("regression", sheet))["rare"]["levels"] == ["no", "yes"]


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("'ch*'", "ch1 ch2 ch3"),
        ("ch2..other", "ch2 ch3 other"),
        ("'#2..#3'", "ch1 ch2"),
        ("''", ""),
    ],
)
def test_patterns_and_ranges_name_many_predictors(new, pattern, names):
    sheet = table({"y": DIED} | dict.fromkeys(["ch1", "ch2", "ch3", "other"], AGES))
    assert list(predictors(new(f"regression --column predictor={pattern}", sheet))) == names.split()


def test_codes_are_asked_about(new):
    sheet = with_column("race", [1, 2, 3])
    assert new("regression", sheet).refused("“race” holds 1, 2, 3", "--value categories=race")
    assert predictors(new("regression --value categories=race", sheet))["race"]["levels"] == [
        1,
        2,
        3,
    ]
    assert predictors(new("regression --value numbers=RACE", sheet))["race"]["levels"] == []
    made = new("regression --value codes=categories --value x.race.reference=3", sheet)
    assert predictors(made)["race"]["reference"] == 3 and predictors(made)["age"]["levels"] == []
    assert new("regression --value categories=rase", sheet).refused("No column is headed “rase”")


@pytest.mark.parametrize(
    ("labels", "levels", "reference"),
    [
        ([1, 0], [0, 1], 0),
        (["Yes", "no", "Y", "No", "Yes", "no"], ["no", "Yes"], "no"),
        (["1_yes", "0_no", "9_unknown"], ["no", "yes"], "no"),
        (["3_high", "10_worst", "1_low"], ["low", "high", "worst"], "low"),
        (["Current", "Never", "Ex"], ["Current", "Ex", "Never"], "Never"),
        (["present", "absent ", "Absent", "absent"], ["absent", "present"], "absent"),
        (["+", "-"], ["+", "-"], "-"),
    ],
)
def test_categories_are_merged_and_ordered_and_the_unexposed_are_the_reference(
    new, labels, levels, reference
):
    found = predictors(new("regression", with_column("c", labels)))["c"]
    assert (found["levels"], found["reference"]) == (levels, reference)


def test_the_treatment_is_proposed_only_if_its_control_is_plain(new):
    made = new("regression", with_column("rx", ["1_drug", "0_placebo"]))
    assert made.analysis["treatment"] == "rx" and predictors(made)["rx"]["reference"] == "placebo"
    sheet = with_column("group", ["A", "B"])
    assert new("regression", sheet).analysis["treatment"] == ""
    assert new("regression --set treatment=group", sheet).refused("--value control=A")
    made = new("regression --set treatment=group --value treatment=A --set higher_is=bad", sheet)
    assert predictors(made)["group"]["reference"] == "B" and made.analysis["higher_is"] == "worse"
    assert new("regression --set treatment=age", sheet).refused("just two groups")


def test_she_says_which_label_is_the_event(new):
    sheet = table({"outcome": ["died", "alive", "pending"] * 4, "age": AGES})
    assert new("regression", sheet).refused("--value event=died")
    made = new("regression --value event=died", sheet)
    assert made.column("y")[:3] == [1, 0, None] and made.analysis["outcome_name"] == "died"
    assert "4 rows (4, 7, 10, 13)" in made.said
    coded = table({"y": [1, 2] * 6, "age": AGES})
    assert new("regression", coded).refused("--value event=2")
    assert new("regression --set outcome=continuous", coded).column("y")[:2] == [1, 2]


def test_an_outcome_of_a_few_grades_is_not_quietly_a_measurement(new):
    sheet = table({"y": [0, 1, 2] * 8, "age": AGES * 2})
    assert "only 3 different values" in new("regression", sheet).said
    said = "--set outcome=binary --value event=1 --value event=2"
    assert new(f"regression {said}", sheet).column("y")[:3] == [0, 1, 1]


def test_words_among_numbers_are_asked_about(new):
    sheet = with_column("eGFR", [*range(50, 59), ">90", "n/a", "see note"])
    assert new("regression", sheet).refused("Row 11", "--value 'x.eGFR.limit=>90'", "see note")
    made = new("regression --value 'x.eGFR.limit=>90' --value 'missing=see note'", sheet)
    assert cells(made, "eGFR")[-4:] == [58, 90, None, None] and "“eGFR” in 2" in made.said
    stages = with_column("stage", [1, 2, "3a", 4])
    assert new("regression", stages).refused("--value categories=stage")
    assert cells(new("regression --value categories=stage", stages), "stage")[:3] == [
        "1",
        "2",
        "3a",
    ]


def test_a_code_for_missing_belongs_to_its_column(new):
    sheet = table({"y": DIED, "bmi": [999, *AGES[1:]], "count": [999, *(40 * a for a in AGES[1:])]})
    said = "regression --column predictor=bmi --column predictor=count"
    assert new(said, sheet).refused("--value x.bmi.missing=999")
    assert new(f"{said} --value x.bmi.missing=999", sheet).rows[0]["x"] == {
        "bmi": None,
        "count": 999,
    }
    nines = with_column("smoker", [0, 1, 9])
    assert new("regression", nines).refused("code for a missing value")
    assert predictors(new("regression --value missing=9", nines))["smoker"]["levels"] == [0, 1]
    assert new("regression --value x.smokes.missing=9", nines).refused("x.smokes")


def test_units_come_from_the_header_a_row_of_units_or_the_cells(new):
    sheet = {"y": AGES, "Weight (kg)": AGES, "BP (systolic)": AGES, "Hb [g/dL]": AGES}
    made = new("regression", table(sheet | {"dose": [f"{age} mg" for age in AGES]}))
    units = {name: each["unit"] for name, each in predictors(made).items()}
    assert units == {"Weight": "kg", "BP (systolic)": "", "Hb": "g/dL", "dose": "mg"}
    assert cells(made, "dose") == AGES
    made = new("regression", table({"y": ["mmHg", *AGES], "age": ["years", *AGES]}))
    assert (made.analysis["unit"], predictors(made)["age"]["unit"]) == ("mmHg", "years")


def test_names_are_distinct_and_cannot_be_taken_for_results(new):
    sheet = "y,score,score,sd,a:b,c[1]\n" + "".join(f"{a},{a},{a},{a},{a},{a}\n" for a in AGES)
    made = new("regression", sheet)
    assert list(predictors(made)) == ["score", "score 2", "sd value", "a b", "c(1)"]
    assert new("regression --column x.intercept=sd", sheet).refused("cannot be called")
    assert new("regression --column predictor=y --column y=y", sheet).refused("cannot be both")


def test_titles_totals_and_decimal_commas(new):
    body = table({"No": range(1, 13), "y": DIED, "dose": [f"{age},5" for age in AGES]}, ";")
    made = new("regression", f"Ward audit\n\n{body}Total;5;\n")
    assert cells(made, "dose") == [age + 0.5 for age in AGES] and "a Total row" in made.said


def test_a_header_is_found_above_rows_of_y_and_n_or_with_numbers_in_it(new):
    sheet = table({"dead": ["Y", "N"] * 6, "htn": ["N", "N", "Y"] * 4, "dm": ["Y"] * 11 + ["N"]})
    assert len(new("regression --column y=dead", sheet).rows) == 12
    spectra = table({"fat": AGES} | {str(nm): [a / 7 for a in AGES] for nm in (850, 852, 854)})
    assert list(predictors(new("regression --column y=fat", spectra))) == ["850", "852", "854"]


def test_rows_that_stand_for_several_patients(new):
    made = new("regression", "dose,events,n\n0.5,1,10\n1.5,4,12\n2.5,NA,9\nTotal,5,31\n")
    assert [(row["events"], row["n"]) for row in made.rows] == [(1, 10), (4, 12), (None, None)]
    assert new("regression", "dose,events,n\n0.5,11,10\n").refused("Row 2", "more events")
    counts = "sex,outcome,n\nF,yes,3\nF,no,17\nM,yes,8\nM,no,12\n"
    assert new("regression", counts).refused("--column n=n")
    assert new("regression --column n=n", counts).sums("events n") == [11, 40]


def test_what_is_past_the_limits_is_refused(new):
    wide = table({"y": AGES} | {f"c{i}": AGES for i in range(301)})
    assert new("regression", wide).refused("301 predictors")
    names = table({"y": DIED * 5, "bp": [f"{100 + i}/80" for i in range(60)]})
    assert new("regression --column predictor=bp", names).refused("60 different things")
    assert new("regression", with_column("c", ["1e20", *AGES])).refused("Row 2", "at most")


def test_rows_are_not_taken_for_studies(new):
    counted = new("regression", "dose,events,n\n1.5,2,21\n2.5,7,19\n4.5,13,23\n")
    assert "Each row is a batch of patients." in counted.said
    named = new("regression --column label=Name", "Name,outcome\nAmy Ash,1\nBen Birch,0\n")
    assert "“Name” seems to hold names" in named.said
