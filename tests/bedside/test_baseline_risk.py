"""A ratio carried to a patient's baseline risk, against one-dimensional integrals by SciPy."""

import numpy as np
import pytest
from bedside.stating import published
from driver import example
from helpers import beta, output, point, result_of
from msgspec.structs import replace
from scipy import integrate, special, stats

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.bedside.baseline import HasBaseline
from bayesdesk.bundled import example_files
from bayesdesk.errors import InputError
from bayesdesk.output.answer import answer
from bayesdesk.output.screen import all_pages, timeline
from bayesdesk.project.values import View

# The ratio that takes a risk b to t, and the risk that a ratio takes b to.
RATIO = {
    "odds_ratio": lambda b, t: np.exp(special.logit(t) - special.logit(b)),
    "risk_ratio": lambda b, t: t / b,
    "hazard_ratio": lambda b, t: np.log1p(-t) / np.log1p(-b),
}
TREATED = {
    "odds_ratio": lambda b, r: r * b / (1 - b + r * b),
    "risk_ratio": lambda b, r: r * b,
    "hazard_ratio": lambda b, r: 1 - (1 - b) ** r,
}


def difference(analysis):
    return output(analysis)["results"][0]["posterior"]["risk_difference"]


@pytest.mark.parametrize("measure", RATIO)
def test_a_known_baseline_carries_the_quantiles(measure):
    found = difference(published(measure, 0.2))
    ratios = 0.75 * np.exp(0.16 * special.ndtri([0.025, 0.5, 0.975]))
    low, high = found["interval"]
    assert [low, found["median"], high] == pytest.approx(TREATED[measure](0.2, ratios) - 0.2)


@pytest.mark.parametrize("measure", RATIO)
@pytest.mark.parametrize(
    ("shape", "estimate", "se"), [((20, 30), 0.75, 0.16), ((2, 1), 1.4, 0.3), ((3, 300), 2, 0.02)]
)
def test_an_uncertain_baseline_agrees_with_quadrature(measure, shape, estimate, se):
    risk, ratio = stats.beta(*shape), stats.lognorm(se, scale=estimate)
    edges = np.linspace(0, 1, 200_001) ** 2
    b, weights = (edges[1:] + edges[:-1]) / 2, np.diff(risk.cdf(edges))

    def below(d):
        with np.errstate(divide="ignore"):
            return weights @ ratio.cdf(RATIO[measure](b, np.clip(b + d, 0, 1)))

    analysis = published(measure, beta(*shape), estimate, se)
    found = difference(analysis | {"thresholds": {"risk_difference": [-0.01]}})
    ends = found["interval"][0], found["median"], found["interval"][1], -0.01
    expected = [0.025, 0.5, 0.975, found["below"][0]]
    assert [below(d) / below(1) for d in ends] == pytest.approx(expected, abs=2e-6)


@pytest.mark.parametrize("ratio", [0.7, 1.6])
def test_a_known_hazard_ratio_with_an_uncertain_baseline(ratio):
    found = difference(published("hazard_ratio", beta(5, 4), belief=point(ratio)))
    b = stats.beta.ppf((np.arange(100_000) + 0.5) / 100_000, 5, 4)
    gaps = TREATED["hazard_ratio"](b, ratio) - b
    assert found["quartiles"] == pytest.approx(np.quantile(gaps, [0.25, 0.75]), abs=3e-6)
    mean = integrate.quad(lambda x: (1 - x - (1 - x) ** ratio) * stats.beta.pdf(x, 5, 4), 0, 1)[0]
    assert found["mean"] == pytest.approx(mean, rel=1e-6)


def test_a_risk_ratio_is_cut_where_it_would_pass_one_and_she_is_told():
    analysis, ratio = published("risk_ratio", 0.7, 1.3, 0.2), stats.lognorm(0.2, scale=1.3)
    median = 0.7 * ratio.ppf(ratio.cdf(1 / 0.7) / 2) - 0.7
    assert difference(analysis)["median"] == pytest.approx(median)
    [caution] = answer(Scene(result_of(analysis), View())).cautions
    assert f"{ratio.sf(1 / 0.7):.0%}" in caution and "over 100%" in caution


def test_moving_the_baseline_finds_no_posterior_again():
    analysis = replace(example("magnesium"), baseline_risk=0.1)
    first = Result(kinds.kind_of(analysis))
    low = first.priors[0].summary("risk_difference", first.rows).median
    second = Result(kinds.kind_of(replace(analysis, baseline_risk=0.3)), first)
    assert second.priors[0].after(first.rows) is first.priors[0].after(first.rows)
    assert second.priors[0].summary("risk_difference", first.rows).median < low < 0


def _one_of_each_kind_with_a_ratio():
    found = (kinds.kind_of(kinds.load(path).project.analyses[0]) for path in example_files())
    having = (kind for kind in found if kind.capability(HasBaseline).patient_ratios)
    return {kind.name(): kind.analysis for kind in reversed(list(having))}


@pytest.mark.parametrize("analysis", _one_of_each_kind_with_a_ratio().values())
def test_every_kind_with_a_ratio_puts_her_patient_first(analysis):
    kind = kinds.kind_of(replace(analysis, baseline_risk=0.3, priors=analysis.priors[:1]))
    scene = Scene(Result(kind), View())
    ratio = scene.underlying.after.median
    treated = TREATED[f"{kind.patient.of}_ratio"](0.3, ratio)
    assert scene.after.median == pytest.approx(treated - 0.3, rel=1e-5)
    assert "your patient's" in answer(scene).headline.words
    pages = {key: each.make() for key, each in all_pages(scene).items()}
    assert next(iter(pages)) == "my_patient" and pages["my_patient"].icon_arrays
    assert "My patient" in timeline(scene, lambda: None).figure.y_axis.label


def test_a_plan_is_about_the_trial_and_not_her_patient():
    plan = {"n": 400, "success": [{"quantity": "risk_difference", "below": 0, "probability": 0.9}]}
    with pytest.raises(InputError, match="must be one of: effect"):
        result_of(published("hazard_ratio", 0.4, plan=plan))
