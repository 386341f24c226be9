"""A number's measure, scale and unit come from its header, or are asked."""

import math

import pytest

from bayesdesk import kinds
from bayesdesk.importing import questions
from bayesdesk.importing.attempts import Attempt, Request
from bayesdesk.importing.formats import text
from bayesdesk.progress import unwatched

ARMS = "treatment.events treatment.n control.events control.n"


def estimates(headers):
    return f"Study,{headers}\nAsh,0.41,0.16\nBirch,0.62,0.25\n"


@pytest.mark.parametrize(
    ("headers", "measure", "estimate", "se"),
    [
        ("log OR,SE", "odds_ratio", math.exp(0.41), 0.16),
        ("lnRR,se(lnRR)", "risk_ratio", math.exp(0.41), 0.16),
        ("loghr,seloghr", "hazard_ratio", math.exp(0.41), 0.16),
        ("log[Hazard Ratio],Standard error", "hazard_ratio", math.exp(0.41), 0.16),
        ("ln(Odds Ratio),Varianz", "odds_ratio", math.exp(0.41), 0.4),
        ("log10 OR,SE", "odds_ratio", 10**0.41, 0.16 * math.log(10)),
        ("lor,SE^2", "odds_ratio", math.exp(0.41), 0.4),
        ("d,v", "standardised_difference", 0.41, 0.4),
        ("aHR,SE", "hazard_ratio", 0.41, 0.16),
        ("Risque relatif,se", "risk_ratio", 0.41, 0.16),
        ("Adjusted OR,SE", "odds_ratio", 0.41, 0.16),
        ("MD,SE", "difference", 0.41, 0.16),
        ("Mittelwertdifferenz,Standardfehler", "difference", 0.41, 0.16),
        ("WMD,Variance", "difference", 0.41, 0.4),
        ("Hedges' g,SE", "standardised_difference", 0.41, 0.16),
        ("Std. Mean Difference,SE", "standardised_difference", 0.41, 0.16),
        ("Cohen's d,var", "standardised_difference", 0.41, 0.4),
        ("estimate,se", "odds_ratio", 0.41, 0.16),
    ],
)
def test_the_header_gives_the_measure_and_scale(new, headers, measure, estimate, se):
    made = new("meta_analysis", estimates(headers))
    assert made.analysis["measure"] == measure
    assert [made.rows[0]["estimate"], made.rows[0]["se"]] == pytest.approx([estimate, se])
    assert f"“{headers.split(',')[0]}” is " in made.said


@pytest.mark.parametrize(("headers", "se"), [("yi,sei", 0.16), ("yi,vi", 0.4), ("TE,seTE", 0.16)])
def test_the_measure_of_a_programs_estimates_is_asked(new, headers, se):
    assert new("meta_analysis", estimates(headers)).refused("--set measure=risk_ratio")
    row = new("meta_analysis --set measure=risk_ratio", estimates(headers)).rows[0]
    assert [row["estimate"], row["se"]] == pytest.approx([math.exp(0.41), se])
    assert (
        new("meta_analysis --set measure=difference", estimates(headers)).rows[0]["estimate"]
        == 0.41
    )


def test_a_scale_that_nothing_shows_is_asked(new):
    given = "meta_analysis --set measure=odds_ratio"
    assert new(given, estimates("Effect size,SE")).refused("or their logs", "scale=log")
    assert new(given, "ES,lower,upper\n0.5,0.25,1\n").column("estimate") == [0.5]
    made = new(given, "ES,lower,upper\n0.5,0.1,0.9\n")
    assert made.column("upper") == pytest.approx([math.exp(0.9)])


@pytest.mark.parametrize("limits", ["0.1,0.9", "1.105,2.46"])
def test_the_limits_beside_a_log_may_be_logs_or_ratios(new, limits):
    row = new("effect", f"log OR,Lower 95% CI,Upper 95% CI\n0.5,{limits}\n").rows[0]
    assert [row["lower"], row["estimate"], row["upper"]] == pytest.approx(
        [1.105, 1.649, 2.46], 1e-3
    )


def test_her_own_measure_stands_with_a_caution(new):
    made = new("effect --set measure=odds_ratio", estimates("HR,SE"))
    assert made.analysis["measure"] == "odds_ratio" and "Caution: The header speaks" in made.said


def imported(kind, content):
    return Attempt.at(Request(text.split(content), kind), unwatched)


def with_rows(name, content):
    kind = kinds.kind_named(name)
    return kinds.kind_of(imported(kind(kind.new()), content).analysis)


def test_further_rows_must_be_of_the_measure_that_is_there():
    kind = with_rows("effect", estimates("OR,SE"))
    assert "speaks of a hazard ratio" in imported(kind, "HR,SE\n0.7,0.1\n").reading.problem.message
    assert imported(kind, "yi,sei\n0,0.1\n").analysis.data[-1].estimate == 1


def test_means_on_several_scales_are_asked_about(new):
    sheet = "study,m1i,sd1i,n1i,m2i,sd2i,n2i\nA,3,2,20,4,2,20\nB,35,{0},30,42,{0},30\n"
    assert new("meta_analysis", sheet.format(3)).analysis["measure"] == "difference"
    assert new("meta_analysis", sheet.format(20)).refused("measure=standardised_difference")


@pytest.mark.parametrize(
    ("header", "unit", "exposure"),
    [
        ("Catheter days", "catheter-days", 730.5),
        ("Kathetertage", "catheter-days", 730.5),
        ("Follow-up (months)", "patient-months", 730.5),
        ("Jours de suivi", "patient-days", 730.5),
        ("pyears", "", 730.5),
        ("exposure", "", 730.5),
        ("Exposure (weeks)", "patient-weeks", 730.5),
        ("Bed days (1000s)", "bed-days", 730500),
        ("person_years", "person-years", 730.5),
    ],
)
def test_an_exposure_is_in_the_unit_of_its_header(new, header, unit, exposure):
    made = new("rate", f"events,{header}\n3,730.5\n")
    assert (made.analysis["exposure_unit"], made.column("exposure")) == (unit, [exposure])
    assert f"is in {'1,000s of ' * (exposure > 1000)}{unit or 'patient-years'}" in made.said


def test_an_exposure_without_a_unit_is_asked_about(new):
    assert new("rate", "events,time\n3,80\n").refused("“time”", "--value unit=days")
    assert (
        new("rate --value unit=weeks", "events,time\n3,80\n").analysis["exposure_unit"]
        == "patient-weeks"
    )
    assert new("rate --set exposure_unit=cycles", "events,time\n3,80\n").sums("exposure") == [80]


def test_days_are_converted_to_the_years_that_are_there():
    kind = with_rows("rate", "events,years\n3,80\n")
    assert imported(kind, "events,days\n1,730.5\n").analysis.data[-1].exposure == 2


def test_a_measurement_takes_its_unit_and_another_unit_is_not_mixed_in(new):
    assert new("mean --column outcome=#1", "HbA1c\n6.5%\n7%\n").analysis["unit"] == "%"
    kind = with_rows("mean", "value (kg)\n70\n82\n")
    assert kind.analysis.unit == "kg"
    assert "in lb" in imported(kind, "value (lb)\n150\n").reading.problem.message


def test_a_percentage_is_not_taken_for_a_count(new):
    assert new("proportion", "Deaths (%),Deaths,n\n10,20,200\n").sums("events") == [20]
    given, sheet = "proportion --column events=#1", "Deaths (%),n\n10,200\n"
    assert new(given, sheet).refused("percentages", "events=percent")
    assert new(f"{given} --value events=percent", sheet).sums("events") == [20]


def test_a_variance_is_not_taken_for_an_sd(new):
    assert new("mean", "n,mean,variance\n20,5,9\n").column("sd") == [3]


def values(*more, real=(61, 66, 70.5, 74, 79, 83, 88, 92.5)):
    return "outcome\n" + "".join(f"{value}\n" for value in (*real, *more))


PAIN = (0, 1, 2, 3, 5, 6, 7, 10)


@pytest.mark.parametrize(
    ("sheet", "codes"),
    [
        (values(-95, -96), "-95 -96"),
        (values(-1), "-1"),
        (values(997, 998, 999), "997 998 999"),
        (values(-99, 999), "-99 999"),
        (values(-8, -9, real=(11, 12, 13.1, 14)), "-8 -9"),
        (values(8, 9, 9, real=(1, 2, 3, 4)), "8 9"),
        (values(0, real=(118, 120, 125, 131, 133, 140)), "0"),
        (values(999.9), "999.9"),
        (values(7777, 8888), "7777 8888"),
        (values(97, 98, 99, real=PAIN), "97 98 99"),
        (values(77, 88, real=PAIN), "77 88"),
        (values(-7, -8, -9, real=PAIN), "-7 -8 -9"),
        (values(95, 96, real=PAIN), "95 96"),
        (values(-99, real=(-12, -5, -1, 0, 3, 8)), "-99"),
        (values(99, 99, 99, 99, real=range(40, 80, 2)), "99"),
    ],
)
def test_each_of_a_family_of_codes_is_asked_about(new, sheet, codes):
    given = "mean"
    for code in codes.split():
        assert new(given, sheet).refused(f"--value missing={code}")
        given += f" --value missing={code}"
    assert new(given, sheet).sums("missing")[0] >= len(codes.split())


@pytest.mark.parametrize(
    "sheet",
    [
        values(97, 98, 99),
        values(real=(88, 94, 95, 96, 97, 98, 99, 99, 99)),
        values(-1, -2, real=PAIN),
        values(95, real=PAIN),
        values(real=(-9, -4, -1, 0, 3)),
        values(real=(98, 99)),
        values(real=(700, 999, 3400)),
        values(real=(97.9, 98, 98.6, 99, 101)),
    ],
)
def test_ordinary_values_are_not_taken_for_codes(new, sheet):
    assert new("mean", sheet).sums("missing") == [0]


def test_words_for_a_missing_value(new):
    assert new("mean", values("NASK", "UNK", "unbekannt", ".")).sums("missing") == [4]
    assert new("mean", values("haemolysed")).refused("--value missing=haemolysed")


def dated(*days):
    return "date,events,n\n" + "".join(f'"{day}",{i % 2},9\n' for i, day in enumerate(days))


@pytest.mark.parametrize(
    "form", ["Wed {}", "Mi., {} 14:05", "{}, 2:05 PM", "09:00 {}", "{} (ward round)", "w/c {}"]
)
def test_day_and_month_are_settled_once_whatever_surrounds_them(new, form):
    sheet = dated(form.format("04/03/2026"), form.format("25/02/2026"))
    assert new("proportion", sheet).column("date") == ["2026-03-04", "2026-02-25"]
    assert new("proportion", dated(form.format("04/03/2026"))).refused("day or the month")


@pytest.mark.parametrize("code", ["01-01-2996", "12/31/9999", "1900-01-01", "00.00.0000"])
def test_a_date_that_cannot_be_real_is_a_code(new, code):
    made = new("proportion", dated("22-06-2025", code))
    assert made.column("date") == ["2025-06-22", None] and "code for an unknown date" in made.said


def test_a_year_of_two_digits_is_not_in_the_future(new):
    made = new("proportion", dated("14/06/72", "3 May 68", "20/03/05"))
    assert made.column("date") == ["1972-06-14", "1968-05-03", "2005-03-20"]


def proposed(content):
    return questions.propose([text.split(content)], kinds.all_kinds())


@pytest.mark.parametrize(
    ("headers", "why"),
    [
        ("Patient,MAP before,MAP after", "before and after"),
        ("Nr,vorher,nachher", "before and after"),
        ("id,sbp_baseline,sbp_week12", "before and after"),
        ("Patient,height,weight", "name nothing"),
    ],
)
def test_no_question_fits_two_measurements_of_each_patient(headers, why):
    objection = proposed(f"{headers}\n1,62,70\n2,59,67\n3,71,69\n4,66,75\n5,58,61\n").objection
    assert objection.startswith("No question fits this sheet") and why in objection


@pytest.mark.parametrize(
    "headers", ["time,status,arm", "Survival (months),event,arm", "days,censored,rx"]
)
def test_no_question_fits_times_to_an_event(headers):
    sheet = f"{headers}\n5,1,Drug\n9,0,Drug\n2,1,Placebo\n7,1,Placebo\n"
    assert "times to an event" in proposed(sheet).objection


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


def test_a_code_among_words_is_asked_about(new):
    sheet = "y,smoker\n1.5,yes\n2,no\n3,NASK\n4,yes\n5,99\n6,no\n"
    assert new("regression --column predictor=smoker", sheet).refused("x.smoker.missing=99")


def test_a_risk_reduction_is_not_taken_for_a_risk_ratio(new):
    assert new("effect", "ARR,lower,upper\n0.05,0.01,0.09\n").refused("which measure")


def test_an_interval_under_its_own_header(new):
    made = new(
        "meta_analysis", "Study,Mean difference (mmHg),95% CI\nA,-3,-5 to -1\nB,-2,-5 to 1\n"
    )
    assert (made.analysis["measure"], made.column("upper")) == ("difference", [-1, 1])


def test_a_standard_error_given_for_an_sd_is_converted(new):
    sheet = "study,arm,n,mean,SE\nA,Drug,16,5,0.5\nA,Placebo,25,6,0.5\n"
    assert new("meta_analysis --column sd=SE", sheet).column("control.sd") == [2.5]


def test_columns_that_are_merely_as_many_as_a_question_needs_do_not_fit_it():
    sheet = "author,resp.h,fail.h,drop.h,resp.p,fail.p,drop.p\n"
    sheet += "Ash,25,25,2,18,33,1\nElm,29,18,9,20,14,4\n"
    found = proposed(sheet)
    assert found.objection or found.kind.name() == "regression"
