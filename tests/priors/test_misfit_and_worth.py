"""A fit that misses her statement says so, and a worth names its method."""

import numpy as np
import pytest
from helpers import beta, logit_normal, mixture, output, parsed, proportion, result_of
from scipy import special, stats

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.kinds.meta_analysis.map_prior import prior_page
from bayesdesk.output.answer import prior_in_words
from bayesdesk.output.text import result_text
from bayesdesk.project.values import View
from bayesdesk.report.sections.priors import prior_blocks


def quartiles(*values):
    points = [{"p": p, "value": x} for p, x in zip((0.25, 0.5, 0.75), values, strict=True)]
    return {"family": "beta", "quantiles": points}


def words(belief):
    return prior_in_words(Scene(result_of(proportion(belief)), View()), "proportion")


def test_missed_quartiles_are_given_in_figures_everywhere():
    analysis = proportion(quartiles(0.2, 0.22, 0.5), (3, 10))
    found = output(analysis)["results"][0]
    curve = stats.beta(found["fitted"]["proportion"]["a"], found["fitted"]["proportion"]["b"])
    misses = found["misfit"]["proportion"]
    assert [miss["fitted"] for miss in misses] == pytest.approx(curve.ppf([0.25, 0.5, 0.75]))
    assert [miss["fitted_p"] for miss in misses] == pytest.approx(curve.cdf([0.2, 0.22, 0.5]))
    result, said = result_of(analysis), "20%, 22% and 50%, but the curve has 14%, 29% and 49%"
    assert said in " ".join(result_text(result).split())
    assert said in str(prior_blocks(Scene(result, View()), result.priors[0])[0])


def test_a_close_fit_draws_no_remark():
    assert output(proportion(quartiles(0.25, 0.3, 0.35)))["results"][0]["misfit"] == {}
    assert "as stated" not in words(quartiles(0.25, 0.3, 0.35))


def test_chips_and_the_parts_of_a_mixture_are_checked_too():
    chips = {"family": "beta", "chips": {"low": 0, "high": 1, "counts": [1, 8, 1, 0, 1, 8, 1, 0]}}
    assert "the chance of less than 62.5% was given as 55%, but the curve makes it 70%" in words(
        chips
    )
    pooled = mixture(quartiles(0.2, 0.22, 0.5) | {"weight": 1, "name": "Ann"}, beta(2, 2, weight=1))
    assert "“Ann” is not quite as stated" in words(pooled)


def test_a_worth_names_its_method_unless_the_prior_is_conjugate():
    assert words(beta(4, 6)).endswith("It counts as 10 patients.")
    assert words(logit_normal(0, 0.5)).endswith("patients (by its mean and SD).")
    robust = mixture(beta(1, 1, weight=0.2), beta(10, 2, weight=0.8))
    assert words(robust).endswith("7.7 patients (by ELIR).")  # RBesT's page for ess(): 7.65
    pole = mixture(beta(0.5, 0.5, weight=0.2), beta(10, 2, weight=0.8))
    assert words(pole).endswith("(by its mean and SD).")


def test_a_rare_event_keeps_its_elir_when_it_becomes_a_prior():
    rows = [{"events": events, "n": 200} for events in (3, 5, 2, 6, 4, 3)]
    stated = {"kind": "meta_analysis", "measure": "proportion", "priors": [], "data": rows}
    kind = kinds.kind_of(kinds.kind_of(parsed(stated)).with_default_prior())
    scene = Scene(Result(kind), View())
    exact = scene.prior.summary("new_study", len(rows)).distribution
    # By its definition, E[-(log p)″ x (1 - x)], on a grid of the distribution before any fit.
    x = special.expit(np.linspace(-14, 3, 6001))
    expected = []
    for density in (exact.density(x), 0.8 * exact.density(x) + 0.2):
        curvature = np.gradient(np.gradient(np.log(density), x), x)
        expected.append(np.trapezoid(-curvature * density * x * (1 - x), x))
    text = prior_page(kind, scene).text
    found = [float(part.split()[0].rstrip(",")) for part in text.split("about ")[1:]]
    assert found == pytest.approx(expected, rel=0.03) and text.endswith("(by ELIR).")
