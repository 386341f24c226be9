"""The model, in words for a report and in R for a statistician."""

from collections.abc import Sequence

from bayesdesk.analysis.description import EXACT, Description
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.bedside.figures_given import as_belief
from bayesdesk.kinds.diagnostic.stored import FIGURES, PRE_TEST, RATIOS, DiagnosticAnalysis
from bayesdesk.kinds.diagnostic.work_up import findings_of
from bayesdesk.project.values import Belief

_ONE_PATIENT = (
    " The patient's odds before testing were multiplied by the likelihood ratio of each result, "
    "with different tests taken as independent given the truth, and each figure's uncertainty "
    "carried through."
)
_BOTH_EXTREMES = " Repeats of a test were taken both as adding nothing and as independent."
_DISCOUNTED = " The likelihood ratio of a repeat was raised to the power {:.4g}."
_BY_BAYES = (
    "Predictive values and likelihood ratios were found from sensitivity, specificity and "
    "prevalence by Bayes' rule."
)


def diagnostic(table: Sequence[float], cohort: bool, analysis: DiagnosticAnalysis) -> Description:
    """`table` is tp, fn, fp and tn."""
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
    findings, inputs, alike = findings_of(analysis), _inputs(analysis), analysis.repeats_alike
    patient = _ONE_PATIENT * bool(findings)
    if any(each.is_repeat for each in findings):
        patient += _BOTH_EXTREMES if alike is None else _DISCOUNTED.format(1 - alike)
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
            "post_test": _post_test(analysis, 0),
            "post_test_alike": _post_test(analysis, 1 if alike is None else alike),
        },
        inputs=inputs,
        technique=lambda _: (
            f"{patient} {_BY_BAYES} {EXACT if any(table) else 'Nothing was sampled.'}".strip()
        ),
    )


def _inputs(analysis: DiagnosticAnalysis) -> dict[str, tuple[Belief, Quantity]]:
    """The patient's own figures, each of a further test with that test's number."""
    given = {"pre_test": (analysis.pre_test, PRE_TEST)} | {
        f"{name}_{number}": (getattr(test, name), quantity)
        for number, test in enumerate(analysis.further_tests, 2)
        for name, quantity in FIGURES.items()
    }
    return {name: (as_belief(x), of) for name, (x, of) in given.items() if x is not None}


def _post_test(analysis: DiagnosticAnalysis, alike: float) -> str:
    terms = [f"qlogis({'prevalence' if analysis.pre_test is None else 'pre_test'})"]
    for test, sign, is_repeat in findings_of(analysis):
        n = f"_{test.number}" if test.stated else ""
        if test.stated and test.stated.has(RATIOS):
            ratio = RATIOS[sign == "-"] + n
        elif sign == "+":
            ratio = f"sensitivity{n} / (1 - specificity{n})"
        else:
            ratio = f"(1 - sensitivity{n}) / specificity{n}"
        if weight := 1 - alike * is_repeat:
            terms.append(f"{weight:.4g} * " * (weight < 1) + f"log({ratio})")
    return "plogis(" + " +\n    ".join(terms) + ")"
