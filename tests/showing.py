"""One trial's re-analysis, for the tests of reports, slides and presenting."""

from itertools import product

_CENTRES = {"Sceptical": 0, "Optimistic": -0.41, "Pessimistic": 0.41, "Expert": -0.2}
_SDS = {"strong": 0.205, "moderate": 0.355, "weak": 0.8}


def journal_club(count):
    """74 of 212 deaths against 92 of 212. The second prior is primary, and the first on screen."""
    priors = [
        {
            "name": f"{who}, {strength}",
            "primary": (who, strength) == ("Sceptical", "moderate"),
            "beliefs": {
                "odds_ratio": {
                    "family": "log_normal",
                    "mu": _CENTRES[who],
                    "sigma": _SDS[strength],
                },
                "control": {"family": "uniform"},
            },
        }
        for who, strength in product(_CENTRES, _SDS)
    ]
    return {
        "kind": "two_proportions",
        "outcome": "death",
        "event": "died",
        "event_is": "bad",
        "priors": priors[:count],
        "data": [{"treatment": {"events": 74, "n": 212}, "control": {"events": 92, "n": 212}}],
        "thresholds": {"risk_difference": [-0.02, -0.05]},
        "view": {"quantity": "odds_ratio"},
    }
