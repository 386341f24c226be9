"""A study's outcomes, subgroups and arms are not pooled as if they were studies."""

import pytest

ARMS = "treatment.events treatment.n control.events control.n"
STUDIES = (("Ash 2011", 10, 200, 20, 200), ("Birch 2014", 8, 150, 17, 148))


def outcomes(header):
    return f"Study,{header},ai,n1i,ci,n2i\n" + "".join(
        f"{name},{outcome},{a + more},{n1},{c},{n2}\n"
        for outcome, more in (("Death", 0), ("Major bleeding", 20))
        for name, a, n1, c, n2 in STUDIES
    )


@pytest.mark.parametrize("kind", ["meta_analysis", "two_proportions"])
@pytest.mark.parametrize("header", ["Outcome", "Endpunkt", "Analysis name", "What"])
def test_outcomes_are_never_pooled(new, kind, header):
    assert new(kind, outcomes(header)).refused("Death", "Major bleeding", "--value only=Death")
    assert new(f"{kind} --value only=death", outcomes(header)).sums(ARMS) == [18, 350, 37, 348]


def test_outcomes_under_headings_or_in_a_papers_table(new):
    rows = "".join(f"{name},{a},{n1},{c},{n2}\n" for name, a, n1, c, n2 in STUDIES)
    total = "Subtotal,18,350,37,348\n"
    sheet = f"Study,ai,n1i,ci,n2i\n1.1 Death,,,,\n{rows}{total}1.2 Stroke,,,,\n{rows}{total}"
    assert new("meta_analysis", sheet).refused("1.1 Death", "1.2 Stroke")
    assert len(new("meta_analysis --value only=stroke", sheet).rows) == 2
    sheet = "Outcome,Treatment,Control\nDeath,44/124,57/125\nStroke,3/124,8/125\n"
    assert new("two_proportions", sheet).refused("Death", "Stroke")


def test_a_study_given_twice_is_asked_about_but_not_an_author_in_two_years(new):
    sheet = "author,year,ai,n1i,ci,n2i\nAsh,2001,1,40,2,36\nAsh,2004,9,135,23,135\n"
    assert len(new("meta_analysis", sheet).rows) == 2
    assert new("meta_analysis", sheet.replace("2004", "2001")).refused("“Ash” is in 2 rows")


def test_studies_may_each_describe_their_own_outcome(new):
    sheet = "study,outcome,ai,n1i,ci,n2i\nA,died by day 28,1,40,2,36\nB,died,9,135,23,135\n"
    assert len(new("meta_analysis", sheet).rows) == 2


@pytest.mark.parametrize(
    "body",
    [
        "Ash,Drug,10,200\nAsh,Placebo,20,200\nBirch,Drug,8,150\nBirch,Placebo,17,148\n",
        "Ash,Drug,10,200\nBirch,Drug,8,150\nAsh,Placebo,20,200\nBirch,Placebo,17,148\n",
        "Ash,Verum,10,200\n,Kontrolle,20,200\nBirch,Verum,8,150\n,Kontrolle,17,148\n",
    ],
)
def test_a_row_for_each_arm_of_a_study(new, body):
    made = new("meta_analysis", "Study,Given,Events,Total\n" + body)
    assert made.sums(ARMS) == [18, 350, 37, 348] and made.column("label") == ["Ash", "Birch"]
    assert "Each row is one arm of a study." in made.said


def test_arms_that_no_word_names_are_not_taken_for_studies(new):
    sheet = "Study,Given,Events,Total\nAsh,X,10,200\nAsh,Y,20,200\nBirch,X,8,150\nBirch,Y,17,148\n"
    assert new("meta_analysis", sheet).refused("arms", "“Given”")
    made = new("meta_analysis --column arm=Given --value treatment=X", sheet)
    assert made.sums(ARMS) == [18, 350, 37, 348]


REVMAN_5 = """\
Comparison Number,Outcome Number,Subgroup Number,Name,Data Type,Effect Measure,Events 1,Mean 1,\
SD 1,Total 1,Events 2,Mean 2,SD 2,Total 2,Effect Estimate,SE,CI Start,CI End,Weight,Q
1,0,0,Drug against placebo,,,,,,,,,,,,,,,,
1,1,0,Death,DIC,RR,18,,,350,37,,,348,0.48,,0.28,0.83,100,0.02
1,1,1,Adults,,,10,,,200,20,,,200,0.5,,0.24,1.04,54,0
1,1,1,Ash 2011,,,10,0,0,200,20,0,0,200,0.5,0.37,0.24,1.04,54,
1,1,2,Children,,,8,,,150,17,,,148,0.46,,0.21,1.04,46,0
1,1,2,Birch 2014,,,8,0,0,150,17,0,0,148,0.46,0.41,0.21,1.04,46,
1,2,0,Pain,CON,SMD,0,,,70,0,,,72,-0.4,,-0.7,-0.1,100,0.1
1,2,0,Ash 2011,,,0,3.1,2,40,0,4,2.2,42,-0.42,0.22,-0.86,0.01,58,
1,2,0,Cedar 2019,,,0,35,19,30,0,42,21,30,-0.35,0.26,-0.86,0.17,42,
"""


def test_an_export_of_revman_5(new):
    assert new("meta_analysis", REVMAN_5).refused("1.1 Death", "1.2 Pain")
    made = new("meta_analysis --value only=Death", REVMAN_5)
    assert made.sums(ARMS) == [18, 350, 37, 348] and made.analysis["measure"] == "risk_ratio"
    assert made.column("label") == ["Ash 2011", "Birch 2014"]
    made = new("meta_analysis --value only=1.2", REVMAN_5)
    assert made.column("treatment.mean") == [3.1, 35]
    assert made.analysis["measure"] == "standardised_difference"


def test_an_export_of_revman_web(new):
    sheet = (
        "Analysis group,Analysis number,Analysis name,Study,GIV Mean,GIV SE,Experimental mean,"
        "Experimental SD,Experimental cases,Experimental N,Control mean,Control SD,Control cases,"
        "Control N,Variance,Mean,CI start,CI end\n"
        "1,1,Pain,Ash,0,0,3.1,2,0,40,4,2.2,0,42,0,-0.9,-1.8,0\n"
        "1,1,Pain,Birch,0,0,3.5,1.9,0,30,4.2,2.1,0,30,0,-0.7,-1.7,0.3\n"
        "1,2,Survival,Ash,-0.2,0.1,0,0,0,40,0,0,0,42,0,0.82,0.67,1\n"
        "1,3,Death,Ash,0,0,0,0,4,40,0,0,9,42,0,0.47,0.2,1.4\n"
    )
    assert new("meta_analysis --value only=Pain", sheet).column("control.sd") == [2.2, 2.1]
    assert new("meta_analysis --value only=Death", sheet).sums(ARMS) == [4, 40, 9, 42]
    assert new("meta_analysis --value only=Survival", sheet).refused("which measure")
    made = new("meta_analysis --value only=Survival --set measure=hazard_ratio", sheet)
    assert made.column("estimate") == [pytest.approx(0.8187308)] and made.column("se") == [0.1]


def test_a_study_that_did_not_report_a_figure_is_left_out_and_named(new):
    sheet = (
        'study year Ne Me Se Nc Mc Sc\n"Ash et al." 1994a 9 5 2 9 6 2\nBirch 1995 8 NA NA 8 7 2\n'
    )
    made = new("meta_analysis", sheet)
    assert made.column("date") == ["1994"] and "row 3, with figures for only one group" in made.said


def test_outcomes_in_the_labels_of_studies(new):
    rows = [
        f"{s} ({what}),1,20,3,20\n" for s in ("A 2001", "B 2003") for what in ("death", "stroke")
    ]
    assert new("meta_analysis", "Study,ai,n1i,ci,n2i\n" + "".join(rows)).refused("only=death")


def test_the_batches_of_one_trial_may_all_bear_its_name(new):
    assert len(new("proportion", "trial,look,events,n\nACE,1,3,20\nACE,2,5,21\n").rows) == 2


TRIALS = "Trial,Events treatment,Total treatment,Events control,Total control\n"


def sheet(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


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
