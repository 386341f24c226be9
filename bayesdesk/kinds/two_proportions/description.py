"""The model, in words for a report and in R for a statistician."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from bayesdesk.analysis.description import Description
from bayesdesk.stats.numerics.arrays import Array

if TYPE_CHECKING:
    pass
from bayesdesk.kinds.common.descriptions import (
    AVERAGED,
    LEFT_OUT,
    both_arms,
    by_arm,
    in_strata,
    summed,
)

# The control risk, where the arms' log odds are half a gap on either side of the baseline's.
_BELOW_BASELINE = """suppressWarnings(local({
    b <- qlogis(baseline)
    half <- if ("odds_ratio" %in% names(prior)) log(odds_ratio) / 2
      else if ("risk_ratio" %in% names(prior))
        log(risk_ratio) / 2 + asinh(exp(b) * sinh(log(risk_ratio) / 2))
      else atanh(risk_difference) + asinh(cosh(b) * sinh(atanh(risk_difference)))
    plogis(b - half)
  }))"""


def two_proportions(treatment: Sequence[float], control: Sequence[float]) -> Description:
    """Each arm is n, events and missing."""
    return Description(
        "The number of events in each group was modelled as binomial, with no normal "
        "approximation. Differences are treatment minus control, and ratios are treatment over "
        "control. The baseline is midway between the groups' log odds. Where a prior was about the "
        "control risk with a risk ratio or difference, values that would put a risk outside 0 to "
        "100% were cut from it. "
        f"{LEFT_OUT if treatment[2] or control[2] else ''}".strip(),
        "The confidence interval for the risk difference is Newcombe's, that for the risk ratio "
        "is Wald's, the exact one "
        "for the odds ratio is conditional, and the p-value is from Fisher's exact test.",
        by_arm(("n", "events"), treatment, control),
        both_arms("dbinom(events_{arm}, n_{arm}, {arm}, log = TRUE)"),
        {
            "baseline": ("control", _BELOW_BASELINE),
            "risk_difference": ("treatment", "control + risk_difference"),
            "risk_ratio": ("treatment", "control * risk_ratio"),
            "odds_ratio": ("treatment", "control * odds_ratio / (1 + control * (odds_ratio - 1))"),
        },
        {
            "risk_difference": "treatment - control",
            "risk_ratio": "treatment / control",
            "odds_ratio": "(treatment / (1 - treatment)) / (control / (1 - control))",
            "baseline": "plogis((qlogis(treatment) + qlogis(control)) / 2)",
        },
    )


def proportions_in_strata(tables: Array) -> Description:
    term = (
        "mapply(function(a, n, c, m) {\n"
        "      j <- max(0, a + c - m):min(n, a + c)\n"
        "      logs <- lchoose(n, j) + lchoose(m, a + c - j) + theta * j\n"
        "      logs[j == a] - max(logs) - log(sum(exp(logs - max(logs))))\n"
        "    }, events_treatment, n_treatment, events_control, n_control)"
    )
    return Description(
        "The data were in strata, each with its own baseline risk, and all shared one odds ratio, "
        f"whose likelihood was conditional on each stratum's events. {AVERAGED.format('Risks')} A "
        "prior on each group served through what it implied for the odds ratio.",
        "Estimates and confidence intervals are Mantel and Haenszel's, and the p-value is from "
        "the Cochran–Mantel–Haenszel test.",
        in_strata(tables, "n"),
        summed(term, "log(odds_ratio)", "-15", "15"),
        common=("odds_ratio",),
    )


def of_case_control(model: Description) -> Description:
    sentence = "People were sampled by their outcome, so only the odds ratio is reported."
    return replace(model, sentence=f"{model.sentence} {sentence}")
