"""Use as prior: what a new study may find, as a belief for another analysis."""

import dataclasses
from collections.abc import Iterator
from functools import partial
from typing import Any, cast

import numpy as np
from msgspec.structs import replace

from bayesdesk import kinds
from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.pages.density_plot import Layer, axis_for, extent, sketch, tail_read_out
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Button, Page
from bayesdesk.editing import check
from bayesdesk.errors import InputError
from bayesdesk.kinds.effect.kind import Effect
from bayesdesk.kinds.meta_analysis.model import MetaModel
from bayesdesk.kinds.meta_analysis.wording import studies_in_words
from bayesdesk.kinds.proportion.kind import Proportion
from bayesdesk.kinds.two_proportions.kind import TwoProportions
from bayesdesk.language.units import PERCENT, count
from bayesdesk.priors import building
from bayesdesk.priors.editing import with_prior_added
from bayesdesk.priors.worth import BY_ELIR, BY_MOMENTS, BY_WIDTH, amount_in_words
from bayesdesk.project import paths
from bayesdesk.project.values import Analysis, Belief, Prior, Project, View
from bayesdesk.stats.distributions.rescaling import centre_and_spread, change_of_variable
from bayesdesk.stats.numerics.scales import REAL, UNIT
from bayesdesk.stats.priors.effective_sample_size import BinomialEss, elir

_PROBABILITIES = np.linspace(0.002, 0.998, 250)
_POOR_FIT = 0.01


def prior_page(kind: MetaModel, scene: Scene) -> Page:
    # A prior is made from all the studies, even while she is looking back.
    scene = Scene(scene.result, replace(scene.view, quantity="new_study", moment=None))
    if scene.after is None or not kind.studies(0, scene.stop):
        return Page(text="Once the studies give an answer, it can become a prior for a new one.")
    plain, exact = kind.plain, scene.after.distribution
    try:
        belief, reason, source = building.from_posterior(
            scene.result, "new_study", plain, scene.index
        )
        robust = building.made_robust(belief, plain)
        fitted = resolve(belief, plain).distribution
    except InputError:
        return Page(text="What a new study may find is too vague to be of use as a prior.")
    x = exact.quantile(_PROBABILITIES)
    error = float(np.abs(fitted.cdf(x) - exact.cdf(x)).max())
    history = _history(kind)
    worths = [_worth(kind, each) for each in (belief, robust)]
    said = [f"{amount} ({method})" for amount, method in worths]
    first = worths[0][0] if worths[0][1] == worths[1][1] else said[0]
    text = (
        f"As a prior for a new study, {history} as {first}, or {worths[1][0]} if made robust "
        f"({worths[1][1]})."
    )
    note = (
        "That much new data would be as informative. Robust gives "
        f"{PERCENT.exact(building.ROBUST_WEIGHT)} to a vague part, which takes over if new data "
        "disagree."
    )
    fit = f"The prior is the dashed curve: {building.fit_in_words(error)}."
    if error > _POOR_FIT:
        text += f" The fit is poor. {fit}"
    else:
        note += f" {fit}"
    layers = [
        Layer("posterior", "A new study", exact, scene.pieces(scene.after)),
        Layer("prior", "Fitted prior", fitted, ink="text"),
    ]
    axis = axis_for(scene.quantity, [extent(exact, scene.quantity)])
    read_out = tail_read_out(exact, scene.quantity, axis, "A new study")
    figure = sketch("A new study, and the prior fitted to it", axis, layers, read_out=read_out)
    # The fit is a bare line, so that any gap from the shaded curve shows.
    figure = dataclasses.replace(figure, areas=tuple(a for a in figure.areas if a.role != "prior"))
    buttons = []
    for label, name, each, worth in zip(
        ("Use as prior", "Use as robust prior"),
        ("History", "Robust history"),
        (belief, robust),
        said,
        strict=True,
    ):
        why = f"What a new study may find, where {history} as {worth}. {reason}"
        prior = Prior(name=name, beliefs={"": each}, reason=why, source=source)
        buttons.append(Button(label, partial(_destinations, kind, prior), on_project=True))
    return Page(figure, text, note=note, buttons=tuple(buttons), warns=error > _POOR_FIT)


def _history(kind: MetaModel) -> str:
    studies = kind.listed(0, len(kind.analysis.data))
    if all(study.patients for study in studies):
        return f"{count(sum(study.patients for study in studies))} historical patients count"
    return studies_in_words(len(studies)) + (" counts" if len(studies) == 1 else " count")


def _worth(kind: MetaModel, belief: Belief) -> tuple[str, str]:
    """The amount in words, and its method: ELIR, wherever that exists.

    For a comparison, one unit of data is as precise as the average in these studies.
    """
    studies, scale = kind.listed(0, len(kind.analysis.data)), kind.plain.scale
    prior, counted = resolve(belief, kind.plain).distribution, all(s.patients for s in studies)
    units = sum(study.patients for study in studies) if counted else len(studies)
    variance = units / sum(study.se**-2 for study in studies if not study.silent)
    if scale is UNIT:
        worth = elir(prior, UNIT)
    else:
        worth = elir(
            prior if scale is REAL else change_of_variable(prior, scale, REAL), REAL, variance
        )
    noun = "" if counted else "average studies"
    if worth is not None and worth > 0:
        return amount_in_words(worth, noun, about=True), BY_ELIR
    if scale is UNIT:  # as the prior editor will
        worth, method = BinomialEss().worth(*cast(Any, prior.moments())), BY_MOMENTS
    else:
        worth, method = variance / max(centre_and_spread(prior, scale)[1] ** 2, 1e-30), BY_WIDTH
    return amount_in_words(worth, noun, about=True), method


def _destinations(kind: MetaModel, prior: Prior, project: Project) -> dict[str, Project]:
    """The project with the prior in each place where it could go. `prior` has one belief."""
    found = {}
    for index, title, analysis, parameter in _places(kind, project):
        target = kinds.kind_of(analysis)
        base = analysis.priors[analysis.view.prior_among(analysis.priors)]
        beliefs = building.prior_about(target, base, parameter, prior.beliefs[""]).beliefs
        others = analysis.priors if index < len(project.analyses) else ()
        changed = with_prior_added(
            replace(analysis, priors=others), replace(prior, beliefs=beliefs)
        )
        # A prior on one arm leaves the comparison as the question.
        shown = parameter if target.quantities[parameter].contrast else ""
        view = View(prior=len(others), parameter=parameter, quantity=shown)
        changed = replace(changed, view=view)
        try:
            check(kinds.kind_of(changed), analysis)
        except InputError:  # it has no room for another prior
            continue
        found[title] = Project(paths.put(project.analyses, (index,), changed), index)
    return found


def _places(kind: MetaModel, project: Project) -> Iterator[tuple[int, str, Analysis, str]]:
    """Each with its index in the project, its name in a menu, and the parameter.

    New analyses come first, so that a stray Enter changes none that she already has.
    """
    study, parameter = _new_study(kind)
    if kind.analysis.measure == "proportion":
        trial = replace(TwoProportions.new(), title="New trial", event_is=_event_is(kind))
        yield len(project.analyses), "A New Two-Arm Trial, for Its Controls", trial, "control"
        yield len(project.analyses), "A New Analysis of One Group", study, parameter
    else:
        yield len(project.analyses), "A New Analysis", study, parameter
    ranks = {"control": 0, parameter: 1, "treatment": 3}  # history is seldom of the treated
    yield from sorted(_existing(kind, project), key=lambda place: ranks.get(place[-1], 2))


def _existing(kind: MetaModel, project: Project) -> Iterator[tuple[int, str, Analysis, str]]:
    titles = [analysis.title for analysis in project.analyses]
    for index, analysis in enumerate(project.analyses):
        target = kinds.kind_of(analysis)
        names = dict.fromkeys(name for names in target.belief_sets() for name in names)
        for name in names if type(target) is not type(kind) else ():
            if kind.plain.measures_as(quantity := target.quantities[name]):
                title = analysis.title or "Analysis"
                title += f" ({index + 1})" * (titles.count(analysis.title) > 1)  # as on its tab
                yield index, f"{title}: {quantity.label}", analysis, name


def _event_is(kind: MetaModel) -> Any:
    return {"better": "good", "worse": "bad"}.get(kind.analysis.higher_is, "unstated")


def _new_study(kind: MetaModel) -> tuple[Analysis, str]:
    """An empty analysis of a study like these, and its name for the measure."""
    old, title, event_is = kind.analysis, "New study", _event_is(kind)
    if old.measure == "proportion":
        return replace(Proportion.new(), title=title, event_is=event_is), "proportion"
    names = {key: getattr(old, key) for key in ("treatment_name", "control_name", "outcome")}
    if kind.forms[0] == "counts":
        parameter = "risk_difference" if kind.of_risks else old.measure
        return replace(TwoProportions.new(), title=title, event_is=event_is, **names), parameter
    report = Effect(Effect.new()).with_field(("measure",), kind.reports.analysis.measure)
    unit = kind.plain.unit.suffix.strip()
    return replace(report, title=title, higher_is=old.higher_is, unit=unit, **names), "effect"
