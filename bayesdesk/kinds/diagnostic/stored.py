"""A diagnostic test's part of the project file."""

from typing import ClassVar, Literal

from bayesdesk.analysis.quantity import Quantity
from bayesdesk.bedside.figures_given import check_given, check_risk
from bayesdesk.blocks.uncertain import Uncertain
from bayesdesk.errors import InputError, within
from bayesdesk.kinds.common.binomial import FutureSample
from bayesdesk.language.units import PERCENT, RATIO
from bayesdesk.project.values import Analysis, Row, Value
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT

MAX_CHAIN = 12
MAX_TESTS = 8
SHARES, RATIOS = ("sensitivity", "specificity"), ("lr_positive", "lr_negative")
PRE_TEST = Quantity("the probability before testing", UNIT, PERCENT)
FIGURES = {
    **{name: Quantity(f"the {name}", UNIT, PERCENT) for name in SHARES},
    "lr_positive": Quantity("the positive likelihood ratio", POSITIVE, RATIO, short="LR+"),
    "lr_negative": Quantity("the negative likelihood ratio", POSITIVE, RATIO, short="LR−"),
}


class DiagnosticRow(Row, frozen=True, kw_only=True):
    tp: int
    fn: int
    fp: int
    tn: int
    missing: int = 0  # no usable result, or no final diagnosis


class FurtherTest(Value, frozen=True, kw_only=True):
    """It has a sensitivity and a specificity, or else likelihood ratios."""

    name: str = ""
    sensitivity: Uncertain | None = None
    specificity: Uncertain | None = None
    lr_positive: Uncertain | None = None
    lr_negative: Uncertain | None = None
    result: str | None = ""  # as `results`; empty while it has yet to be done

    def has(self, names: tuple[str, ...]) -> bool:
        return any(getattr(self, name) is not None for name in names)


class DiagnosticAnalysis(Analysis, frozen=True, kw_only=True, tag="diagnostic"):
    model_options: ClassVar[tuple[str, ...]] = ("sampling",)
    subject_option: ClassVar[str] = "condition"
    asking_options: ClassVar[tuple[str, ...]] = (
        "pre_test", "results", "test_name", "further_tests", "repeats_alike",
        "test_threshold", "treat_threshold",
    )  # fmt: skip

    data: tuple[DiagnosticRow, ...]
    future: FutureSample | None = None
    sampling: Literal["cohort", "case_control"] = "cohort"
    condition: str = ""
    # One patient: her probability before testing (None for the prevalence), and her results.
    pre_test: Uncertain | None = None
    results: str = ""
    test_name: str = ""  # of the test that the priors and the data are about
    further_tests: tuple[FurtherTest, ...] = ()
    repeats_alike: float | None = None  # 0 is independent, and 1 adds nothing; None gives both
    test_threshold: float | None = None
    treat_threshold: float | None = None

    @property
    def has_patient(self) -> bool:
        return self.pre_test is not None or bool(signs(self.results) or self.further_tests)


def signs(results: str | None) -> str:
    """A chain of results as + and -, however it was spaced."""
    return "".join("+" if sign == "+" else "-" for sign in results or "" if sign in "+-−–")


def check_patient(analysis: DiagnosticAnalysis) -> None:
    check_risk(analysis.pre_test, PRE_TEST, "pre_test")
    _check_results(analysis.results, "results")
    if len(analysis.further_tests) > MAX_TESTS:
        raise InputError(f"There can be at most {MAX_TESTS} further tests.", "further_tests")
    for index, test in enumerate(analysis.further_tests):
        with within("further_tests", index):
            _check_results(test.result or "", "result")
            for name, quantity in FIGURES.items():
                check_given(getattr(test, name), quantity, name)
            if test.has(SHARES) and test.has(RATIOS):
                raise InputError(
                    "Give a sensitivity and specificity, or likelihood ratios, not both."
                )
    if analysis.repeats_alike is not None and not 0 <= analysis.repeats_alike <= 1:
        raise InputError("How alike repeats are must be from 0% to 100%.", "repeats_alike")
    low, high = analysis.test_threshold, analysis.treat_threshold
    for place, value in (("test_threshold", low), ("treat_threshold", high)):
        if value is not None and not 0 < value < 1:
            raise InputError("A threshold must be above 0% and below 100%.", place)
    if low is not None and high is not None and low >= high:
        raise InputError(
            "The threshold for testing must be below that for treating.", "test_threshold"
        )


def _check_results(results: str, place: str) -> None:
    if set(results) - set("+-−–, ;") or len(signs(results)) > MAX_CHAIN:
        raise InputError(f"Type up to {MAX_CHAIN} results as + and -, such as: + + -", place)
