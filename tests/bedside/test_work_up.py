"""A work-up of several tests, against likelihood ratios by hand and a brute-force convolution."""

import numpy as np
import pytest
from bedside.stating import KNOWN, SCAN, work_up
from helpers import beta, mixture, output, point, result_of
from msgspec.structs import replace
from scipy import signal, special, stats

from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.uncertain import as_range, read_uncertain
from bayesdesk.errors import InputError
from bayesdesk.kinds import kind_of
from bayesdesk.language.units import PERCENT, RATIO
from bayesdesk.output.answer import answer
from bayesdesk.output.screen import all_pages, timeline
from bayesdesk.output.text import result_text
from bayesdesk.project.values import Belief, Study, View


def first(analysis):
    return output(analysis)["results"][0]


def after(before, *ratios):
    return special.expit(special.logit(before) + np.log(ratios).sum())


def said(analysis):
    return answer(Scene(result_of(analysis), View()))


def test_the_patient_leads_the_answer_and_the_text():
    analysis = work_up(pre_test=0.4, results="-")
    assert said(analysis).headline.figure == "8.2%"
    text = result_text(result_of(analysis))
    assert text.index("8.2%") < text.index("people tested")


def test_each_step_and_either_result_of_the_next_test():
    sign = {"name": "Sign", "lr_negative": 0.5, "result": "-"}
    found = first(work_up(sign, SCAN, pre_test=0.15, results="+", treat_threshold=0.7))["work_up"]
    now = after(0.15, 2.3, 0.5)
    assert [s["median"] for s in found["steps"]] == pytest.approx([0.15, after(0.15, 2.3), now])
    outcomes = [after(now, 0.83 / 0.04), after(now, 0.17 / 0.96)]
    assert [s["median"] for s in found["next"]] == pytest.approx(outcomes)
    assert [s["crosses"] for s in found["next"]] == [["treating"], []]


@pytest.mark.parametrize(("alike", "power"), [(None, 1), (1, 1), (0.75, 1.5), (0, 3)])
def test_repeats_are_discounted_but_post_test_takes_them_as_independent(alike, power):
    found = first(work_up(results="+ + +", repeats_alike=alike))["posterior"]
    assert found["post_test"]["median"] == pytest.approx(after(0.1, 2.3**3))
    assert found["post_test_alike"]["median"] == pytest.approx(after(0.1, 2.3**power))


def test_a_test_with_the_name_of_an_earlier_one_is_a_repeat():
    scan = SCAN | {"result": "+"}
    analysis = work_up(scan, scan | {"name": "scan"}, pre_test=0.01)
    assert said(analysis).headline.figure == "17% to 81%"
    assert "if repeats add nothing" in result_text(result_of(analysis))


STEP = 5e-4
LATTICE = np.arange(-60_000, 60_001) * STEP


def masses(cdf):
    return np.diff(cdf(np.append(LATTICE - STEP / 2, LATTICE[-1] + STEP / 2)))


def log_of(a, b, power=1.0):
    """The masses of power × log X, for X ~ Beta(a, b)."""
    return masses(lambda z: stats.beta.cdf(np.exp(np.minimum(z / power, 0)), a, b))


@pytest.mark.parametrize("scan", [((46, 6), (49, 3)), ((1, 1), (1, 1)), ((21, 1), (300, 2))])
def test_uncertain_figures_agree_with_a_convolution_on_a_lattice(scan):
    sensitivity, specificity = scan
    tests = (
        {"sensitivity": beta(*sensitivity), "specificity": beta(*specificity), "result": "-"},
        {"lr_positive": {"family": "log_normal", "mu": 1, "sigma": 0.4}, "result": "+"},
    )
    beliefs = {"sensitivity": beta(90, 10), "specificity": beta(60, 40)}
    analysis = work_up(*tests, beliefs=beliefs, pre_test=beta(8, 30), results="++")
    found = first(analysis | {"repeats_alike": 0.5})["posterior"]["post_test_alike"]
    total = masses(lambda z: stats.beta.cdf(special.expit(z), 8, 30))
    for term in (
        *(log_of(90, 10, 1.5), log_of(40, 60, 1.5)[::-1]),
        *(log_of(*sensitivity[::-1]), log_of(*specificity)[::-1]),
        masses(stats.norm(1, 0.4).cdf),
    ):
        total = signal.fftconvolve(total, term, "same")
    z = special.logit([found["interval"][0], found["median"], found["interval"][1]])
    below = np.interp(z, LATTICE + STEP / 2, total.cumsum())
    assert below == pytest.approx([0.025, 0.5, 0.975], abs=1e-6)
    assert found["mean"] == pytest.approx(total @ special.expit(LATTICE), abs=1e-6)


def test_a_perfect_test_settles_it_unless_another_contradicts_it():
    perfect = {"sensitivity": 1, "specificity": 1, "result": "+"}
    analysis = work_up(perfect, pre_test=beta(2, 8), results="-")
    assert first(analysis)["posterior"]["post_test"]["interval"] == [1, 1]
    assert "contradict" in said(work_up(perfect, perfect | {"result": "-"})).sentence


TWO = mixture(point(0.7, weight=1), beta(90, 10, weight=1))
AWKWARD = [
    work_up({"name": "Half", "sensitivity": 0.9, "result": "+"}),
    work_up({"lr_positive": 0, "result": "+"}, SCAN, test_threshold=0.5),
    work_up({"lr_positive": 1e13, "result": "+" * 12}, pre_test=1e-12),
    work_up(SCAN | {"sensitivity": TWO, "result": "+-"}, SCAN, pre_test=TWO, results="-"),
    work_up(SCAN, beliefs=dict.fromkeys(KNOWN, {"family": "uniform"}), results="+"),
    work_up(SCAN, beliefs={"specificity": point(1), "sensitivity": point(0)}, results="+"),
    work_up(SCAN, results="+", data=[{"tp": 9, "fn": 1, "fp": 4, "tn": 6}], treat_threshold=0.5),
]


@pytest.mark.parametrize("analysis", AWKWARD)
def test_an_awkward_work_up_has_an_answer_or_a_reason(analysis):
    result = result_of(analysis)
    scene = Scene(result, View(timeline_shows="own"))
    assert answer(scene).sentence and "nan" not in result_text(result)
    for each in all_pages(scene).values():
        each.make()
    assert timeline(scene, lambda: None).figure or not scene.kind.patient(scene).steps


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"further_tests": [SCAN | {"specificity": 96}]}, "9600% is impossible"),
        ({"further_tests": [SCAN | {"lr_positive": 2}]}, "not both"),
        ({"further_tests": [{"lr_positive": {"family": "log_uniform"}}]}, "value or a range"),
        ({"further_tests": [SCAN | {"result": "maybe"}]}, "as + and -"),
        ({"pre_test": 1}, "below 100%"),
        ({"repeats_alike": 2}, "from 0% to 100%"),
        ({"test_threshold": 0.5, "treat_threshold": 0.2}, "below that for treating"),
    ],
)
def test_what_cannot_be_right_is_refused(more, message):
    with pytest.raises(InputError) as raised:
        result_of(work_up(**more))
    assert message in raised.value.message


@pytest.mark.parametrize(
    ("text", "unit", "counted", "value"),
    [
        ("85%", PERCENT, True, 0.85),
        ("80-90", PERCENT, True, as_range(0.8, 0.9, PERCENT)),
        ("80,5% to 90%", PERCENT, True, as_range(0.805, 0.9, PERCENT)),
        ("1 in 1000 to 1 in 100", PERCENT, False, as_range(0.001, 0.01, PERCENT)),
        ("45/50", PERCENT, True, Belief(family="beta", study=Study(events=45, size=50))),
        ("1/1000", PERCENT, False, 0.001),
        ("1 out of 1000", PERCENT, False, 0.001),
        ("2–8", RATIO, False, as_range(2, 8, RATIO)),
        ("1e-3", RATIO, False, 0.001),
    ],
)
def test_a_figure_is_typed_as_known_as_a_range_or_as_counts(text, unit, counted, value):
    assert read_uncertain(text, unit, counted) == value


def test_moving_the_probability_before_testing_finds_no_likelihood_ratio_again():
    before = result_of(work_up(beliefs={"sensitivity": beta(40, 9)}, pre_test=0.2, results="+"))
    known = before.priors[0].summary("lr_positive", 0).distribution
    after = Result(kind_of(replace(before.analysis, pre_test=0.3)), before)
    assert after.priors[0].summary("lr_positive", 0).distribution is known
