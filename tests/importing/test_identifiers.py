"""What could identify someone is not stored unless she chooses it herself."""

import json

import pytest

ROWS = range(24)
GIVEN = ["Amy", "Ben", "Cara", "Dan", "Eva", "Finn"]
RARE = ["Zorvan", "Quill", "Thessaly", "Brack", "Ondine", "Vosper", "Ilkay", "Marrow"]


def sheet(header, cells):
    lines = (f'"{cell}",{40 + i * 7 % 31},{i % 3 == 0}\n' for i, cell in enumerate(cells))
    return f"{header},age,outcome\n" + "".join(lines)


IDENTIFYING = {
    "Hosp No": [708019 + 977 * i for i in ROWS],
    "Unit #": [4100 + 37 * i for i in ROWS],
    "Folio": [4471 + 613 * i % 5000 for i in ROWS],
    "Fallnummer": [3100 + 37 * i for i in ROWS],
    "N° de dossier": [310 + 37 * i for i in ROWS],
    "Ref": [51234567 + 9173 * i for i in ROWS],
    "x1": [f"RX{700100 + 37 * i}" for i in ROWS],
    "x2": [f"943 476 {5919 + i}" for i in ROWS],
    "x3": [f"someone{i % 4}@example.org" for i in ROWS],
    "x4": [f"LS{i % 5 + 1} 4AB" for i in ROWS],
    "x5": [f"07700 9001{i:02}" for i in ROWS],
    "x6": [f"{i % 6 + 1} Mill Lane" for i in ROWS],
    "Child": [f"{GIVEN[i % 6]} Smith" for i in ROWS],
    "Enfant": [RARE[i % 8] for i in ROWS],
    "Who": [f"{RARE[i % 8]} {RARE[(i + 3) % 8]}" for i in ROWS],
    "Bed": [f"{RARE[i % 8].upper()}, {GIVEN[i % 2]}" for i in ROWS],
    "Seen": [GIVEN[i % 6] for i in ROWS],
    "Surgeon": [RARE[i % 3] for i in ROWS],
    "By": [f"Dr {RARE[i % 2]}" for i in ROWS],
    "Кто": [f"{['Иван', 'Олег', 'Анна'][i % 3]} {['Петров', 'Орлов'][i % 2]}" for i in ROWS],
    "x7": [f"{RARE[i % 8][0]}.{RARE[(i + 1) % 8][0]}." for i in ROWS],
    "name_last": [RARE[i % 2] for i in ROWS],
    "Nachname": [RARE[i % 4] for i in ROWS],
    "Year of birth": [1931 + i * 7 % 40 for i in ROWS],
    "date": [f"{1931 + i * 7 % 40}-05-27" for i in ROWS],
}


@pytest.mark.parametrize("header", IDENTIFYING)
def test_an_identifier_is_never_a_predictor_by_default(new, header):
    cells = IDENTIFYING[header]
    made = new("regression --value repeats=separate", sheet(header, cells))
    assert [each["name"] for each in made.analysis["predictors"]] == ["age"]
    assert str(cells[1]) not in made.path.read_text()
    assert f"could identify someone: “{header}”" in made.said


HARMLESS = {
    "Platelets": [151234 + 7919 * i for i in ROWS],
    "Cost": [10234 + 1913 * i for i in ROWS],
    "Birth weight": [2523 + 61 * i for i in ROWS],
    "Child": ["ABC"[i % 3] for i in ROWS],
    "Diagnosis": [
        ("Heart Failure", "Lung Cancer", "Septic Shock", "Renal Colic")[i % 4] for i in ROWS
    ],
    "Race": [("African American", "White", "Native Hawaiian")[i % 3] for i in ROWS],
    "Hospital": [("St Mary", "John Radcliffe", "Royal Free")[i % 3] for i in ROWS],
    "Site ID": [f"S10{i % 2}" for i in ROWS],
    "Stage": [f"T{i % 2}N0M0" for i in ROWS],
    "Drug name": [RARE[i % 2] for i in ROWS],
    "No of falls": [i * i % 23 for i in ROWS],
    "Smoking": [("Never Smoked", "Ex Smoker", "Current Smoker")[i % 3] for i in ROWS],
}


@pytest.mark.parametrize("header", HARMLESS)
def test_an_ordinary_column_is_not_taken_for_one(new, header):
    made = new("regression", sheet(header, HARMLESS[header]))
    assert [each["name"] for each in made.analysis["predictors"]] == [header, "age"]
    assert "No column seems to identify anyone." in made.said


def test_one_that_she_chooses_is_stored_with_a_caution(new):
    made = new("regression --column predictor=Surgeon", sheet("Surgeon", IDENTIFYING["Surgeon"]))
    assert RARE[0] in made.path.read_text() and "Caution: “Surgeon” seems to hold" in made.said


@pytest.mark.parametrize(
    "header", ["", "Name,Geburtsdatum,outcome\n", "Name,Date naiss.,outcome\n"]
)
def test_birth_dates_do_not_become_the_dates_of_rows(new, header):
    body = "Amy Smith,14/02/2021,yes\nBen Jones,25/03/2022,no\nCara Patel,19/07/2020,yes\n"
    made = new("proportion --column outcome=#3", header + body)
    assert made.column("date") == [None] * 3


def test_a_patient_is_not_the_label_of_a_batch_but_an_author_is(new):
    body = "Amy Smith,1,30\nBen Jones,0,45\nCara Patel,2,28\n"
    for kind, header in (("rate", "Who,events,days"), ("proportion", "label,events,n")):
        assert "Smith" not in str(new(kind, f"{header}\n{body}").analysis)
    assert new("meta_analysis", f"Study ID,events,n\n{body}").column("label")[0] == "Amy Smith"


def test_an_identifier_is_never_guessed_to_be_the_measurement(new):
    assert new("mean", "Ref,ward\n7080191,A\n7033112,B\n").refused("Choose the column")


def test_places_that_are_shaped_like_names_still_label_batches(new):
    made = new("proportion", "Where,events,n\nMaple House,1,9\nCedar Lodge,2,8\nOak Court,0,7\n")
    assert made.column("label")[0] == "Maple House" and "Caution" not in made.said


SURNAMES = ["Achterberg", "Quiroga", "Vasquez", "Oyelaran", "Thistle", "Marchetti", "Dlamini"]


def with_column(header, rows):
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
    made = new("regression", with_column(f"id,age,{header},outcome", rows))
    assert header not in json.dumps(made.analysis)
    assert f"could identify someone: “id” and “{header}”" in made.said


def test_ordinary_categories_and_amounts_are_predictors(new):
    rows = [
        (["Nurse", "Midwife", "Doctor"][i % 3], ["Blue Shield", "Self Pay"][i % 2], 101 + i * 7, i)
        for i in range(42)
    ]
    made = new("regression", with_column("Seen by,Insurance,Platelet number,outcome", rows))
    assert list(made.rows[0]["x"]) == ["Seen by", "Insurance", "Platelet number"]


def test_dates_long_ago_are_not_stored_even_in_order(new):
    rows = [(f"{1935 + 5 * i}-04-1{i}", i % 2) for i in range(8)]
    assert "1940" not in json.dumps(new("proportion", with_column("Date,outcome", rows)).analysis)
