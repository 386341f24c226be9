"""Her words and rounded numbers make English."""

import pytest
from helpers import beta, mixture, point, proportion, result_of

from bayesdesk.analysis.scene import Scene
from bayesdesk.language.grammar import as_noun, as_subject
from bayesdesk.language.units import Unit
from bayesdesk.output.answer import answer
from bayesdesk.project.values import View


@pytest.mark.parametrize(
    ("typed", "noun", "subject"),
    [
        ("Died", "death", "death"),
        ("died within 30 days", "death within 30 days", "death within 30 days"),
        ("was sick", "the outcome “was sick”", "the outcome “was sick”"),
        ("intubated", "the outcome “intubated”", "the outcome “intubated”"),
        ("falls", "falls", "the outcome “falls”"),
        ("days in hospital", "days in hospital", "the outcome “days in hospital”"),
        *((x, x, x) for x in ("", "sepsis", "bleed", "blood loss", "AIDS", "pain at 2 weeks")),
    ],
)
def test_an_outcome_becomes_a_noun_that_takes_is(typed, noun, subject):
    assert (as_noun(typed), as_subject(typed), as_subject(noun)) == (noun, subject, subject)


def test_one_of_a_unit_is_singular_only_if_it_is_a_word():
    names = " days", " inches", " ms", " mmHg", " per 100 patients"
    found = [Unit(suffix=name).exact(1) for name in names]
    assert found == ["1 day", "1 inch", "1 ms", "1 mmHg", "1 per 100 patients"]
    assert Unit(suffix=" days").exact(1.5) == "1.5 days"


def said(analysis):
    return answer(Scene(result_of(analysis), View())).sentence


def test_sentences_at_the_extremes():
    assert "is put at less than 0.0" in said(proportion(beta(0.05, 2)))
    nearly_certain = mixture(point(0.5, weight=0.99), beta(1, 1, weight=0.01))
    assert "probability that it is exactly 50%" in said(proportion(nearly_certain))
    named = proportion(beta(1, 1), (4, 10), outcome="falls")
    assert said(named).startswith("The proportion of falls is about")
