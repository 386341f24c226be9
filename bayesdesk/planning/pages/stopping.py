"""The tables that say, look by look, which results stop the trial."""

from itertools import groupby

import numpy as np

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page, Table
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PERCENT, PLAIN, capitalised, probability
from bayesdesk.planning.monitoring import Monitor
from bayesdesk.planning.pages import words
from bayesdesk.planning.pages.error_rates import rates_in_words
from bayesdesk.planning.planned import Planned
from bayesdesk.progress import Progress
from bayesdesk.stats.sequential.design import Boundary, Seen
from bayesdesk.stats.sequential.normal.models import BorrowingModel

Line = tuple[str, ...]


def _merged(lines: list[Line], column: int) -> list[Line]:
    """Neighbours that differ only in this column, whose numbers are consecutive, as one line."""

    def key(numbered: tuple[int, Line]) -> tuple[object, ...]:
        index, line = numbered
        cell = line[column]
        return int(cell) - index if cell.isdigit() else cell, line[:column], line[column + 1 :]

    merged = []
    for _, group in groupby(enumerate(lines), key):
        (_, first), *rest = group
        span = f"{first[column]}–{rest[-1][1][column]}" if rest else first[column]
        merged.append((*first[:column], span, *first[column + 1 :]))
    return merged


def _stage_names(planned: Planned) -> list[str]:
    names = [words.size_in_words(planned, sizes, noun=False) for sizes in planned.rules.stages]
    return [*names[:-1], f"{names[-1]} (the end)"]


def _cells(planned: Planned, boundary: Boundary) -> Line:
    return tuple(
        words.ranges_in_words(planned, ranges, boundary.possible) or "–"
        for ranges in (boundary.futile, boundary.success)
    )


def _by_controls(planned: Planned, progress: Progress) -> list[Line]:
    lines, stages = [], planned.design.boundaries(progress)
    for name, each, sizes in zip(_stage_names(planned), stages, planned.rules.stages, strict=True):
        if (
            planned.trial.likelihood != "binomial"
        ):  # list as far as any true rate in view could reach
            likely = planned.highest * sizes[1]
            each = each[: int(likely + 3 * likely**0.5) + 1]
        lines += _merged([(name, str(k), *_cells(planned, b)) for k, b in enumerate(each)], 1)
    return lines


def _by_sd(planned: Planned, progress: Progress) -> list[Line]:
    lines, names = [], _stage_names(planned)
    assumed = planned.plan.sd or 1
    shares = (0.5, 0.75, 1, 1.25, 1.5) if len(names) <= 4 else (0.75, 1, 1.25)
    for stage, name in enumerate(names):
        progress(stage / len(names))
        for sd in (assumed if share == 1 else float(f"{share * assumed:.2g}") for share in shares):
            if boundary := planned.design.boundary(stage, Seen(pooled_sd=sd), progress):
                lines.append((name, PLAIN.number(sd), *_cells(planned, boundary)))
    return lines


def stopping_page(scene: Scene, planned: Planned) -> Page:
    trial, more = planned.trial, tuple[str, ...]()
    known = " whose outcome is known" if trial.noun == "patients" else ""
    if planned.counts_controls and trial.arms:
        lines = _by_controls(planned, scene.progress)
        more = (f"Events, {shortened(trial.arms[1])}",)
    elif planned.with_unknown_sds:
        lines, more = _by_sd(planned, scene.progress), ("SD seen",)
        known += " and the SD (Monitor has the limits for any SD)"
    else:
        stages = zip(_stage_names(planned), planned.design.boundaries(scene.progress), strict=True)
        lines = [(name, *_cells(planned, boundary)) for name, [boundary] in stages]
    headings = (capitalised(trial.noun), *more, "Stop: futile", "Stop: success")
    whose = f" with {trial.arms[0]}" if trial.counts and trial.arms else ""
    note = (
        f"Find the row for the {trial.noun}{known}, and read {trial.result.phrase}{whose}. "
        "With any other result, or between looks, go on."
    )
    model = planned.with_unknown_sds
    if model and len(model.sd_beliefs) == 2 and planned.plan.sizes[1] and trial.arms:
        ratio = (planned.plan.sd_control or planned.plan.sd or 1) / (planned.plan.sd or 1)
        other = "the same" if ratio == 1 else f"{PLAIN.number(ratio, 2)} times that"
        note += f" The SD is that with {trial.arms[0]}, and with {trial.arms[1]} it is {other}."
    if mean := words.control_mean_in_words(planned):
        note += f" The limits are for {mean}, and the estimate is without the prior."
    elif isinstance(planned.model.working, BorrowingModel):
        note += " The estimate is the posterior mean, which includes the prior."
    text, warns = _summary(scene, planned)
    return Page(text=text, warns=warns, table=Table(headings, tuple(_merged(lines, 0))), note=note)


def _summary(scene: Scene, planned: Planned) -> tuple[str, bool]:
    plan = planned.plan
    if not planned.design.can_succeed():
        return words.never_succeeds(planned), True
    if not plan.looks:
        return "With no looks, the trial always runs to its end.", bool(
            plan.futility or plan.efficacy
        )
    if not (plan.futility or plan.efficacy):
        return "With neither rule, no look can stop the trial.", False
    return rates_in_words(scene, planned), False


def toxicity_page(scene: Scene, planned: Planned) -> Page:
    rule, design = planned.plan.toxicity, planned.toxicity
    if rule is None or design is None:
        return Page(
            text=(
                "A toxicity boundary stops the trial at a look if too many treated patients have "
                "come to harm. It has its own count and its own prior."
            )
        )
    names = [words.amount(size) for size, _ in design.rules.stages]
    lines: list[Line] = [
        (name, words.ranges_in_words(planned, each.success, each.possible) or "–")
        for name, [each] in zip(names, design.boundaries(scene.progress), strict=True)
    ]
    rates = sorted({rule.above / 2, rule.above, min(rule.above + 0.2, (1 + rule.above) / 2)})
    stops = design.operating_characteristics(
        np.array([[rate, 0] for rate in rates]), scene.progress
    ).success
    chances = ", ".join(
        f"{words.rate(stop)} at {PERCENT.exact(rate, 3)}"
        for rate, stop in zip(rates, stops, strict=True)
    )
    now, text = Monitor(planned, scene.progress).as_it_stood(scene.stop), ""
    if now.sizes[0] and (then := now.planned.plan.toxicity):
        text = (
            f"{now.toxicities} of {words.amount(now.sizes[0])} had toxicity: the probability of a "
            f"rate above {PERCENT.exact(then.above)} is {probability(now.toxicity_chance)}."
        )
    return Page(
        text=text + " The rule says stop." * now.is_too_toxic,
        warns=now.is_too_toxic,
        table=Table(
            ("Treated patients", "Stop if toxicity in"), tuple(dict.fromkeys(_merged(lines, 0)))
        ),
        note=f"By itself, its chance of being crossed at each true rate of toxicity: {chances}.",
    )
