"""Two proportions: is one treatment better?

In each arm, events ~ Binomial(n, that arm's risk). Rows that are strata each have their own
baseline risk, and share an odds ratio.
"""

from dataclasses import replace
from typing import Any, ClassVar, Literal

from msgspec import structs

from bayesdesk.analysis.capabilities import EditsRows, Predicts
from bayesdesk.analysis.description import Description
from bayesdesk.analysis.pages import Listed, OwnPages, Pages
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.series import Charted
from bayesdesk.analysis.sheets import ARM_NAMES, FixedColumns, Importable
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.trial import Plannable
from bayesdesk.blocks.fields import Column, Field, QuickAdd
from bayesdesk.blocks.page import Assumption
from bayesdesk.editing import without_quantities
from bayesdesk.errors import Place
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.common import missing_outcomes as missing_tab
from bayesdesk.kinds.common.comparison import ARMS, Arm, FutureArm
from bayesdesk.kinds.common.patient_sheets import COUNTED
from bayesdesk.kinds.common.strata import WithStrata
from bayesdesk.kinds.common.trials import BinomialTrial
from bayesdesk.kinds.common.two_arm_counts import CountedComparison
from bayesdesk.kinds.two_proportions import description
from bayesdesk.kinds.two_proportions.icon_arrays import hundred_patients_page
from bayesdesk.language.grammar import as_noun
from bayesdesk.language.units import PER_100, counted
from bayesdesk.project.values import LEFT_OUT, Prior, Row, Value, settle_events
from bayesdesk.stats.classical import Classical, classical_proportion
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import Binomial
from bayesdesk.stats.models.two_arm.classical import classical_two_proportions
from bayesdesk.stats.numerics.scales import DIFFERENCE, UNIT

_OF_RISKS = ("risk_difference", "risk_ratio", *ARMS, "baseline")  # what case–control data hide
_SAMPLING = Field(
    ("sampling",),
    "Patients were",
    "choice",
    "In a case–control study, people are chosen by their outcome, so it gives no risks.",
    choices=(("cohort", "followed up"), ("case_control", "cases and controls")),
)


class Counts(Value, frozen=True, kw_only=True):
    events: int = LEFT_OUT
    n: int
    missing: int = 0

    def __post_init__(self) -> None:
        settle_events(self, self.n)


_NOBODY = Counts(events=0, n=0)


class TwoProportionsRow(Row, frozen=True, kw_only=True):
    treatment: Counts = _NOBODY
    control: Counts = _NOBODY


class TwoProportionsAnalysis(WithStrata, frozen=True, kw_only=True, tag="two_proportions"):
    model_options: ClassVar[tuple[str, ...]] = ("strata", "sampling")

    data: tuple[TwoProportionsRow, ...]
    future: FutureArm | None = None
    event: str = ""
    event_is: binomial.EventIs = "unstated"
    sampling: Literal["cohort", "case_control"] = "cohort"


class TwoProportions(
    CountedComparison[TwoProportionsAnalysis],
    Predicts,
    EditsRows,
    Plannable,
    OwnPages,
    Importable,
    Charted,
):
    analysis_type = TwoProportionsAnalysis
    manual = "kinds/two-proportions.md"
    question = "Is one treatment better?"
    description = "Two groups, counted: deaths, cures or relapses in a trial."
    topic = Topic.TWO_GROUPS
    keywords = (
        "two proportions, chi-squared test, chi2, Fisher's exact test, 2x2 table, two by two, "
        "relative risk, risk ratio, RR, odds ratio, OR, risk difference, absolute risk reduction, "
        "ARR, number needed to treat, NNT, mortality, binary outcome, "
        "randomised controlled trial, RCT, non-inferiority, Mantel-Haenszel, stratified, "
        "cohort study"
    )
    default_outcome = "the risk"
    scale, common, size_columns = UNIT, "odds_ratio", (1, 4)
    model_names = {"risk_difference": "difference", "risk_ratio": "ratio"}

    @classmethod
    def new(cls) -> TwoProportionsAnalysis:
        blank = TwoProportionsAnalysis(
            title="Two proportions", priors=(), data=(), future=FutureArm(100)
        )
        return cls(blank).with_default_prior()

    @property
    def _case_control(self) -> bool:
        return self.analysis.sampling == "case_control"

    def describe_quantities(self) -> dict[str, Quantity]:
        word = "chance" if self.analysis.event_is == "good" else "risk"
        found = {
            "risk_difference": self.difference(
                "the risk difference", DIFFERENCE, PER_100, ("fewer", "more")
            ),
            "risk_ratio": self.ratio("the risk ratio"),
            "odds_ratio": self.ratio("the odds ratio"),
        } | {
            arm: binomial.proportion(
                f"the {word} with {self.arm_name(arm)}",
                higher_is=self.higher_is(),
                short=self.arm_title(arm),
            )
            for arm in ARMS
        }
        baseline = binomial.proportion(f"the baseline {word}", short="Baseline", detail=True)
        found["baseline"] = replace(baseline, vague=binomial.JEFFREYS)
        if not self._case_control:
            return found
        # A prior still needs a belief about the share of cases, though that says nothing of risk.
        shares: dict[str, str] = {
            arm: f"the share of cases with {self.arm_name(arm)}" for arm in ARMS
        }
        shares["baseline"] = "the share of cases"
        return {"odds_ratio": found["odds_ratio"]} | {
            name: replace(found[name], phrase=phrase, higher_is="", detail=True)
            for name, phrase in shares.items()
        }

    def belief_sets(self) -> list[tuple[str, ...]]:
        contrasts = [name for name in ("odds_ratio", *_OF_RISKS[1::-1]) if name in self.quantities]
        with_controls: list[tuple[str, ...]] = [
            (other, "control") for other in ("treatment", *contrasts)
        ]
        return [*((contrast, "baseline") for contrast in contrasts), *with_controls]

    def presets(self) -> list[Prior]:
        return [self.even_handed()] + [
            Prior(name=name, beliefs=dict.fromkeys(ARMS, belief), reason=reason)
            for name, belief, reason in (
                ("Flat on each group", binomial.FLAT, binomial.FLAT_REASON),
                ("Jeffreys on each group", binomial.JEFFREYS, binomial.JEFFREYS_REASON),
            )
        ]

    def fields(self) -> list[Field]:
        event = binomial.event_field("died")
        return [*self.naming_fields("death"), event, binomial.EVENT_IS, _SAMPLING]

    def with_field(self, place: Place, value: Any) -> TwoProportionsAnalysis:
        changed = super().with_field(place, value)
        if place != ("sampling",) or value != "case_control":
            return changed
        return without_quantities(
            changed, _OF_RISKS[:2], "A case–control study gives no risks", place
        )

    @property
    def event(self) -> str:
        return self.analysis.event or "had the event"

    @property
    def patient_outcome(self) -> str:
        return super().patient_outcome or as_noun(self.analysis.event)

    def columns(self) -> list[Column]:
        return [
            c
            for arm in ARMS
            for c in binomial.count_columns(self.event, (arm,), self.arm_title(arm))
        ]

    def sheet_spec(self) -> FixedColumns:
        return FixedColumns(
            patients=COUNTED, settles=("sampling", *ARM_NAMES), by_exposure=_by_exposure
        )

    def blank_row(self) -> TwoProportionsRow:
        return TwoProportionsRow()

    def quick_adds(self) -> list[QuickAdd]:
        adds: list[QuickAdd] = []
        for arm in ARMS:
            for events, what in ((1, f"who {self.event}"), (0, "without the event")):
                one: dict[str, Any] = {arm: Counts(events=events, n=1)}
                help = f"Add one {self.arm_name(arm)} patient {what}"
                adds.append(QuickAdd("", f"Ctrl+{len(adds) + 1}", TwoProportionsRow(**one), help))
        return adds

    def check_options(self) -> None:
        binomial.check_future_size(self.analysis.future)

    def check_row(self, row: TwoProportionsRow) -> None:
        self.check_arms(row, binomial.check_counts)

    def tally(self, row: TwoProportionsRow) -> tuple[float, ...]:
        t, c = row.treatment, row.control
        return t.n + c.n, t.n, t.events, t.missing, c.n, c.events, c.missing

    def chart_columns(self) -> dict[str, list[int]]:
        return {} if self._case_control else {"treatment": [1, 2], "control": [4, 5]}

    def _counts(self, arm: Arm, start: int, stop: int) -> list[float]:
        """n, events and missing."""
        return self.totals(start, stop)[1:4] if arm == "treatment" else self.totals(start, stop)[4:]

    def counts(self, arm: Arm, start: int, stop: int) -> Binomial | None:
        n, events, _ = self._counts(arm, start, stop)
        return Binomial(events, n - events) if n else None

    def stratified_data(self, beliefs: Beliefs, upto: int) -> Any:
        from bayesdesk.stats.models.strata.conditional_likelihood import StratifiedTables

        return self.kept(
            ("strata", upto), lambda: StratifiedTables(self.tables(self.stratum_tallies(upto)))
        )

    def classical(self, upto: int) -> dict[str, Classical]:
        level = self.analysis.level
        if self.is_stratified(upto):
            from bayesdesk.stats.models.strata.classical import classical_tables

            tables = self.tables(self.stratum_tallies(upto))
            return self.classical_by_quantity(classical_tables(tables, level))
        (t_n, t_events, _), (c_n, c_events, _) = (self._counts(arm, 0, upto) for arm in ARMS)
        found = classical_two_proportions(t_events, t_n, c_events, c_n, level)
        found["treatment"] = classical_proportion(t_events, t_n, level, None)
        found["control"] = classical_proportion(c_events, c_n, level, None)
        return self.classical_by_quantity(found)

    def future_fields(self) -> list[Field]:
        return [] if self._case_control else [binomial.future_size_field(), self.future_arm_field()]

    def future_quantity(self) -> Quantity:
        future = self.analysis.future
        given = f" with {self.arm_name(future.arm)}" if future else ""
        return binomial.future_count(future, among=f"patients{given}")

    def predict(self, posterior: Posterior) -> Distribution | None:
        future = self.analysis.future
        assert future is not None
        risk = None if self._case_control else posterior.distribution(future.arm)
        return binomial.predict_count(risk, future.n)

    def describe(self, prior: Prior) -> Description:
        rows = len(self.analysis.data)
        model = description.two_proportions(*(self._counts(arm, 0, rows) for arm in ARMS))
        if self.is_stratified(rows):
            model = description.proportions_in_strata(self.tables(self.stratum_tallies(rows)))
        return description.of_case_control(model) if self._case_control else model

    def trial(self) -> BinomialTrial | None:
        return None if self._case_control else BinomialTrial(self, 1, 4)

    def read_back(self, start: int, stop: int) -> str:
        def in_words(arm: Arm) -> str:
            n, events, missing = self._counts(arm, start, stop)
            if self._case_control and n:  # a percentage would be read as a risk
                cases = f"{counted(int(events), 'case')} and {counted(int(n - events), 'control')}"
                return cases + binomial.missing_in_words(missing)
            return binomial.counts_in_words(n, events, missing, self.event, noun=False)

        return self.both_arms(in_words)

    def pages(self, scene: Scene) -> Pages:
        names = self.arm_name("treatment"), self.arm_name("control")
        people = {
            "people": Listed(
                "100 patients", lambda: hundred_patients_page(scene, *names, self.event), "patients"
            )
        }
        strata = self.stratum_tallies(scene.stop)
        missing = missing_tab.counted(
            scene, {"treatment": strata[:, 1:4], "control": strata[:, 4:]}
        )
        return missing if self._case_control else people | missing

    def assumptions(self, scene: Scene) -> list[Assumption]:
        only = Assumption("A case–control study gives an odds ratio, and no risks.")
        return [only] * self._case_control + super().assumptions(scene)


def _by_exposure(row: Any, arm_of_cases: str) -> tuple[Any, int]:
    """The transposed table: its groups are the exposed and the rest, and its events the cases."""
    cases, controls = (row.treatment, row.control)[:: 1 if arm_of_cases == "treatment" else -1]
    exposed, others = cases.events + controls.events, cases.n - cases.events
    treatment = structs.replace(cases, n=exposed, missing=0)
    control = structs.replace(cases, events=others, n=cases.n + controls.n - exposed, missing=0)
    return structs.replace(
        row, treatment=treatment, control=control
    ), cases.missing + controls.missing
