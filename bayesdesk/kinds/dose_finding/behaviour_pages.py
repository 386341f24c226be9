"""How the designs behave under a true curve: their operating characteristics."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.pages import Listed, Pages
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Button, Page, Table
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Curve, Figure, Handle
from bayesdesk.kinds.dose_finding.editing import truth_of
from bayesdesk.kinds.dose_finding.marks import Bars, Series, dose_axis, percent_axis, target_rule
from bayesdesk.kinds.dose_finding.model import DESIGNS, analysis_of, behaviours
from bayesdesk.kinds.dose_finding.stored import MOST_TRUTHS, DoseAnalysis
from bayesdesk.language.units import PERCENT, capitalised, count, counted, listed, probability
from bayesdesk.progress import share
from bayesdesk.project import paths
from bayesdesk.stats.models.dose_finding.designs import NONE
from bayesdesk.stats.models.dose_finding.operating import (
    MOST_STATES,
    SIMULATED,
    Estimate,
    Operating,
    right_dose,
)

_INKS = "posterior", "dark", "edge"  # only the CRM rests on her prior


def operating(scene: Scene, truth: tuple[float, ...]) -> dict[str, Operating]:
    """The CRM takes nearly all the time."""
    stages = zip(behaviours(scene.prior).items(), (0, 0.85, 0.99), (0.85, 0.99, 1), strict=True)
    return {
        key: each.under(truth, share(scene.progress, start, stop))
        for (key, each), start, stop in stages
    }


def pages(scene: Scene) -> Pages:
    found = {}
    for index in range(max(len(analysis_of(scene).truths), 1)):
        title = f"Behaviour, truth {index + 1}" if index else "Behaviour"
        found[_key(index)] = Listed(
            title, partial(_page, scene, index), "check", bool(index), on_slides=True
        )
    return found | {"behaviour/all": Listed("Dose by dose", partial(_table_page, scene), "check")}


def _key(index: int) -> str:
    return f"behaviour/{index + 1}"


def _with_truth_added(index: int, analysis: DoseAnalysis) -> DoseAnalysis:
    truth = truth_of(analysis, index)
    truths = *(analysis.truths or (truth,)), truth
    return replace(analysis, truths=truths, view=replace(analysis.view, page=_key(len(truths) - 1)))


def _percent(value: float, error: float) -> str:
    return probability(value) + f" ± {100 * error:.1f}" * bool(error >= 0.0005)


def _patients(estimate: Estimate) -> str:
    return f"{estimate.mean:.1f}" + f" ± {estimate.error:.2f}" * bool(estimate.error >= 0.005)


def _how_found(scene: Scene, found: dict[str, Operating]) -> str:
    analysis = analysis_of(scene)
    plan = f"{counted(analysis.cohorts, 'cohort')} of {analysis.cohort_size}"
    text = f"The CRM and BOIN run for {plan}, and the 3+3 until it stops."
    if simulated := [DESIGNS[key] for key, each in found.items() if each.simulated]:
        return (
            f"{text} {listed(simulated)}: over {count(MOST_STATES)} states, so {count(SIMULATED)} "
            "trials were simulated; ± is one standard error."
        )
    return f"{text} Exact: every possible trial is counted."


def _summary_column(found: Operating, right: int) -> Iterator[str]:
    chances = found.selected.mean
    for chance in (chances[right + 1], chances[right + 2 :].sum(), chances[0]):
        error = np.sqrt(max(chance * (1 - chance), 0) / found.simulated) if found.simulated else 0
        yield _percent(chance, error)
    yield from map(_patients, (found.size, found.overdosed, found.toxicities))


def _page(scene: Scene, index: int) -> Page:
    analysis, truth = analysis_of(scene), truth_of(analysis_of(scene), index)
    found, right = operating(scene, truth), right_dose(truth, analysis.target)
    shares = [probability(each.selected.mean[right + 1]) for each in found.values()]
    lead = "If these were the true risks, every dose would be too toxic. The CRM selects none"
    if right != NONE:
        name = analysis.name_of(right)
        lead = f"If these were the true risks, {name} would be right. The CRM selects it"
    text = f"{lead} in {shares[0]} of trials, BOIN in {shares[1]} and the 3+3 in {shares[2]}."
    labels = {
        "Selects correctly": "The dose nearest the target; or none, if all are too toxic.",
        "Selects too high": "It selects a dose above the right one.",
        "Selects none": "It stops and selects none.",
        "Patients": "The mean number treated in a trial.",
        "Overdosed": "The mean number treated above the right dose.",
        "Toxicities": "The mean number with a toxicity.",
    }
    columns = (_summary_column(each, right) for each in found.values())
    rows = tuple(zip(labels, *columns, strict=True))
    help = "The risk at each dose, from the lowest, that you suppose to be true."
    shown = "; ".join(map(PERCENT.number, truth))
    field = Field(
        ("truths", index), "Truth", "numbers", help, PERCENT, optional=True, placeholder=shown
    )
    buttons = [Button("Add a truth", partial(_with_truth_added, index))]
    buttons *= len(analysis.truths) < MOST_TRUTHS
    if len(analysis.truths) > 1:
        buttons.append(Button("Remove", lambda each: paths.put(each, ("truths", index), None)))
    return Page(
        _truth_figure(analysis, truth, index),
        text,
        Table(("", *DESIGNS.values()), rows, tuple(labels.values())),
        note=_how_found(scene, found),
        hint="Drag the rings.",
        fields=(field,),
        buttons=tuple(buttons),
        more_figures=(_selection_figure(analysis, found),),
    )


def _truth_figure(analysis: DoseAnalysis, truth: tuple[float, ...], index: int) -> Figure:
    help = "Drag the true risk at this dose"
    return Figure(
        "A supposed true risk at each dose, and how often each design then selects each",
        dose_axis(analysis),
        percent_axis("True risk"),
        curves=(Curve("neutral", np.arange(len(truth)), np.array(truth), dots=True, ink="text"),),
        rules=(target_rule(analysis),),
        handles=tuple(
            Handle(f"truths/{index}/{dose}", dose, help, risk, "text", upright=True)
            for dose, risk in enumerate(truth)
        ),
    )


def _selection_figure(analysis: DoseAnalysis, found: dict[str, Operating]) -> Figure:
    doses, chances = dose_axis(analysis), (each.selected.mean for each in found.values())
    series = tuple(map(Series, DESIGNS.values(), _INKS, chances))
    axis = percent_axis("Selected in")

    def read_out(x: float) -> str:
        place = min(max(round(x) + 1, 0), len(analysis.doses))
        return ", ".join(f"{each.name} {probability(each.heights[place])}" for each in series)

    return Figure(
        "How often each design selects each dose",
        Axis(doses.label, -1.6, doses.high + 0.2, ((-1.0, "none"), *doses.ticks)),
        Axis(axis.label, 0, 1.14, axis.ticks),  # with room for the legend
        read_out=read_out,
        more_marks=(Bars(series, -1),),
    )


def _table_page(scene: Scene) -> Page:
    analysis, rows = analysis_of(scene), list[tuple[str, ...]]()
    for index in range(max(len(analysis.truths), 1)):
        truth = truth_of(analysis, index)
        found, right = operating(scene, truth), right_dose(truth, analysis.target)
        for dose in (*range(len(truth)), NONE):
            name = "No dose" if dose == NONE else capitalised(analysis.name_of(dose))
            risk = "" if dose == NONE else PERCENT.exact(truth[dose], 3)
            chances = (_percent(*(x[dose + 1] for x in each.selected)) for each in found.values())
            sizes = (
                _patients(Estimate(*(x[dose] for x in each.patients))) * (dose != NONE)
                for each in found.values()
            )
            first = str(index + 1) * (dose == 0)
            rows.append((first, name + " (right)" * (dose == right), risk, *chances, *sizes))
    headings = [f"{name} {what}" for what in ("selects", "treats") for name in DESIGNS.values()]
    note = "How often each design selects each dose, and the mean number of patients treated there."
    table = Table(("Truth", "Dose", "True risk", *headings), tuple(rows))
    return Page(table=table, note=f"{note} {_how_found(scene, found)}")
