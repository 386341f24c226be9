"""A report leads with what was asked, and claims nothing that was not done."""

import pytest
from driver import example
from helpers import point
from msgspec import to_builtins
from msgspec.structs import replace
from planning.stating import counts, lee_and_liu
from reading import text_of

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.report.sections.methods import methods_paragraph
from bayesdesk.report.sections.source import final_scene, title_of


def test_three_known_figures_are_not_called_counts_or_summarised(write):
    known = {"sensitivity": point(0.9), "specificity": point(0.95), "prevalence": point(0.01)}
    analysis = {"kind": "diagnostic", "priors": [{"beliefs": known}], "data": []}
    text = text_of(write(analysis, ".html"))
    for wanted in ("No data were entered", "by Bayes' rule", "no likelihood was used"):
        assert wanted in text
    for untrue in ("binomial", "cohort", "Quartiles", "Median", "posterior median"):
        assert untrue not in text


@pytest.mark.parametrize("name", kinds.NAMES)
def test_without_data_no_kind_says_that_any_were_modelled(name):
    kind = kinds.kind_of(kinds.kind_named(name).new())
    text = methods_paragraph(final_scene(Result(kind)), ())
    assert (
        "No data were entered" in text
        and kind.describe(kind.analysis.priors[0]).sentence not in text
    )
    assert "posterior" not in text.lower()


def test_a_plan_without_data_still_has_its_model(write):
    text = text_of(write(lee_and_liu(), ".html", "--sections", "answer,methods"))
    assert "To plan the trial, the number of events was modelled as binomial" in text
    assert "chance of success" not in text


def test_the_answer_says_where_a_trial_stands(write):
    text = text_of(write(lee_and_liu(counts(16, 23)), ".html", "--sections", "answer"))
    assert "The plan is for at most 40 patients" in text
    assert "There is a 57% chance of success at 40." in text


def test_the_answer_says_what_earlier_arms_are_worth(write):
    history = to_builtins(example("historical-controls"))
    text = text_of(write(history, ".html", "--sections", "answer"))
    assert "513 historical patients count as about 37" in text


@pytest.mark.parametrize(
    ("name", "named", "title"),
    [
        ("proportion", {"outcome": "response rate"}, "Response rate: one proportion"),
        ("proportion", {"outcome": "response rate", "title": "Audit"}, "Audit"),
        ("diagnostic", {"condition": "cancer"}, "Cancer: diagnostic test"),
        ("regression", {"outcome_name": "weight"}, "Weight: regression"),
        ("regression", {}, "Regression"),
    ],
)
def test_the_outcome_leads_a_title_that_was_left_as_it_came(name, named, title):
    assert title_of(Result(kinds.kind_of(replace(kinds.kind_named(name).new(), **named)))) == title
