"""What a regression reports, in words."""

from dataclasses import replace
from typing import TYPE_CHECKING

from bayesdesk.analysis.quantity import Contrast, Quantity
from bayesdesk.kinds.common import measurements
from bayesdesk.kinds.regression import defaults
from bayesdesk.kinds.regression.form import GROUP_SDS, SCORE, Form
from bayesdesk.kinds.regression.stored import Predictor, RegressionAnalysis
from bayesdesk.kinds.regression.terms import Factor, Term, arms_of
from bayesdesk.language.grammar import as_noun, as_subject
from bayesdesk.language.units import (
    LOG_ODDS,
    LOG_RATIO,
    PERCENT,
    PLAIN,
    Unit,
    count,
    listed,
)
from bayesdesk.project.values import Belief
from bayesdesk.stats.numerics.scales import DIFFERENCE, POSITIVE, REAL, UNIT

if TYPE_CHECKING:
    pass

AVERAGE = "average_patient"
_FAMILIES = ("normal", "student_t", "uniform", "point")
_PER_100 = Unit(100, " per 100 patients", brief="per 100")


def outcome_of(analysis: RegressionAnalysis) -> str:
    return as_noun(analysis.outcome_name) or ("the event" if analysis.is_binary else "the outcome")


def outcome_unit(analysis: RegressionAnalysis) -> Unit:
    return PERCENT if analysis.is_binary else measurements.unit_called(analysis.unit)


def effect_unit(analysis: RegressionAnalysis) -> Unit:
    return LOG_RATIO if analysis.is_binary else outcome_unit(analysis)


def difference_name(analysis: RegressionAnalysis) -> str:
    return "risk_difference" if analysis.is_binary else "difference"


def value_in_words(predictor: Predictor, value: float | str | None) -> str:
    if predictor.levels or not isinstance(value, int | float):
        return f"{predictor.name} is {predictor.called(value)}"
    return f"{predictor.name} is {PLAIN.number(value)} {predictor.unit}".strip()


def arm_names(predictor: Predictor) -> tuple[str, str]:
    """Treated and reference. A label such as 1 or yes says nothing by itself."""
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
    """The treatment leads, or else the first predictor."""
    weak, found = defaults.weak_beliefs(analysis, terms), {}
    treated = [term for term in terms if term.names == (analysis.treatment,)]
    if treated:
        found[treated[0].key] = _coefficient(analysis, treated[0], weak[treated[0].key])
        found[difference_name(analysis)] = _difference(analysis)
        if analysis.main.partners_of(analysis.treatment):
            found = dict(reversed(found.items()))  # its coefficient holds at the reference alone
    for term in terms[1:]:
        found.setdefault(term.key, _coefficient(analysis, term, weak[term.key]))
    found["intercept"] = Quantity(
        f"the reference patient's {'risk' if analysis.is_binary else 'mean'}",
        REAL,
        LOG_ODDS if analysis.is_binary else outcome_unit(analysis),
        short="Reference patient",
        families=_FAMILIES,
        vague=weak["intercept"],
    )
    fullest = Form.fullest(analysis, terms)
    stated = [Form.of(prior.beliefs, terms) for prior in analysis.priors]
    if not analysis.is_binary:
        is_unused = fullest.two_sds and all(form.two_sds for form in stated)
        vague = defaults.sd_belief(analysis)
        found["sd"] = replace(measurements.sd(analysis), vague=vague, detail=is_unused)
    if fullest.two_sds:
        arms = arm_names(analysis.by_name[analysis.treatment])
        for name, arm in zip(GROUP_SDS, arms, strict=True):
            found[name] = replace(
                found["sd"],
                phrase=f"the SD between patients with {arm}",
                short=f"SD with {arm}",
                vague=defaults.group_sd_belief(analysis),
                detail=not any(form.two_sds for form in stated),
            )
    if fullest.has_score:
        found[SCORE] = Quantity(
            "the effect of one SD of the propensity score",
            REAL,
            effect_unit(analysis),
            short="Propensity score",
            families=_FAMILIES,
            vague=defaults.score_belief(analysis),
            detail=not any(form.has_score for form in stated),
        )
    if fullest.shrinks:
        found["shrinkage"] = Quantity(
            "the typical effect of one SD",
            POSITIVE,
            PLAIN if analysis.is_binary else outcome_unit(analysis),
            short="Typical effect",
            families=("half_cauchy", "half_normal", "log_normal", "point"),
            vague=defaults.shrinkage_belief(analysis),
        )
    found[AVERAGE] = Quantity(
        f"the {'risk' if analysis.is_binary else 'mean'} for such patients",
        UNIT if analysis.is_binary else REAL,
        outcome_unit(analysis),
        detail=True,
    )
    return found


def _higher_is(analysis: RegressionAnalysis) -> str:
    return analysis.higher_is.replace("unstated", "")


def directions_of(analysis: RegressionAnalysis) -> tuple[str, str]:
    return ("less likely", "more likely") if analysis.is_binary else ("lower", "higher")


def _of_treatment(analysis: RegressionAnalysis, directions: tuple[str, str] | None) -> Contrast:
    treated, other = arm_names(analysis.by_name[analysis.treatment])
    outcome, (low, high) = outcome_of(analysis), directions_of(analysis)
    if not _higher_is(analysis):
        outcome = as_subject(outcome)
        claims = f"{outcome} is {low} with {treated}", f"{outcome} is {high} with {treated}"
        return Contrast(0.0, claims, (low, high), directions, either_way=True)
    claims = f"{treated} reduces {outcome}", f"{treated} increases {outcome}"
    first, second = (treated, other) if analysis.higher_is == "worse" else (other, treated)
    return Contrast(0.0, claims, (f"favours {first}", f"favours {second}"), directions)


def _when(factor: Factor) -> str:
    given = factor.predictor
    if factor.level is None:
        return f"with higher {given.name}"
    return f"when {value_in_words(given, factor.level)} and not {given.called(given.reference)}"


def _coefficient(analysis: RegressionAnalysis, term: Term, vague: Belief) -> Quantity:
    """Only a treatment can be of benefit. Any other predictor merely goes with the outcome."""
    is_binary, is_treatment = analysis.is_binary, term.names == (analysis.treatment,)
    directions = None if is_binary else ("lower", "higher")
    low, high = directions_of(analysis)
    subject, noun = as_subject(outcome_of(analysis)), "odds ratio" if is_binary else "difference"
    if len(term.factors) == 2:
        subject, low, high = f"the {noun} for {term.names[0]}", "shifted down", "shifted up"
        noun = "ratio of odds ratios" if is_binary else "extra difference"
    when = _when(term.factors[-1])
    claims = f"{subject} is {low} {when}", f"{subject} is {high} {when}"
    contrast = Contrast(0.0, claims, (low, high), directions, either_way=True)
    if is_treatment:
        contrast = _of_treatment(analysis, directions)
    if term.partners:  # or a subgroup's effect would pass for everyone's
        where = listed([value_in_words(each, each.reference) for each in term.partners])
        first, second = (f"{claim}, where {where}" for claim in contrast.claims)
        contrast = replace(contrast, claims=(first, second))
    return Quantity(
        f"the {noun} for {term.label}",
        REAL,
        effect_unit(analysis),
        _higher_is(analysis) if is_treatment else "",
        contrast,
        short=term.label,
        families=_FAMILIES,
        vague=vague,
    )


def _difference(analysis: RegressionAnalysis) -> Quantity:
    if analysis.is_binary:
        contrast = _of_treatment(analysis, ("fewer", "more"))
        phrase, scale, unit = "the adjusted risk difference", DIFFERENCE, _PER_100
    else:
        contrast = _of_treatment(analysis, ("lower", "higher"))
        phrase, scale, unit = "the average difference", REAL, outcome_unit(analysis)
    return Quantity(phrase, scale, unit, _higher_is(analysis), contrast)


def future(analysis: RegressionAnalysis) -> Quantity:
    if not analysis.is_binary:
        phrase = f"{outcome_of(analysis)} in this patient"
        return Quantity(phrase, REAL, outcome_unit(analysis), short="This patient")
    n = analysis.future.n if analysis.future else 1
    return Quantity(
        f"the number with {outcome_of(analysis)} among {count(n)} such patients", POSITIVE, PLAIN
    )


def meaning(analysis: RegressionAnalysis, parameter: str, value: float) -> str:
    """What a parameter that is hard to picture stands for, whatever its value."""
    if parameter == "shrinkage":
        on = "a log odds ratio" if analysis.is_binary else "an effect"
        return f"It is the usual size of {on}, for one SD of a predictor."
    if parameter == SCORE and SCORE not in analysis.by_name:
        return "The score is the mix of predictors that best tells the two groups apart."
    used = [each for each in analysis.predictors if each.used]
    if parameter == "intercept" and used:
        return (
            "For that patient, "
            f"{listed([value_in_words(each, each.reference) for each in used], 3)}."
        )
    return ""
