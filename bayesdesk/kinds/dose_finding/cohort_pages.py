"""The course of the trial: each patient at their dose, and the answer after each cohort."""

from dataclasses import replace

import numpy as np

from bayesdesk.analysis.pages.timeline import Timeline
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page
from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.figure import Curve, Figure, Rule
from bayesdesk.kinds.dose_finding.marks import Patients, Percentages, dose_axis
from bayesdesk.kinds.dose_finding.model import analysis_of, fit_of
from bayesdesk.language.units import PLAIN, counted

_KEY = "Filled: a toxicity. The line is what the CRM's rule said after each cohort."
_WAITING = "Each patient will be shown here at their dose, as the cohorts come in."
_MOST_COLUMNS = 60  # cohorts, the latest


def _counting_axis(label: str, low: int, high: int, margin: float) -> Axis:
    ticks = number_axis(label, low, high, PLAIN, (low, high), ticks=12, least_step=1).ticks
    return Axis(label, low - margin, high + margin, ticks)


def _patients_figure(scene: Scene, upto: int) -> Figure:
    """Within a row, whose order is not known, those with a toxicity come last."""
    analysis, fit = analysis_of(scene), fit_of(scene.prior, upto)
    course = fit.course
    dose, events, n = np.array(course.groups).T
    toxic = np.repeat(np.tile([False, True], len(n)), np.column_stack([n - events, events]).ravel())
    sizes = course.running[1].sum(axis=1)
    said = fit.crm.design.next_dose(fit.crm.design.along(course.cohorts))
    steps = np.append(sizes, sizes[-1] + 1).repeat(2)[1:-1] + 0.5

    def read_out(x: float) -> str:
        index = int(np.clip(sizes.searchsorted(x - 0.5), 1, len(course.cohorts)))
        cohort = course.cohorts[index - 1]
        return f"Cohort {index}: {cohort.events} of {cohort.n} at {analysis.name_of(cohort.dose)}"

    axis = _counting_axis("Patients, in order", 0, int(sizes[-1]), 0.5)
    return Figure(
        "Each patient at their dose",
        replace(axis, high=axis.high + 1),
        replace(dose_axis(analysis, 0.6), high=max(dose.max(), said.max(), 1) + 0.6),
        curves=(Curve("posterior", steps, said.repeat(2) * 1.0, faint=True),),
        read_out=read_out,
        more_marks=(Patients(np.arange(1.0, len(toxic) + 1), dose.repeat(n), toxic),),
        ink=scene.ink,
    )


def timeline(scene: Scene) -> Timeline:
    if not scene.kind.totals(0, scene.result.rows)[0]:
        return Timeline(None, _WAITING)
    figure, positions = _patients_figure(scene, scene.result.rows), scene.kind.running[:, 0] + 0.5
    ticks = (0, "0 patients"), *figure.x_axis.ticks[1:]
    rules = () if scene.moment is None else (Rule(float(positions[scene.moment]), strong=True),)
    x_axis, y_axis = replace(figure.x_axis, ticks=ticks), replace(figure.y_axis, label="Dose")
    figure = replace(figure, x_axis=x_axis, y_axis=y_axis, rules=rules)
    return Timeline(figure, "", positions)


def patients_page(scene: Scene) -> Page:
    if not scene.has_data:
        return Page(text=_WAITING)
    fit = fit_of(scene.prior, scene.stop)
    course, figure = fit.course, _patients_figure(scene, scene.stop)
    patients, cohorts = (
        counted(int(course.n.sum()), "patient"),
        counted(len(course.cohorts), "cohort"),
    )
    text = f"Of {patients} in {cohorts}, {course.events.sum() or 'none'} had a toxicity."
    figure = replace(figure, key=_KEY, y_axis=dose_axis(analysis_of(scene), 0.6))
    return Page(figure, text, of_patients=True)


def cohorts_page(scene: Scene) -> Page:
    fit = fit_of(scene.prior, scene.stop)
    first = max(len(fit.course.cohorts) - _MOST_COLUMNS, 0)
    counts = [each[first:] for each in fit.course.running]
    axis = _counting_axis("After cohort", first, max(len(fit.course.cohorts), 1), 0.5)
    ticks = tuple((x - first, text) for x, text in axis.ticks)
    axis = Axis(axis.label, -0.5, len(counts[0]) - 0.5, ticks)
    one, *others = (
        Figure(
            "The risk at each dose after each cohort, and its probabilities",
            axis,
            dose_axis(analysis_of(scene), 0.5),
            key=f"{title} (%)",
            more_marks=(Percentages(find(*counts)),),
        )
        for title, find in (
            ("Risk of toxicity", fit.model.plug_in),
            ("Probability above the target", fit.model.above_target),
            ("Probability nearest the target", fit.model.nearest),
        )
    )
    note = "Cohort 0 is the prior."
    hint = "Move along the timeline to see any cohort's figures in full, under Answer."
    return Page(one, note=note, hint=hint, more_figures=tuple(others), of_patients=True)
