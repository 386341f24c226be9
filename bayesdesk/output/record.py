"""The record of results that a saved file keeps, and whether it still holds."""

import math
from typing import Any

from bayesdesk.analysis.result import Checkpoint, Result, carry_on
from bayesdesk.output.json import Json, history_json
from bayesdesk.project import paths

# Two runs of 10,000 effective draws differ by far less than these, whatever the computer.
_SHARE_OF_INTERVAL, _IN_PROBABILITY = 0.05, 0.03


def record_json(result: Result, checkpoint: Checkpoint = carry_on, last_only: bool = False) -> Json:
    """The history of the headline quantity under each prior."""
    headline = list(result.kind.quantities)[:1]
    last_only = last_only or result.kind.history_on_request
    result.kind.progress = lambda _: checkpoint()
    return {
        "results": [
            {
                "name": prior.prior.name,
                "history": history_json(prior, headline, checkpoint, last_only),
            }
            | ({"sampled": True} if prior.after(result.rows).is_sampled else {})
            for prior in result.priors
        ]
    }


def saved_for(record: Any, index: int) -> Any:
    """One analysis's part of a file's record, which may be anything that JSON can."""
    return paths.get(record, (index,)) if isinstance(record, list) else record


def same_last_step(saved: Any, result: Result) -> bool:
    """Whether the final answers are as recorded. It is quicker than the whole history."""
    try:
        then = [each | {"history": each["history"][-1:]} for each in saved["results"]]
    except (TypeError, KeyError):
        return saved is None
    return same_numbers(then, record_json(result, last_only=True)["results"])


def differs_in_words(titles: list[str]) -> str:
    names = ", ".join(f"“{title}”" for title in titles)
    return (
        f"The results recorded in this file differ from those just computed, for {names}. "
        "The file was changed outside BayesDesk, or a version of BayesDesk computed "
        "differently. What you see is freshly computed."
    )


def same_numbers(saved: Any, now: Any, sampled: bool = False, slack: float = 1e-12) -> bool:
    """Whether a saved record agrees with a new one, to the accuracy that is promised."""
    if isinstance(now, dict):
        sampled, slacks = sampled or "sampled" in now, {}
        if sampled and "interval" in now:
            share = _SHARE_OF_INTERVAL * (now["interval"][1] - now["interval"][0])
            slacks = {
                "median": share,
                "interval": share,
                "below": _IN_PROBABILITY,
                "above": _IN_PROBABILITY,
            }
        return isinstance(saved, dict) and all(
            key in ("name", "sampled")
            or same_numbers(saved.get(key), value, sampled, slacks.get(key, slack))
            for key, value in now.items()
        )
    if isinstance(now, list):
        same_length = isinstance(saved, list) and len(saved) == len(now)
        return same_length and all(
            same_numbers(a, b, sampled, slack) for a, b in zip(saved, now, strict=True)
        )
    if now is None or not math.isfinite(now):
        return saved is None
    comparable = isinstance(saved, float) or (isinstance(saved, int) and abs(saved) < 2**63)
    return comparable and math.isclose(saved, now, rel_tol=2e-6, abs_tol=slack)
