"""The answer leads with one figure, keeps its height, and keeps everything within reach."""

import pytest
from driver import example
from msgspec.structs import replace
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest

from bayesdesk.figures.palettes import prior_ink
from bayesdesk.gui.widgets import theme
from bayesdesk.language.printable import CLOSE, OPEN
from bayesdesk.project.values import Belief, Prior


def test_one_figure_leads_in_its_priors_colour(user):
    user.add(example("ecmo"))
    answer = user.desk.answer
    assert answer.figure.text() == "91.2%" == user.desk.prior.list.answers[1]
    assert answer.lead.text() == "probability that ECMO reduces death, under “Sceptic”."
    assert theme.figure_style().palette[prior_ink(1)] in answer.figure.styleSheet()
    assert "84.6% to 99.0%, on both sides of the 97.5%" in answer.estimate.accessibleName()
    assert answer.classical.text().endswith("0.57 to 1.06 (p = 0.12).")


def test_the_estimate_has_the_decimals_of_the_list_beside_it(user):
    analysis = example("converge")
    beliefs = Belief(family="beta", a=3, b=3), Belief(family="beta", a=3000, b=7000)
    priors = tuple(Prior(name=f"a = {b.a}", beliefs={"proportion": b}) for b in beliefs)
    user.add(replace(analysis, priors=priors, data=analysis.data[:1], thresholds={}))
    user.document.look(prior=0)
    user.settle()
    assert user.desk.answer.figure.text() == user.desk.prior.list.answers[0]
    assert "." in user.desk.answer.figure.text()


@pytest.mark.parametrize("kind", ["proportion", "mean", "two_rates", "survival"])
def test_a_vague_prior_without_data_invites_her_and_estimates_nothing(user, kind):
    user.ask(kind)
    answer = user.desk.answer
    assert not answer.figure.isVisible() and not any(user.desk.prior.list.answers)
    assert answer.lead.text() == "Enter your data, or say what you already believe."
    user.type(user.desk.prior.sentence.form, "low", "0.2")
    user.type(user.desk.prior.sentence.form, "high", "0.9")
    user.settle()
    assert answer.figure.isVisible() and "before any data" in answer.lead.text()


def test_the_answer_follows_a_change_of_theme(user):
    user.add(example("ecmo"))
    answer = user.desk.answer
    said, light = answer.lead.text(), answer.figure.styleSheet()
    theme.apply("dark")
    QTest.qWait(20)
    found = answer.lead.text(), answer.figure.styleSheet()
    theme.apply("light")
    assert found[0] == said and found[1] != light


def test_thresholds_on_the_difference_are_answered_beside_a_ratio(user):
    user.add(replace(example("ecmo"), thresholds={"risk_difference": (-0.05, -0.1, 0.02)}))
    answer = user.desk.answer
    on_ratio = answer.estimate.accessibleName() + answer.further.accessibleName()
    user.document.look(quantity="risk_difference")
    user.settle()
    found = user.document.screen.answer.headline.further
    assert found in on_ratio and found.count("at least") == 3
    assert "of at least 5 fewer per 100, 63%" in found and "at least 2 more per 100" in found


def test_the_height_never_changes_and_a_caution_stays_in_sight(user):
    user.add(example("ecmo"))
    answer, height = user.desk.answer, user.desk.answer.height()
    long = replace(example("opinions"), outcome="a very long name " * 20)
    user.add(long)
    user.document.look(moment=1)
    user.settle()
    user.document.look(moment=len(long.data))
    assert "surprise" in user.warning and answer.back.isVisible()
    assert answer.height() == height and answer.lead.text().endswith("…")
    assert answer.rect().contains(answer.notice.mapTo(answer, answer.notice.rect().bottomRight()))
    user.click(answer.details)
    assert answer.whole.cautions.isVisible() and user.warning in answer.whole.cautions.text()
    assert answer.screen().availableGeometry().contains(answer.whole.geometry())
    answer.whole.close()


def test_a_drag_is_announced_once_when_it_ends(user, monkeypatch):
    user.add(example("ecmo"))
    heard = []
    monkeypatch.setattr(QAccessible, "updateAccessibility", lambda e: heard.append(e.message()))
    user.document.begin_gesture(None)
    for value in (0.7, 0.8):
        user.document.edit_at("Move Threshold", ("thresholds", "risk_ratio", 0), value)
        user.settle()
    QTest.qWait(600)
    assert not heard
    user.document.end_gesture()
    user.settle()
    QTest.qWait(700)
    assert len(heard) == 1 and "at least 20% lower" in heard[0]


@pytest.mark.parametrize(
    ("name", "shown"), [("קבוצה 2", f"{OPEN}קבוצה 2{CLOSE}"), ("drug\u202e", "drug")]
)
def test_a_name_cannot_reorder_the_figures_around_it(user, name, shown):
    user.add(replace(example("ecmo"), treatment_name=name))
    assert f"Data: {shown}, 44 of 124" in user.detail
    assert f"that {shown} reduces" in user.desk.answer.lead.text()
    assert user.analysis.treatment_name == name
