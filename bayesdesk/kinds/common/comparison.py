"""What the kinds that compare a treatment with a control have in common."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.quantity import Contrast, Quantity
from bayesdesk.blocks.fields import Field
from bayesdesk.errors import within
from bayesdesk.language.grammar import as_noun, as_subject
from bayesdesk.language.units import RATIO, Unit, capitalised
from bayesdesk.project.values import Analysis, Belief, Value
from bayesdesk.stats.numerics.scales import POSITIVE, Scale

Arm = Literal["treatment", "control"]
ARMS: tuple[Arm, Arm] = ("treatment", "control")

# 95% of it lies between ratios of 1/18,000 and 18,000: the "weak" prior of Zampieri et al. 2021.
VAGUE_RATIO = Belief(family="log_normal", mu=0, sigma=5)


class Comparison(Analysis, frozen=True, kw_only=True):
    treatment_name: str = ""
    control_name: str = ""
    outcome: str = ""


C = TypeVar("C", bound=Comparison)


class ComparisonKind(Kind[C]):
    """The names of the arms, and the wording of a comparison between them."""

    default_outcome = "the outcome"

    @abstractmethod
    def higher_is(self) -> str:
        """Whether more of the outcome is "better" or "worse"; "" if that is not stated."""

    def arm_name(self, arm: Arm) -> str:
        return getattr(self.analysis, f"{arm}_name") or arm

    @property
    def outcome(self) -> str:
        return as_noun(self.analysis.outcome) or self.default_outcome

    def naming_fields(self, example: str) -> list[Field]:
        treated = "The treated group's name. Every comparison is this group against the other."
        outcome = "What is compared. It completes “the treatment reduces …”."
        return [
            Field(("treatment_name",), "Groups", "text", treated, placeholder="treatment"),
            Field(
                ("control_name",), "v", "text", "The control group's name.",
                placeholder="control", beside=True,
            ),
            Field(("outcome",), "Outcome", "text", outcome, placeholder=f"such as: {example}"),
        ]  # fmt: skip

    def contrast(self, neutral: float, directions: tuple[str, str] | None = None) -> Contrast:
        treatment, control, outcome = *map(self.arm_name, ARMS), self.outcome
        if not self.higher_is():  # she has not said which is better, so nothing is a benefit
            outcome = as_subject(outcome)
            claims = f"{outcome} is lower with {treatment}", f"{outcome} is higher with {treatment}"
            sides = f"lower with {treatment}", f"higher with {treatment}"
            question = f"Is {outcome} lower with {treatment} than with {control}?"
            return Contrast(neutral, claims, sides, directions, question=question)
        claims = f"{treatment} reduces {outcome}", f"{treatment} increases {outcome}"
        low, high = (treatment, control) if self.higher_is() == "worse" else (control, treatment)
        hoped = "reduce" if self.higher_is() == "worse" else "increase"
        question = f"Does {treatment} {hoped} {outcome}, against {control}?"
        sides = f"favours {low}", f"favours {high}"
        return Contrast(neutral, claims, sides, directions, question=question)

    def ratio(self, phrase: str) -> Quantity:
        families = ("log_normal", "log_student_t", "log_uniform", "point")
        contrast = self.contrast(1.0)
        return Quantity(
            phrase, POSITIVE, RATIO, self.higher_is(), contrast, "", families, VAGUE_RATIO
        )

    def difference(
        self, phrase: str, scale: Scale, unit: Unit, directions: tuple[str, str]
    ) -> Quantity:
        families, flat = ("normal", "student_t", "uniform", "point"), Belief(family="uniform")
        contrast = self.contrast(0.0, directions)
        return Quantity(phrase, scale, unit, self.higher_is(), contrast, "", families, flat)

    def arm_title(self, arm: Arm) -> str:
        return capitalised(self.arm_name(arm))

    def check_arms(self, row: Any, check: Callable[[Any], None]) -> None:
        for arm in ARMS:
            with within(arm):
                check(getattr(row, arm))

    def future_arm_field(self) -> Field:
        choices = tuple((arm, self.arm_title(arm)) for arm in ARMS)
        return Field(
            ("future", "arm"), "Group", "choice", "The group to predict for.", choices=choices
        )

    def both_arms(self, in_words: Callable[[Arm], str]) -> str:
        return "; ".join(f"{self.arm_name(arm)}, {in_words(arm)}" for arm in ARMS)


class FutureArm(Value, frozen=True):
    n: int
    arm: Arm = "treatment"
