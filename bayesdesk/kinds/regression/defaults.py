"""The ready-made priors of a regression. None depends on the units of the data."""

import math
from itertools import combinations

from bayesdesk.kinds.common.binomial import FLAT
from bayesdesk.kinds.common.measurements import VAGUE_SD
from bayesdesk.kinds.regression.form import GROUP_SDS, SCORE, Form, unshrunk
from bayesdesk.kinds.regression.stored import RegressionAnalysis, Typical
from bayesdesk.kinds.regression.terms import Term
from bayesdesk.project.values import Belief, Prior

WIDTH = 2.5  # outcome SDs, or log odds, for one SD of a number or for a category
WEAK, CLASSICAL, SHRINKING = "Weakly informative", "Flat (classical)", "Shrinkage"


def _size(analysis: RegressionAnalysis) -> float:
    """A typical difference in the outcome; 0 if that is not known."""
    return 1.0 if analysis.is_binary else (analysis.typical or Typical()).sd


def _workable(value: float) -> float:
    return float(f"{min(max(value, 1e-12), 1e13):.6g}")


def weak_beliefs(analysis: RegressionAnalysis, terms: list[Term]) -> dict[str, Belief]:
    """Each term has the SD  WIDTH × size / spread.

    A coefficient is an effect at the reference values. Where those are far from the average
    patient's, the terms above it add their share of variance: (their SD × the distance)².
    """
    own = {term.key: _own_sd(analysis, term) for term in terms}
    variances = dict.fromkeys(own, 0.0)
    for term in terms:
        for size in range(len(term.factors) + 1):
            for kept in combinations(term.factors, size):
                distance = math.prod(f.offset for f in term.factors if f not in kept)
                variances[Term(kept).key] += (own[term.key] * distance) ** 2
    centres = {"intercept": _centre(analysis)}
    return {
        key: Belief(family="normal", mean=centres.get(key, 0.0), sd=_workable(variance**0.5))
        if own[key]
        else FLAT
        for key, variance in variances.items()
    }


def _centre(analysis: RegressionAnalysis) -> float:
    """The table's own average. Centred on 50%, a rare event's intercept would favour the others
    over the reference group."""
    mean = (analysis.typical or Typical()).mean
    if not analysis.is_binary:
        return mean
    return round(math.log(mean / (1 - mean)), 2) + 0.0 if 0 < mean < 1 else 0.0


def _own_sd(analysis: RegressionAnalysis, term: Term) -> float:
    """0 where a measurement, or its predictor, has no scale yet."""
    if not term.spread:
        return WIDTH * analysis.is_binary
    return WIDTH * _size(analysis) / term.spread


def shrinkage_belief(analysis: RegressionAnalysis) -> Belief:
    """Predictors that separate the outcomes put no upper limit on it, so the prior must."""
    if analysis.is_binary:
        return Belief(family="half_normal", scale=1.0)
    return Belief(family="half_cauchy", scale=_workable(_size(analysis) or 1))


def sd_belief(analysis: RegressionAnalysis) -> Belief:
    """Proper, so that there is an answer even with more predictors than patients."""
    return shrinkage_belief(analysis) if _size(analysis) else VAGUE_SD


def group_sd_belief(analysis: RegressionAnalysis) -> Belief:
    """Worth a third of a patient, which is enough for a group of one. Identical values would
    take any SD to 0, hence the limit."""
    if not (size := _size(analysis)):
        return VAGUE_SD
    mu = round(math.log(_workable(size)), 4) + 0.0
    return Belief(family="log_normal", mu=mu, sigma=1.25, lower=_workable(size / 1000))


def score_belief(analysis: RegressionAnalysis) -> Belief:
    """As for one SD of any other number."""
    return Belief(family="normal", mean=0.0, sd=_workable(WIDTH * (_size(analysis) or 1)))


def beliefs_of(analysis: RegressionAnalysis, terms: list[Term], form: Form) -> dict[str, Belief]:
    """The default for each belief that this form of the model needs."""
    beliefs = weak_beliefs(analysis, terms)
    if form.shrinks:
        beliefs = {key: beliefs[key] for key in unshrunk(analysis, terms)}
        beliefs["shrinkage"] = shrinkage_belief(analysis)
    if form.has_score:
        beliefs[SCORE] = score_belief(analysis)
    if form.two_sds:
        return beliefs | dict.fromkeys(GROUP_SDS, group_sd_belief(analysis))
    return beliefs if analysis.is_binary else beliefs | {"sd": sd_belief(analysis)}


def presets(
    analysis: RegressionAnalysis, terms: list[Term], form: Form | None = None
) -> list[Prior]:
    """In the fullest form, or with no more than `form` has besides shrinkage."""
    fullest = Form.fullest(analysis, terms)
    form = fullest.within(form._replace(shrinks=True)) if form else fullest
    weak = beliefs_of(analysis, terms, Form(two_sds=form.two_sds))
    flat = dict.fromkeys(weak, VAGUE_SD) | {term.key: FLAT for term in terms}
    is_least_squares = not (analysis.is_binary or form.two_sds)
    result = "repeats least squares" if is_least_squares else "is close to the usual regression"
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
