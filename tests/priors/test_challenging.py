"""Pools, discounts, conflict, rivals, tipping points and decisions, against closed forms."""

import mpmath as mp
import numpy as np
import pytest
from helpers import beta, logit_normal, mixture, output, point, proportion, result_of
from scipy import stats

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.scene import Scene
from bayesdesk.errors import InputError
from bayesdesk.output.exploration_json import exploration_json
from bayesdesk.priors import building
from bayesdesk.priors.tipping_point import TippingPoint
from bayesdesk.priors.worth import amount_in_words
from bayesdesk.project.values import View

EOLIA = {"treatment": {"events": 44, "n": 124}, "control": {"events": 57, "n": 125}}
FLAT = {"family": "uniform"}


def analysis(kind, beliefs, *rows, **more):
    return {"kind": kind, "priors": [{"beliefs": beliefs}], "data": list(rows)} | more


def normal(mean, sd, **more):
    return {"family": "normal", "mean": mean, "sd": sd} | more


def explored(stated):
    return exploration_json(result_of(stated))


def test_logarithmic_pool_of_betas_is_a_beta():
    pool = {"family": "log_pool", "components": [beta(2, 8, weight=3), beta(10, 4, weight=1)]}
    summary = output(proportion(pool))["results"][0]["prior"]["proportion"]
    assert summary["interval"] == pytest.approx(stats.beta(4, 7).ppf([0.025, 0.975]))


def test_logarithmic_pool_of_different_families_against_mpmath():
    def pooled(x):
        logit = mp.log(x / (1 - x))
        return mp.sqrt(x * (1 - x) ** 7 * mp.npdf(logit, 0.5, 0.6) / (x * (1 - x)))

    mean = mp.quad(lambda x: x * pooled(x), [0, 0.5, 1]) / mp.quad(pooled, [0, 0.5, 1])
    pool = {
        "family": "log_pool",
        "components": [beta(2, 8, weight=1), logit_normal(0.5, 0.6, weight=1)],
    }
    assert output(proportion(pool))["results"][0]["prior"]["proportion"]["mean"] == pytest.approx(
        float(mean)
    )


def test_opinions_that_share_no_value_have_no_logarithmic_pool():
    parts = [beta(1, 1, upper=0.2, weight=1), beta(1, 1, lower=0.5, weight=1)]
    with pytest.raises(InputError, match="share no value"):
        result_of(proportion({"family": "log_pool", "components": parts}))


def test_a_discounted_study_counts_as_that_share_of_its_patients():
    halved = {"family": "beta", "study": {"events": 30, "size": 100}, "power": 0.5}
    found = output(proportion(halved, (4, 10)))["results"][0]["posterior"]
    assert found == output(proportion(FLAT, (15, 50), (4, 10)))["results"][0]["posterior"]
    quartered = {"family": "log_normal", "study": {"low": 0.5, "high": 2}, "power": 0.25}
    prior = output(analysis("effect", {"effect": quartered}))["results"][0]["prior"]["effect"]
    assert prior["interval"] == pytest.approx([0.25, 4])


def test_chips_are_fitted_as_the_quantiles_at_the_bins_edges():
    chips = {"family": "beta", "chips": {"low": 0, "high": 0.8, "counts": [2, 5, 3, 0]}}
    judged = {"family": "beta", "quantiles": [{"p": 0.2, "value": 0.2}, {"p": 0.7, "value": 0.4}]}
    fits = [
        output(proportion(each))["results"][0]["fitted"]["proportion"] for each in (chips, judged)
    ]
    assert fits[0] == pytest.approx(fits[1])


@pytest.mark.parametrize("name", ["risk_ratio", "risk_difference", "treatment"])
def test_a_posterior_carried_over_as_a_prior_is_as_close_as_it_says(name):
    row = {"treatment": {"events": 2, "n": 20}, "control": {"events": 9, "n": 22}}
    ratio = {"family": "log_normal", "mu": 0, "sigma": 1}
    result = result_of(analysis("two_proportions", {"control": FLAT, "odds_ratio": ratio}, row))
    posterior, quantity = (
        result.priors[0].summary(name, 1).distribution,
        result.kind.quantities[name],
    )
    belief, error = building.as_belief(posterior, quantity)
    p = np.linspace(0.01, 0.99, 50)
    assert (
        np.abs(resolve(belief, quantity).distribution.cdf(posterior.quantile(p)) - p).max()
        <= 1.05 * error
    )
    assert error < 0.002


def test_elir_of_a_mixture_against_mpmath():
    def log_density(x):
        logit = mp.log(x / (1 - x))
        return mp.log(0.3 * 12 * x * (1 - x) ** 2 + 0.7 * mp.npdf(logit, 0.4, 0.3) / (x * (1 - x)))

    def term(x):
        return -mp.diff(log_density, x, 2) * x * (1 - x) * mp.exp(log_density(x))

    wanted = mp.quad(term, mp.linspace(0, 1, 9), method="gauss-legendre", maxdegree=4)
    belief = mixture(beta(2, 3, weight=0.3), logit_normal(0.4, 0.3, weight=0.7))
    assert output(proportion(belief))["results"][0]["worth"]["proportion"]["elir"] == pytest.approx(
        float(wanted)
    )


def test_share_from_the_prior_is_its_weight_in_the_posterior_mean():
    assert explored(proportion(beta(8, 12), (10, 60)))["results"][0]["share"][
        "proportion"
    ] == pytest.approx(0.25)
    known = analysis("mean", {"mean": normal(120, 10)}, {"n": 2, "mean": 130}, known_sd=5)
    assert explored(known)["results"][0]["share"]["mean"] == pytest.approx(1 / 9)


@pytest.mark.parametrize(("events", "n"), [(20, 60), (0, 5), (550_000, 1_000_000)])
def test_conflict_is_the_beta_binomial_tail(events, n):
    found = explored(proportion(beta(10, 3), (events, n)))["results"][0]["conflict"]["proportion"]
    predictive = stats.betabinom(n, 10, 3)
    assert [found["at_most"], found["at_least"]] == pytest.approx(
        [predictive.cdf(events), predictive.sf(events - 1)]
    )


def test_conflict_for_a_rate_and_for_an_estimate():
    gamma = {"family": "gamma", "shape": 4, "rate": 2}
    found = explored(analysis("rate", {"rate": gamma}, {"events": 40, "exposure": 5}))["results"][0]
    assert found["conflict"]["rate"]["at_least"] == pytest.approx(stats.nbinom(4, 2 / 7).sf(39))
    published = analysis(
        "effect", {"effect": normal(0, 3)}, {"estimate": 14, "se": 4}, measure="difference"
    )
    assert explored(published)["results"][0]["conflict"]["effect"]["at_least"] == pytest.approx(
        stats.norm.sf(14 / 5)
    )


def test_data_between_two_peaks_are_a_conflict():
    belief = mixture(beta(20, 180, weight=1), beta(180, 20, weight=1))
    found = explored(proportion(belief, (50, 100)))["results"][0]["conflict"]["proportion"]
    assert found["at_most"] == pytest.approx(0.5)
    assert found["p_value"] < 1e-6


def test_disagreement_between_reports_is_cochrans_q():
    estimates, errors = np.array([0.1, 0.9, -0.4]), np.array([0.2, 0.3, 0.25])
    rows = [{"estimate": y, "se": se} for y, se in zip(estimates, errors, strict=True)]
    q = (((estimates - np.average(estimates, weights=errors**-2)) / errors) ** 2).sum()
    found = explored(analysis("effect", {"effect": FLAT}, *rows, measure="difference"))["batches"]
    assert [found["statistic"], found["p_value"]] == pytest.approx([q, stats.chi2.sf(q, 2)])


def test_batches_from_one_proportion_are_seldom_said_to_disagree():
    rng = np.random.default_rng(1)
    trials = [[(int(k), 25) for k in rng.binomial(25, 0.15, 20)] for _ in range(150)]
    p_values = np.array(
        [explored(proportion(FLAT, *rows))["batches"]["p_value"] for rows in trials]
    )
    assert (p_values < 0.05).mean() < 0.08
    assert explored(proportion(FLAT, (10, 100), (40, 100), (12, 100)))["batches"]["p_value"] < 1e-5


def test_rival_priors_average_to_their_mixture():
    rivals = proportion(point(0.5), (20, 60))
    rivals["priors"].append({"beliefs": {"proportion": FLAT}, "weight": 3})
    mixed = output(proportion(mixture(point(0.5, weight=1), beta(1, 1, weight=3)), (20, 60)))[
        "results"
    ][0]
    found, chance = explored(rivals), stats.binom.pmf(20, 60, 0.5)
    assert found["results"][0]["probability"] == pytest.approx(chance / (chance + 3 / 61))
    assert found["average"]["proportion"]["mean"] == pytest.approx(
        mixed["posterior"]["proportion"]["mean"]
    )


def test_an_improper_prior_has_no_bayes_factor():
    stated = analysis(
        "effect", {"effect": normal(0, 1)}, {"estimate": 1, "se": 1}, measure="difference"
    )
    stated["priors"].append({"beliefs": {"effect": FLAT}})
    assert output(stated)["results"][1]["log_bayes_factor"] is None
    assert explored(stated)["average"] is None


@pytest.mark.parametrize("z", [2.0, 3.5, -12.0])
def test_the_sceptic_is_that_of_matthews(z):
    stated = analysis("effect", {"effect": FLAT}, {"estimate": z, "se": 1}, measure="difference")
    sd = (z**2 / stats.norm.ppf(0.975) ** 2 - 1) ** -0.5
    assert explored(stated)["results"][0]["sceptic"]["sd"] == pytest.approx(sd, rel=1e-5)
    assert output(stated)["sceptical_limit"] == pytest.approx(stats.norm.ppf([0.025, 0.975]) * sd)


@pytest.mark.parametrize("name", ["risk_ratio", "odds_ratio", "risk_difference"])
def test_a_point_on_the_map_is_the_answer_under_that_prior(name):
    result = result_of(analysis("two_proportions", {"control": FLAT, "treatment": FLAT}, EOLIA))
    tipping = TippingPoint.of(Scene(result, View(quantity=name)))
    centre, sd = 0.7 * tipping.centres[1], 0.5 * tipping.se
    belief = (
        normal(centre, sd)
        if name == "risk_difference"
        else {"family": "log_normal", "mu": centre, "sigma": sd}
    )
    direct = output(analysis("two_proportions", {"control": FLAT, name: belief}, EOLIA))
    wanted = direct["results"][0]["chances"][name]["lower"]
    assert tipping.map.chance(np.array(centre), np.array(sd)) == pytest.approx(wanted)


def test_decision_by_region_against_the_beta_distribution():
    actions = [{"name": "Go", "gains": [-40, 60]}, {"name": "Stop", "gains": [0, 0]}]
    decision = {"quantity": "proportion", "cuts": [0.3], "actions": actions, "more": 15}
    found = explored(proportion(beta(1, 1), (7, 20), decision=decision))["results"][0]["decision"]
    above, counts = stats.beta(8, 14).sf(0.3), np.arange(16)
    later = 100 * stats.beta(8 + counts, 29 - counts).sf(0.3) - 40
    with_more = stats.betabinom(15, 8, 14).pmf(counts) @ np.maximum(later, 0)
    assert found["expected"] == pytest.approx([100 * above - 40, 0])
    assert [found["best"], found["chance_wrong"]] == pytest.approx([0, 1 - above])
    assert found["value_of_certainty"] == pytest.approx(40 * (1 - above))
    assert found["value_of_more"] == pytest.approx(with_more - (100 * above - 40))


def test_linear_decision_against_the_unit_normal_loss():
    def loss(sd):
        return 3 * sd * (stats.norm.pdf(1 / sd) - stats.norm.sf(1 / sd) / sd)

    actions = [{"name": "New", "gains": [-6], "slope": 3}, {"name": "Old", "gains": [0]}]
    decision = {"quantity": "mean", "actions": actions, "more": 9}
    found = explored(analysis("mean", {"mean": normal(3, 2)}, known_sd=6, decision=decision))[
        "results"
    ][0]["decision"]
    assert found["expected"] == pytest.approx([3, 0])
    assert [*found["flips"], found["chance_wrong"]] == pytest.approx([2, stats.norm.cdf(-0.5)])
    assert found["value_of_certainty"] == pytest.approx(loss(2))
    assert found["value_of_more"] == pytest.approx(
        loss(4 / 8**0.5), rel=1e-5
    )  # SD of the later mean


@pytest.mark.parametrize(
    ("stated", "wanted"),
    [
        # A t curve's information is (df + 1) / (df + 3) / scale², wherever it is centred.
        (
            analysis(
                "mean",
                {"mean": {"family": "student_t", "df": 3, "location": 1e4, "scale": 0.01}},
                known_sd=2,
            ),
            4 * 4 / 6 / 0.01**2,
        ),
        (proportion(mixture(beta(1.01, 3, weight=1), beta(1.01, 3, weight=1))), 4.01),
        (proportion(mixture(beta(1, 4, weight=1), beta(1, 4, weight=1))), 1),
    ],
)
def test_elir_by_integration_keeps_its_digits_at_the_extremes(stated, wanted):
    (worth,) = output(stated)["results"][0]["worth"].values()
    assert worth["elir"] == pytest.approx(wanted, rel=1e-6)


def spike_and_slab_decision(higher_is, **decision):
    belief = mixture(point(0, weight=0.6), normal(0.5, 1, weight=0.4))
    more = {"measure": "difference", "higher_is": higher_is}
    stated = analysis("effect", {"effect": belief}, decision={"quantity": "effect"} | decision)
    return explored(stated | more)["results"][0]["decision"]


@pytest.mark.parametrize(("higher_is", "sign"), [("better", 1), ("worse", -1)])
def test_no_effect_is_not_counted_as_a_benefit(higher_is, sign):
    actions = [{"name": "Adopt", "gains": [-sign, sign]}, {"name": "Do not", "gains": [0, 0]}]
    found = spike_and_slab_decision(higher_is, cuts=[0], actions=actions)
    assert found["expected"][0] == pytest.approx(2 * 0.4 * stats.norm.cdf(0.5 * sign) - 1)


def test_a_choice_is_not_wrong_where_the_actions_tie():
    actions = [{"name": "Adopt", "gains": [0], "slope": 1}, {"name": "Do not", "gains": [0]}]
    found = spike_and_slab_decision("better", actions=actions)
    assert found["expected"] == pytest.approx([0.2, 0])
    assert found["chance_wrong"] == pytest.approx(0.4 * stats.norm.cdf(-0.5))


def test_one_of_anything_is_singular():
    nouns = "women", "patient-years", "pregnancies", "people"
    assert [amount_in_words(1, noun) for noun in nouns] == [
        "1 woman", "1 patient-year", "1 pregnancy", "1 person",
    ]  # fmt: skip
