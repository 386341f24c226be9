"""Sheets with one row for each batch: mess changes nothing, and doubt is refused."""

import pytest

CLEAN = "label,events,n\nGenève,30,1200\nBern,5,25\nChur,16,26\n"
BODY = CLEAN.partition("\n")[2]
SAME = {
    "titles": "Audit, 2026\nExported,2026-03-04\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\nB", "\n\n,,\n  \nB") + ",,\n\n",
    "total": CLEAN + "Total,51,1251\n",
    "total first": "label,events,n\nAll sites,51,1251\n" + BODY,
    "total without a word": CLEAN + ",51,1251\n",
    "subtotals": CLEAN.replace("Chur", "West total,35,1225\nChur") + "Grand Total:,51,1251\n",
    "average": CLEAN + "TOTAL,51,1251\nAverage,17,417\nSD,12.5,678.1\n",
    "formulas": CLEAN + "Total,=SUM(B2:B4),=SUM(C2:C4)\n",
    "notes": CLEAN + "\nNote: lost kits, if any, are not counted, anywhere, at all.\nBy AB\n",
    "sections": CLEAN.replace("Bern", "Second quarter,,\nBern") + "Zug,,\n",
    "header again": CLEAN.replace("Chur", "label,events,n\nChur"),
    "constant column": "Audit,2026 draft,x,y\n" + CLEAN.replace("\n", ",seen\n"),
    "units": "label,events,n\n,(count),(patients)\n" + BODY,
    "semicolons": CLEAN.replace(",", ";").replace("1200", "1.200"),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t").replace("1200", "1,200"),
    "bars": "|label|events|n|\n|---|---|---|\n|Genève|30|1200|\n|Bern|5|25|\n|Chur|16|26|\n",
    "aligned": CLEAN.replace(",", "    "),
    "thousands": CLEAN.replace("1200", '"1,200"'),
    "narrow space": CLEAN.replace("1200", "1\u202f200"),
    "whole decimals": CLEAN.replace("30", "30.0").replace("1200", "1.2e3"),
    "case and spaces": " LABEL , Events ,N \n" + BODY.replace(",", " ,\u00a0"),
    "other words": "Site,No. of deaths,Number of patients\n" + BODY,
    "shares": "label,events,n\nGenève,30 (2.5%),1200\nBern,5 (20),25\nChur,16 (62%),26\n",
    "one cell": "label,events\nGenève,30/1200 (3%)\nBern,5 of 25\nChur,62% (16/26)\n",
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "loose accent": CLEAN.replace("è", "e\u0300"),
}


@pytest.mark.parametrize("mess", SAME)
def test_ordinary_mess_gives_the_clean_result(new, mess):
    made = new("proportion", SAME[mess])
    found = [(row["label"], row["events"], row["n"]) for row in made.rows]
    assert found == [("Genève", 30, 1200), ("Bern", 5, 25), ("Chur", 16, 26)]
    assert "Caution" not in made.said


@pytest.mark.parametrize("label", ["−3 °C", "東京", "Tromsø", "½ dose", "Łódź", "µg", "<b>&$"])
def test_utf8_is_never_taken_for_another_encoding(new, label):
    assert new("proportion", f"label,events,n\n{label},1,2\n").column("label") == [label]


def test_another_encoding_can_be_named(new):
    made = new("proportion --encoding cp1250", "label,events,n\nŁódź,1,2\n".encode("cp1250"))
    assert made.column("label") == ["Łódź"]


def test_every_row_left_out_is_named(new):
    said = new("proportion", "Audit\n" + CLEAN + "Total,51,1251\nZug,,\nSee the protocol.\n").said
    for text in ("row 1, above the table", "row 6, a Total row", "“Zug”", "See the protocol."):
        assert text in said


@pytest.mark.parametrize("label", ["Total hip replacement", "All-cause clinic", "SE", "Max"])
def test_a_label_that_only_sounds_like_a_total_is_data(new, label):
    assert new("proportion", CLEAN.replace("Bern", label)).sums("events n") == [51, 1251]


def test_a_total_that_disagrees_is_left_out_with_a_caution(new):
    made = new("proportion", CLEAN + "Total,50,1251\n")
    assert made.sums("events") == [51] and "gives 50" in made.said


# The sheet, words of the refusal, the option that settles it, and the events that result.
DOUBTS = [
    (CLEAN + "Trust,51,1251\n", "Row 5", "totals=skip", 51),
    (CLEAN + "Total patients,50,1250\n", "Row 5", "totals=skip", 51),
    (CLEAN.replace("Bern", "Total"), "Row 3", "totals=keep", 51),
    (CLEAN + "Zug,,10\n", "is blank", "blank=zero", 51),
    (CLEAN + "Zug,many,10\n", "“many”", "skip=5", 51),
    (CLEAN + "Zug,1,2,000\n", "4 cells", "skip=5", 51),
    ("events,n\n1.000,2.000\n", "“1.000”", "decimal=comma", 1000),
    ("cumulative events,n\n4,10\n9,20\n", "running", "counts=running", 9),
    ("date,events,n\n03/04/2026,1,2\n", "day or the month", "dates=day_first", 1),
    ("events,n\n1,20\n2,999\n3,25\n", "999", "real=999", 6),
]


@pytest.mark.parametrize(("sheet", "cause", "answer", "events"), DOUBTS)
def test_doubt_is_refused_with_the_option_that_settles_it(new, sheet, cause, answer, events):
    assert new("proportion", sheet).refused(cause, f"--value {answer}")
    assert new(f"proportion --value {answer}", sheet).sums("events") == [events]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("", "empty"),
        ("events,n\n", "no rows"),
        ("events,n\n17,12\n", "Row 2"),
        ("events,n\n35%,12\n", "35%"),
        ("events,n\n-1,12\n", "not a count"),
        ("events,n\n2.5,12\n", "not a count"),
        ("events,n\n1,1e30\n", "at most"),
        ('label,events,n\n"Big,1,2\nB,3,4\n', "quotation mark"),
        ("a,b\n1,2\n", "--column events=a"),
        ("events,events,n\n1,2,3\n", "#1"),
        ("date,events,n\n25/03/2026,1,2\n03/25/2026,1,2\n", "day first"),
        ("date,events,n\n31/02/2026,1,2\n", "not a date"),
        ("events,n\n3/10,12\n", "disagrees"),
        ("%PDF-1.7", "PDF"),
        ("<html><table>", "web page"),
    ],
)
def test_a_fault_is_refused_with_its_cause(new, sheet, cause):
    assert new("proportion", sheet).refused(cause)


def test_pending_events_make_their_patients_missing(new):
    assert new("proportion", CLEAN + "Zug,pending,10\n").sums("n missing") == [1251, 10]


def test_running_totals_may_be_newest_first_but_cannot_fall(new):
    sheet = "date,events,n\n2026-03,9,30\n2026-02,7,20\n2026-01,4,10\n"
    assert "running totals" in new("proportion", sheet).said
    assert new("proportion --value counts=running", sheet).column("events") == [4, 3, 2]
    assert new("proportion --value counts=running", CLEAN).refused("Row 3", "cannot fall")


@pytest.mark.parametrize(
    "sheet",
    [
        "treatment.events,treatment.n,control.events,control.n\n44,124,57,125\n",
        "Control N,Control deaths,Intervention N,Intervention deaths\n125,57,124,44\n",
        ",Treatment,,Control,\nStudy,Events,Total,Events,Total\nA,44,124,57,125\n",
        "Placebo,Treatment\n57/125 (46%),44/124 (35%)\n",
        "Treatment (n = 124),Control (n=125)\n44 (35%),57 (46%)\n",
        "treatment.events,treatment.non_events,control.events,control.non_events\n44,80,57,68\n",
        "Group,Deaths,Patients\nPlacebo,57,125\nECMO,44,124\nTotal,101,249\n",
    ],
)
def test_two_arms_in_each_usual_shape(new, sheet):
    made = new("two_proportions", sheet)
    assert made.sums("treatment.events treatment.n control.events control.n") == [44, 124, 57, 125]
    assert len(made.rows) == 1


def test_a_printed_percentage_is_checked(new):
    assert "prints 53%" in new("proportion", "events,n\n44 (53%),124\n").said


@pytest.mark.parametrize(
    "sheet",
    [
        "estimate;lower;upper\n1,250;0,812;1,925\n",
        "estimate,lower,upper\n1.250,0.812,1.925\n",
        "estimate;lower;upper\n1·250;0·812;1·925\n",
        "OR (95% CI)\n1.25 (0.812–1.925)\n",
        "Study\tOR\nA\t1,25 [0,812; 1,925]\n",
        "Study\tOR\nA\t1.25 (95% CI 0.812 to 1.925)\nOverall\t1.2 (0.9-1.6)\n",
        "OR,95% CI,p\n1.25,0.812-1.925,<0.5\n",
        'OR,Lower 95% CI,Upper 95% CI,level\n"1,25","0,812","1,925","0,95"\n',
    ],
)
def test_an_estimate_in_each_usual_shape(new, sheet):
    [row] = new("effect", sheet).rows
    assert [row[key] for key in ("estimate", "lower", "upper", "level")] == [
        1.25,
        0.812,
        1.925,
        0.95,
    ]


def test_negative_ends_and_another_level(new):
    sheet = "Difference (90% CI)\n−2.1 (-3.4--0.8)\n-1 (95% CI -3 – 1)\n"
    made = new("effect --set measure=difference", sheet)
    assert (made.column("upper"), made.column("level")) == ([-0.8, 1], [0.9, 0.95])


def test_a_header_that_names_another_measure_draws_a_caution(new):
    assert "hazard ratio" in new("effect", "HR (95% CI)\n0.75 (0.55-1.02)\n").said


def test_the_decimal_mark_is_never_decided_cell_by_cell(new):
    assert new("rate", "events;exposure\n1;1,5\n2;2.5\n").refused("different decimal marks")
    assert new("rate", "events;exposure\n1;1.250\n2;2,5\n").column("exposure") == [1250, 2.5]
    assert new("rate", "events;exposure\n1;1.250\n2;980\n").refused("1.25 or 1250")
    assert new("effect", "estimate\tse\n1,250\t1,100\n").refused("--value decimal=comma")


def test_an_se_is_never_taken_for_an_sd(new):
    assert new("mean", "n,mean\n10,12.5 ± 1.5\n").refused("--value spread=se")
    assert new("mean", "n,Mean (SE)\n10,12.5 (1.5)\n").column("se") == [1.5]


def test_two_columns_of_raw_values_may_differ_in_length(new):
    roles = "--column treatment.values=A --column control.values=B"
    made = new(f"two_means {roles}", "A;B\n1,5;1 204,5\n;4\n2;\n3;\n")
    assert made.column("control.values") == [[1204.5], [4], None, None]
    assert made.sums("treatment.missing control.missing") == [1, 0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--column events=Deaths", "The columns are"),
        ("--column deaths=events", "not a role"),
        ("--column events=n --column n=n", "cannot be both"),
        ("--column outcome=n --column events=events", "do not go together"),
        ("--value colour=red", "not one of"),
        ("--set measure=x", "not an option"),
        ("--set event_is=nice", "good"),
        ("--column events", "NAME=VALUE"),
        ("--sheet One", "no sheets"),
    ],
)
def test_a_wrong_option_is_explained(new, options, cause):
    assert new(f"proportion {options}", CLEAN).refused(cause)
