"""What a project holds of a dose-finding trial, and whether that is possible."""

import math
from itertools import pairwise
from typing import Any, ClassVar

from msgspec.structs import asdict, force_setattr

from bayesdesk.errors import InputError, within
from bayesdesk.language.units import PERCENT, PLAIN, counted, listed
from bayesdesk.project.values import LEFT_OUT, Analysis, Belief, Prior, Row, View, settle_events
from bayesdesk.stats.models.dose_finding.operating import MOST_PATIENTS
from bayesdesk.stats.models.dose_finding.power_model import LEAST_RISK, calibrated_skeleton

MOST_DOSES, MOST_TRUTHS, LARGEST_COHORT, MOST_TREATED = 20, 12, 10, 2000
TARGETS = 0.05, 0.6  # the range for which BOIN was designed
# O'Quigley and Shen's (1996) prior, which is dfcrm's default: the log has a variance of 1.34.
USUAL_POWER = Belief(family="log_normal", mu=0, sigma=math.sqrt(1.34))


class DoseRow(Row, frozen=True, kw_only=True):
    dose: float | None = None  # only an empty row has none
    events: int = LEFT_OUT
    n: int
    missing: int = 0  # treated, but the outcome is not known; not part of n

    def __post_init__(self) -> None:
        settle_events(self, self.n)


class DosePrior(Prior, frozen=True, kw_only=True):
    term_names: ClassVar[tuple[str, ...]] = ("skeleton",)

    skeleton: tuple[float, ...] | None = None  # the analysis fills it in


class DoseAnalysis(Analysis, frozen=True, kw_only=True, tag="dose_finding"):
    asking_options: ClassVar[tuple[str, ...]] = ("truths",)
    subject_option: ClassVar[str] = "treatment_name"

    priors: tuple[DosePrior, ...]
    data: tuple[DoseRow, ...]
    future: None = None
    view: View = View(timeline_shows="own")
    treatment_name: str = ""
    doses: tuple[float, ...] = (1, 2, 3, 4, 5)
    dose_unit: str = ""
    target: float = 0.25
    cohorts: int = 10
    cohort_size: int = 3
    truths: tuple[tuple[float, ...], ...] = ()

    def __post_init__(self) -> None:
        """A prior that was stated without a skeleton takes the default one."""
        is_possible = len(self.doses) <= MOST_DOSES and TARGETS[0] <= self.target <= TARGETS[1]
        if is_possible and any(each.terms.get("skeleton") is None for each in self.priors):
            usual: dict[str, Any] = {"skeleton": self.skeleton_from(self.middle)}
            priors = (
                each
                if each.terms.get("skeleton") is not None
                else DosePrior(**asdict(each) | usual)
                for each in self.priors
            )
            force_setattr(self, "priors", tuple(priors))

    @property
    def middle(self) -> int:
        return (len(self.doses) - 1) // 2

    def skeleton_from(self, guess: int) -> tuple[float, ...]:
        return calibrated_skeleton(len(self.doses), self.target, guess)

    def number_of(self, dose: int) -> str:
        return PLAIN.number(self.doses[dose], 10)

    def name_of(self, dose: int) -> str:
        """“20 mg”, or “dose 3”."""
        number = self.number_of(dose)
        return f"{number} {self.dose_unit}" if self.dose_unit else f"dose {number}"


def skeleton_of(prior: Prior) -> tuple[float, ...]:
    return prior.terms["skeleton"]


def check_design(analysis: DoseAnalysis) -> None:
    doses = analysis.doses
    if not 2 <= len(doses) <= MOST_DOSES:
        raise InputError(f"List from 2 to {MOST_DOSES} doses, such as 10; 20; 40.", "doses")
    if any(low >= high for low, high in pairwise(doses)):
        raise InputError("List the doses from the lowest to the highest, each once.", "doses")
    if not TARGETS[0] <= analysis.target <= TARGETS[1]:
        raise InputError("The target risk must be from 5% to 60%.", "target")
    if not 1 <= analysis.cohort_size <= LARGEST_COHORT:
        raise InputError(f"A cohort must have from 1 to {LARGEST_COHORT} patients.", "cohort_size")
    if not 1 <= analysis.cohorts * analysis.cohort_size <= MOST_PATIENTS:
        message = f"Plan at least one cohort, and at most {MOST_PATIENTS} patients in all."
        raise InputError(message, "cohorts")


def check_curves(analysis: DoseAnalysis) -> None:
    for index, prior in enumerate(analysis.priors):
        with within("priors", index, "skeleton"):
            _check_skeleton(analysis, skeleton_of(prior))
    if len(analysis.truths) > MOST_TRUTHS:
        raise InputError(f"There can be at most {MOST_TRUTHS} true curves.", "truths")
    for index, truth in enumerate(analysis.truths):
        with within("truths", index):
            _check_length(analysis, truth)
            if not all(0 <= risk <= 1 for risk in truth):
                raise InputError("A risk must be from 0% to 100%.")


def _check_length(analysis: DoseAnalysis, risks: tuple[float, ...]) -> None:
    if len(risks) != len(analysis.doses):
        found = counted(len(risks), "risk")
        raise InputError(f"Give one risk for each of the {len(analysis.doses)} doses, not {found}.")


def _check_skeleton(analysis: DoseAnalysis, skeleton: tuple[float, ...]) -> None:
    _check_length(analysis, skeleton)
    if not all(LEAST_RISK <= risk < 1 for risk in skeleton):
        raise InputError("Each risk must be above 0% and below 100%, or no data could move it.")
    for dose, (low, high) in enumerate(pairwise(skeleton)):
        if low >= high:
            raise InputError(
                f"The risk must rise with the dose, but it is {PERCENT.exact(low, 3)} at "
                f"{analysis.name_of(dose)} and {PERCENT.exact(high, 3)} at "
                f"{analysis.name_of(dose + 1)}."
            )


def check_dose(analysis: DoseAnalysis, row: DoseRow) -> None:
    if row.dose is None and (row.n or row.missing):
        raise InputError("Give the dose that these patients had.", "dose")
    if row.dose is not None and row.dose not in analysis.doses:
        doses = listed([PLAIN.number(each, 10) for each in analysis.doses], MOST_DOSES)
        raise InputError(
            f"{PLAIN.number(row.dose, 10)} is not one of the trial's doses, which are {doses}. "
            "First list every dose that the trial may give, in the question's “Doses”.",
            "dose",
        )
