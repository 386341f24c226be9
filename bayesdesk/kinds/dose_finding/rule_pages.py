"""What each design says next, what could follow, and BOIN's table for a protocol."""

from collections.abc import Iterator

import numpy as np

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page, Table
from bayesdesk.kinds.dose_finding import wording
from bayesdesk.kinds.dose_finding.model import DESIGNS, Course, Standing, analysis_of, fit_of
from bayesdesk.language.units import PERCENT, capitalised
from bayesdesk.stats.models.dose_finding.designs import NONE, Boin, ThreePlusThree, Trials

_ARROWS = {1: "↑ ", 0: "", -1: "↓ "}
_SAFETY = (
    "No design skips a dose, returns to one that has proved too toxic, or selects one that was "
    "never tried, and each stops if the lowest is too toxic. The CRM never rises straight after a "
    "cohort at or above the target; BOIN weighs all the patients at the dose."
)


def designs_page(scene: Scene) -> Page:
    fit = fit_of(scene.prior, scene.stop)
    rows = tuple(
        (
            DESIGNS[key],
            capitalised(wording.says(fit, standing)) if standing else "Does not apply",
            wording.reason(fit, key),
        )
        for key, standing in fit.standings.items()
    )
    table = Table(("Design", "Its rule says", "Why"), rows)
    return Page(text=wording.NOT_ADVICE, table=table, note=_SAFETY)


def _each_result(standing: Standing, trials: Trials, dose: int, size: int) -> Trials:
    """One trial, after each result of a further cohort."""
    copies = trials.take(np.zeros(size + 1, int))
    return standing.design.treated(copies, np.full(size + 1, dose), np.arange(size + 1), size)


def _pathways(course: Course, standing: Standing) -> Iterator[list[str]]:
    """For each result of the next cohort: the dose that follows, and the dose after that."""
    design, size, name_of = standing.design, course.analysis.cohort_size, course.analysis.name_of
    to_come = np.inf if isinstance(design, ThreePlusThree) else course.to_come

    def outcomes(trials: Trials, treated: int) -> list[tuple[int, str]]:
        found = design.next_dose(trials) if treated < to_come else np.full(size + 1, NONE)
        said = []
        for dose, last in zip(found.tolist(), design.selected(trials).tolist(), strict=True):
            arrow = _ARROWS[np.sign(dose - trials.dose[0])]
            ending = "stop" if last == NONE else f"select {name_of(last)}"
            said.append((dose, ending if dose == NONE else arrow + name_of(dose)))
        return said

    first = _each_result(standing, standing.trial, standing.next, size)
    for events, (dose, words) in enumerate(outcomes(first, size)):
        further = [""] * (size + 1)
        if dose != NONE:
            second = _each_result(standing, first.take(slice(events, events + 1)), dose, size)
            further = [each for _, each in outcomes(second, 2 * size)]
        yield [f"{events} of {size}", words, *further]


def pathways_page(scene: Scene) -> Page:
    fit, size = fit_of(scene.prior, scene.stop), analysis_of(scene).cohort_size
    course, rows, absent = fit.course, [], []
    for key, standing in fit.standings.items():
        is_three = key == "three_plus_three"
        if standing is None or (is_three and (size != 3 or (course.n % 3).any())):
            absent.append("The 3+3 is shown only for whole cohorts of three, on its own path.")
        elif fit.has_ended(standing):
            absent.append(f"{DESIGNS[key]} has ended.")
        else:
            lead = f"{DESIGNS[key]}, at {analysis_of(scene).name_of(standing.next)}"
            rows += [(lead * (not k), *row) for k, row in enumerate(_pathways(course, standing))]
    if not rows:
        more = " To look further, plan more cohorts under Question." * course.is_complete
        return Page(text=f"No design has a next cohort.{more}")
    headings = (
        "Next cohort",
        "If toxicities",
        "It says",
        *(f"Then {k} of {size}" for k in range(size + 1)),
    )
    text = "Every result of the next two cohorts, and what each design's rule would then say."
    note = "Read along a row: the next cohort's result, the dose that follows, and then the dose "
    note += "after each result of the cohort after that."
    return Page(text=text, table=Table(headings, tuple(rows)), note=" ".join([note, *absent]))


def boin_page(scene: Scene) -> Page:
    analysis, size = analysis_of(scene), analysis_of(scene).cohort_size
    boin, rows = Boin(len(analysis.doses), analysis.target), []
    for n in range(size, analysis.cohorts * size + 1, size):
        events = np.arange(n + 1)
        moves, closes = boin.move(events, np.array(n)), boin.closes(events, np.array(n))
        parts = (events[(moves == move) & ~closes] for move in (1, 0, -1))
        rows.append((str(n), *map(_span, (*parts, events[closes]))))
    up, down = (PERCENT.exact(each, 3) for each in boin.boundaries)
    text = (
        f"For a target of {PERCENT.exact(analysis.target)}, BOIN goes up if the share with a "
        f"toxicity at the current dose is at most {up}, and down if it is at least {down}."
    )
    headings = "Patients at the dose", "Go up", "Stay", "Go down", "Go down, and close it"
    note = "Each cell is a number of toxicities. Closing a dose closes all above it."
    return Page(text=text, table=Table(headings, tuple(rows)), note=note)


def _span(counts: np.ndarray) -> str:
    return "–".join(map(str, dict.fromkeys(counts[[0, -1]].tolist()))) if len(counts) else "–"
