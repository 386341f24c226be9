"""The model, in words for a report and in R for a statistician."""

from typing import TYPE_CHECKING

from bayesdesk.analysis.description import Description

if TYPE_CHECKING:
    pass
from bayesdesk.kinds.common.descriptions import LEFT_OUT


def proportion(n: float, events: float, missing: float) -> Description:
    return Description(
        "The number of events was modelled as binomial, with one proportion shared by all "
        f"patients. {LEFT_OUT if missing else ''}".strip(),
        "The exact confidence interval is Clopper and Pearson's, and a p-value is twice the "
        "smaller binomial tail.",
        {"events": events, "n": n},
        "dbinom(events, n, proportion, log = TRUE)",
    )
