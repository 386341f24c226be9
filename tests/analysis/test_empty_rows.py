"""A row or an arm with nobody in it need not say that it had no events."""

import pytest
from helpers import output

from bayesdesk.errors import InputError

GAMMA = {"family": "gamma", "shape": 2, "rate": 1}


@pytest.mark.parametrize("kind", ["proportion", "rate", "two_proportions", "two_rates"])
def test_only_an_empty_group_may_leave_its_events_out(kind):
    def answer(group):
        arms = ("treatment", "control") if kind.startswith("two") else ()
        beliefs = dict.fromkeys(arms or [kind], GAMMA if "rate" in kind else {"family": "uniform"})
        row = dict.fromkeys(arms, group) or group
        return output({"kind": kind, "priors": [{"beliefs": beliefs}], "data": [row]})

    size = "exposure" if "rate" in kind else "n"
    assert answer({size: 0}) == answer({size: 0, "events": 0})
    with pytest.raises(InputError, match="Missing key “events”"):
        answer({size: 5})
