"""Sentences that the numbers must support: with no events, and with point nulls."""

from helpers import beta, mixture, point, proportion, result_of

from bayesdesk.analysis.pages.numbers import numbers_page
from bayesdesk.analysis.scene import Scene
from bayesdesk.decisions.pages import actions_page
from bayesdesk.kinds.two_proportions.icon_arrays import number_needed_to_treat
from bayesdesk.output.answer import answer
from bayesdesk.project.values import View

ARMS = {"control": beta(2, 2), "treatment": beta(2, 2)}
SLAB = {"family": "normal", "mean": -0.1, "sd": 0.02, "weight": 0.7}
NULL_OR_LOWER = {"control": point(0.5), "risk_difference": mixture(point(0, weight=0.3), SLAB)}


def two_arms(beliefs, *rows, **more):
    stated = {"kind": "two_proportions", "priors": [{"beliefs": beliefs}], "data": list(rows)}
    return Scene(result_of(stated | more), View(quantity="risk_difference"))


def test_no_events_give_no_wald_interval():
    nobody = {"events": 0, "n": 9}
    scene = two_arms(ARMS, {"treatment": nobody, "control": nobody})
    # Newcombe's: Wilson's upper limit for 0 of 9 is 1.96² / (9 + 1.96²) = 29.9%.
    assert "confidence interval is 30 fewer to 30 more per 100" in answer(scene).detail
    labels = [label for label, _ in numbers_page(scene.about("control")).side_table.rows]
    assert labels == ["Estimate", "95% exact interval"]


def test_the_chance_of_exactly_no_effect_is_stated():
    scene = two_arms(NULL_OR_LOWER)
    assert "a 70% probability that" in answer(scene).sentence
    assert "a 30% probability of no effect at all" in answer(scene).sentence
    assert number_needed_to_treat(scene.after, "worse", "95%").endswith("benefit, to infinity.")


def test_a_decision_says_which_side_its_border_is_on():
    actions = [{"name": "Adopt", "gains": [1, -1]}, {"name": "Do not", "gains": [0, 0]}]
    decision = {"quantity": "risk_difference", "cuts": [0], "actions": actions}
    page = actions_page(two_arms(NULL_OR_LOWER, decision=decision))
    assert page.table.headings[1:3] == ("Below 0", "0 or above")
    assert "at or above" in page.text and "is 30%" in page.text


def test_an_interval_that_ends_on_an_exact_value_holds_at_least_its_level():
    belief = mixture(point(0.5, weight=0.99), beta(1, 1, weight=0.01))
    assert "at least a 95%" in answer(Scene(result_of(proportion(belief)), View())).sentence
