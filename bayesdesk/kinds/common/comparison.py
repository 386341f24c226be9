"""What the kinds that compare a treatment with a control have in common."""

import re
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Literal, TypeVar

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.quantity import Contrast, Quantity
from bayesdesk.analysis.scene import Scene
from bayesdesk.bedside.baseline import BASELINE, HasBaseline, Patient, ratios_among
from bayesdesk.bedside.figures_given import check_risk
from bayesdesk.bedside.frequencies import ForThePatient
from bayesdesk.bedside.treatment_words import treatment_handout
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.handout import Handout
from bayesdesk.blocks.uncertain import Uncertain
from bayesdesk.errors import InputError, within
from bayesdesk.language.grammar import as_noun, as_subject, end_of_survival
from bayesdesk.language.units import RATIO, Unit, capitalised
from bayesdesk.lazy import lazy
from bayesdesk.project.values import Analysis, Belief, Value
from bayesdesk.stats.numerics.scales import POSITIVE, Scale

Arm = Literal["treatment", "control"]
ARMS: tuple[Arm, Arm] = ("treatment", "control")

# 95% of it lies between ratios of 1/18,000 and 18,000: the "weak" prior of Zampieri et al. 2021.
VAGUE_RATIO = Belief(family="log_normal", mu=0, sigma=5)


class Comparison(Analysis, frozen=True, kw_only=True):
    asking_options: ClassVar[tuple[str, ...]] = ("baseline_risk", "baseline_period", "baseline_by")

    treatment_name: str = ""
    control_name: str = ""
    outcome: str = ""
    # One patient: her risk without the treatment, over what time, and which ratio is carried to it.
    baseline_risk: Uncertain | None = None
    baseline_period: str = ""
    baseline_by: str = ""  # empty for the usual one


C = TypeVar("C", bound=Comparison)


class ComparisonKind(Kind[C], HasBaseline, ForThePatient):
    """The names of the arms, and the wording of a comparison between them."""

    default_outcome = "the outcome"

    @abstractmethod
    def higher_is(self) -> str:
        """Whether more of the outcome is "better" or "worse"; "" if that is not stated."""

    def arm_name(self, arm: Arm) -> str:
        return getattr(self.analysis, f"{arm}_name") or arm

    @property
    def compares_hazards(self) -> bool:
        return getattr(self.analysis, "measure", "") == "hazard_ratio"

    @property
    def _counted(self) -> str:
        """The outcome as a noun. A hazard ratio “for survival” or “time to death” is of death."""
        named = self.analysis.outcome
        if not self.compares_hazards:
            return as_noun(named)
        return end_of_survival(named) or as_noun(re.sub("(?i)^(the )?time (to|until) ", "", named))

    def direction(self, stated: str) -> str:
        """`higher_is`, given what she has said. The end of survival is never the good outcome."""
        ends_survival = self.compares_hazards and end_of_survival(self.analysis.outcome)
        return "worse" if ends_survival else stated.replace("unstated", "")

    @property
    def outcome(self) -> str:
        return self._counted or self.default_outcome

    @lazy
    def _own_quantities(self) -> dict[str, Quantity]:
        return self.describe_quantities()

    @lazy
    def quantities(self) -> dict[str, Quantity]:
        patient = self.patient
        return self._own_quantities | ({patient.name: patient.quantity} if patient else {})

    @property
    def patient_ratios(self) -> list[str]:
        return ratios_among(self._own_quantities)

    @property
    def patient(self) -> Patient | None:
        analysis, own = self.analysis, self._own_quantities
        if analysis.baseline_risk is None or not (ratios := self.patient_ratios):
            return None
        source = analysis.baseline_by if analysis.baseline_by in ratios else ratios[0]
        return Patient(
            "patient_" * ("risk_difference" in own) + "risk_difference",
            source,
            own[source],
            analysis.baseline_risk,
            self.patient_outcome,
            analysis.baseline_period.removeprefix("within "),
            self.arm_name("treatment"),
            analysis.control_name,
        )

    @property
    def patient_outcome(self) -> str:
        return self._counted

    def check_patient(self) -> None:
        check_risk(self.analysis.baseline_risk, BASELINE, "baseline_risk")
        if self.analysis.baseline_by not in ("", *self.patient_ratios):
            named = ", ".join(self.patient_ratios) or "this analysis has none"
            raise InputError(f"This must be the name of a ratio: {named}.", "baseline_by")

    def handout(self, scene: Scene) -> Handout:
        return treatment_handout(scene)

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
