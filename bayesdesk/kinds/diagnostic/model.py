"""A diagnostic test's model.

tp ~ Binomial(tp + fn, sensitivity) and tn ~ Binomial(tn + fp, specificity). In a cohort, also
tp + fn ~ Binomial(everyone, prevalence). The three are independent, and the rest follow.
"""

from dataclasses import replace
from typing import Any, cast

from bayesdesk.analysis.capabilities import EditsRows, ExactData, Predicts
from bayesdesk.analysis.description import Description
from bayesdesk.analysis.effect import EffectPosterior
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import require_counts
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.sheets import FixedColumns, Importable
from bayesdesk.bedside.figures_given import as_belief
from bayesdesk.blocks.fields import Column, Field, QuickAdd
from bayesdesk.errors import NoAnswer, Place
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.common.binomial import FutureSample
from bayesdesk.kinds.common.patient_sheets import TESTED
from bayesdesk.kinds.diagnostic import description
from bayesdesk.kinds.diagnostic.stored import (
    FIGURES,
    RATIOS,
    SHARES,
    DiagnosticAnalysis,
    DiagnosticRow,
    check_patient,
)
from bayesdesk.kinds.diagnostic.work_up import WorkUp, findings_of
from bayesdesk.kinds.diagnostic.work_up_pages import (
    with_patient_entry,
)
from bayesdesk.language.units import PERCENT, count
from bayesdesk.priors.editing import with_belief
from bayesdesk.project import paths
from bayesdesk.project.values import Prior, View
from bayesdesk.stats.classical import Classical, classical_proportion
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import Binomial
from bayesdesk.stats.models import diagnostic
from bayesdesk.stats.models.two_arm.classical import classical_two_proportions
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import UNIT

PARAMETERS = ("sensitivity", "specificity", "prevalence")
PATIENT = ("post_test", "post_test_alike")  # with repeats as independent, and as she takes them


class DiagnosticPosterior(Posterior):
    def __init__(self, parts: dict[str, EffectPosterior]) -> None:
        self._parts = parts
        self._derived: dict[str, Distribution | None] = {}  # no edit to the patient changes them

    def distribution(self, quantity: str) -> Distribution | None:
        if quantity in self._parts:
            return self._parts[quantity].distribution(quantity)
        if quantity not in self._derived:
            self._derived[quantity] = self._derive(quantity)
        return self._derived[quantity]

    def _derive(self, quantity: str) -> Distribution | None:
        if self.problem:
            return None
        sensitivity, specificity, prevalence = (
            part.updated.distribution for part in self._parts.values()
        )
        if quantity == "ppv":
            return diagnostic.post_test(sensitivity, specificity, prevalence, 1, 0)
        if quantity == "npv":
            return diagnostic.negative_predictive_value(sensitivity, specificity, prevalence)
        return diagnostic.likelihood_ratio(sensitivity, specificity, quantity == "lr_positive")

    @property
    def problem(self) -> NoAnswer | None:
        return next(filter(None, (part.problem for part in self._parts.values())), None)

    @property
    def log_evidence(self) -> float:
        return sum(part.log_evidence for part in self._parts.values())

    def weights(self, parameter: str) -> Array | None:
        return self._parts[parameter].weights(parameter)


class DiagnosticModel(Kind[DiagnosticAnalysis], Predicts, EditsRows, ExactData, Importable):
    """All that she states, and what follows from it."""

    @classmethod
    def new(cls) -> DiagnosticAnalysis:
        future, view = FutureSample(100), View(page="people")
        blank = DiagnosticAnalysis(
            title="Diagnostic test", priors=(), data=(), future=future, view=view
        )
        return cls(blank).with_default_prior()

    @property
    def condition(self) -> str:
        return self.analysis.condition or "the condition"

    def describe_quantities(self) -> dict[str, Quantity]:
        found = {
            "ppv": Quantity("the positive predictive value", UNIT, PERCENT, short="PPV"),
            "npv": Quantity("the negative predictive value", UNIT, PERCENT, short="NPV"),
            **{name: binomial.proportion(f"the {name}", often_known=True) for name in PARAMETERS},
            **{name: FIGURES[name] for name in RATIOS},
        }
        analysis, unused = self.analysis, self._unused
        found = {name: replace(each, detail=name in unused) for name, each in found.items()}
        repeats = any(each.is_repeat for each in findings_of(analysis))
        asked = [*analysis.thresholds, analysis.decision and analysis.decision.quantity]
        hers = Quantity("your patient's probability", UNIT, PERCENT, short="Patient")
        if repeats or "post_test_alike" in asked:
            alike = ", if repeats add nothing" * self._has_range
            found["post_test_alike"] = replace(hers, phrase=hers.phrase + alike, leads=repeats)
        if repeats:
            phrase = f"{hers.phrase}, if repeats are independent"
            found["post_test"] = replace(hers, phrase=phrase, short="If independent")
        elif analysis.has_patient or "post_test" in asked:
            found["post_test"] = replace(hers, leads=True)
        return found

    @property
    def _unused(self) -> list[str]:
        """The figures of a population, where a work-up has given nothing to find them from."""
        analysis, names = self.analysis, list[str]()
        if analysis.has_patient and not analysis.data:
            blank = [
                name
                for name in PARAMETERS
                if all(each.beliefs.get(name) == binomial.FLAT for each in analysis.priors)
            ]
            names += [*blank, "ppv", "npv"] if blank else []
            names += RATIOS if set(SHARES) & set(blank) else ()
        return names

    @property
    def _has_range(self) -> bool:
        repeats = any(each.is_repeat for each in findings_of(self.analysis))
        return repeats and self.analysis.repeats_alike is None

    def distribution(self, posterior: Posterior, quantity: str) -> Distribution | None:
        if quantity not in PATIENT:
            return posterior.distribution(quantity)
        work_up, alike = WorkUp(self.analysis, posterior), self.analysis.repeats_alike
        alike = 0 if quantity == "post_test" else 1 if alike is None else alike
        return work_up.after(work_up.findings, alike)

    def belief_sets(self) -> list[tuple[str, ...]]:
        return [PARAMETERS]

    def presets(self) -> list[Prior]:
        return [
            Prior(name=name, beliefs=dict.fromkeys(PARAMETERS, belief), reason=reason)
            for name, belief, reason in (
                ("Flat on all three", binomial.FLAT, binomial.FLAT_REASON),
                ("Jeffreys on all three", binomial.JEFFREYS, binomial.JEFFREYS_REASON),
            )
        ]

    def fields(self) -> list[Field]:
        help = "A cohort shows the prevalence too. In a case–control study, the design chose it."
        choices = ("cohort", "a cohort"), ("case_control", "a case–control study")
        return [
            Field(
                ("condition",),
                "Condition",
                "text",
                "What is tested for.",
                placeholder="such as: diabetes",
            ),
            Field(("sampling",), "Counts from", "choice", help, choices=choices),
        ]

    def with_field(self, place: Place, value: Any) -> DiagnosticAnalysis:
        if place[0] in (*self.analysis.asking_options, *RATIOS):
            changed = with_patient_entry(self.analysis, place, value)
            is_new = changed.has_patient and not self.analysis.has_patient
            return paths.put(changed, ("view", "timeline_shows"), "own") if is_new else changed
        if place[0] != "priors" or place[2] != "beliefs":
            return super().with_field(place, value)
        belief = binomial.FLAT if value is None else as_belief(value)
        return cast(DiagnosticAnalysis, with_belief(self, place[:4], belief))

    def columns(self) -> list[Column]:
        return [
            Column(
                (key,),
                label,
                "count",
                help,
                group=group,
                adds_up=True,
                required=True,
                headers=(help.lower()[:-1], help.lower()[:-2]),
                says=f"{label.lower()} {{}}",
            )
            for key, label, group, help in (
                ("tp", "Test +", "Have it", "True positives."),
                ("fn", "Test −", "Have it", "False negatives."),
                ("fp", "Test +", "Do not", "False positives."),
                ("tn", "Test −", "Do not", "True negatives."),
            )
        ] + [binomial.missing_column()]

    def sheet_spec(self) -> FixedColumns:
        return FixedColumns(patients=TESTED, settles=("sampling",))

    def blank_row(self) -> DiagnosticRow:
        return DiagnosticRow(tp=0, fn=0, fp=0, tn=0)

    def quick_adds(self) -> list[QuickAdd]:
        return [
            QuickAdd(
                "",
                f"Ctrl+{number}",
                self.with_cell(self.blank_row(), c.place, 1),
                f"Add one {c.headers[1]}",
            )
            for number, c in enumerate(self.columns()[:4], 1)
        ]

    def check_options(self) -> None:
        analysis = self.analysis
        binomial.check_future_size(analysis.future)
        check_patient(analysis)

    def check_row(self, row: DiagnosticRow) -> None:
        require_counts(tp=row.tp, fn=row.fn, fp=row.fp, tn=row.tn, missing=row.missing)

    def tally(self, row: DiagnosticRow) -> tuple[float, ...]:
        return row.tp + row.fn + row.fp + row.tn, row.tp, row.fn, row.fp, row.tn, row.missing

    def _shares(self, start: int, stop: int) -> dict[str, tuple[float, float]]:
        """The counts for and against each proportion that the table can speak of."""
        _, tp, fn, fp, tn, _ = self.totals(start, stop)
        shares = {"sensitivity": (tp, fn), "specificity": (tn, fp)}
        if self.analysis.sampling == "cohort":
            shares |= {"prevalence": (tp + fn, fp + tn), "ppv": (tp, fp), "npv": (tn, fn)}
        return shares

    def direct_data(self, quantity: str, start: int, stop: int) -> Binomial | None:
        counts = self._shares(start, stop).get(quantity, (0, 0))
        return Binomial(*counts) if any(counts) else None

    def update(self, beliefs: Beliefs, upto: int) -> Posterior:
        parts = {
            name: EffectPosterior(name, {name: beliefs[name]}, self.direct_data(name, 0, upto))
            for name in PARAMETERS
        }
        return DiagnosticPosterior(parts)

    def data_alone(
        self, nuisances: Beliefs, quantity: str, start: int, stop: int
    ) -> Distribution | None:
        data = self.direct_data(quantity, start, stop)
        return data.normalised() if data else None

    def classical(self, upto: int) -> dict[str, Classical]:
        level, (_, tp, fn, fp, tn, _) = self.analysis.level, self.totals(0, upto)
        found = {
            name: classical_proportion(yes, yes + no, level, self.null(name))
            for name, (yes, no) in self._shares(0, upto).items()
        }
        # A likelihood ratio is a risk ratio: of that result, with the condition and without.
        for name, (ill, well) in (("lr_positive", (tp, fp)), ("lr_negative", (fn, tn))):
            found[name] = classical_two_proportions(ill, tp + fn, well, fp + tn, level)["ratio"]
        return found

    def future_fields(self) -> list[Field]:
        return [binomial.future_size_field("Next positives")]

    def future_quantity(self) -> Quantity:
        return binomial.future_count(self.analysis.future, "true cases", "positive results")

    def predict(self, posterior: Posterior) -> Distribution | None:
        assert self.analysis.future is not None
        return binomial.predict_count(posterior.distribution("ppv"), self.analysis.future.n)

    def describe(self, prior: Prior) -> Description:
        analysis, table = self.analysis, self.totals(0, len(self.analysis.data))[1:5]
        cohort = analysis.sampling == "cohort"
        return description.diagnostic(table, cohort, analysis)

    def read_back(self, start: int, stop: int) -> str:
        n, tp, fn, fp, tn, missing = self.totals(start, stop)
        ill = f"{count(tp)} of {count(tp + fn)} with {self.condition} tested positive"
        well = f"{count(fp)} of {count(fp + tn)} without"
        text = f"{ill}, and {well} it" if fp + tn else f"{ill}, and nobody was without it"
        if not tp + fn:
            text = f"{well} {self.condition} tested positive, and nobody had it"
        return (text if n else "no results yet") + binomial.missing_in_words(missing)
