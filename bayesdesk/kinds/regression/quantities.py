"""What a regression reports, in words."""

from dataclasses import replace

from bayesdesk.analysis.quantity import Contrast, Quantity
from bayesdesk.kinds.regression import defaults
from bayesdesk.kinds.regression.outcomes import outcome_of
from bayesdesk.kinds.regression.outcomes.outcome import (
    PointwiseOutcome,
)
from bayesdesk.kinds.regression.stored import GROUP_SDS, Predictor, RegressionAnalysis
from bayesdesk.kinds.regression.terms import SCORE, ModelForm, Regressor, Term, arms_of
from bayesdesk.language.grammar import as_subject
from bayesdesk.language.units import (
    PLAIN,
    listed,
)
from bayesdesk.project.values import Belief
from bayesdesk.stats.numerics.scales import POSITIVE, REAL

AVERAGE = "average_patient"
_FAMILIES = ("normal", "student_t", "uniform", "point")


def value_in_words(predictor: Predictor, value: float | str | None) -> str:
    if predictor.levels or not isinstance(value, int | float):
        return f"{predictor.name} is {predictor.called(value)}"
    return f"{predictor.name} is {PLAIN.number(value)} {predictor.unit}".strip()


def arm_names(predictor: Predictor) -> tuple[str, str]:
    """The names of the treated and the reference group. A label such as 1 or yes is not enough."""
    arms = arms_of(predictor)
    assert arms
    treated, other = map(predictor.called, arms)
    if {treated.casefold(), other.casefold()} in ({"yes", "no"}, {"1", "0"}, {"true", "false"}):
        names = predictor.name, f"no {predictor.name}"
        return names[::-1] if treated.casefold() in ("no", "0", "false") else names
    if (predictor.is_text or predictor.names) and min(len(treated), len(other)) > 1:
        return treated, other
    return f"{predictor.name} {treated}", f"{predictor.name} {other}"


def describe(analysis: RegressionAnalysis, terms: list[Term]) -> dict[str, Quantity]:
    """Every quantity, by name. The treatment leads, or else the first predictor."""
    weak, outcome, found = defaults.weak_beliefs(analysis, terms), outcome_of(analysis), {}
    pointwise = outcome if isinstance(outcome, PointwiseOutcome) else None
    for term in terms:
        if term.names == (analysis.treatment,):
            found[term.key] = _coefficient(analysis, term, weak[term.key])
    if found and pointwise:
        found[pointwise.difference_name] = replace(
            pointwise.difference(),
            higher_is=outcome_of(analysis).higher_is,
            contrast=_of_treatment(analysis, pointwise.difference_amounts),
        )
        if analysis.main.partners_of(analysis.treatment):
            found = dict(reversed(found.items()))  # its coefficient holds at the reference alone
    for term in terms:
        if term.factors:
            found.setdefault(term.key, _coefficient(analysis, term, weak[term.key]))
    if pointwise:
        found["intercept"] = Quantity(
            f"the reference patient's {pointwise.mean_noun}",
            REAL,
            pointwise.intercept_unit,
            short="Reference patient",
            families=_FAMILIES,
            vague=weak["intercept"],
            meaning=lambda _: _reference_patient(analysis),
        )
    elif "intercept" in weak and not outcome.has_intercept:
        found["intercept"] = Quantity(
            f"the {outcome.effect_noun}",
            REAL,
            outcome.effect_unit,
            families=_FAMILIES,
            vague=weak["intercept"],
        )
    found |= outcome.block_quantities()
    fullest = ModelForm.fullest(analysis, terms)
    stated = [ModelForm.of(prior.beliefs, terms) for prior in analysis.priors]
    if fullest.two_sds:
        found["sd"] = replace(found["sd"], detail=all(form.two_sds for form in stated))
        arms = arm_names(analysis.by_name[analysis.treatment])
        for name, arm in zip(GROUP_SDS, arms, strict=True):
            found[name] = replace(
                found["sd"],
                phrase=f"the SD between patients with {arm}",
                short=f"SD with {arm}",
                vague=outcome.block_beliefs(two_sds=True)[name],
                detail=not any(form.two_sds for form in stated),
            )
    if fullest.has_score:
        found[SCORE] = Quantity(
            "the effect of one SD of the propensity score",
            REAL,
            outcome.effect_unit,
            short="Propensity score",
            families=_FAMILIES,
            vague=defaults.score_belief(analysis),
            detail=not any(form.has_score for form in stated),
            meaning=lambda _: (
                "The score is the mix of predictors that best tells the two groups apart."
            ),
        )
    if fullest.shrinks:
        found["shrinkage"] = Quantity(
            "the typical effect of one SD",
            POSITIVE,
            outcome.shrinkage_unit,
            short="Typical effect",
            families=("half_cauchy", "half_normal", "log_normal", "point"),
            vague=outcome.shrinkage_belief(),
            meaning=lambda _: (
                f"It is the usual size of {outcome.shrunk_noun}, for one SD of a predictor."
            ),
        )
    if pointwise:
        phrase = f"the {pointwise.mean_noun} for such patients"
        found[AVERAGE] = Quantity(phrase, pointwise.mean_scale, pointwise.unit, detail=True)
    return found


def _of_treatment(analysis: RegressionAnalysis, directions: tuple[str, str] | None) -> Contrast:
    treated, other = arm_names(analysis.by_name[analysis.treatment])
    outcome, (low, high) = outcome_of(analysis).affected, outcome_of(analysis).directions
    if not outcome_of(analysis).higher_is:
        outcome = as_subject(outcome)
        claims = f"{outcome} is {low} with {treated}", f"{outcome} is {high} with {treated}"
        question = f"Does {outcome} differ between {treated} and {other}?"
        return Contrast(0.0, claims, (low, high), directions, either_way=True, question=question)
    claims = f"{treated} reduces {outcome}", f"{treated} increases {outcome}"
    first, second = (
        (treated, other) if outcome_of(analysis).higher_is == "worse" else (other, treated)
    )
    hoped = "reduce" if outcome_of(analysis).higher_is == "worse" else "increase"
    question = f"Does {treated} {hoped} {outcome}, against {other}?"
    sides = f"favours {first}", f"favours {second}"
    return Contrast(0.0, claims, sides, directions, question=question)


def _when(factor: Regressor) -> str:
    given = factor.predictor
    if factor.level is None:
        return f"with higher {given.name}"
    return f"when {value_in_words(given, factor.level)} and not {given.called(given.reference)}"


def _coefficient(analysis: RegressionAnalysis, term: Term, vague: Belief) -> Quantity:
    """A coefficient. Only a treatment can benefit; any other merely goes with the outcome."""
    outcome, is_treatment = outcome_of(analysis), term.names == (analysis.treatment,)
    directions, (low, high) = outcome.amounts, outcome.directions
    subject, noun = as_subject(outcome.affected), outcome.effect_noun
    if len(term.factors) == 2:
        subject, low, high = f"the {noun} for {term.names[0]}", "shifted down", "shifted up"
        noun = outcome.interaction_noun
    when = _when(term.factors[-1])
    claims = f"{subject} is {low} {when}", f"{subject} is {high} {when}"
    question = f"Is {subject} {low} or {high} {when}?"
    contrast = Contrast(0.0, claims, (low, high), directions, either_way=True, question=question)
    if is_treatment:
        contrast = _of_treatment(analysis, directions)
    if term.partners:  # or a subgroup's effect would pass for everyone's
        where = listed([value_in_words(each, each.reference) for each in term.partners])
        first, second = (f"{claim}, where {where}" for claim in contrast.claims)
        contrast = replace(contrast, claims=(first, second))
    return Quantity(
        f"the {noun} for {term.label}",
        REAL,
        outcome.effect_unit,
        outcome_of(analysis).higher_is if is_treatment else "",
        contrast,
        short=term.label,
        families=_FAMILIES,
        vague=vague,
    )


def _reference_patient(analysis: RegressionAnalysis) -> str:
    said = [value_in_words(each, each.reference) for each in analysis.predictors if each.used]
    return f"For that patient, {listed(said, 3)}." if said else ""
