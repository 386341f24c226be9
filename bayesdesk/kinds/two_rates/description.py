"""The model, in words for a report and in R for a statistician."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bayesdesk.analysis.description import Description
from bayesdesk.stats.numerics.arrays import Array

if TYPE_CHECKING:
    pass
from bayesdesk.kinds.common.descriptions import AVERAGED, both_arms, by_arm, in_strata, summed


def two_rates(treatment: Sequence[float], control: Sequence[float]) -> Description:
    """Each arm is exposure and events."""
    return Description(
        "The number of events in each group was modelled as Poisson, with a mean of that group's "
        "constant rate times its exposure. Differences are treatment minus control, and ratios "
        "are treatment over control.",
        "The exact confidence interval for the rate ratio, and the p-value, are conditional on "
        "the total number of events; the interval for the difference is Wald's.",
        by_arm(("exposure", "events"), treatment, control),
        both_arms("dpois(events_{arm}, {arm} * exposure_{arm}, log = TRUE)"),
        {
            "baseline": ("control", "baseline / sqrt(rate_ratio)"),
            "rate_ratio": ("treatment", "control * rate_ratio"),
        },
        {
            "rate_ratio": "treatment / control",
            "rate_difference": "treatment - control",
            "baseline": "sqrt(treatment * control)",
        },
    )


def rates_in_strata(tables: Array) -> Description:
    term = (
        "dbinom(events_treatment, events_treatment + events_control,\n"
        "      plogis(theta + log(exposure_treatment / exposure_control)), log = TRUE)"
    )
    return Description(
        "The data were in strata, each with its own baseline rate, and all shared one rate ratio. "
        "Events were modelled as Poisson, and the baselines were eliminated by conditioning. "
        f"{AVERAGED.format('Rates')} A prior on each group served through what it implied for "
        "the ratio.",
        "The confidence interval and p-value are Wald's, from a regression with a term for each "
        "stratum.",
        in_strata(tables, "exposure"),
        summed(term, "log(rate_ratio)", "-15", "15"),
        common=("rate_ratio",),
    )
