"""One patient's work-up: her tests, and her probability after each result and after the next.

A repeat of a test counts as (1 − alike) of an independent result: its likelihood ratio is raised
to that power. Until she says how alike repeats are, every step is found at both extremes.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from bayesdesk.analysis.posterior import Posterior
from bayesdesk.bedside.figures_given import distribution_of
from bayesdesk.kinds.diagnostic.stored import (
    FIGURES,
    PRE_TEST,
    RATIOS,
    SHARES,
    DiagnosticAnalysis,
    FurtherTest,
    signs,
)
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.models import diagnostic, work_up


class Test(NamedTuple):
    number: int  # from 1
    name: str  # hers, or else one made from its place
    results: str
    stated: FurtherTest | None = None  # None for the one that the priors and data are about

    def lacks(self, results: str) -> str:
        """The name of a figure that these results need, and that she has yet to give."""
        if self.stated is None:
            return ""
        ratios = [name for name, sign in zip(RATIOS, "+-", strict=True) if sign in results]
        needed = ratios if self.stated.has(RATIOS) else SHARES
        return next((name for name in needed if getattr(self.stated, name) is None), "")


class Finding(NamedTuple):
    test: Test
    sign: str
    is_repeat: bool


def tests_of(analysis: DiagnosticAnalysis) -> list[Test]:
    unnamed = "Test 1" if analysis.further_tests else "Test"
    return [Test(1, analysis.test_name.strip() or unnamed, signs(analysis.results))] + [
        Test(number, each.name.strip() or f"Test {number}", signs(each.result), each)
        for number, each in enumerate(analysis.further_tests, 2)
    ]


def findings_of(analysis: DiagnosticAnalysis) -> list[Finding]:
    found: list[Finding] = []
    for test in tests_of(analysis):
        for sign in test.results:
            found.append(following(found, test, sign))
    return found


def following(earlier: Sequence[Finding], test: Test, sign: str) -> Finding:
    """A test with the name of an earlier one is a repeat of it."""
    return Finding(test, sign, any(f.test.name.casefold() == test.name.casefold() for f in earlier))


class Step(NamedTuple):
    """Her probability at one point."""

    finding: Finding | None  # the last; None before testing
    # One; or two, if repeats add nothing and if they are independent. None if they contradict.
    summaries: tuple[Summary, ...]

    @property
    def medians(self) -> list[float]:
        return [each.median for each in self.summaries]

    @property
    def reach(self) -> tuple[float, float]:
        """Of all their intervals."""
        ends = [end for each in self.summaries for end in each.interval]
        return min(ends), max(ends)


class WorkUp:
    """Under one prior, after some of the data."""

    def __init__(self, analysis: DiagnosticAnalysis, posterior: Posterior) -> None:
        self.analysis, self._posterior = analysis, posterior
        self.tests, self.findings = tests_of(analysis), findings_of(analysis)

    def after(self, findings: Sequence[Finding], alike: float) -> Distribution | None:
        given, belief = self.analysis.pre_test, self._posterior.distribution
        before = belief("prevalence") if given is None else distribution_of(given, PRE_TEST)
        if before is None or self._posterior.problem:
            return None
        weights, counts = [], {}
        for test in self.tests:
            own = [each for each in findings if each.test.number == test.number]
            if own and test.lacks("".join(each.sign for each in own)):
                return None
            counts[test.number] = [
                round(sum(1 - alike * each.is_repeat for each in own if each.sign == sign), 4)
                for sign in "+-"
            ]
            weights += self._weights(test, *counts[test.number])
        if not weights:
            return before
        if len(weights) == 1 and any(counts[1]) and before.exact_value is None:
            return _after_one_test(*map(belief, SHARES), before, *counts[1])
        total = work_up.total_weight(*weights)
        return total and work_up.probability_after(before, total)

    def _weights(self, test: Test, positives: float, negatives: float) -> list[Distribution | None]:
        def figure(name: str) -> Distribution | None:
            if test.stated is None:
                return self._posterior.distribution(name)
            return distribution_of(getattr(test.stated, name), FIGURES[name])

        if test.stated and test.stated.has(RATIOS):
            times = zip(RATIOS, (positives, negatives), strict=True)
            return [work_up.weight_of_ratio(figure(name), n) for name, n in times if n]
        if not (positives or negatives):
            return []
        return [work_up.weight_of_results(*map(figure, SHARES), positives, negatives)]

    def step(self, findings: Sequence[Finding]) -> Step:
        alike = self.analysis.repeats_alike
        extremes = (1.0, 0.0) if any(each.is_repeat for each in findings) else (0.0,)
        found = [self.after(findings, each) for each in (extremes if alike is None else (alike,))]
        summaries = (_summary(each, self.analysis.level) for each in found if all(found))
        return Step(findings[-1] if findings else None, tuple(summaries))

    @lazy
    def steps(self) -> list[Step]:
        """Before testing, and after each result for as long as there is an answer."""
        found = [self.step(self.findings[:count]) for count in range(len(self.findings) + 1)]
        return found[: next((i for i, each in enumerate(found) if not each.summaries), len(found))]

    @property
    def is_whole(self) -> bool:
        return len(self.steps) > len(self.findings)

    def outcomes(self, test: Test) -> list[Step]:
        """If this test came next, and were positive or negative. Nothing, unless both exist."""
        found = [self.step([*self.findings, following(self.findings, test, s)]) for s in "+-"]
        return found if all(each.summaries for each in found) else []


# Kept, so that what a drag leaves unchanged is not summarised again.
_summary = lru_cache(maxsize=512)(lambda found, level: Summary(found, level, ()))
# Unlike a sum of weights, this keeps the digits of the far tails.
_after_one_test = lru_cache(maxsize=128)(diagnostic.post_test)
