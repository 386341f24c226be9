"""A diagnostic test: what does its result mean?

tp ~ Binomial(tp + fn, sensitivity) and tn ~ Binomial(tn + fp, specificity). In a cohort, also
tp + fn ~ Binomial(everyone, prevalence). The three are independent, and the rest follow.
"""

from typing import Any, ClassVar, Literal, cast

from bayesdesk.analysis.capabilities import EditsRows, ExactData, Predicts
from bayesdesk.analysis.description import Description
from bayesdesk.analysis.effect import EffectPosterior
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import require_counts
from bayesdesk.analysis.pages import Listed, OwnPages, Pages
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene, is_exact, rounding_for
from bayesdesk.analysis.sheets import FixedColumns, Importable
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.blocks.fields import Column, Field, QuickAdd
from bayesdesk.blocks.page import Headline
from bayesdesk.errors import InputError, NoAnswer, Place
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.common import missing_outcomes as missing_tab
from bayesdesk.kinds.common.binomial import FutureSample
from bayesdesk.kinds.common.patient_sheets import TESTED
from bayesdesk.kinds.diagnostic import description
from bayesdesk.kinds.diagnostic import pages as diagnostic_pages
from bayesdesk.language.units import PERCENT, RATIO, count
from bayesdesk.priors.editing import with_belief
from bayesdesk.project.values import Analysis, Belief, Prior, Row, View
from bayesdesk.stats.classical import Classical, classical_proportion
from bayesdesk.stats.distributions.distribution import Distribution, point
from bayesdesk.stats.distributions.likelihoods import Binomial
from bayesdesk.stats.models import diagnostic
from bayesdesk.stats.models.two_arm.classical import classical_two_proportions
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT

PARAMETERS = ("sensitivity", "specificity", "prevalence")
MAX_CHAIN = 12


class DiagnosticRow(Row, frozen=True, kw_only=True):
    tp: int
    fn: int
    fp: int
    tn: int
    missing: int = 0  # no usable result, or no final diagnosis


class DiagnosticAnalysis(Analysis, frozen=True, kw_only=True, tag="diagnostic"):
    model_options: ClassVar[tuple[str, ...]] = ("sampling",)
    subject_option: ClassVar[str] = "condition"

    data: tuple[DiagnosticRow, ...]
    future: FutureSample | None = None
    sampling: Literal["cohort", "case_control"] = "cohort"
    condition: str = ""
    # One patient: her probability before testing (None for the prevalence), and her results.
    pre_test: float | None = None
    results: str = ""


def signs(results: str) -> str:
    """A chain of results as + and -, however it was spaced."""
    return "".join("+" if sign == "+" else "-" for sign in results if sign in "+-−–")


class DiagnosticPosterior(Posterior):
    def __init__(self, parts: dict[str, EffectPosterior], analysis: DiagnosticAnalysis) -> None:
        self._parts, self._analysis = parts, analysis

    def distribution(self, quantity: str) -> Distribution | None:
        if quantity in self._parts:
            return self._parts[quantity].distribution(quantity)
        if quantity == "post_test":
            return self.after_results(signs(self._analysis.results))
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

    def after_results(self, chain: str) -> Distribution | None:
        if self.problem:
            return None
        sensitivity, specificity, before = (
            part.updated.distribution for part in self._parts.values()
        )
        if self._analysis.pre_test is not None:
            before = point(UNIT, self._analysis.pre_test)
        if not chain:
            return before
        return diagnostic.post_test(
            sensitivity, specificity, before, chain.count("+"), chain.count("-")
        )

    @property
    def problem(self) -> NoAnswer | None:
        return next(filter(None, (part.problem for part in self._parts.values())), None)

    @property
    def log_evidence(self) -> float:
        return sum(part.log_evidence for part in self._parts.values())

    def weights(self, parameter: str) -> Array | None:
        return self._parts[parameter].weights(parameter)


class Diagnostic(
    Kind[DiagnosticAnalysis], Predicts, EditsRows, ExactData, OwnWording, OwnPages, Importable
):
    analysis_type = DiagnosticAnalysis
    manual = "kinds/diagnostic.md"
    question = "What does this test result mean?"
    description = "The chance of disease, from sensitivity, specificity and prevalence."
    topic = Topic.PATIENT
    keywords = (
        "diagnostic test, sensitivity, specificity, positive predictive value, PPV, "
        "negative predictive value, NPV, likelihood ratio, pre-test probability, "
        "post-test probability, screening, false positive, false negative, accuracy"
    )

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
            "lr_positive": Quantity("the positive likelihood ratio", POSITIVE, RATIO, short="LR+"),
            "lr_negative": Quantity("the negative likelihood ratio", POSITIVE, RATIO, short="LR−"),
        }
        if self.analysis.results or "post_test" in self.analysis.thresholds:
            found["post_test"] = Quantity(
                "this patient's probability", UNIT, PERCENT, short="Patient"
            )
        return found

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
        if place[0] != "priors" or place[2] != "beliefs":
            return super().with_field(place, value)
        belief = binomial.FLAT if value is None else Belief(family="point", value=value)
        return cast(DiagnosticAnalysis, with_belief(self, place[:-1], belief))

    def _is_missing(self, scene: Scene, name: str) -> bool:
        untouched = scene.prior.stated[name] == binomial.FLAT
        return untouched and not self.direct_data(name, 0, scene.result.rows)

    def _known_fields(self, scene: Scene) -> tuple[Field, ...]:
        """For each figure that is one known value, or has yet to be given."""
        return tuple(
            diagnostic_pages.known_field(scene.index, name)
            for name in PARAMETERS
            if scene.prior.stated[name].family == "point" or self._is_missing(scene, name)
        )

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
        if analysis.pre_test is not None and not 0 < analysis.pre_test < 1:
            raise InputError(
                "The probability before testing must be above 0% and below 100%.", "pre_test"
            )
        if set(analysis.results) - set("+-−–, ;") or len(signs(analysis.results)) > MAX_CHAIN:
            raise InputError(
                f"Type up to {MAX_CHAIN} results as + and -, such as: + + -", "results"
            )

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
        return DiagnosticPosterior(parts, self.analysis)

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
        return description.diagnostic(table, cohort, analysis.pre_test, signs(analysis.results))

    def read_back(self, start: int, stop: int) -> str:
        n, tp, fn, fp, tn, missing = self.totals(start, stop)
        ill = f"{count(tp)} of {count(tp + fn)} with {self.condition} tested positive"
        well = f"{count(fp)} of {count(fp + tn)} without"
        text = f"{ill}, and {well} it" if fp + tn else f"{ill}, and nobody was without it"
        if not tp + fn:
            text = f"{well} {self.condition} tested positive, and nobody had it"
        return (text if n else "no results yet") + binomial.missing_in_words(missing)

    def waiting_for(self, scene: Scene) -> str:
        """A predictive value under an untouched flat prevalence is that of a 50% prevalence."""
        if scene.name in PARAMETERS:
            return ""
        needed = PARAMETERS[: 2 if scene.name.startswith("lr_") else 3]
        for name in needed:
            if self._is_missing(scene, name):
                counts = name != "prevalence" or self.analysis.sampling == "cohort"
                where = "" if scene.view.page == "people" else " under Priors"
                return f"Give the {name}{where}{', or enter a study’s counts under Data' * counts}."
        return ""

    def without_data(self, scene: Scene) -> str:
        figures = []
        for name in PARAMETERS:
            if summary := scene.prior.summary(name, 0):
                value = rounding_for(summary, self.quantities[name])(summary.median)
                figures.append(f"{name} {'' if is_exact(summary) else 'about '}{value}")
        return f"From {', '.join(figures)}."

    def question_in_words(self) -> str | None:
        return f"What does a test's result say about {self.condition}?"

    def headline(self, scene: Scene) -> Headline | None:
        return diagnostic_pages.headline(scene, self.condition)

    def answer(self, scene: Scene) -> str | None:
        return diagnostic_pages.answer(scene, self.condition)

    def pages(self, scene: Scene) -> Pages:
        posterior, chain = scene.prior.after(scene.stop), signs(self.analysis.results)
        assert isinstance(posterior, DiagnosticPosterior)
        return {
            "people": Listed(
                "1,000 people",
                lambda: diagnostic_pages.thousand_people(
                    scene, self.condition, self._known_fields(scene)
                ),
                "patients",
            ),
            "patient": Listed(
                "One patient",
                lambda: diagnostic_pages.one_patient(scene, chain, posterior.after_results),
                "patients",
            ),
        } | missing_tab.tested(scene, self.totals(0, scene.stop)[1:])
