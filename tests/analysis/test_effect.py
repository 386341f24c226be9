"""A kind that supplies only the likelihood of its effect gets all the rest."""

import numpy as np
import pytest
from helpers import arms, by_default, parsed, result_of
from msgspec.structs import replace
from scipy import integrate, special, stats

from bayesdesk import kinds
from bayesdesk.analysis.description import Description
from bayesdesk.analysis.effect import EffectKind, kept_likelihood
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.decisions.expected_gain import choice_under, value_of_more
from bayesdesk.kinds.common.comparison import Comparison, ComparisonKind
from bayesdesk.output.screen import all_pages, timeline
from bayesdesk.priors.bayes_factors import rivals
from bayesdesk.priors.conflict import conflict
from bayesdesk.priors.tipping_point import TippingPoint
from bayesdesk.project.values import Action, Belief, Decision, Prior, Row, View
from bayesdesk.stats.distributions.computed import ComputedLikelihood
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.numerics.scales import POSITIVE


class Deaths(Row, frozen=True, kw_only=True):
    treated: int = 0
    controls: int = 0


class ToyAnalysis(Comparison, frozen=True, kw_only=True, tag="toy"):
    data: tuple[Deaths, ...]


def log_partial_likelihood(z, treated, controls):
    """Cox's, while the two arms have equal numbers at risk."""
    return treated * special.log_expit(z) + controls * special.log_expit(-z)


def log_normal(mu, sigma):
    return Prior(name="A", beliefs={"ratio": Belief(family="log_normal", mu=mu, sigma=sigma)})


class Toy(ComparisonKind, EffectKind):
    analysis_type, curves_made = ToyAnalysis, 0

    def effect_likelihood(self, effect, nuisances, start, stop):
        deaths, treated, controls = self.totals(start, stop)
        if not deaths:
            return None
        Toy.curves_made += 1
        return ComputedLikelihood.interpolating(
            POSITIVE, lambda z: log_partial_likelihood(z, treated, controls), [(0.0, deaths**-0.5)]
        )

    @classmethod
    def new(cls):
        return ToyAnalysis(priors=(log_normal(0, 2.5),), data=())

    def higher_is(self):
        return "worse"

    def describe_quantities(self):
        return {"ratio": self.ratio("the hazard ratio")}

    def belief_sets(self):
        return [("ratio",)]

    def presets(self):
        return [log_normal(0, 2.5)]

    def fields(self):
        return []

    def columns(self):
        return []

    def blank_row(self):
        return Deaths()

    def tally(self, row):
        return row.treated + row.controls, row.treated, row.controls

    def check_row(self, row):
        pass

    def classical(self, upto):
        return {}

    def read_back(self, start, stop):
        return "some deaths"

    def describe(self, prior):
        return Description("", "", {}, "")


ROWS = Deaths(treated=4, controls=11), Deaths(treated=9, controls=19)
ADOPT = Action(name="Adopt", gains=(1, -2)), Action(name="Do not", gains=(0, 0))
TOY = ToyAnalysis(
    priors=(log_normal(0, 0.4), log_normal(1, 0.2)),
    data=ROWS,
    decision=Decision(quantity="ratio", cuts=(1,), actions=ADOPT, more=50),
)


def mass(mu, sigma, upper=8.0, counts=(13, 30)):
    def f(z):
        return stats.norm.pdf(z, mu, sigma) * np.exp(log_partial_likelihood(z, *counts))

    return integrate.quad(f, -8, upper, epsabs=0, epsrel=1e-11, points=[-1, -0.1])[0]


def benefit(mu, sigma, counts=(13, 30)):
    return pytest.approx(mass(mu, sigma, 0, counts) / mass(mu, sigma, 8, counts), rel=1e-6)


def test_the_posterior_its_timeline_and_the_data_alone():
    result = Result(Toy(TOY))
    track = result.priors[0].track("ratio")
    assert track.below[1:, 0].tolist() == [benefit(0, 0.4, (4, 11)), benefit(0, 0.4)]
    alone = result.likelihood("ratio", 0, 2)
    assert alone.cdf(np.ones(1))[0] == pytest.approx(special.betainc(13, 30, 0.5), rel=1e-6)


def test_bayes_factors_and_conflict():
    result = Result(Toy(TOY))
    factor = np.log(mass(1, 0.2) / mass(0, 0.4))
    assert result.log_bayes_factor(1) == pytest.approx(factor, rel=1e-6)
    assert np.diff(rivals(result, 2).log_after)[0] == pytest.approx(factor, rel=1e-6)
    checks = [conflict(result, prior, "ratio", 2) for prior in result.priors]
    assert [check.is_surprising for check in checks] == [False, True]


def test_the_tipping_map_and_a_decision():
    result = Result(Toy(TOY))
    tipping = TippingPoint.of(Scene(result, View()))
    assert tipping.map.chance(np.array([0.3]), np.array([0.25]))[0] == benefit(0.3, 0.25)
    choice = choice_under(result.priors[0], 2)
    assert (choice.expected[0] + 2) / 3 == benefit(0, 0.4)
    assert value_of_more(result, choice, 2)[0] > 0


def test_every_page_is_drawn_and_another_prior_needs_no_new_curve():
    def show(analysis, previous):
        scene = Scene(Result(Toy(analysis), previous), View())
        pages = [make() for _, make, *_ in all_pages(scene).values()]
        assert sum(page.figure is not None for page in pages) >= 6
        assert timeline(scene, lambda: None).figure
        return scene.result

    first, made = show(TOY, None), Toy.curves_made
    show(replace(TOY, priors=(log_normal(-0.2, 0.3), TOY.priors[1])), first)
    assert Toy.curves_made == made


COUNTS = arms(("events", "n"), (12, 60, 21, 58))
MEANS = arms(("n", "mean", "sd"), (15, 120, 58, 40, 100, 20))
SCEPTIC = {"family": "log_normal", "mu": 0, "sigma": 0.3}
NEAR_0 = {"family": "normal", "mean": 0, "sd": 8}
ONE_SD = {"sd": {"family": "half_cauchy", "scale": 30}, "sd_control": None, "sd_treatment": None}
CONTROLS = {"odds_ratio": None, "baseline": None, "control": {"family": "beta", "a": 2, "b": 3}}


@pytest.mark.parametrize(
    "analysis",
    [
        by_default("two_proportions", *COUNTS, beliefs=CONTROLS | {"risk_ratio": SCEPTIC}),
        by_default("two_rates", *arms(("events", "exposure"), (9, 50, 20, 45))),
        by_default("two_means", *MEANS, beliefs={"difference": NEAR_0}),
        by_default("two_means", *MEANS, beliefs={"difference": NEAR_0} | ONE_SD),
        by_default("two_means", *MEANS, known_sd=30, beliefs={"difference": NEAR_0}),
        by_default("two_means", *MEANS, scale="log", beliefs={"ratio": SCEPTIC}),
    ],
)
def test_each_comparison_agrees_with_its_joint_model(analysis):
    """The evidence too, or a prior on each arm could not be weighed against one on the effect."""
    kind = kinds.kind_of(parsed(analysis))
    beliefs = Result(kind).priors[0].beliefs
    effect, p = kind.effect_in(beliefs), np.array([0.001, 0.5, 0.975])
    assert kept_likelihood(kind, effect, beliefs, 0, 1) is not None
    found, joint = kind.update(beliefs, 1), kind.joint_posterior(beliefs, 0, 1, None)
    expected = joint.distribution(effect).quantile(p)
    assert found.distribution(effect).quantile(p) == pytest.approx(expected, rel=1e-6)
    assert found.log_evidence == pytest.approx(joint.log_evidence, abs=1e-6)


def test_a_meta_analysis_gives_the_likelihood_of_its_grid():
    studies = [{"estimate": y, "se": se} for y, se in ((-0.5, 0.3), (0.1, 0.2), (-0.9, 0.4))]
    beliefs = {"effect": {"family": "normal", "mean": 0.3, "sd": 0.2}}
    result = result_of(by_default("meta_analysis", *studies, measure="difference", beliefs=beliefs))
    prior, p = result.priors[0], np.array([0.025, 0.975])
    curve = kept_likelihood(result.kind, "effect", prior.beliefs, 0, 3)
    found, grid = update(prior.beliefs["effect"], curve), prior.after(3)
    expected = grid.distribution("effect").quantile(p)
    assert found.distribution.quantile(p) == pytest.approx(expected, abs=1e-6)
    assert found.log_evidence + curve.log_factor == pytest.approx(grid.log_evidence, abs=1e-6)
