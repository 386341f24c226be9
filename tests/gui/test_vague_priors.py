"""A part of a prior whose range is too wide for a floating-point number."""

import pytest
from driver import example
from msgspec.structs import replace

from bayesdesk.project.values import Belief, Prior


@pytest.mark.parametrize("sigma", [400, 9000])  # exp(1.96 × 363) is the largest number
def test_it_can_be_opened_and_shown_in_every_way(user, sigma):
    parts = tuple(Belief(family="log_normal", mu=0, sigma=each, weight=1) for each in (sigma, 0.5))
    prior = Prior(name="Wide", beliefs={"effect": Belief(family="mixture", components=parts)})
    user.add(replace(example("published-odds-ratio"), priors=(prior,)))
    assert "probability" in user.sentence
    part = user.document.part
    assert part.statement("range")["high"] > 1e300
    for button in list(user.desk.prior.editor.ways.buttons.values()):
        button.click()
    for key in ("compare/forest", "check/worth", "check/scales", "numbers"):
        user.document.look(page=key)
        user.settle()
        assert "could not be drawn" not in user.document.screen.page.text
