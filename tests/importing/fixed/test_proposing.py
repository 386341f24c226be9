"""Which roles are proposed, and which are never guessed."""

import pytest

ARMS = "treatment.events treatment.n control.events control.n"
TRIALS = "trial,author,tpos,tneg,cpos,cneg,ablat\n1,Ash,4,96,10,40,44\n2,Birch,1,9,2,8,55\n"


@pytest.mark.parametrize("kind", ["two_proportions", "meta_analysis"])
def test_a_two_by_two_table_for_each_trial(new, kind):
    made = new(kind, TRIALS)
    assert made.sums(ARMS) == [5, 110, 12, 60]
    assert made.column("label") == ["Ash", "Birch"]


@pytest.mark.parametrize(
    "headers",
    ["neg,pos", "Survived,Died", "No event,Event", "No event,No. of deaths", "Failures,Successes"],
)
def test_those_without_the_event_are_added_to_those_with_it(new, headers):
    assert new("proportion", f"{headers}\n30,4\n20,3\n").sums("events n") == [7, 57]


@pytest.mark.parametrize("header", ["No. events", "No events"])
def test_no_may_stand_for_number(new, header):
    assert new("proportion", f"{header},Total\n4,30\n3,20\n").sums("events n") == [7, 50]


@pytest.mark.parametrize("header", ["Failures", "Not infected", "age", "id"])
def test_a_header_that_means_something_else_is_not_guessed_as_the_total(new, header):
    made = new("proportion", f"Deaths,{header}\n4,30\n3,20\n")
    assert made.refused("Choose the column", "“Without the event”", "non_events")


def test_those_without_the_event_taken_as_the_total_draw_a_caution(new):
    made = new("two_proportions --column treatment.n=tneg --column treatment.events=tpos", TRIALS)
    assert made.status == 0 and "Caution: “tneg” is taken as “Out of”" in made.said


def patients(arm):
    return f"id,age,risk,outcome,{arm},bleed\n" + "".join(
        f"{100 + i},{40 + i},2,{'0_no' if i % 3 else '1_yes'},"
        f"{'1_drug' if i < 4 else '0_placebo'},1\n"
        for i in range(9)
    )


@pytest.mark.parametrize("arm", ["rx", "group", "arm"])
def test_patients_with_numbered_labels(new, arm):
    made = new("two_proportions", patients(arm))
    assert made.sums(ARMS) == [2, 4, 1, 5]
    assert (made.analysis["treatment_name"], made.analysis["control_name"]) == ("drug", "placebo")


def test_a_list_of_outcomes_is_patients_even_if_the_arm_is_not_found(new):
    sheet = "a,b,c,d,outcome,given\n" + "5,6,7,8,died,X\n5,6,7,8,alive,Y\n" * 2
    assert new("two_proportions", sheet).refused("Choose the column for “Group”.")


def test_labels_that_differ_only_in_their_number_stay_apart(new):
    sheet = "arm,outcome\n1_dose,yes\n2_dose,no\n1_dose,no\n"
    made = new("two_proportions --value treatment=2_dose", sheet)
    assert made.sums(ARMS) == [0, 1, 1, 2] and made.analysis["treatment_name"] == "2_dose"


@pytest.mark.parametrize("kind", ["two_proportions", "meta_analysis"])
@pytest.mark.parametrize(
    "sheet",
    [
        "id,study,year,ai,n1i,ci,n2i\n1,A,1984,1,40,2,36\n2,B,1986,9,135,23,135\n",
        "study,ci,di,ai,bi\nA,2,34,1,39\nB,23,112,9,126\n",
        "study,n.c,event.c,n.e,event.e\nA,36,2,40,1\nB,135,23,135,9\n",
    ],
)
def test_the_headers_of_meta_analysis_packages_need_no_choosing(new, kind, sheet):
    made = new(kind, sheet)
    assert made.sums("treatment.events treatment.n control.events control.n") == [10, 175, 25, 171]


CASE_CONTROL = [
    "Exposure,Cases,Controls\nExposed,3,1\nUnexposed,2,4\n",
    "Group,Exposed,Not exposed\nCases,3,2\nControls,1,4\n",
    "Exposed cases,Exposed controls,Unexposed cases,Unexposed controls\n3,1,2,4\n",
    "Cases exposed,Cases total,Controls exposed,Controls total\n3,5,1,5\n",
    "status,exposed\n" + "case,yes\n" * 3 + "case,no\n" * 2 + "control,yes\n" + "control,no\n" * 4,
    "arm,outcome\n" + "Case,1\n" * 3 + "Case,0\n" * 2 + "Control,1\n" + "Control,0\n" * 4,
]


@pytest.mark.parametrize("sheet", CASE_CONTROL)
def test_cases_set_against_controls_are_a_case_control_study(new, sheet):
    made = new("two_proportions", sheet)
    assert made.sums(ARMS) == [3, 4, 2, 6]  # cases among the exposed, and among the rest
    assert made.analysis["sampling"] == "case_control" and "case–control" in made.said
    assert new("two_proportions --set sampling=cohort", sheet).analysis["sampling"] == "cohort"


@pytest.mark.parametrize(
    "sheet",
    [
        "arm,cases,total\nVaccine,3,100\nControl,10,100\n",
        "Treatment cases,Treatment total,Control cases,Control total\n3,100,10,100\n",
        "group,cases,n\nExposed,3,100\nUnexposed,10,100\n",
    ],
)
def test_a_trial_or_cohort_that_counts_cases_is_not(new, sheet):
    made = new("two_proportions", sheet)
    assert made.sums(ARMS) == [3, 100, 10, 100] and made.analysis["sampling"] == "cohort"


def test_one_arm_of_two_is_not_taken_for_a_single_group(new):
    assert new("meta_analysis", "trial,nTi,nCi,xTi,xCi\n1,66,59,42,24\n").sums(ARMS) == [
        42,
        66,
        24,
        59,
    ]
    assert new("proportion", "nAi,nCi,xAi,xCi\n66,59,42,24\n").refused("Choose the column")


def test_the_treated_arm_is_headed_like_the_controls(new):
    sheet = "Study,placebo_arm_events,placebo_arm_total,asa_arm_total,asa_arm_events\nA,9,90,80,4\n"
    assert new("meta_analysis", sheet).sums(ARMS) == [4, 80, 9, 90]


def sheet(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def test_headers_may_start_with_their_level(new):
    made = new("meta_analysis", "Study,SMD,95% CI lower,95% CI upper\nElm,0.4,0.1,0.7\n")
    assert made.sums("estimate lower upper") == [0.4, 0.1, 0.7]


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


def test_a_column_of_values_for_each_arm(new):
    content = sheet("Treatment,Control", [(60 + i, 70 + i) for i in range(9)] + [(999, 75)])
    assert new("two_means", content).refused("999 is far")
    assert "mean 64.00 in 9 patients" in new("two_means --value missing=999", content).said
