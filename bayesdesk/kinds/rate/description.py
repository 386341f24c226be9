"""The model, in words for a report and in R for a statistician."""

from typing import TYPE_CHECKING

from bayesdesk.analysis.description import Description

if TYPE_CHECKING:
    pass


def rate(exposure: float, events: float) -> Description:
    return Description(
        "The number of events was modelled as Poisson, with a mean of one constant rate times "
        "the exposure.",
        "The exact confidence interval is Garwood's, and a p-value is twice the smaller Poisson "
        "tail.",
        {"events": events, "exposure": exposure},
        "dpois(events, rate * exposure, log = TRUE)",
    )
