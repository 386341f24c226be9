"""A regression's model, as a report's methods describe it."""

from functools import partial

from bayesdesk.analysis.description import Description, OwnR
from bayesdesk.kinds.regression import r_script
from bayesdesk.kinds.regression.fitting import FittedRegression
from bayesdesk.kinds.regression.posterior import RegressionPosterior
from bayesdesk.kinds.regression.quantities import value_in_words
from bayesdesk.kinds.regression.terms import ModelForm
from bayesdesk.language.units import count, listed
from bayesdesk.stats.regression.fit import Method

_MOST_NAMED = 12  # predictors


def method_in_words(method: Method) -> str:
    if method.name == "exact":
        return "Computed exactly; nothing was sampled."
    draws = f"{count(round(method.effective, -2))} effective draws, seeded"
    if method.name == "mcmc":
        return f"Computed by MCMC: {draws}, with R-hat at most {method.r_hat:.3f}."
    check = "" if method.pareto_k is None else f", with Pareto k of {method.pareto_k:.2f}"
    return f"Computed by importance sampling: {draws}{check}."


def description(kind: FittedRegression) -> Description:
    analysis, outcome = kind.analysis, kind.outcome
    terms = listed([term.label for term in kind.effects], _MOST_NAMED) or "an intercept alone"
    reference = [value_in_words(each, each.reference) for each in analysis.predictors if each.used]
    reference *= outcome.has_intercept
    sentence = (
        f"We fitted a {outcome.model_name} regression of "
        f"{outcome.name} on {terms}, using the rows with no value missing"
    )
    if len(reference) > _MOST_NAMED:
        sentence += ". The intercept is that of a patient with every predictor at its reference"
    elif reference:
        sentence += (
            f". The intercept is that of a patient for whom {listed(reference, _MOST_NAMED)}"
        )
    forms = [ModelForm.of(prior.beliefs, kind.terms) for prior in analysis.priors]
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
    if analysis.treatment and kind.is_pointwise:
        sentence += ". The adjusted difference was averaged over these patients (standardisation)"
    classical = outcome.classical_method
    if kind.form.two_sds:
        classical += ", from a variance for each group and Satterthwaite's degrees of freedom"
    defaults = (
        "the weakly informative default: normal, centred on no effect, with an SD of "
        f"{outcome.width_in_words} for a category or for one SD of a number"
    )
    defaults += ", and the intercept centred on the table's average" * outcome.has_intercept
    if any(form.shrinks for form in forms):
        defaults += f"; {outcome.shrinkage_in_words} for the typical effect"
    defaults += outcome.blocks_in_words([form.two_sds for form in forms])
    own_r = OwnR(
        r_script.FUNCTIONS,
        partial(r_script.data_in_r, kind),
        partial(r_script.posterior_in_r, kind),
    )
    return Description(sentence, classical, {}, "", {}, {}, _technique, defaults, own_r)


def _technique(posterior: RegressionPosterior) -> str:
    if posterior.fit is None:
        return ""
    if posterior.fit.method.name == "exact":
        return "The posterior was computed by closed forms and numerical integration, not sampling."
    return method_in_words(posterior.fit.method).replace("Computed", "The posterior was computed")
