"""All that the user states for a regression: its fields, columns and priors."""

from itertools import product
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.capabilities import EditsRows, OffersModels, Predicts
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.sheets import FreeColumns, Importable
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.errors import Place
from bayesdesk.kinds.common import measurements
from bayesdesk.kinds.regression import checking, defaults, editing, quantities
from bayesdesk.kinds.regression.imported import FREE_COLUMNS
from bayesdesk.kinds.regression.outcomes import OUTCOMES, outcome_of, pointwise_outcome_of
from bayesdesk.kinds.regression.outcomes.outcome import OutcomeModel, PointwiseOutcome
from bayesdesk.kinds.regression.stored import (
    NewPatient,
    PatientRow,
    Predictor,
    RegressionAnalysis,
    level_name,
)
from bayesdesk.kinds.regression.terms import ModelForm, Term, arms_of, terms_of
from bayesdesk.language.printable import shortened
from bayesdesk.lazy import lazy
from bayesdesk.project import paths
from bayesdesk.project.values import Prior, Row, View

_OUTCOME_HELP = (
    "A measurement gets a linear regression, yes or no a logistic one, a time Cox's, and an "
    "ordered scale proportional odds."
)


def value_field(predictor: Predictor, place: Place, label: str, help: str) -> Field:
    """For one value of a predictor."""
    if predictor.levels:
        choices = tuple((level, predictor.called(level)) for level in predictor.levels)
        return Field(place, label, "choice", help, choices=choices)
    return Field(place, label, "number", help, measurements.unit_called(predictor.unit))


class RegressionQuestion(Kind[RegressionAnalysis], Predicts, EditsRows, OffersModels, Importable):
    @classmethod
    def new(cls) -> RegressionAnalysis:
        blank = RegressionAnalysis(
            title="Regression", priors=(), data=(), future=NewPatient(), view=View(page="model")
        )
        return cls(blank).with_default_prior()

    @lazy
    def terms(self) -> list[Term]:
        return terms_of(self.analysis)

    @lazy
    def effects(self) -> list[Term]:
        """The terms other than the intercept."""
        return [term for term in self.terms if term.factors]

    @lazy
    def outcome(self) -> OutcomeModel:
        return outcome_of(self.analysis)

    @lazy
    def pointwise(self) -> PointwiseOutcome:
        return pointwise_outcome_of(self.analysis)

    @property
    def is_pointwise(self) -> bool:
        """Whether single patients can be predicted."""
        return isinstance(self.outcome, PointwiseOutcome)

    @lazy
    def by_name(self) -> dict[str, Predictor]:
        return self.analysis.by_name

    @lazy
    def fullest(self) -> ModelForm:
        return ModelForm.fullest(self.analysis, self.terms)

    @lazy
    def form(self) -> ModelForm:
        """The primary prior's, which the classical result and the ready-made priors follow."""
        priors = self.analysis.priors
        return (
            ModelForm.of(self.analysis.primary_prior.beliefs, self.terms)
            if priors
            else self.fullest
        )

    @lazy
    def _presets(self) -> list[Prior]:
        return defaults.presets(self.analysis, self.terms, self.form._replace(has_score=True))

    def describe_quantities(self) -> dict[str, Quantity]:
        return quantities.describe(self.analysis, self.terms)

    @lazy
    def _belief_sets(self) -> list[tuple[str, ...]]:
        order = sorted(self.quantities, key=lambda name: name != "shrinkage")
        every = product((False, True), (True, False), (True, False))
        forms = dict.fromkeys(ModelForm(*each).within(self.fullest) for each in every)
        needed = (defaults.beliefs_of(self.analysis, self.terms, form) for form in forms)
        return [tuple(name for name in order if name in names) for names in needed]

    def belief_sets(self) -> list[tuple[str, ...]]:
        return self._belief_sets

    def belief_set_title(self, names: tuple[str, ...], usual: str) -> str:
        form, fullest = ModelForm.of(names, self.terms), self.fullest
        title = "Shrinkage, learnt from the data" if form.shrinks else "A prior on each effect"
        if form.shrinks and fullest.has_score:
            title = "Shrinkage, fully adjusted" if form.has_score else "Shrinkage, partly adjusted"
        return title + "; one SD" * (fullest.two_sds and not form.two_sds)

    def presets(self) -> list[Prior]:
        return self._presets[:2]

    def special_priors(self, base: Prior) -> list[Prior]:
        return self._presets[2:]

    def with_default_prior(self) -> RegressionAnalysis:
        return replace(
            self.analysis,
            priors=(replace(defaults.presets(self.analysis, self.terms)[0], primary=True),),
        )

    def fields(self) -> list[Field]:
        analysis, outcome = self.analysis, self.outcome
        help, example = "What is predicted. It completes “… is higher with …”.", outcome.example
        types = tuple((name, each.choice) for name, each in OUTCOMES.items())
        found = [
            Field(("outcome_name",), "Outcome", "text", help, placeholder=f"such as: {example}"),
            *outcome.own_fields,
            Field(("outcome",), "It is", "choice", _OUTCOME_HELP, choices=types),
        ]
        pairs = [(p.name, p.name) for p in analysis.predictors if p.used and arms_of(p)]
        if pairs:
            help = "The predictor whose effect you are asking about. It needs two categories."
            found.append(
                Field(("treatment",), "Treatment", "choice", help, choices=(("", "none"), *pairs))
            )
        if analysis.treatment and outcome.direction_field:
            found.append(outcome.direction_field)
        return found

    def with_field(self, place: Place, value: Any) -> RegressionAnalysis:
        """Beside stored places: a predictor's "categories" and "times", and a rival's ticks."""
        analysis = self.analysis
        if place[0] == "future":
            patient = analysis.future or NewPatient(
                x={p.name: p.reference for p in analysis.predictors}
            )
            return paths.put(replace(analysis, future=patient), place, value)
        if place[0] not in ("predictors", "interactions", "rivals", "treatment", "outcome"):
            return super().with_field(place, value)
        if place[0] == "predictors" and place[2] == "categories":
            changed = paths.put(
                analysis, place[:2], editing.treated_as(analysis, int(place[1]), value)
            )
        elif place[0] == "predictors" and place[2] == "times":
            pair = analysis.predictors[int(place[1])].name, value
            pairs = editing.toggled(analysis.interactions, pair) if value else analysis.interactions
            changed = replace(analysis, interactions=pairs)
        elif place[0] == "predictors" and place[2] == "names":
            changed = paths.put(
                analysis, place, editing.names_in(value, analysis.predictors[int(place[1])])
            )
        elif place[0] == "rivals" and len(place) > 3:
            names = tuple(map(str, place[3:]))
            rival = editing.ticked(analysis.rivals[int(place[1])], names, value)
            changed = paths.put(analysis, place[:2], rival)
        else:
            changed = paths.put(analysis, place, value)
        if changed.outcome != analysis.outcome:
            changed = replace(changed, future=changed.future and replace(changed.future, n=1))
        return editing.in_step(analysis, changed)

    def columns(self) -> list[Column]:
        return self.outcome.columns() + [
            Column(
                ("x", each.name), each.name, "text" if each.is_text else "number",
                "A predictor. Empty is missing.", optional=True, usual=each.used,
            )
            for each in self.analysis.predictors
        ]  # fmt: skip

    def sheet_spec(self) -> FreeColumns:
        return FREE_COLUMNS

    def blank_row(self) -> PatientRow:
        return PatientRow()

    def with_cell(self, row: PatientRow, place: Place, value: Any) -> Row:
        if place[0] == "x" and isinstance(value, str):  # a category, in any letter case
            levels = self.by_name[str(place[1])].levels
            alike = [each for each in levels if level_name(each).casefold() == value.casefold()]
            value = alike[0] if alike and value not in levels else value
        return paths.put(row, place, value)

    def check_options(self) -> None:
        checking.check_options(self.analysis)

    def row_rules(self) -> object:
        predictors = self.analysis.predictors
        return self.analysis.outcome, {(each.name, frozenset(each.levels)) for each in predictors}

    def check_row(self, row: PatientRow) -> None:
        self.outcome.check_row(row)
        checking.check_cells(self.by_name, row.x)

    def future_fields(self) -> list[Field]:
        if not self.is_pointwise:
            return []
        analysis = self.analysis
        used = {name for model in (analysis.main, *analysis.rivals) for name in model.predictors}
        found = [
            value_field(
                each,
                ("future", "x", each.name),
                shortened(each.name, 16),
                f"The new patient's {each.name}.",
            )
            for each in analysis.predictors
            if each.name in used
        ]
        return [*found, *self.pointwise.own_future_fields]

    def future_quantity(self) -> Quantity:
        return self.pointwise.future()

    def predicted_around(self) -> tuple[str, str] | None:
        around = quantities.AVERAGE, "The average of such patients"
        return around if self.pointwise.is_additive else None
