"""A yes or no, before and after. As in McNemar's test, only the pairs that changed are evidence.

`n` is the patients who changed, and `events` those among them who went from no to yes.
"""

from collections.abc import Sequence
from dataclasses import replace

from bayesdesk.analysis.quantity import Claim, beyond
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.blocks.page import Assumption
from bayesdesk.kinds.common import binomial
from bayesdesk.language.units import count, counted, share_of

EVEN = 0.5  # of the changes: the event is as common after as before
FIELD = Field(
    ("paired",), "I have", "choice",
    "With the same patients before and after, only those who changed are evidence of a change.",
    choices=((False, "one outcome each"), (True, "before and after")),
)  # fmt: skip
ASSUMED = Assumption(
    "Only those who changed are evidence. With no control group, the cause may also be time."
)
METHOD = (
    " Each patient had a yes or no before and after. As in McNemar's test, the patients here are "
    "those who changed, and an event is a change from no to yes."
)


def columns() -> list[Column]:
    events, n, missing = binomial.count_columns("")
    stayed = (
        Column(
            (f"stayed_{answer}",), f"{answer.title()} both times", "count",
            "Optional. These do not affect the answer.", adds_up=True, usual=True,
        )
        for answer in ("yes", "no")
    )  # fmt: skip
    return [
        replace(events, label="No to yes", help="How many changed from no to yes."),
        replace(n, label="Changed", help="How many changed, either way.", says="{} changes to yes"),
        *stayed,
        replace(missing, help="Patients who lack one answer, or both."),
    ]


def worded(claim: Claim, outcome: str, is_bad: bool) -> Claim:
    """The claim that most changes were one way, as what it means. It is the hoped-for way."""
    if claim.ends != (EVEN,):
        return claim
    way = "less" if is_bad else "more"
    words = f"{outcome} is {way} common after than before"
    return beyond(EVEN, int(not is_bad), words, f"{way} common after")


def read_back(totals: Sequence[float]) -> str:
    changed, to_yes, missing, stayed_yes, stayed_no = totals
    text = f"{count(to_yes)} changed from no to yes, and {count(changed - to_yes)} from yes to no"
    if stayed_yes or stayed_no:
        n = changed + stayed_yes + stayed_no
        before, after = (share_of(stayed_yes + k, n) for k in (changed - to_yes, to_yes))
        text = f"of {counted(int(n), 'patient')}, {text}, so yes went from {before} to {after}"
    return text + f"; {count(missing)} more lack an answer" * bool(missing)
