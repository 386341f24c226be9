"""The Predict page: one new patient, kept apart from the average of such patients."""

from dataclasses import replace

import numpy as np

from bayesdesk.analysis.pages.density_plot import Layer, axis_for, extent, sketch, tail_read_out
from bayesdesk.analysis.pages.predict import predict_page, prediction_in_words
from bayesdesk.analysis.pages.update import threshold_rules
from bayesdesk.analysis.scene import Scene, rounding_for
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Page
from bayesdesk.figures.figure import Role
from bayesdesk.kinds.regression.fitting import FittedRegression
from bayesdesk.kinds.regression.quantities import AVERAGE, arm_names
from bayesdesk.kinds.regression.rivals import compared
from bayesdesk.kinds.regression.terms import arms_of
from bayesdesk.language import units
from bayesdesk.language.units import listed
from bayesdesk.stats.distributions.summary import Summary


def patient_page(kind: FittedRegression, scene: Scene) -> Page:
    one_risk = kind.pointwise.is_one_chance
    page = _risk_page(kind, scene) if one_risk else predict_page(scene)
    if page.figure is None:
        return page
    more = _each_arm(kind, scene), _averaged(kind, scene, one_risk), _outside(kind, scene)
    return replace(page, text=" ".join(filter(None, [page.text, *more])))


def _each_arm(kind: FittedRegression, scene: Scene) -> str:
    analysis, fit = kind.analysis, kind.posterior(scene).fit
    if not (analysis.treatment and analysis.future and fit and scene.has_data):
        return ""
    given, said = kind.by_name[analysis.treatment], []
    for arm, name in zip(arms_of(given) or (), arm_names(given), strict=True):
        row = kind.row_for(kind.terms, analysis.future.x | {given.name: arm})
        summary = kind.summarise(fit.combination(row, kind.quantities[AVERAGE].scale), AVERAGE)
        assert summary is not None
        said.append(f"{_expected(kind, summary)} with {name}")
    return f"Expect {said[0]}, against {said[1]}."


def _expected(kind: FittedRegression, mean: Summary) -> str:
    return kind.pointwise.expectation(mean, kind.quantities[AVERAGE])


def _risk_page(kind: FittedRegression, scene: Scene) -> Page:
    about, help = scene.about(AVERAGE), "Optional: a risk at which you would act."
    quantity, risk = about.quantity, about.after
    threshold = Field(
        ("thresholds", AVERAGE, 0), "Threshold", "number", help, quantity.unit, optional=True
    )
    fields = *kind.future_fields(), threshold
    if risk is None:
        return Page(text="Too little is known yet to predict anything.", fields=fields)
    pieces = [extent(risk.distribution, quantity), *((t, t) for t in kind.thresholds(AVERAGE))]
    axis = scene.held or axis_for(quantity, pieces)
    role: Role = "posterior" if scene.has_data else "prior"
    layer = Layer(role, "Risk for such patients", risk.distribution, scene.pieces(risk))
    read_out = tail_read_out(risk.distribution, quantity, axis, "Risk")
    figure = sketch(quantity.label, axis, [layer], threshold_rules(about, AVERAGE), (), read_out)
    text = (
        f"This patient's chance of {kind.outcome.name} is {_expected(kind, risk)}. There is "
        f"{units.a_or_an(scene.level)} probability that the risk among such patients lies "
        f"{scene.interval(risk, rounding_for(risk, quantity))}"
    )
    for claim in about.claims:
        text += f", and {units.a_or_an(about.chance(claim))} probability that {claim.words}"
    return Page(figure, f"{text}.", fields=fields)


def _averaged(kind: FittedRegression, scene: Scene, one_risk: bool) -> str:
    if not kind.analysis.rivals or not scene.has_data:
        return ""
    summary = compared(kind, scene).averaged(AVERAGE if one_risk else "predictive")
    if summary is None:
        return ""
    if one_risk:
        span = scene.interval(summary, rounding_for(summary, kind.quantities[AVERAGE]), brief=True)
        return f"Averaged over the rival models, the chance is {_expected(kind, summary)} ({span})."
    return prediction_in_words(scene, summary, False, "Averaged over the rival models, it")


def _outside(kind: FittedRegression, scene: Scene) -> str:
    future, used = kind.analysis.future, kind.usable[: scene.stop]
    assert future is not None
    beyond = []
    for name in kind.analysis.main.predictors if used.any() else ():
        seen, value = kind.table.columns[name][: scene.stop][used], future.x[name]
        if levels := kind.by_name[name].levels:
            beyond += [name] * (not np.any(seen == levels.index(value)))
        else:
            beyond += [name] * (not seen.min() <= value <= seen.max())
    return (
        f"This patient's {listed(beyond, 3)} lies outside the data, so this rests on the model "
        "alone." * bool(beyond)
    )
