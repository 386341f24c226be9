"""The default prior of two proportions and two rates, the data alone, and case–control tables."""

import numpy as np
import pytest
from helpers import arms, by_default, output, posterior_of, result_of
from scipy import stats

from bayesdesk.analysis.pages.update import update_page
from bayesdesk.analysis.scene import Scene
from bayesdesk.output.answer import answer
from bayesdesk.output.text import result_text
from bayesdesk.project.values import View

KINDS = [("two_proportions", "n", "risk_ratio"), ("two_rates", "exposure", "rate_ratio")]


def scene_of(kind, size, *rows, name="", **more):
    analysis = by_default(kind, *arms(("events", size), *rows), **more)
    return Scene(result_of(analysis), View(quantity=name))


@pytest.mark.parametrize("kind, size, ratio", KINDS)
def test_no_events_in_a_small_group_say_almost_nothing(kind, size, ratio):
    one, other = (
        scene_of(kind, size, row, name=ratio)
        for row in ((0, 300, 12, 60_000), (12, 60_000, 0, 300))
    )
    assert 0.5 < one.after.median < 2
    assert one.after.median * other.after.median == pytest.approx(1)
    assert one.data_alone(0) is None
    assert "no curve of their own" in update_page(one).note


@pytest.mark.parametrize("kind, size, ratio", KINDS)
def test_the_data_alone_add_no_events(kind, size, ratio):
    alone = scene_of(kind, size, (3, 3e6, 12, 6e8), name=ratio).data_alone(0)
    found = alone.quantile(np.array([0.025, 0.975]))
    assert found == pytest.approx(stats.betaprime(3, 12, scale=200).interval(0.95), rel=1e-5)


@pytest.mark.parametrize("kind, size, ratio", KINDS)
def test_one_arm_alone_is_no_comparison(kind, size, ratio):
    assert "nothing to compare" in answer(scene_of(kind, size, (0, 0, 2, 500))).sentence


def test_a_case_control_table_gives_only_the_odds_ratio():
    rows = arms(("events", "n"), (88, 150, 12, 50))
    analysis = by_default("two_proportions", *rows, sampling="case_control", future={"n": 100})
    found, text = output(analysis), result_text(result_of(analysis), explore=True)
    cohort = posterior_of(by_default("two_proportions", *rows), "odds_ratio")
    assert found["results"][0]["posterior"]["odds_ratio"]["interval"] == list(cohort.interval)
    assert not {"risk_difference", "risk_ratio"} & set(found["results"][0]["posterior"])
    assert list(found["classical"]) == ["odds_ratio"] and found["results"][0]["predictive"] is None
    assert "88 cases and 62 controls" in text
    assert not any(words in text for words in ("per 100", "needed to treat", "isk with"))
