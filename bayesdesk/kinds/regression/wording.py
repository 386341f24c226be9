"""A regression in sentences."""

from typing import TYPE_CHECKING

import numpy as np

from bayesdesk.analysis.description import Description, Factor, Linear
from bayesdesk.analysis.scene import Scene, rounding_for
from bayesdesk.analysis.wording import plain_answer
from bayesdesk.kinds.common import measurements
from bayesdesk.kinds.regression.defaults import WIDTH
from bayesdesk.kinds.regression.design import encoded
from bayesdesk.kinds.regression.form import Form
from bayesdesk.kinds.regression.quantities import (
    arm_names,
    difference_name,
    outcome_of,
    outcome_unit,
    value_in_words,
)
from bayesdesk.kinds.regression.stored import RegressionAnalysis
from bayesdesk.kinds.regression.terms import Term, arms_of
from bayesdesk.language.units import PERCENT, Rounding, count, counted, listed
from bayesdesk.stats.models.normal.sample import Sample
from bayesdesk.stats.numerics.arrays import Array

if TYPE_CHECKING:
    from bayesdesk.kinds.regression.kind import Regression
    from bayesdesk.kinds.regression.posterior import RegressionPosterior
    from bayesdesk.stats.regression.fit import Method

_MUCH_MISSING = 0.1
_MOST_NAMED = 12  # predictors, in the methods


def omissions(kind: "Regression", upto: int) -> list[tuple[str, Array]]:
    """Each reason for leaving rows out, with their indices. A row may have several."""
    table, included = kind.table, kind.table.included
    found = [
        ("Unticked in the table", ~included),
        (f"No value for {outcome_of(kind.analysis)}", included & ~table.complete(())),
        *(
            (f"No value for {name}", included & np.isnan(table.columns[name]))
            for name in kind.analysis.main.predictors
        ),
    ]
    return [(why, np.flatnonzero(rows[:upto])) for why, rows in found if rows[:upto].any()]


def _incomplete(kind: "Regression", start: int, stop: int) -> int:
    return int((kind.table.included & ~kind.usable)[start:stop].sum())


def read_back(kind: "Regression", start: int, stop: int) -> str:
    """By arm where there is a treatment, so that swapped arms show."""
    analysis, table = kind.analysis, kind.table
    rows = start + np.flatnonzero(kind.usable[start:stop])
    groups = {"": rows}
    if given := kind.by_name.get(analysis.treatment):
        codes = encoded(given, arms_of(given) or ())
        arms = zip(arm_names(given), codes, strict=True)
        groups = {f" with {name}": rows[table.columns[given.name][rows] == c] for name, c in arms}
    said = [
        _outcomes(analysis, table.y[some], table.n[some].sum()) + arm
        for arm, some in groups.items()
        if len(some)
    ]
    text = ", and ".join(said) or "no complete rows yet"
    if said and analysis.is_binary:
        text = f"{outcome_of(analysis)} in {text}"
    if missing := _incomplete(kind, start, stop):
        text += f"; {counted(missing, 'row')} with a value missing, not counted"
    return text


def _outcomes(analysis: RegressionAnalysis, y: Array, n: float) -> str:
    if analysis.is_binary:
        return f"{count(y.sum())} of {count(n)} ({Rounding(PERCENT, 0, 0.3)(y.sum() / n)})"
    sample = Sample(len(y), float(y.mean()), float(y.var() * len(y)))
    return measurements.in_words(sample, 0, outcome_unit(analysis))


def answer(kind: "Regression", scene: Scene) -> str:
    """The usual sentences, after what was held the same."""
    analysis, text = kind.analysis, plain_answer(scene)
    term = next((term for term in kind.terms[1:] if term.key == scene.name), None)
    names = term.names if term else (analysis.treatment,)
    if not scene.has_data or not (term or scene.name == difference_name(analysis)):
        return text
    partners = [each.name for each in term.partners] if term else []
    if term and len(names) == 2:
        text += _at_both(kind, scene, term)
    others = [name for name in analysis.main.predictors if name not in (*names, *partners)]
    adjusted = listed(others) if len(others) <= 5 else f"{len(others)} other predictors"
    if term and len(names) == 1 and term.factors[0].level is not None:  # the claim has named it
        text = text.replace(f" for {term.label} is ", " is ", 1)
    # Whether it survives adjustment. A difference would be too slow to find twice on each drag.
    noun = "odds ratio" if analysis.is_binary else "difference"
    is_treatment = term and names == (analysis.treatment,)
    if is_treatment and others and not partners and (crude := kind.unadjusted(scene, scene.name)):
        text += f" The unadjusted {noun} is {rounding_for(crude, scene.quantity)(crude.median)}."
    return f"Adjusted for {adjusted}, t{text[1:]}" if others else text


def _at_both(kind: "Regression", scene: Scene, term: Term) -> str:
    """The effect that an interaction changes, before and after: a sign alone is easily misread."""
    (first, second), posterior = term.factors, kind.posterior(scene)
    own, partner, said = Term((first,)).key, second.predictor, []
    moved = partner.origin + partner.per if second.level is None else second.level
    for keys, value in (([own], partner.reference), ([own, term.key], moved)):
        assert posterior.fit is not None
        row = 1.0 * np.isin(list(posterior.index), keys)
        summary = kind.summarise(posterior.fit.combination(row), own)
        assert summary is not None
        size = rounding_for(summary, kind.quantities[own])(summary.median)
        said.append(f"{size} where {value_in_words(partner, value)}")
    return f" For {first.label} it goes from {said[0]} to {said[1]}."


def cautions(kind: "Regression", scene: Scene) -> list[str]:
    missing, used = _incomplete(kind, 0, scene.stop), int(kind.usable[: scene.stop].sum())
    if missing <= _MUCH_MISSING * (missing + used):
        return []
    why, _ = max(
        omissions(kind, scene.stop), key=lambda each: len(each[1]) * each[0].startswith("No")
    )
    return [
        f"{missing / (missing + used):.0%} of the rows lack a value (most often: "
        f"{why[0].lower()}{why[1:]}). "
        "If those patients differ from the rest, the answer may mislead."
    ]


def method_in_words(method: "Method") -> str:
    if method.name == "exact":
        return "Computed exactly; nothing was sampled."
    draws = f"{count(round(method.effective, -2))} effective draws, seeded"
    if method.name == "mcmc":
        return f"Computed by MCMC: {draws}, with R-hat at most {method.r_hat:.3f}."
    check = "" if method.pareto_k is None else f", with Pareto k of {method.pareto_k:.2f}"
    return f"Computed by importance sampling: {draws}{check}."


def model(kind: "Regression") -> Description:
    analysis = kind.analysis
    terms = listed([term.label for term in kind.terms[1:]], _MOST_NAMED) or "an intercept alone"
    reference = [value_in_words(each, each.reference) for each in analysis.predictors if each.used]
    sentence = (
        f"We fitted a {'logistic' if analysis.is_binary else 'normal linear'} regression of "
        f"{outcome_of(analysis)} on {terms}, using the rows with no value missing"
    )
    if len(reference) > _MOST_NAMED:
        sentence += ". The intercept is that of a patient with every predictor at its reference"
    elif reference:
        sentence += (
            f". The intercept is that of a patient for whom {listed(reference, _MOST_NAMED)}"
        )
    forms = [Form.of(prior.beliefs, kind.terms) for prior in analysis.priors]
    if any(form.two_sds for form in forms):
        sentence += ". Each treatment group had its own residual SD"
        sentence += ", except under a prior with one SD" * (not all(f.two_sds for f in forms))
    elif kind.fullest.two_sds:
        sentence += ". The treatment groups shared one residual SD"
    if any(form.shrinks for form in forms):
        sentence += (
            ". Under a shrinkage prior, the effects of one SD that had no belief of their own "
            "shared a normal distribution, centred on none, whose SD was the typical effect"
        )
    if any(form.has_score for form in forms):
        sentence += (
            ". So that shrinkage would not weaken the adjustment, a linear propensity score (from "
            "a ridge regression of the treatment on the other predictors) entered unshrunk, and "
            "its effect was included in theirs"
        )
    if analysis.treatment:
        sentence += ". The adjusted difference was averaged over these patients (standardisation)"
    classical = (
        "They are maximum-likelihood estimates with Wald intervals"
        if analysis.is_binary
        else "They are least-squares estimates with t intervals"
    )
    if kind.form.two_sds:
        classical += ", from a variance for each group and Satterthwaite's degrees of freedom"
    size = f"{WIDTH} log odds" if analysis.is_binary else f"{WIDTH} times the outcome's"
    defaults = (
        f"the weakly informative default: normal, centred on no effect, with an SD of {size} for "
        "a category or for one SD of a number, and the intercept centred on the table's average"
    )
    if any(form.shrinks for form in forms):
        shape = "half-normal, with a scale of 1," if analysis.is_binary else "half-Cauchy"
        defaults += f"; {shape} for the typical effect"
    if any(form.two_sds for form in forms):
        defaults += "; log-normal for each group's SD, about the outcome's with a log SD of 1.25"
    if not analysis.is_binary and not all(form.two_sds for form in forms):
        defaults += "; and half-Cauchy for the SD between patients, scaled by the outcome's"
    return Description(sentence, classical, {}, "", {}, {}, _technique, defaults, _linear(kind))


def _technique(posterior: "RegressionPosterior") -> str:
    if posterior.fit is None:
        return ""
    if posterior.fit.method.name == "exact":
        return "The posterior was computed by closed forms and numerical integration, not sampling."
    return method_in_words(posterior.fit.method).replace("Computed", "The posterior was computed")


def _linear(kind: "Regression") -> Linear:
    analysis = kind.analysis
    terms = {
        term.key: tuple(
            Factor(f"x.{f.predictor.name}", f.level, f.predictor.origin, f.predictor.per)
            for f in term.factors
        )
        for term in kind.terms
    }
    treated = [terms[term.key][0] for term in kind.terms if term.names == (analysis.treatment,)]
    difference = (difference_name(analysis), treated[0]) if treated else None
    return Linear(analysis.is_binary, terms, difference)
