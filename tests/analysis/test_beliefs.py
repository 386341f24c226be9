"""Each way of stating a belief, and each way of getting it wrong."""

import pytest
from helpers import beta, mixture, output, point, proportion, result_of
from hypothesis import assume, given
from hypothesis import strategies as st

from bayesdesk.errors import InputError, NoAnswer
from bayesdesk.project.file import describe


def quantiles(*pairs):
    return [{"p": p, "value": value} for p, value in pairs]


def prior_of(belief, **more):
    return output(proportion(belief, **more))["results"][0]


@given(
    st.sampled_from(["beta", "logit_normal"]),
    st.floats(1e-6, 0.99),
    st.floats(1e-4, 0.9999),
    st.sampled_from([0.5, 0.8, 0.95, 0.999]),
)
def test_a_range_is_met_exactly(family, low, share, level):
    high = low + share * (1 - low)
    assume(high - low > 1e-4 * low)
    belief = {
        "family": family,
        "quantiles": quantiles(((1 - level) / 2, low), ((1 + level) / 2, high)),
    }
    assert prior_of(belief, level=level)["prior"]["proportion"]["interval"] == pytest.approx(
        [low, high], rel=1e-6
    )


@given(st.sampled_from(["beta", "logit_normal"]), st.floats(0.001, 0.999), st.floats(0.001, 0.9))
def test_a_mean_and_sd_are_met_exactly(family, mean, share):
    sd = share * (mean * (1 - mean)) ** 0.5
    summary = prior_of({"family": family, "mean": mean, "sd": sd})["prior"]["proportion"]
    assert [summary["mean"], summary["sd"]] == pytest.approx([mean, sd], rel=1e-6)


def test_a_best_guess_worth_n_patients():
    found = prior_of({"family": "beta", "mean": 0.3, "worth": 20})
    assert found["fitted"]["proportion"] == pytest.approx({"family": "beta", "a": 6, "b": 14})
    assert found["worth"]["proportion"] == pytest.approx({"elir": 20, "moment": 20})


def test_a_field_given_beside_quantiles_is_held():
    fitted = prior_of({"family": "beta", "a": 1, "quantiles": quantiles((0.5, 0.2))})["fitted"]
    assert fitted["proportion"] == pytest.approx(
        {"family": "beta", "a": 1, "b": 3.1062837}
    )  # 0.8^b = 1/2


@pytest.mark.parametrize(
    ("belief", "says"),
    [
        (
            {"family": "beta", "mean": 0.4, "sd": 0.6},
            "proportion.sd: No beta distribution has that SD",
        ),
        ({"family": "beta", "mean": 40, "sd": 10}, "proportion.mean: 4000% is impossible"),
        ({"family": "beta", "a": 2}, "proportion.b: A beta needs a and b"),
        (beta(0, 1), "proportion.a: “a” must be more than 0"),
        (beta(1, 1, sigma=2), "proportion.sigma: “sigma” does not apply"),
        (beta(1, 1, lower=0.6, upper=0.2), "lower limit must be below"),
        (beta(1, 1, weight=1), "Only a component"),
        ({"family": "betta"}, "“betta” is not a known family"),
        (
            {"family": "beta", "quantiles": quantiles((0.1, 0.6), (0.9, 0.2))},
            "must be below the upper",
        ),
        ({"family": "beta", "quantiles": quantiles((0.5, 0.3))}, "Give 1 more"),
        ({"family": "beta", "quantiles": quantiles((0.1, 0), (0.9, 0.2))}, "must be above 0%"),
        ({"family": "normal", "mean": 40, "sd": 10}, "Nearly all of this prior"),
        (point(0.5, lower=0.6), "no probability between these limits"),
        (mixture(), "at least one part"),
        (mixture(beta(1, 1)), "components[0].weight: Each part"),
        (mixture(*[beta(1, 1, weight=1)] * 51), "at most 2,000 exact values and 50"),
        (mixture({"family": "log_uniform", "weight": 1}), "no finite total"),
    ],
)
def test_an_impossible_belief_is_explained(belief, says):
    with pytest.raises(InputError) as caught:
        result_of(proportion(belief))
    assert says in describe(caught.value)


@pytest.mark.parametrize(
    ("belief", "says"),
    [
        (point(0), "rules out the data"),
        (mixture(point(0, weight=1), point(1, weight=1)), "rules out the data"),
    ],
)
def test_data_that_the_prior_rules_out(belief, says):
    with pytest.raises(NoAnswer, match=says):
        result_of(proportion(belief, (1, 2)))


def test_an_improper_prior_needs_enough_data():
    with pytest.raises(NoAnswer, match="improper"):
        result_of(proportion({"family": "log_uniform"}, (0, 5)))
    found = output(proportion({"family": "log_uniform"}, (0, 5), (2, 5)))["results"][0]
    assert found["prior"]["proportion"] is None
    assert found["history"][0]["proportion"] is None
    assert found["posterior"]["proportion"]["mean"] == pytest.approx(2 / 11)  # Beta(2, 9)


def test_a_long_discrete_prior_beside_another_unknown_is_refused():
    grid = mixture(*(point(i / 200, weight=1) for i in range(1, 200)))
    priors = [{"beliefs": {"control": beta(1, 1), "treatment": grid}}]
    with pytest.raises(InputError, match="at most 101 parts"):
        result_of({"kind": "two_proportions", "priors": priors, "data": []})
