"""An estimate's measure and scale, and the sort of spread, come from the header or are asked."""

import math

import pytest

from bayesdesk import kinds
from bayesdesk.importing.attempts import Attempt, ImportRequest
from bayesdesk.importing.formats import text
from bayesdesk.progress import unwatched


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
    return Attempt.at(ImportRequest(text.split(content), kind), unwatched)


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


def test_a_variance_is_not_taken_for_an_sd(new):
    assert new("mean", "n,mean,variance\n20,5,9\n").column("sd") == [3]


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
