"""What a trial means for one patient: its ratio, carried to her baseline risk.

The difference is a quantity like any other, which follows the ratio's posterior. So a kind needs
only to have a ratio, and knows nothing of it.
"""

import dataclasses
from functools import partial

from bayesdesk.analysis.quantity import Derived, Quantity
from bayesdesk.bedside.figures_given import distribution_of
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.uncertain import Uncertain
from bayesdesk.frozen import frozen
from bayesdesk.language.units import PER_100, PERCENT
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.models.absolute_risk import Ratio, risk_difference
from bayesdesk.stats.numerics.scales import DIFFERENCE, UNIT

BASELINE = Quantity("the baseline risk", UNIT, PERCENT)
# By measure, in order of preference: the first three cannot take a risk over 1.
_RATIOS: dict[str, Ratio] = {
    "odds ratio": "odds",
    "hazard ratio": "hazard",
    "rate ratio": "hazard",  # a steady rate is a hazard
    "risk ratio": "risk",
}


def measure_of(quantity: Quantity) -> str:
    """“odds ratio”, whether it is the common, the overall or any other."""
    return " ".join((quantity.measure or quantity.phrase).split()[-2:])


def ratios_among(quantities: dict[str, Quantity]) -> list[str]:
    """The names of those that a baseline risk can be carried by, the usual one first."""
    compared = [(name, measure_of(each)) for name, each in quantities.items() if each.contrast]
    return [name for wanted in _RATIOS for name, measure in compared if measure == wanted]


@frozen
class Patient:
    """A patient who might be given the treatment. The words are as a sentence needs them."""

    name: str  # of her risk difference, among the quantities
    source: str  # of the ratio
    ratio: Quantity
    risk: Uncertain
    outcome: str  # empty until she has named it
    period: str  # "5 years"
    treatment: str
    control: str  # empty until she has named it

    @property
    def of(self) -> Ratio:
        return _RATIOS[measure_of(self.ratio)]

    @property
    def baseline(self) -> Distribution:
        return distribution_of(self.risk, BASELINE)

    @property
    def untreated(self) -> str:
        return f"with {self.control}" if self.control else f"without {self.treatment}"

    @property
    def within(self) -> str:
        return f" within {self.period}" * bool(self.period)

    @property
    def quantity(self) -> Quantity:
        assert self.ratio.contrast is not None
        low, high = (f"{claim} for your patient" for claim in self.ratio.contrast.claims)
        contrast = dataclasses.replace(
            self.ratio.contrast,
            neutral=0.0,
            claims=(low, high),
            directions=("fewer", "more"),
            question=f"What would {self.treatment} mean for my patient?",
        )
        return Quantity(
            "your patient's risk difference",
            DIFFERENCE,
            PER_100,
            self.ratio.higher_is,
            contrast,
            "My patient",
            leads=True,
            derived=Derived(self.source, partial(risk_difference, self.baseline, of=self.of)),
        )

    @property
    def method(self) -> str:
        """For a methods paragraph."""
        given = Field((), "", "uncertain", unit=PERCENT, placeholder="stated as a distribution")
        formula = ", as 1 − (1 − baseline)^ratio" * (self.of == "hazard")
        return (
            f"The posterior of {self.ratio.phrase} was carried to the patient's baseline risk "
            f"({given.in_words(self.risk)}){formula}, taking the two as independent."
        )

    @property
    def in_r(self) -> str:
        treated = {
            "odds": "plogis(qlogis(baseline_risk) + log({0}))",
            "risk": "ifelse(baseline_risk * {0} <= 1, baseline_risk * {0}, NA)",
            "hazard": "1 - (1 - baseline_risk)^{0}",
        }
        return f"{treated[self.of].format(self.source)} - baseline_risk"


class HasBaseline:
    """The capability of carrying a ratio to one patient's baseline risk."""

    @property
    def patient(self) -> Patient | None:
        return None

    @property
    def patient_ratios(self) -> list[str]:
        return []

    @property
    def patient_outcome(self) -> str:
        """What her baseline risk is of, as a noun. Empty until she has named it."""
        return ""

    def check_patient(self) -> None:
        """Raise InputError if what she has said of the patient cannot be right."""
