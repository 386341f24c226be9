"""A work-up drawn: as Fagan's nomogram, and step by step."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from bayesdesk.analysis.pages.density_plot import Layer, axis_for, extent, sketch
from bayesdesk.analysis.pages.timeline import prior_lines, with_line_ends
from bayesdesk.analysis.pages.update import threshold_rules
from bayesdesk.bedside.figures_given import dragged_to
from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.figure import Area, Curve, Figure, Label, Note, Rule
from bayesdesk.figures.nomogram import FaganScales
from bayesdesk.kinds.diagnostic.patient import (
    SIGNS,
    Patient,
    in_brief,
    interval_of,
    step_name,
    written,
)
from bayesdesk.kinds.diagnostic.stored import PRE_TEST
from bayesdesk.kinds.diagnostic.work_up import Step, WorkUp
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PERCENT
from bayesdesk.stats.numerics.scales import UNIT

_ACROSS = np.array([0.0, 1.0])
_SCALES = ((0.0, "Before"), (0.5, "Likelihood ratio"), (1.0, "After"))
_MOST_NAMED = 5  # steps


def _reach(patient: Patient) -> float:
    """The log odds at the ends of the scales: those of 99.9%, unless she starts further out."""
    start = abs(float(UNIT.to_z(patient.steps[0].medians[0]))) if patient.steps else 0
    return math.log(10 ** min(max(3, math.ceil(start / math.log(10) - 1e-9)), 6) - 1)


def nomogram(patient: Patient) -> Figure:
    """A line for each result, from the probability before it; dashed ones for the next test."""
    reach, steps, ink = _reach(patient), patient.steps, patient.scene.ink
    areas, curves, labels, notes = list[Area](), list[Curve](), list[Label](), list[Note]()

    def height(risk: Any) -> Any:
        return np.clip(UNIT.to_z(np.asarray(risk, dtype=float)), -reach, reach)

    def join(before: Step, after: Step, name: str, role: Any, faint: bool) -> None:
        for start, end in dict.fromkeys((before.medians[i], after.medians[i]) for i in (0, -1)):
            y = height([start, end]) * [-1, 1]
            curves.append(Curve(role, _ACROSS, y, faint, dots=not faint))
        middle = float(height(after.medians).mean())
        notes.append(Note(middle, (in_brief(after), name), ink, role == "posterior" and not faint))

    for number, (before, after) in enumerate(pairwise(steps), 2):
        assert after.finding is not None
        name = f"({after.finding.sign.replace('-', '−')}) {shortened(after.finding.test.name, 11)}"
        join(before, after, name, "posterior", number < len(steps))
        if number == len(steps):
            y = np.append(-height(before.reach), height(after.reach))
            areas.append(Area("posterior", _ACROSS.repeat(2), y, 0.13))
    del notes[:-_MOST_NAMED]
    for _, outcomes in patient.pending[:1]:
        for outcome, sign in zip(outcomes, "+−", strict=True):
            join(steps[-1], outcome, f"if next is {sign}", "prior", False)
    if steps:
        start = -height(steps[0].medians)
        curves.append(Curve("posterior", _ACROSS[:1], start, dots=True))
        labels.append(Label("posterior", written(steps[0]), 0.02, float(start[0]), "right"))
    for name, value in patient.thresholds.items():
        level = float(height(value))
        curves.append(Curve("neutral", np.array([0.86, 1.0]), np.full(2, level)))
        notes.append(Note(level, (PERCENT.exact(value), f"to {name.removesuffix('ing')}")))
    return Figure(
        "Fagan's nomogram: each line runs from the probability before a result to that after it",
        Axis("", -0.2, 1.14, _SCALES, named=True),
        Axis("Probability", -1.06 * reach, 1.06 * reach),
        tuple(areas),
        tuple(curves),
        tuple(labels),
        line_notes=tuple(notes),
        more_marks=(FaganScales(reach),),
    )


def dragged(patient: Patient, analysis: Any, x: float, y: float) -> Any:
    """The left scale sets the probability before testing, and the right the nearest threshold."""
    y = float(np.clip(y, -_reach(patient), _reach(patient)))
    if x < 0.5:
        before = patient.steps[0].summaries[0] if patient.steps else None
        return msgspec.structs.replace(analysis, pre_test=dragged_to(UNIT.to_x(-y), before))
    given = [key for key in ("test_threshold", "treat_threshold") if getattr(analysis, key)]
    if not given:
        return {}
    key = min(given, key=lambda key: abs(UNIT.to_z(getattr(analysis, key)) - y))
    return msgspec.structs.replace(analysis, **{key: dragged_to(UNIT.to_x(y), None)})


def before_and_after(patient: Patient) -> Figure:
    """The distribution of her probability before testing, and now."""
    scene, before, now = patient.scene, patient.steps[0].summaries[0], patient.steps[-1].summaries
    names = (
        ("If repeats add nothing", "If they are independent") if now[1:] else ("After the results",)
    )
    layers = [Layer("prior", "Before testing", before.distribution)] + [
        Layer("posterior", name, each.distribution, scene.pieces(each))
        for name, each in zip(names, now, strict=True)
    ]
    rules = threshold_rules(scene, scene.name) + [
        Rule(value, f"Threshold for {name}", grip=f"{name.removesuffix('ing')}_threshold/")
        for name, value in patient.thresholds.items()
    ]
    pieces = [extent(layer.distribution, PRE_TEST) for layer in layers]
    hers = replace(PRE_TEST, phrase="your patient's probability")
    axis = scene.held or axis_for(hers, pieces + [(rule.value, rule.value) for rule in rules])
    return sketch("Your patient's probability, before testing and after", axis, layers, rules)


def step_by_step(patient: Patient, labelled: bool) -> Figure:
    """Her probability after each result under every prior, and a fork for the next test."""
    scene, steps = patient.scene, patient.steps
    x, names = np.arange(len(steps), dtype=float), [step_name(each.finding, 14) for each in steps]
    others = (WorkUp(patient.analysis, each.after(scene.stop)) for each in scene.result.priors)
    each_prior = [(other.steps + [Step(None, ())] * len(x))[: len(x)] for other in others]
    values = [np.array([(s.medians or [np.nan])[0] for s in own]) for own in each_prior]
    low, high = np.array([each.reach for each in steps]).T
    areas = [Area("posterior", np.append(x, x[::-1]), np.append(low, high[::-1]), 0.14)]
    curves = prior_lines(scene, x, values)
    if len(steps[-1].summaries) > 1:  # the other extreme of the repeats
        curves.insert(
            0, Curve("posterior", x, np.array([s.medians[-1] for s in steps]), True, dots=True)
        )
    if len(steps) == 1:  # one step has no band, so its interval is a line
        curves.insert(0, Curve("posterior", np.zeros(2), np.append(low, high)))
    points = [(at, step) for at, step in zip(x.tolist(), steps, strict=True)]
    notes = []
    for test, outcomes in patient.pending[:1]:
        names.append(f"Next: {shortened(test.name, 12)}")
        for outcome, word in zip(outcomes, SIGNS.values(), strict=True):
            fork = x[-1] + _ACROSS
            for i in (0, -1)[: len(outcome.summaries)]:
                ends = np.array([steps[-1].medians[i], outcome.medians[i]])
                curves.insert(0, Curve("prior", fork, ends, bool(i), dots=True))
            curves.append(Curve("posterior", fork[[1, 1]], np.array(outcome.reach), faint=True))
            notes.append(
                Note(float(np.mean(outcome.medians)), (in_brief(outcome), f"if {word}"), scene.ink)
            )
    top = max(
        [
            *np.nanmax(values, axis=1),
            *(c.y.max() for c in curves if len(c.y)),
            *high,
            *patient.thresholds.values(),
        ]
    )
    y_axis = number_axis(
        "Probability" if labelled else "Your patient",
        0,
        top,
        PERCENT,
        (0, 1),
        ticks=5 if labelled else 2,
    )
    last = max(len(names) - 1, 1)

    def read_out(at: float) -> str:
        step = steps[min(max(round(at), 0), len(steps) - 1)]
        span = interval_of(scene, step)
        return f"{step_name(step.finding)}: {written(step)}" + f" ({span})" * bool(span)

    figure = Figure(
        "Your patient's probability after each result",
        Axis("", -0.04 * last, 1.03 * last, tuple(enumerate(names)), named=True),
        replace(y_axis, low=-0.05 * y_axis.high, high=1.06 * y_axis.high),
        tuple(areas),
        tuple(curves),
        tuple(
            Label("posterior", in_brief(step), at, max(step.medians))
            for at, step in points[: None if notes else -1]
            if labelled and len(points) <= 2 * _MOST_NAMED
        ),
        tuple(
            Rule(value, f"Threshold for {name}" * labelled, upright=False)
            for name, value in patient.thresholds.items()
        ),
        read_out=read_out,
        ink=scene.ink,
    )
    if notes:
        return replace(figure, line_notes=tuple(notes))
    return with_line_ends(figure, scene, values, [in_brief(own[-1]) for own in each_prior])
