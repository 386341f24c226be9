"""The ready-made priors of a regression. None depends on the units of the data."""

import math
from collections import defaultdict
from itertools import combinations

from bayesdesk.kinds.common.binomial import FLAT
from bayesdesk.kinds.common.measurements import VAGUE_SD
from bayesdesk.kinds.regression.outcomes import outcome_of
from bayesdesk.kinds.regression.outcomes.outcome import WIDTH, OutcomeModel, workable
from bayesdesk.kinds.regression.stored import GROUP_SDS, RegressionAnalysis
from bayesdesk.kinds.regression.terms import SCORE, ModelForm, Term, unshrunk
from bayesdesk.project.values import Belief, Prior

WEAK, CLASSICAL, SHRINKING = "Weakly informative", "Flat (classical)", "Shrinkage"


def weak_beliefs(analysis: RegressionAnalysis, terms: list[Term]) -> dict[str, Belief]:
    """Weakly informative normal priors: each term has the SD  WIDTH × size / spread.

    A coefficient is an effect at the reference values. Where those are far from the average
    patient's, the terms above it add their share of variance: (their SD × the distance)².
    """
    outcome = outcome_of(analysis)
    own = {term.key: _own_sd(outcome, term) for term in terms}
    variances = defaultdict[str, float](float)
    for term in terms:
        for size in range(len(term.factors) + 1):
            for kept in combinations(term.factors, size):
                distance = math.prod(f.offset for f in term.factors if f not in kept)
                variances[Term(kept).key] += (own[term.key] * distance) ** 2
    centres = {"intercept": outcome.centre}
    return {
        key: Belief(family="normal", mean=centres.get(key, 0.0), sd=workable(variances[key] ** 0.5))
        if own[key]
        else FLAT
        for key in own
    }


def _own_sd(outcome: OutcomeModel, term: Term) -> float:
    """A term's prior SD; 0 where a measurement, or its predictor, has no scale yet."""
    return WIDTH * outcome.size / term.spread if term.spread else outcome.unscaled_sd


def score_belief(analysis: RegressionAnalysis) -> Belief:
    """The default for the propensity score: as for one SD of any other number."""
    return Belief(family="normal", mean=0.0, sd=workable(WIDTH * (outcome_of(analysis).size or 1)))


def beliefs_of(
    analysis: RegressionAnalysis, terms: list[Term], form: ModelForm
) -> dict[str, Belief]:
    """The default for each belief that this form of the model needs."""
    beliefs, outcome = weak_beliefs(analysis, terms), outcome_of(analysis)
    if form.shrinks:
        beliefs = {key: beliefs[key] for key in unshrunk(analysis, terms)}
        beliefs["shrinkage"] = outcome.shrinkage_belief()
    if form.has_score:
        beliefs[SCORE] = score_belief(analysis)
    return beliefs | outcome.block_beliefs(form.two_sds)


def presets(
    analysis: RegressionAnalysis, terms: list[Term], form: ModelForm | None = None
) -> list[Prior]:
    """The ready-made priors: in the fullest form, or no fuller than `form` but for shrinkage."""
    fullest = ModelForm.fullest(analysis, terms)
    form = fullest.within(form._replace(shrinks=True)) if form else fullest
    weak = beliefs_of(analysis, terms, ModelForm(two_sds=form.two_sds))
    flat = {name: VAGUE_SD if name in ("sd", *GROUP_SDS) else FLAT for name in weak}
    flat |= {term.key: FLAT for term in terms}  # a predictor may have an SD's name
    result = OutcomeModel.flat_result if form.two_sds else outcome_of(analysis).flat_result
    found = [
        Prior(
            name=WEAK,
            beliefs=weak,
            reason="Rules out only absurd effects, whatever the units of the data.",
        ),
        Prior(
            name=CLASSICAL, beliefs=flat, reason=f"No value is preferred, so the answer {result}."
        ),
    ]
    if form.shrinks:
        reason = "The effects are alike in size, and the data say how large."
        found.append(
            Prior(name=SHRINKING, beliefs=beliefs_of(analysis, terms, form), reason=reason)
        )
    return found
