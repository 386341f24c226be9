"""Which question a sheet fits, if any."""

import pytest

from bayesdesk import kinds
from bayesdesk.importing import questions
from bayesdesk.importing.formats import text


def test_several_studies_are_proposed_as_a_meta_analysis():
    def likely(header):
        sheet = text.split(f"{header},ai,n1i,ci,n2i\nA,1,40,2,36\nB,9,135,23,135\nC,2,20,7,20\n")
        return questions.propose([sheet], kinds.all_kinds()).kind.name()

    assert (likely("Trial"), likely("Batch")) == ("meta_analysis", "two_proportions")


def estimates(headers):
    return f"Study,{headers}\nAsh,0.41,0.16\nBirch,0.62,0.25\n"


def proposed(content):
    return questions.propose([text.split(content)], kinds.all_kinds())


@pytest.mark.parametrize(
    ("headers", "kind"),
    [
        ("Patient,MAP before,MAP after", "mean"),
        ("Nr,vorher,nachher", "mean"),
        ("id,sbp_baseline,sbp_week12", "mean"),
        ("id,Pretest,Posttest", "mean"),
        ("Patient,height,weight", None),
    ],
)
def test_two_measurements_of_each_patient_fit_only_as_before_and_after(headers, kind):
    found = proposed(f"{headers}\n1,62,70\n2,59,67\n3,71,69\n4,66,75\n5,58,61\n")
    assert (None if "name nothing" in found.objection else found.kind.name()) == kind
    assert bool(found.objection) == (kind is None)


@pytest.mark.parametrize(
    "headers", ["time,status,arm", "Survival (months),event,arm", "days,censored,rx"]
)
def test_times_to_an_event_are_proposed_as_survival(headers):
    sheet = f"{headers}\n5,1,Drug\n9,0,Drug\n2,1,Placebo\n7,1,Placebo\n"
    assert (proposed(sheet).kind.name(), proposed(sheet).objection) == ("survival", "")


@pytest.mark.parametrize(
    ("headers", "is_survival"),
    [
        ("Follow-up (months),Died", True),
        ("days to relapse,relapse", True),
        ("pfs,progressed", True),
        ("AVAL,CNSR", True),
        ("Follow-up (months),Alive", True),
        ("Survival (months),Survived", True),
        ("Days to discharge,Discharged", True),
        ("Days to discharge,Diabetes", False),
        ("Length of stay (days),died", False),
        ("catheter days,infection", False),
    ],
)
def test_a_duration_and_a_yes_or_no_may_be_survival(headers, is_survival):
    rows = "".join(
        f"{('Drug', 'Placebo')[i % 2]},{i * 7 % 23 + 1},{i % 3 % 2}\n" for i in range(20)
    )
    assert (proposed(f"arm,{headers}\n{rows}").kind.name() == "survival") == is_survival


def test_dates_are_survival_only_if_those_without_the_event_have_an_end():
    sheet = "arm,date of surgery,date of death,died\n"
    sheet += "Drug,2026-01-04,2026-02-01,yes\nPlacebo,2026-01-09,,no\n" * 3
    assert proposed(sheet).kind.name() != "survival"
    ended = sheet.replace("date of death", "end date").replace(",,", ",2026-09-01,")
    assert proposed(ended).kind.name() == "survival"


@pytest.mark.parametrize(
    ("sheet", "kind"),
    [
        (estimates("yi,vi") + "Cedar,0.1,0.2\n", "meta_analysis"),
        (
            "study,n.e,mean.e,sd.e,n.c,mean.c,sd.c\n"
            + "".join(f"{s},9,5,2,9,6,2\n" for s in "ABC"),
            "meta_analysis",
        ),
        (
            "Study,Given,Events,Total\nA,Drug,1,9\nA,Placebo,2,9\nB,Drug,3,9\nB,Placebo,4,9\n",
            "meta_analysis",
        ),
        ("Infections,Catheter days\n3,800\n2,650\n", "rate"),
        ("HR,p\n0.75,0.03\n", "effect"),
        ("Month,Returned,Sent\nMay,3,8\nJune,2,6\n", "proportion"),
        ("id,weight\n1,70\n2,81.5\n", "mean"),
    ],
)
def test_the_question_that_is_proposed(sheet, kind):
    found = proposed(sheet)
    assert (found.kind.name(), found.objection) == (kind, "")


def test_columns_that_are_merely_as_many_as_a_question_needs_do_not_fit_it():
    sheet = "author,resp.h,fail.h,drop.h,resp.p,fail.p,drop.p\n"
    sheet += "Ash,25,25,2,18,33,1\nElm,29,18,9,20,14,4\n"
    found = proposed(sheet)
    assert found.objection or found.kind.name() == "regression"


SURNAMES = ["Achterberg", "Quiroga", "Vasquez", "Oyelaran", "Thistle", "Marchetti", "Dlamini"]


def sheet(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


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
def test_the_question_that_is_proposed_where_headers_say_little(content, kind):
    found = questions.propose([text.split(content)], kinds.all_kinds())
    assert (kinds.NAMES[kinds.all_kinds().index(found.kind)], found.objection) == (kind, "")


def test_authors_are_not_guessed_to_be_patients(new):
    content = sheet("Author,blinded", [(name, i % 2) for i, name in enumerate(SURNAMES)])
    assert new("proportion", content).refused("Choose the column")


@pytest.mark.parametrize(
    ("headers", "levels"),
    [("mRS baseline,mRS day 90", "0 2 4"), ("Pain before,Pain after", "none mild severe")],
)
def test_an_ordered_outcome_is_adjusted_for_its_own_baseline(headers, levels):
    pairs = [f"{before},{after}" for before in levels.split() for after in levels.split()]
    rows = "".join(f"{arm},{pair}\n" for pair in pairs for arm in ("Drug", "Placebo"))
    assert proposed(f"Arm,{headers}\n{rows}").kind.name() == "regression"
