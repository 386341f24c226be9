"""One proportion, against 30-digit quadrature and against its own invariants."""

import math
from fractions import Fraction

import numpy as np
import pytest
from helpers import beta, logit_normal, mixture, output, point, proportion
from hypothesis import given
from hypothesis import strategies as st
from oracles import proportion as oracle

BILLION = 10**9
HARD = [
    (beta(9.2, 13.8), 18, 32),
    (beta(1, 1), 999, BILLION),  # SciPy's inverse is wrong for Beta(1000, 1e9)
    (beta(0.05, 0.3), 0, 3),
    (beta(2, 5), 3 * BILLION // 10, BILLION),
    (beta(3.9, 371, upper=0.81), BILLION, BILLION),
    (beta(0.5, 0.5, lower=0.2, upper=0.6), 0, 0),
    (logit_normal(-0.41, 0.43), 0, 0),
    (logit_normal(0, 8), 0, 40),
    (logit_normal(-9, 0.02), 900_000, 1_000_000),
    (logit_normal(3, 2), BILLION - 2, BILLION),
    (logit_normal(-1.4, 3.7, lower=0.26), 0, BILLION),
]


@pytest.mark.parametrize(("belief", "events", "n"), HARD)
def test_six_digits_against_mpmath(belief, events, n):
    exact = oracle.Posterior(belief, events, n)
    mean, sd = exact.moments()
    thresholds = [min(max(mean + steps * sd, 1e-12), 1 - 1e-12) for steps in (-12, 0.3, 20)]
    rows = (events, n), (0, 0)  # the first row's answer then comes from the timeline's stack
    found = output(proportion(belief, *rows, thresholds={"proportion": thresholds}))["results"][0]
    summary, step = found["posterior"]["proportion"], found["history"][0]["proportion"]
    assert summary["mean"] == pytest.approx(
        mean, rel=0, abs=max(min(1e-6 * mean, 1e-5 * sd), 3e-16)
    )
    assert summary["sd"] == pytest.approx(sd, rel=1e-6, abs=0)
    for p, x in (
        (0.025, summary["interval"][0]),
        (0.5, step["median"]),
        (0.75, summary["quartiles"][1]),
    ):
        slack = max(min(1e-6 * x, 1e-5 * sd), 3e-16 * x)
        assert exact.below(x - slack) <= p <= exact.below(x + slack)
    for side in ("below", "above"):
        wanted = pytest.approx([getattr(exact, side)(t) for t in thresholds], rel=1e-6, abs=1e-300)
        assert summary[side] == wanted
        assert step[side] == wanted


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
@pytest.mark.parametrize(
    ("belief", "events", "n"),
    [
        (beta(1.2, 30), 0, 0),
        (beta(2, 2), 3, 40),
        (logit_normal(0.3, 2.5), 0, 0),
        (logit_normal(-2, 1), 1, 9),
    ],
)
def test_hpd_holds_its_level_between_equal_densities(belief, events, n, level):
    exact = oracle.Posterior(belief, events, n)
    pieces = output(proportion(belief, (events, n), level=level))["results"][0]["posterior"][
        "proportion"
    ]["hpd"]
    assert sum(exact.below(b) - exact.below(a) for a, b in pieces) == pytest.approx(level, abs=1e-6)
    heights = [exact.log_density(end) for piece in pieces for end in piece]
    assert max(heights) - min(heights) < 1e-5


def test_mixture_weights_keep_their_digits_at_a_billion():
    parts = beta(6, 14), logit_normal(-1, 0.5), beta(1, 1, lower=0.1)
    events = 3 * BILLION // 10
    logs = [oracle.log_evidence(part, events, BILLION) for part in parts]
    shares = [float(oracle.mp.exp(log - logs[0])) for log in logs]
    belief = mixture(*(part | {"weight": 1} for part in parts))
    weights = output(proportion(belief, (events, BILLION)))["results"][0]["weights"]["proportion"]
    assert weights == pytest.approx([share / sum(shares) for share in shares], rel=1e-6)


def test_truncating_a_mixture_reweighs_its_parts():
    belief = mixture(point(0.1, weight=1), point(0.7, weight=1), beta(1, 1, weight=2), lower=0.5)
    assert output(proportion(belief))["results"][0]["weights"]["proportion"] == pytest.approx(
        [0, 0.5, 0.5]
    )


def test_spike_and_slab_has_its_quantiles_and_region_at_the_spike():
    belief = mixture(point(0.5, weight=0.6), beta(1, 9, weight=0.4))
    found = output(proportion(belief, level=0.9, thresholds={"proportion": [0.5]}))
    summary = found["results"][0]["posterior"]["proportion"]
    assert (summary["median"], summary["mode"]) == (0.5, 0.5)
    assert summary["above"] == pytest.approx([0.4 * 0.5**9])
    assert np.ravel(summary["hpd"]) == pytest.approx([0, 1 - 0.25 ** (1 / 9), 0.5, 0.5])


def test_two_far_apart_peaks_tie_and_the_median_is_between_them():
    belief = mixture(beta(600, 1400, weight=1), beta(1400, 600, weight=1))
    summary = output(proportion(belief))["results"][0]["posterior"]["proportion"]
    assert summary["mode"] == pytest.approx(599 / 1998)
    assert summary["median"] == pytest.approx(0.5)
    assert len(summary["hpd"]) == 2


def test_a_flat_density_has_no_mode():
    assert (
        output(proportion({"family": "uniform"}))["results"][0]["prior"]["proportion"]["mode"]
        is None
    )


def test_predictive_is_the_beta_binomial():
    def chance(k, a=5, b=8, n=400):
        ways = math.comb(a + k - 1, k) * math.comb(b + n - k - 1, n - k)
        return Fraction(ways, math.comb(a + b + n - 1, n))

    analysis = proportion(
        beta(2, 1), (3, 10), future={"n": 400}, thresholds={"predictive": [150, 395]}
    )
    predictive = output(analysis)["results"][0]["predictive"]
    wanted = [float(sum(map(chance, range(t + 1, 401)))) for t in (150, 395)]
    assert predictive["above"] == pytest.approx(wanted, rel=1e-6, abs=0)
    assert predictive["mode"] == max(range(401), key=chance)


def test_predictive_without_conjugacy_is_right_far_into_its_tail():
    belief = logit_normal(-2, 0.3)
    wanted = float(
        oracle.mp.exp(oracle.log_evidence(belief, 65, 100) - oracle.log_evidence(belief, 5, 40))
    )
    analysis = proportion(belief, (5, 40), future={"n": 60}, thresholds={"predictive": [59]})
    assert output(analysis)["results"][0]["predictive"]["above"] == pytest.approx(
        [wanted], rel=1e-6, abs=0
    )


def test_classical_figures_match_r():
    # binom.test(18, 32) in R 4.2.2
    found = output(proportion(beta(1, 1), (18, 32), thresholds={"proportion": [0.5]}))["classical"]
    assert found["proportion"]["exact"] == pytest.approx([0.3766257, 0.7363619], abs=1e-7)
    assert found["proportion"]["p_value"] == pytest.approx(0.5966149, abs=1e-7)


def test_a_long_history_keeps_200_steps_and_ends_at_the_answer():
    found = output(
        proportion(logit_normal(0, 1), *[(i % 3 == 0 and 1 or 0, 1) for i in range(1000)])
    )["results"][0]
    assert [len(found["history"]), found["history"][-1]["row"]] == [200, 1000]
    assert (
        found["history"][-1]["proportion"]["median"] == found["posterior"]["proportion"]["median"]
    )


sizes = st.floats(-1.5, 3).map(lambda power: 10**power)
curves = st.builds(beta, sizes, sizes) | st.builds(
    logit_normal, st.floats(-6, 6), sizes.filter(lambda s: s < 10)
)
parts = st.builds(
    lambda part, w: part | {"weight": w}, curves | st.builds(point, st.floats(0.01, 0.99)), sizes
)
beliefs = curves | st.lists(parts, min_size=2, max_size=3).map(lambda each: mixture(*each))
batches = st.lists(
    st.tuples(st.integers(0, 500), st.integers(0, 500)).map(lambda r: (r[0], sum(r))),
    min_size=1,
    max_size=6,
)


@given(beliefs, batches, st.randoms())
def test_order_and_batching_do_not_change_the_answer(belief, rows, random):
    def figures(step):
        return [step["median"], *step["interval"], *step["above"]]

    asked = {"thresholds": {"proportion": [0.3]}}
    together = output(proportion(belief, tuple(map(sum, zip(*rows, strict=True))), **asked))
    # The empty last row makes the compared step come from the timeline's own computation.
    shuffled = output(proportion(belief, *random.sample(rows, len(rows)), (0, 0), **asked))
    step = shuffled["results"][0]["history"][-2]["proportion"]
    assert figures(step) == pytest.approx(
        figures(together["results"][0]["posterior"]["proportion"]), rel=1e-6, abs=1e-300
    )


@given(sizes, sizes, batches)
def test_the_closed_form_agrees_with_quadrature(a, b, rows):
    closed = output(proportion(beta(a, b), *rows))["results"][0]["posterior"]["proportion"]
    # A logarithmic pool of a beta with itself, once wrapped in a mixture, has no closed form.
    wrapped = mixture(beta(a, b, weight=1), beta(a, b, weight=1), weight=1)
    pool = {"family": "log_pool", "components": [beta(a, b, weight=1), wrapped]}
    general = output(proportion(pool, *rows))["results"][0]["posterior"]["proportion"]
    for key in ("mean", "sd", "median", "interval"):
        assert general[key] == pytest.approx(closed[key], rel=1e-6, abs=1e-300)
