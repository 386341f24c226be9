"""The patient in words: her probability, her thresholds, the next test, and her own page."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.scene import Scene, is_exact, rounding_for
from bayesdesk.bedside.frequencies import LIMITS, crowd_for, icons, people, people_between
from bayesdesk.blocks.handout import Handout, Passage
from bayesdesk.blocks.page import Assumption, Headline, KeyFigure
from bayesdesk.errors import InputError
from bayesdesk.figures.figure import IconArray, People
from bayesdesk.kinds.diagnostic.stored import FIGURES, PRE_TEST, SHARES, DiagnosticAnalysis
from bayesdesk.kinds.diagnostic.work_up import Finding, Step, Test, WorkUp
from bayesdesk.language.grammar import about
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PERCENT, a_or_an, capitalised, count, listed, probability
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.summary import Summary

SIGNS = {"+": "positive", "-": "negative"}
_CONTRADICTION = (
    "These results contradict each other: one rules the condition in, and another rules it out. "
    "Check any sensitivity or specificity of exactly 0% or 100%."
)


def written(step: Step) -> str:
    """“8.2%”; or “4.5% to 69%”, while repeats may add anything from nothing to everything."""
    ordered = sorted(step.summaries, key=lambda each: each.median)
    return " to ".join(dict.fromkeys(rounding_for(s, PRE_TEST)(s.median) for s in ordered))


def in_brief(step: Step) -> str:
    """For a figure: “4.5–69%”."""
    return written(step).replace("% to ", "–")


def interval_of(scene: Scene, step: Step) -> str:
    spans = (
        scene.interval(each, rounding_for(each, PRE_TEST), brief=True)
        for each in sorted(step.summaries, key=lambda each: each.median)
        if not is_exact(each)
    )
    return " or ".join(dict.fromkeys(spans))


def step_name(finding: Finding | None, longest: int = 24) -> str:
    if finding is None:
        return "Before testing"
    again = " again" * (finding.is_repeat and len(set(finding.test.results)) == 1)
    return f"{shortened(finding.test.name, longest)} {SIGNS[finding.sign]}{again}"


class Patient:
    """A work-up as it is being looked at. `unknown` are the prior's blank figures."""

    def __init__(self, scene: Scene, condition: str, unknown: list[str]) -> None:
        assert isinstance(scene.analysis, DiagnosticAnalysis)
        self.scene, self.analysis, self.condition = scene, scene.analysis, condition
        self.work_up = WorkUp(scene.analysis, scene.prior.after(scene.stop))
        self.unknown = unknown
        given = (
            ("testing", self.analysis.test_threshold),
            ("treating", self.analysis.treat_threshold),
        )
        self.thresholds = {name: value for name, value in given if value is not None}

    def lacks(self, test: Test, results: str) -> str:
        own = (name for name in SHARES if name in self.unknown and test.stated is None)
        return next(own, test.lacks(results))

    @lazy
    def waiting_for(self) -> str:
        if self.analysis.pre_test is None and "prevalence" in self.unknown:
            return "Give your patient's probability before testing."
        for test in self.work_up.tests:
            if test.results and (name := self.lacks(test, test.results)):
                return f"Give {FIGURES[name].phrase} of “{test.name}”."
        is_refused = self.scene.prior.after(self.scene.stop).problem
        return "" if is_refused or self.work_up.is_whole else _CONTRADICTION

    @lazy
    def steps(self) -> list[Step]:
        """As far as she has given what they need."""
        if self.analysis.pre_test is None and "prevalence" in self.unknown:
            return []
        first = self.work_up.tests[0]
        return self.work_up.steps[: 1 if first.results and self.lacks(first, "") else None]

    @lazy
    def pending(self) -> list[tuple[Test, list[Step]]]:
        """Each test that has yet to be done, with what either result would make it."""
        if self.waiting_for or not self.steps:
            return []
        tests = (t for t in self.work_up.tests if not (t.results or self.lacks(t, "+-")))
        return [(test, found) for test in tests if (found := self.work_up.outcomes(test))]

    @property
    def results(self) -> str:
        """“D-dimer positive, and Scan positive twice”."""
        said = []
        for test in (each for each in self.work_up.tests if each.results):
            size, words = len(test.results), [SIGNS[sign] for sign in test.results]
            times = {1: "", 2: " twice"}.get(size, f" {size} times")
            chain = words[0] + times if len(set(words)) == 1 else " then ".join(words)
            said.append(f"{'the test' if test.name == 'Test' else test.name} {chain}")
        return listed(said, len(said))

    # The answer

    def _shown(self) -> Step:
        """The last step; or, if she has picked it, only that with repeats as independent."""
        if self.scene.quantity.leads or self.scene.after is None:
            return self.steps[-1]
        return Step(self.steps[-1].finding, (self.scene.after,))

    def headline(self) -> Headline:
        scene, now, said = self.scene, self._shown(), []
        after = f"with {self.results}" if self.results else "before testing"
        if len(now.summaries) > 1:
            alone, apart = (self._with_interval(Step(None, (each,))) for each in now.summaries)
            said.append(
                f"It is {alone} if repeats add nothing, and {apart} if they are independent."
            )
        elif span := interval_of(scene, now):
            said.append(f"The {scene.level} credible interval is {span}.")
        before = f"Before testing it was {self._roughly(self.steps[0])}." * bool(self.results)
        said += [self.standing(now)] if self.thresholds else []
        said += [
            f"There is {a_or_an(scene.chance(claim))} probability that {claim.words}."
            for claim in scene.claims
        ]
        words = f"probability that your patient has {self.condition}, {after}"
        words += ", if repeats are independent" * (not scene.quantity.leads)
        return Headline(written(now), words, " ".join([*said, self.next_test()]).strip(), before)

    def answer(self) -> str:
        found = self.headline()
        lead, _, after = found.words.partition(f"{self.condition}, ")
        first = (
            f"{capitalised(after)}, the {lead}{self.condition} is {self._roughly(self._shown())}."
        )
        return " ".join(filter(None, [first, found.estimate, found.further]))

    def key_figures(self) -> tuple[KeyFigure, ...]:
        now, before = self._shown(), KeyFigure(written(self.steps[0]), "before testing", "")
        figures = [KeyFigure(written(now), "after the results", ""), before]
        if span := interval_of(self.scene, now):
            figures.insert(1, KeyFigure(span, f"{self.scene.level} interval", ""))
        return tuple(figures if self.results else [before, *figures[1:-1]])

    def _with_interval(self, step: Step) -> str:
        span = interval_of(self.scene, step)
        return written(step) + f" ({self.scene.level} interval {span})" * bool(span)

    def _roughly(self, step: Step) -> str:
        is_plain = len(step.summaries) > 1 or is_exact(step.summaries[0])
        return written(step) if is_plain else about(written(step))

    def _threshold(self, name: str) -> str:
        return f"your threshold for {name} ({PERCENT.exact(self.thresholds[name])})"

    def _passed(self, step: Step) -> list[int]:
        """How many thresholds it has reached, at each extreme."""
        values = self.thresholds.values()
        return sorted({sum(median >= each for each in values) for median in step.medians})

    def zone(self, step: Step) -> str:
        """For a table."""
        both = len(self.thresholds) > 1
        words = ("below both", "between", "above both") if both else ("below", "above")
        return " or ".join(words[each] for each in self._passed(step))

    def standing(self, step: Step) -> str:
        first, *second = self.thresholds
        words = [f"below {self._threshold(first)}"]
        words += ["between your thresholds for testing and treating"] * len(second)
        words.append(f"above {self._threshold([first, *second][-1])}")
        places = (words[each] for each in self._passed(step))
        said = f"It is now {', or '.join(places)}"
        low, high = step.reach
        for name, value in self.thresholds.items() if len(step.summaries) == 1 else ():
            if low < value < high:
                [summary] = step.summaries
                is_above = summary.median >= value
                other = float(summary.distribution.tails(np.array([value]))[not is_above][0])
                side = "below" if is_above else "above"
                said += (
                    f", with {a_or_an(probability(other))} chance of being {side} that for {name}"
                )
        return f"{said}."

    def crossed(self, outcome: Step) -> list[str]:
        """The thresholds that this result would take the median across, at either extreme."""
        now, then = self.steps[-1].medians, outcome.medians
        pairs = (now[0], then[0]), (now[-1], then[-1])
        return [n for n, t in self.thresholds.items() if any((a < t) != (b < t) for a, b in pairs)]

    def next_test(self) -> str:
        if not self.pending:
            return ""
        test, outcomes = self.pending[0]
        name = "the test" if test.name == "Test" else test.name
        said = (
            f"Next, {name} would make it {self._roughly(outcomes[0])} if positive, and "
            f"{self._roughly(outcomes[1])} if negative."
        )
        if not self.thresholds:
            return said
        crossing = [
            (sign, " and ".join(names))
            for sign, each in zip(SIGNS.values(), outcomes, strict=True)
            if (names := self.crossed(each))
        ]
        if crossing:
            (sign, which), *rest = crossing
            also = "".join(f", and {other} that for {those}" for other, those in rest)
            return f"{said} {sign.title()} crosses your threshold for {which}{also}."
        reaches = (each.reach for each in outcomes)
        if any(low < t < high for low, high in reaches for t in self.thresholds.values()):
            return f"{said} Neither is expected to cross a threshold, though an interval does."
        return f"{said} Neither result could cross a threshold."

    def assumptions(self) -> list[Assumption]:
        findings, alike, said = self.work_up.findings, self.analysis.repeats_alike, []
        if any(each.is_repeat for each in findings):
            said.append(_repeats(alike if self.scene.quantity.leads else 0))
        names = {each.test.name.casefold() for each in findings}
        if len(names | {test.name.casefold() for test, _ in self.pending[:1]}) > 1:
            text = "Different tests are taken to err independently, with the condition or without."
            said.append(Assumption(text))
        return said

    def cautions(self) -> list[str]:
        """0.9 typed for 90%, or the two likelihood ratios swapped, turn a test round."""
        pairs = [*zip(self.steps, self.steps[1:], strict=False)]
        pairs += [(self.steps[-1], each) for _, outcomes in self.pending for each in outcomes]
        for before, after in pairs:
            finding, rise = after.finding, after.medians[-1] - before.medians[-1]
            if (
                finding
                and not finding.is_repeat
                and rise * (1 if finding.sign == "+" else -1) < -1e-3
            ):
                way = "raises" if rise > 0 else "lowers"
                return [
                    f"A {SIGNS[finding.sign]} result of “{finding.test.name}” {way} the "
                    "probability. Check its figures: 90% is typed as 90."
                ]
        return []

    def as_json(self) -> dict[str, Any]:
        def entry(step: Step) -> dict[str, Any]:
            def figures(summary: Summary) -> dict[str, Any]:
                return {"median": summary.median, "interval": summary.interval}

            both = {"if_independent": figures(step.summaries[1])} if step.summaries[1:] else {}
            found = step.finding
            named = {"test": found and found.test.name, "result": found and found.sign}
            return named | figures(step.summaries[0]) | both

        outcomes = (each for _, found in self.pending for each in found)
        return {
            "steps": list(map(entry, self.steps)),
            "next": [entry(each) | {"crosses": self.crossed(each)} for each in outcomes],
        }

    # Her own page

    def handout(self) -> Handout:
        if not self.analysis.has_patient:
            raise InputError("Give a patient first, under Patients → Work-up.")
        if self.waiting_for or not self.steps:
            raise InputError(self.waiting_for or "There is no answer yet.")
        before, now, has = self.steps[0], self.steps[-1], f"have {self.condition}"
        outcomes = self.pending[0][1] if self.pending else []
        drawn = [("Before any test", before), ("With results like yours", now)]
        if not self.results:
            drawn = [("Before the test", before)]
            drawn += zip(("If it is positive", "If it is negative"), outcomes, strict=False)
        crowd = crowd_for(*(max(step.medians) for _, step in drawn))
        group = f"{count(crowd)} people like you"

        def number(step: Step) -> str:
            return people_between(min(step.medians), max(step.medians), crowd)

        said = f"Think of {group}. Before any test, {number(before)} of them {has}."
        if self.results:
            said = (
                f"Your results: {self.results.removeprefix('the test ')}. {said} Now think of "
                f"{group} who all had these same results. "
                f"{capitalised(number(now))} of them {has}."
            )
        passages = [Passage("", said, tuple(_icons(*each, crowd) for each in drawn))]
        for test, (positive, negative) in self.pending[:1]:
            name = "Another test" if self.results else "The test"
            name += f": {test.name}" * (test.name != "Test")
            said = (
                f"Of {group} whose result is positive, {number(positive)} {has}. "
                f"Of {count(crowd)} whose result is negative, {number(negative)} {has}."
            )
            passages.append(Passage(name, said))
        doubts = []
        if len(now.summaries) > 1:
            doubts.append(
                "A test that is wrong once can be wrong again for the same reason. So we cannot "
                "say how much it adds to repeat it, and give a lower and a higher number."
            )
        if not all(map(is_exact, now.summaries)):
            span = people_between(*now.reach, crowd)
            doubts.append(f"They are not exact. The real number could be {span} in {count(crowd)}.")
        elif not all(is_exact(each) for step in outcomes for each in step.summaries):
            doubts.append("They are not exact. The real numbers could be higher or lower.")
        passages += [Passage("How sure are these numbers?", " ".join(doubts))] * bool(doubts)
        title = "What your test results mean" if self.results else "What a test could tell you"
        return Handout(title, (*passages, LIMITS))


def _repeats(alike: float | None) -> Assumption:
    if alike is None:
        text = "What misled a test once may mislead it again, so a repeat may add little."
        return Assumption(
            text, "Take repeats as independent", lambda a: replace(a, repeats_alike=0)
        )
    if alike == 0:
        text = "Repeats of a test are taken as independent, which they seldom are."
    else:
        text = f"A repeat is taken to count as {PERCENT.exact(1 - alike)} of an independent result."
    return Assumption(text, "Show the range", lambda a: replace(a, repeats_alike=None))


def _icons(title: str, step: Step, crowd: int) -> IconArray:
    least, most = min(step.medians), max(step.medians)
    sure, perhaps = round(least * crowd), round(most * crowd) - round(least * crowd)
    groups = [People(sure, "marked", f"{capitalised(people(least, crowd))} have it")]
    groups += [People(perhaps, "hollow", f"Up to {count(perhaps)} more may have it")] * bool(
        perhaps
    )
    rest = People(crowd - sure - perhaps, "faint", "The rest do not")
    return icons(title, crowd, *groups, rest)
