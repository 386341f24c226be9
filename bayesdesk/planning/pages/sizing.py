"""The pages that look for a plan: its size, and its thresholds."""

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page, Table
from bayesdesk.errors import InputError
from bayesdesk.figures.axes import number_axis
from bayesdesk.figures.figure import Curve, Figure, Label, Rule
from bayesdesk.language.grammar import is_one
from bayesdesk.language.units import PERCENT, PLAIN, Unit, capitalised
from bayesdesk.planning.editing import resized
from bayesdesk.planning.pages import words
from bayesdesk.planning.pages.controls import button
from bayesdesk.planning.pages.error_rates import chance_axis
from bayesdesk.planning.planned import Planned
from bayesdesk.planning.sample_size import SampleSize, sample_size
from bayesdesk.planning.threshold_search import Performance, best_thresholds, performance, simon_for
from bayesdesk.planning.validation import check_plan
from bayesdesk.progress import share
from bayesdesk.project.plan import Sizing, total
from bayesdesk.stats.sequential.simon import MOST_PATIENTS, SimonDesign


def _width_unit(planned: Planned) -> Unit:
    unit = planned.kind.quantities[planned.plan.success[0].quantity].unit
    return Unit(suffix="-fold") if unit.ratio else unit


def size_page(scene: Scene, planned: Planned) -> Page:
    sizing = planned.plan.sizing
    if sizing is None:
        return Page(
            text="Find the size that gives the power, assurance or precision that you want."
        )
    found = sample_size(planned, scene.result, scene.progress)

    def size(index: int) -> str:
        return words.size_in_words(planned, found.plans[index].sizes)

    def value(index: int) -> str:
        if sizing.aim == "width":
            width = _width_unit(planned).exact(found.values[index], 3)
            return f"a {scene.level} interval {width} wide"
        whose = sizing.design_prior or planned.prior.prior.name
        where = words.at_hoped(planned) if sizing.aim == "power" else f"under “{whose}”"
        return f"{words.rate(found.values[index])} {sizing.aim} {where}"

    figure = _size_figure(planned, sizing, found)
    note = "The curve judges each size by its final analysis alone."
    if sizing.aim == "width":
        note = f"The interval, with equal tails, is that of a result {words.at_hoped(planned)}."
    if not found.is_every_size:
        note += " The curve joins a selection of sizes."
    if found.first is None:
        text = f"No size will do. The largest that can be planned is {size(-1)}"
        return Page(
            figure,
            text + (f", with {value(-1)}." if np.isfinite(found.values[-1]) else "."),
            note=note,
            warns=True,
        )
    first, steady = found.first, found.first if found.steady is None else found.steady
    text = f"{size(first)} give{'s' * is_one(size(first))} {value(first)}"
    rate = found.false_positives[first]
    text += f", with a false-positive rate of {words.rate(rate)}." if np.isfinite(rate) else "."
    if steady != first:
        text += f" Some larger sizes fall short again, until {size(steady)}."
    n = found.plans[first].n
    if sizing.aim == "power":
        text += _with_looks(scene, Planned(planned.prior, resized(planned.plan, n, True)))
    use = button("Use this size", lambda plan: resized(plan, n, scale_looks=True))
    return Page(figure, text, note=note, buttons=(use,) if n != planned.plan.n else ())


def _with_looks(scene: Scene, planned: Planned) -> str:
    """What the plan that Use this size would make really gives."""
    plan = planned.plan
    if not (plan.looks and (plan.futility or plan.efficacy or plan.toxicity)):
        return ""
    try:
        check_plan(plan, planned.kind)
        found = performance(planned, share(scene.progress, 1, 1))
    except InputError:  # the looks do not suit that size
        return ""
    power, rate = words.rate(found.power), words.rate(found.false_positive)
    size = words.size_in_words(planned, plan.sizes, False)
    return f" With your looks, {size} give {power} power and {rate} false positives."


def _size_figure(planned: Planned, sizing: Sizing, found: SampleSize) -> Figure:
    known = np.isfinite(found.values)
    x, y = np.array([total(plan.n) for plan in found.plans])[known], found.values[known]
    label = capitalised(planned.trial.noun) + ", in both groups" * bool(planned.plan.sizes[1])
    x_axis = number_axis(
        label, 0, total(found.plans[-1].n), PLAIN, ticks=7, least_step=int(planned.trial.whole)
    )
    curves, labels = [Curve("posterior", x, y)], []
    if sizing.aim == "width":
        wanted = sizing.width or 0.0
        y_axis = number_axis(
            "Width", 0, max(2.5 * wanted, 1.5 * min(y, default=0)), _width_unit(planned), ticks=5
        )
    else:
        wanted, y_axis = sizing.chance, chance_axis("Chance of success")
        curves.append(Curve("neutral", x, found.false_positives))
        labels.append(Label("posterior", sizing.aim.title(), x[-1], y[-1], "left"))
        labels.append(
            Label("neutral", "False positives", x[-1], found.false_positives[-3:].max(), "left")
        )
    rules = [Rule(wanted, upright=False)]
    if found.first is not None:
        n = total(found.plans[found.first].n)
        rules.append(Rule(n, words.amount(n)))

    def read_out(at: float) -> str:
        i = int(np.abs(x - at).argmin())
        value = _width_unit(planned).exact(y[i], 3) if sizing.aim == "width" else words.rate(y[i])
        return f"{words.amount(x[i])}: {value}"

    marks = (), tuple(curves), tuple(labels), tuple(rules), ()
    where = "each size" if found.is_every_size else "a selection of sizes"
    return Figure(
        f"The {sizing.aim} at {where}", x_axis, y_axis, *marks, read_out if len(x) else None
    )


def search_page(scene: Scene, planned: Planned) -> Page:
    wanted, plan = planned.plan.search, planned.plan
    if wanted is None:
        return Page(
            text=(
                "Search for the success and futility thresholds that keep false positives within a "
                "limit, and keep the power, at the smallest expected size."
            )
        )
    now = performance(planned, share(scene.progress, 0, 0.05))
    best, simon = scene.kind.kept(
        ("search", planned.key),
        lambda: (
            best_thresholds(planned, share(scene.progress, 0.05, 0.8)),
            simon_for(planned, share(scene.progress, 0.8, 1)),
        ),
    )
    columns = {"Yours": _bayesian(planned, now)}
    columns |= {"Best": _bayesian(planned, best)} if best else {}
    limit, power = PERCENT.exact(wanted.false_positive), PERCENT.exact(wanted.power)
    lead = "Best keeps your size and looks, with" if best else "The limits are"
    note = (
        f"{lead} false positives ≤ {limit} and power ≥ {power} "
        f"{words.at_hoped(planned)}. Stops early and mean size are at the null."
    )
    if simon:
        columns |= {
            "Simon": _simon(planned, simon[0]),
            "Minimax": _simon(planned, simon[1]),
        }
        note += " The last two are Simon's designs."
    elif planned.trial.likelihood == "binomial" and not planned.trial.arms:
        note += f" No Simon design of up to {MOST_PATIENTS} patients meets these limits."
    names = (
        "Success",
        "Futility",
        "False positives",
        "Power",
        "Stops early",
        "Mean size",
        "Largest size",
    )
    table = Table(("", *columns), tuple(zip(names, *columns.values(), strict=True)))
    if best is None:
        size = words.size_in_words(planned, plan.sizes)
        text = (
            f"With {size}, no thresholds meet both limits. Make the trial larger, or ease a limit."
        )
        return Page(text=text, table=table, note=note, warns=True)
    chosen = best.plan
    if chosen == plan:
        return Page(
            text="Your plan has the best thresholds that were found.", table=table, note=note
        )
    use = button(
        "Use the best", lambda p: replace(p, success=chosen.success, futility=chosen.futility)
    )
    return Page(table=table, note=note, buttons=(use,))


def _rates(found: Performance | SimonDesign) -> tuple[str, ...]:
    chances = found.false_positive, found.power, found.early_stop
    return *map(words.rate, chances), f"{found.expected_n:,.1f}"


def _bayesian(planned: Planned, found: Performance) -> tuple[str, ...]:
    plan, rule = found.plan, found.plan.futility
    stop = f"≤ {PERCENT.exact(getattr(rule, rule.by))}" if rule and plan.looks else "–"
    bar = f"> {PERCENT.exact(plan.success[0].probability)}"
    return bar, stop, *_rates(found), words.amount(total(plan.n))


def _simon(planned: Planned, design: SimonDesign) -> tuple[str, ...]:
    if planned.rises:
        rules = f"≥ {design.r + 1} of {design.n}", f"≤ {design.r1} of {design.n1}"
    else:
        rules = (
            f"≤ {design.n - design.r - 1} of {design.n}",
            f"≥ {design.n1 - design.r1} of {design.n1}",
        )
    return *rules, *_rates(design), str(design.n)
