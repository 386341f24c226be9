"""The model, in words for a report and in R for a statistician."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bayesdesk.analysis.description import EXACT, Description

if TYPE_CHECKING:
    pass

_BY_BAYES = (
    "Predictive values and likelihood ratios were found from sensitivity, specificity and "
    "prevalence by Bayes' rule."
)


def diagnostic(
    table: Sequence[float], cohort: bool, pre_test: float | None, chain: str
) -> Description:
    """`table` is tp, fn, fp and tn, and `chain` one patient's results as + and -."""
    terms = [
        "dbinom(tp, tp + fn, sensitivity, log = TRUE)",
        "dbinom(tn, tn + fp, specificity, log = TRUE)",
        *["dbinom(tp + fn, tp + fn + fp + tn, prevalence, log = TRUE)"] * cohort,
    ]
    prevalence = (
        "The counts came from a cohort, so they also informed the prevalence."
        if cohort
        else "The prevalence was taken from its prior alone, as befits a case–control design."
    )
    before = "prevalence" if pre_test is None else repr(pre_test)
    positives, negatives = chain.count("+"), chain.count("-")
    ill = f"{before} * sensitivity^{positives} * (1 - sensitivity)^{negatives}"
    well = f"(1 - {before}) * (1 - specificity)^{positives} * specificity^{negatives}"
    return Description(
        "True positives among those with the condition, and true negatives among those without "
        f"it, were modelled as independent binomial counts. {prevalence}",
        "Exact confidence intervals for proportions are Clopper and Pearson's, and those for "
        "likelihood ratios are Wald's, on the log scale.",
        dict(zip(("tp", "fn", "fp", "tn"), table, strict=True)),
        " +\n  ".join(terms),
        formulas={
            "ppv": "1 / (1 + (1 - prevalence) * (1 - specificity) / (prevalence * sensitivity))",
            "npv": "1 / (1 + prevalence * (1 - sensitivity) / ((1 - prevalence) * specificity))",
            "lr_positive": "sensitivity / (1 - specificity)",
            "lr_negative": "(1 - sensitivity) / specificity",
            "post_test": f"1 / (1 + {well} /\n  ({ill}))",
        },
        technique=lambda _: f"{_BY_BAYES} {EXACT if any(table) else 'Nothing was sampled.'}",
    )
