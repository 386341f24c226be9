"""The standard panel, priors from the evidence, experts, and a consensus that follows them."""

import json

import numpy as np
import pytest
from helpers import arms, by_default, project_text, result_of
from msgspec.structs import replace
from pypdf import PdfReader
from scipy import integrate, stats

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.cli import main
from bayesdesk.errors import InputError
from bayesdesk.priors import evidence, experts
from bayesdesk.priors.consensus import BY_HAND, in_step, out_of_step
from bayesdesk.priors.evidence import Evidence, evidence_prior
from bayesdesk.priors.locking import locked
from bayesdesk.priors.standard_panel import Panel, panel_priors, with_panel
from bayesdesk.project import paths
from bayesdesk.project.values import Belief

ROWS = arms(("events", "n"), (74, 212, 92, 212))
TRIAL = by_default("two_proportions", *ROWS, event_is="bad")
NINE = [
    f"{strength} {stance}"
    for stance in ("sceptic", "optimist", "pessimist")
    for strength in ("Weak", "Moderate", "Strong")
]


def kind_of(stated):
    return result_of(stated).kind


def test_the_panel_on_a_ratio_is_that_of_zampieri():
    kind = kind_of(TRIAL)
    priors = panel_priors(kind, kind.analysis.priors[0], Panel("odds_ratio", 1, 0.66))
    assert [prior.name for prior in priors] == NINE
    mu, sd = np.array([(b.mu, b.sigma) for b in (p.beliefs["odds_ratio"] for p in priors)]).T
    assert sd[:3].tolist() == [5, 0.355, 0.205]
    assert np.exp(mu) == pytest.approx(np.repeat([1, 0.66, 1 / 0.66], 3), rel=1e-5)
    harm = [0.5, 0.5, 0.5, 0.3, 0.15, 0.05, 0.7, 0.85, 0.95]
    assert stats.norm(mu, sd).sf(0) == pytest.approx(harm, rel=1e-4)


def test_on_a_difference_the_sceptics_doubt_the_designed_effect():
    kind = kind_of(TRIAL)
    priors = panel_priors(kind, kind.analysis.priors[0], Panel("risk_difference", 0, -0.2))
    sds = [prior.beliefs["risk_difference"].sd for prior in priors[:3]]
    assert stats.norm(0, sds).cdf(-0.2) == pytest.approx([0.3, 0.15, 0.05], rel=2e-3)
    assert sds[2] == 0.1216  # few figures, since the editor shows it


def test_asking_again_adds_no_duplicate_and_spares_what_she_locked_or_changed():
    def asked(analysis, hoped, parameter="odds_ratio", **more):
        panel = Panel(parameter, 1, hoped)
        return with_panel(kinds.kind_of(analysis), analysis.priors[-1], panel, **more)

    once = asked(kind_of(TRIAL).analysis, 0.66)
    assert asked(once, 0.66) == once
    assert [prior.name for prior in asked(once, 0.8, "risk_ratio").priors[1:]] == NINE
    assert len(asked(once, 0.8, replacing=False).priors) == 16  # the sceptics are the same
    hers = paths.put(once, ("priors", 4, "beliefs", "odds_ratio", "sigma"), 2)
    hers = in_step(kinds.kind_of(hers), once)
    assert hers.priors[4].reason.startswith(BY_HAND)
    hers = paths.put(hers, ("priors", 5), locked(hers.priors[5], hers))
    again = asked(hers, 0.8)
    assert again.priors[4:6] == hers.priors[4:6]
    assert [prior.name for prior in again.priors[10:]] == [
        "Weak optimist (20% lower)",
        "Moderate optimist (20% lower)",
    ]
    assert asked(again, 0.8) == again


def from_evidence(stated, *wanted, **more):
    kind = kind_of(stated)
    prior = evidence_prior(kind, kind.analysis.priors[0], Evidence(*wanted, **more))
    return prior, Result(kinds.kind_of(replace(kind.analysis, priors=(prior,))))


@pytest.mark.parametrize(
    ("measure", "specialty", "df", "scale"),
    [("odds_ratio", "Heart", 2, 0.2), ("risk_ratio", "Skin", 1, 0.41)],
)
def test_a_t_on_a_log_ratio_is_updated_as_quadrature_says(measure, specialty, df, scale):
    stated = by_default("effect", {"estimate": 0.6, "se": 0.25}, measure=measure)
    prior, result = from_evidence(stated, "effect", specialty)
    assert "Bartoš" in prior.source and "single trial" in prior.reason

    def mass(low, high):
        def density(z):
            return stats.t.pdf(z, df, 0, scale) * stats.norm.pdf(np.log(0.6), z, 0.25)

        return integrate.quad(density, low, high, epsrel=1e-10)[0]

    posterior = result.priors[0].summary("effect", 1)
    assert mass(-5, np.log(posterior.median)) / mass(-5, 5) == pytest.approx(0.5, abs=1e-7)
    before = result.priors[0].summary("effect", 0)
    assert np.log(before.interval) == pytest.approx(stats.t.interval(0.95, df, 0, scale))
    assert before.moments == (None, None)


def test_heterogeneity_is_of_tau_though_published_for_its_square():
    stated = by_default("meta_analysis", *ROWS)
    wanted = "effect", "", "Death from any cause", "A drug against placebo or control"
    prior, result = from_evidence(stated, *wanted)
    squares = stats.lognorm(1.34, scale=np.exp(-3.95))
    tau = result.priors[0].beliefs["tau"].quantile(np.array([0.025, 0.975]))
    assert tau**2 == pytest.approx(squares.interval(0.95))
    assert prior.source.startswith("Turner") and prior.beliefs["effect"].sigma == 2.82
    prior, result = from_evidence(stated, "effect", "Childhood Cancer")  # it has no tau of its own
    assert "Heterogeneity is as in Cochrane reviews (All of medicine)" in prior.reason
    x, published = np.array([0.01, 0.3, 50]), stats.invgamma(1.77, scale=0.55)
    below, above = result.priors[0].beliefs["tau"].tails(x)
    assert [*below, *above] == pytest.approx([*published.cdf(x), *published.sf(x)], rel=1e-9)
    assert result.priors[0].beliefs["tau"].density(x) == pytest.approx(published.pdf(x), rel=1e-9)


def test_a_difference_in_her_unit_is_scaled_by_her_sd():
    stated = by_default("meta_analysis", {"estimate": -4, "se": 2}, measure="difference")
    prior, _ = from_evidence(stated, "effect", "Heart", sd=10)
    assert prior.beliefs["effect"] == Belief(family="student_t", df=5, location=0, scale=4.2)
    assert (prior.beliefs["tau"].shape, prior.beliefs["tau"].scale) == pytest.approx((1.83, 4.7))
    with pytest.raises(InputError, match="SD between patients"):
        from_evidence(stated, "effect", "Heart")
    assert not evidence.specialties(kind_of(TRIAL).quantities["control"])


@pytest.mark.parametrize(
    ("pasted", "left", "cells"),
    [
        ("Who,Low,Mid,High|A,1,2,3", 0, [["A", "1", "2", "3"]]),
        ("A,1,3", 0, [["A", "1", "", "3"]]),
        ("4,5,6|7,8,9", 0, [["", "4", "5", "6"], ["", "7", "8", "9"]]),
        ("1,5,6|2,8,9", 0, [["1", "5", "", "6"], ["2", "8", "", "9"]]),
        ("A|B", 0, [["A"], ["B"]]),
        ("5 fewer|2 more", 1, [["5 fewer"], ["2 more"]]),
    ],
)
def test_pasted_lines_may_lack_columns(pasted, left, cells):
    rows = [line.split(",") for line in pasted.split("|")]
    quantity = kind_of(TRIAL).quantities["risk_difference"]
    assert experts.pasted_cells(rows, quantity, left) == cells


@pytest.fixture
def panel():
    kind = kind_of(by_default("proportion", {"events": 18, "n": 32}))
    typed = ("A", "10", "", "40", "3"), ("B", "70", "50", "30", ""), ("C", "40", "", "80", "")
    lines = list(map(experts.Line, typed))
    return experts.with_experts(kind, kind.analysis.priors[0], "proportion", lines, 0.9)[0]


def edited(before, place, value):
    return in_step(kinds.kind_of(paths.put(before, place, value)), before)


def test_a_consensus_is_the_weighted_mixture_of_its_experts(panel):
    priors = Result(kinds.kind_of(panel)).priors
    assert priors[1].beliefs["proportion"].cdf(np.array([0.1, 0.4])) == pytest.approx([0.05, 0.95])
    below = [prior.beliefs["proportion"].cdf(np.array([0.45]))[0] for prior in priors]
    assert below[4] == pytest.approx(np.dot([0.6, 0.2, 0.2], below[1:4]))


def test_a_consensus_follows_its_members_until_it_is_locked(panel):
    belief, place = Belief(family="beta", a=2, b=9), ("priors", 1, "beliefs", "proportion")
    moved = edited(edited(panel, ("priors", 1, "name"), "Z"), place, belief)
    assert moved.priors[4].beliefs["proportion"].components[0] == replace(
        belief, name="Z", weight=0.6
    )
    fewer = edited(moved, ("priors", 2), None)
    assert fewer.priors[3].reason == "A linear pool of Z (75%), C (25%)."
    fixed = edited(panel, ("priors", 4), locked(panel.priors[4], panel))
    assert not out_of_step(kinds.kind_of(fixed), fixed.priors[4])
    later = edited(fixed, place, belief)
    assert later.priors[4] == fixed.priors[4]
    assert "changed since it was locked" in out_of_step(kinds.kind_of(later), later.priors[4])


def test_a_consensus_that_she_has_changed_or_that_has_no_pool_is_never_rewritten(panel):
    belief, place = Belief(family="beta", a=2, b=9), ("priors", 1, "beliefs", "proportion")
    hers = edited(panel, ("priors", 4, "beliefs", "proportion", "upper"), 0.9)
    assert hers.priors[4].pool is None
    assert edited(hers, place, belief).priors[4] == hers.priors[4]


def test_a_line_that_is_as_it_was_leaves_its_prior_alone(panel):
    dragged = edited(panel, ("priors", 1, "beliefs", "proportion"), Belief(family="beta", a=2, b=9))
    kind = kinds.kind_of(dragged)
    lines, sure = experts.lines_in(kind, "proportion")
    assert experts.with_experts(kind, panel.priors[0], "proportion", lines, sure)[0] == dragged
    lines[1] = experts.Line(("D", "5", "", "20", ""))
    after, _ = experts.with_experts(kind, panel.priors[0], "proportion", lines, sure)
    assert [prior.name for prior in after.priors[1:4]] == ["A", "D", "C"]


def test_the_command_adds_each_and_writes_a_form_of_one_page(tmp_path, capsys, application):
    project, sheet, form = (tmp_path / name for name in ("p.bayesdesk", "e.csv", "form.pdf"))
    project.write_text(project_text(TRIAL | {"title": "W" * 900, "outcome": "a long one " * 90}))
    sheet.write_text("Name,From,To\nA,10 fewer,2 more\nB,-5,5\n")
    for options in (["--panel", "15"], ["--evidence", "emergency"], ["--experts", str(sheet)]) * 2:
        assert main(["add", str(project), "-o", str(project), *options]) == 0
    priors = json.loads(project.read_text(encoding="utf-8"))["analyses"][0]["priors"]
    others = ["Cochrane: Emergency and Critical Care", "A", "B", "Experts' consensus"]
    assert [prior["name"] for prior in priors[1:]] == NINE + others
    assert priors[5]["beliefs"]["risk_difference"]["mean"] == -0.15
    assert priors[11]["beliefs"]["risk_difference"]["quantiles"][0]["value"] == -0.1
    assert main(["add", str(project), "-o", str(form), "--form", "--paper", "letter"]) == 0
    [page] = PdfReader(form).pages
    assert "95% sure" in " ".join(page.extract_text().split()) and "212" not in page.extract_text()
    assert main(["add", str(project), "-o", str(project), "--evidence", "cancer"]) == 2
    assert "Breast Cancer" in capsys.readouterr().err
