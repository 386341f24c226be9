"""What she states about a dose-finding trial: its doses and target, her curves, and its rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.beliefs.sentences import Sentence
from bayesdesk.analysis.capabilities import EditsRows, OffersModels
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.posterior import Beliefs
from bayesdesk.analysis.prior_terms import OwnPriors
from bayesdesk.analysis.quantity import Claim, Quantity, beyond
from bayesdesk.analysis.sheets import FixedColumns, Importable, PatientCells, PatientSheet, RowType
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.errors import InputError, Place, within
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.common.patient_sheets import COUNTED
from bayesdesk.kinds.dose_finding import editing, stored
from bayesdesk.kinds.dose_finding.model import LATEST, CurveBeliefs
from bayesdesk.kinds.dose_finding.stored import DoseAnalysis, DosePrior, DoseRow, skeleton_of
from bayesdesk.language.units import PERCENT, RATIO, Rounding, Unit, capitalised, count, listed
from bayesdesk.lazy import lazy
from bayesdesk.project.values import Prior, Terms
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT

_TOXICITY = ("dlt", "dlts", "toxicity", "toxicities", "tox", "dose limiting toxicity", "toxic")
_DOSE = Column(
    ("dose",), "Dose", "number", "One of the doses that the question lists.",
    required=True, headers=("dose level", "level", "dosage", "dose given"), says="Dose {}",
)  # fmt: skip
_POWER = Quantity(
    "the power of the curve",
    POSITIVE,
    RATIO,
    short="Power of the curve",
    families=("log_normal", "gamma", "point"),
    vague=stored.USUAL_POWER,
    meaning=lambda _: "A power of 1 is the curve as drawn, and a larger one lowers every risk.",
)


class DoseQuestion(Kind[DoseAnalysis], OwnPriors, OffersModels, EditsRows, Importable):
    @classmethod
    def new(cls) -> DoseAnalysis:
        return cls(DoseAnalysis(title="Dose finding", priors=(), data=())).with_default_prior()

    @lazy
    def latest(self) -> int:
        """The dose of the last row with an outcome, or else the lowest."""
        given = (row.dose for row in reversed(self.analysis.data) if row.included and row.n)
        dose, doses = next(given, None), self.analysis.doses
        return doses.index(dose) if dose in doses else 0

    def describe_quantities(self) -> dict[str, Quantity]:
        def risk(dose: int, note: str = "") -> Quantity:
            name = self.analysis.name_of(dose)
            return Quantity(
                f"the risk at {name}{note}", UNIT, PERCENT, short=capitalised(name + note)
            )

        doses = {f"dose_{dose + 1}": risk(dose) for dose in range(len(self.analysis.doses))}
        which = " (latest)" if self.analysis.data else " (first)"
        return {LATEST: risk(self.latest, which), **doses, "power": _POWER}

    def claims(self, quantity: str, side: int | None = None) -> list[Claim]:
        """Of a dose, the first is always that its risk is above the target."""
        own, target = super().claims(quantity, side), self.analysis.target
        if quantity == "power":
            return own
        words = f"it is above the target of {PERCENT.exact(target)}"
        first = beyond(target, 1, words, "above target")
        return [first, *(claim for claim in own if claim.ends != first.ends)]

    def fields(self) -> list[Field]:
        doses = "Every dose that the trial may give, from the lowest, such as 10; 20; 40."
        target = "The risk of a dose-limiting toxicity that the right dose would have."
        return [
            Field(("treatment_name",), "Drug", "text", "What is given.", placeholder="its name"),
            Field(
                ("dose_unit",), "in", "text", "The unit of a dose.", placeholder="mg", beside=True
            ),
            Field(("doses",), "Doses", "numbers", doses),
            Field(("target",), "Target risk", "number", target, PERCENT),
            Field(("cohorts",), "Cohorts", "count", "How many cohorts the trial is planned for."),
            Field(("cohort_size",), "each of", "count", "Patients in a cohort.", beside=True),
        ]

    def with_field(self, place: Place, value: Any) -> DoseAnalysis:
        return editing.with_entry(self.analysis, place, value) or super().with_field(place, value)

    def check_options(self) -> None:
        analysis = self.analysis
        stored.check_design(analysis)
        stored.check_curves(analysis)
        if analysis.decision:
            raise InputError(
                "In dose finding the designs decide, not a table of gains.", "decision"
            )
        if sum(row.n + row.missing for row in analysis.data) > stored.MOST_TREATED:
            most = count(stored.MOST_TREATED)
            raise InputError(f"A dose-finding trial can have at most {most} patients.", "data")
        for index, prior in enumerate(analysis.priors):
            with within("priors", index, "beliefs", "power"):
                _check_power(prior)

    # Priors

    def belief_sets(self) -> list[tuple[str, ...]]:
        return [("power",)]

    def presets(self) -> list[Prior]:
        return [self._guessing(self.analysis.middle, editing.DEFAULT_NAME)]

    def special_priors(self, base: Prior) -> list[Prior]:
        others = (each for each in range(len(self.analysis.doses)) if each != self.analysis.middle)
        return [self._guessing(k, editing.GUESS_NAME + self.analysis.name_of(k)) for k in others]

    def _guessing(self, dose: int, name: str) -> Prior:
        skeleton, beliefs = self.analysis.skeleton_from(dose), {"power": stored.USUAL_POWER}
        return DosePrior(name=name, beliefs=beliefs, skeleton=skeleton, reason=editing.GUESS_REASON)

    def with_terms(self, beliefs: Beliefs, prior: Prior) -> Beliefs:
        return CurveBeliefs(beliefs, skeleton_of(prior))

    def terms_in_words(self, terms: Terms) -> dict[str, str]:
        risks = terms.get("skeleton")
        return {"Skeleton": ", ".join(PERCENT.exact(risk, 4) for risk in risks)} if risks else {}

    def prior_sentence(self, index: int) -> Sentence:
        analysis, prior = self.analysis, self.analysis.priors[index]
        skeleton, names = skeleton_of(prior), map(analysis.name_of, range(len(analysis.doses)))
        guess = editing.guess_of(skeleton, analysis.target)
        help = "Choosing a dose draws the usual curve, with the target risk at that dose."
        chosen = Field(
            ("priors", index, "guess"), "Guess", "choice", help, choices=tuple(enumerate(names))
        )
        help = "Your guess at the risk at each dose, from the lowest: the skeleton."
        risks = Field(("priors", index, "skeleton"), "Risks", "numbers", help, PERCENT)
        power = resolve(prior.beliefs["power"], _POWER).distribution
        ends = skeleton[guess] ** power.quantile((1 + analysis.level * np.array([1, -1])) / 2)
        span = Rounding(PERCENT, *ends.tolist()).span(*ends.tolist())
        note = f"{PERCENT.exact(analysis.level)} sure of {span} at {analysis.name_of(guess)}."
        values: dict[str, Any] = {"guess": guess, "skeleton": editing.rounded(skeleton)}
        return Sentence(
            way="curve",
            lines=(("I guess the right dose is", chosen), (risks,)),
            values=values,
            note=f"The risk at each dose. {note}",
        )

    # Rows

    def columns(self) -> list[Column]:
        events, n, missing = binomial.count_columns("had a toxicity")
        events = replace(events, label="Toxicities", headers=(*_TOXICITY, *events.headers))
        n = replace(n, says="{} toxic", headers=("treated", "evaluable", *n.headers))
        return [self._dose_column, events, n, missing]

    @property
    def _dose_column(self) -> Column:
        unit = self.analysis.dose_unit
        return replace(_DOSE, unit=Unit(suffix=f" {unit}"), says="At {}") if unit else _DOSE

    def sheet_spec(self) -> FixedColumns:
        [outcome] = COUNTED.columns
        outcome = replace(
            outcome,
            label="Toxicity",
            help="Whether this patient had a dose-limiting toxicity.",
            headers=(*_TOXICITY, "event", "events"),
        )
        patients = PatientSheet((self._dose_column, outcome), _add_up, row_each=True)
        return FixedColumns(row_type=RowType("a cohort"), patients=patients)

    def blank_row(self) -> DoseRow:
        return DoseRow(events=0, n=0)

    def row_rules(self) -> object:
        return self.analysis.doses

    def check_row(self, row: DoseRow) -> None:
        stored.check_dose(self.analysis, row)
        binomial.check_counts(row)

    def tally(self, row: DoseRow) -> tuple[float, ...]:
        return row.n, row.events, row.missing

    def read_back(self, start: int, stop: int) -> str:
        rows = [row for row in self.analysis.data[start:stop] if row.included and row.n]
        missing = self.totals(start, stop)[2]
        said = {}
        for index, dose in enumerate(self.analysis.doses):
            if given := [row for row in rows if row.dose == dose]:
                share = f"{sum(row.events for row in given)} of {sum(row.n for row in given)}"
                said[self.analysis.name_of(index)] = share
        if not said:
            return binomial.counts_in_words(0, 0, missing, "")
        each = listed([f"{share} at {name}" for name, share in said.items()], len(said))
        return f"toxicity in {each}{binomial.missing_in_words(missing)}"


def _check_power(prior: Prior) -> None:
    if "power" in prior.beliefs:
        power = resolve(prior.beliefs["power"], _POWER).distribution
        if not power.proper:
            raise InputError(
                "The belief about the power needs a range: the first doses rest on it."
            )
        if (points := power.split()[0]) and points.values.min() <= 0:
            raise InputError("The power must be more than 0.")


def _add_up(cells: PatientCells) -> dict[str, Any]:
    doses = set(cells["dose"])
    if len(doses) > 1:
        raise InputError("The patients of one cohort must all have the same dose.", "dose")
    return {"dose": doses.pop(), **COUNTED.add_up(cells)}
