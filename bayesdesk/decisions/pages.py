"""The Decide pages: the actions and their gains, and what more information is worth."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.pages.density_plot import axis_for, extent
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Button, Page, Table
from bayesdesk.decisions import table as decision_table
from bayesdesk.decisions.expected_gain import choice_under, value_of_more
from bayesdesk.figures.axes import number_axis
from bayesdesk.figures.figure import Area, Curve, Figure, Label, Rule
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PLAIN, Unit, a_or_an, probabilities, probability
from bayesdesk.project import paths
from bayesdesk.project.values import Decision
from bayesdesk.stats.expected_utility import DecisionProblem

_NO_MEAN = "Straight-line gains need a mean, and {} has none here. Use regions, or more data."


def _invitation(scene: Scene) -> Page:
    marks = [end for claim in scene.claims for end in claim.ends]
    cut = float(f"{marks[0] if marks else scene.after.median if scene.after else 0.5:.3g}")
    first = decision_table.first_decision(
        scene.name, scene.quantity, 0.0 if abs(cut) < 1e-300 else cut
    )
    return Page(
        text=(
            "List what you could do, and what each would gain or lose depending on "
            f"{scene.quantity.phrase}. BayesDesk works out which has the greatest expected gain, "
            "and what knowing more would be worth."
        ),
        buttons=(Button("Set up a decision", lambda analysis: replace(analysis, decision=first)),),
    )


def actions_page(scene: Scene) -> Page:
    decision = scene.analysis.decision
    if decision is None:
        return _invitation(scene)
    quantity, choice = (
        scene.kind.quantities[decision.quantity],
        choice_under(scene.prior, scene.stop),
    )
    usable = choice if choice and not np.isnan(choice.expected).any() else None
    help = (
        "Where the gains change, such as 40; 60. Leave it empty for gains that follow a straight "
        "line."
    )
    if effects := quantity.effects:
        example = "0.8; 1" if quantity.unit.shows_ratio else f"5 {effects.directions[0]}; 0"
        help = help.replace("40; 60", example)
    borders = quantity.field(
        ("decision", "cuts"),
        "Split at",
        help,
        form="numbers",
        optional=True,
        placeholder="none: straight lines",
    )
    buttons = [Button("Clear", lambda analysis: replace(analysis, decision=None))]
    if decision.cuts:
        buttons.insert(0, Button("Linear", lambda a: decision_table.with_cuts(a, ())))
    if len(decision.actions) > 2:
        last = "decision", "actions", len(decision.actions) - 1
        buttons.insert(0, Button("Remove last", lambda analysis: paths.put(analysis, last, None)))
    if len(decision.actions) < decision_table.MAX_ACTIONS:
        buttons.insert(0, Button("Add action", decision_table.with_action_added))
    text = _NO_MEAN.format(quantity.phrase) if choice else "There is no answer yet to decide with."
    return Page(
        text=choice_in_words(usable, decision, quantity) if usable else text,
        table=_table(decision, quantity, usable),
        fields=(borders,),
        buttons=tuple(buttons),
        note=f"A loss is negative. The columns are values of {quantity.phrase}.",
        hint="Type over the names and gains, in any one unit.",
    )


def _regions(quantity: Quantity, cuts: tuple[float, ...]) -> list[str]:
    """The names of the regions: "At least 5 fewer", "5 fewer to 0", "0 or above"."""
    unit, up = quantity.unit, decision_table.ties_go_up(quantity)
    ends = [unit.number(cut) + unit.symbol for cut in cuts]
    sides = [None if unit.shows_ratio else quantity.side_of(cut) for cut in cuts]
    for index, side in enumerate(sides):
        if quantity.effects and side is not None:
            ends[index] = f"{unit.number(abs(cuts[index]))} {quantity.effects.directions[side]}"

    def outer(end: str, own: int | None, side: int) -> str:
        holds_cut = up == side
        if own is None:
            forms = ("Above {}", "{} or above") if side else ("Below {}", "Up to {}")
            return forms[holds_cut].format(end)
        leads = ("Over", "At least") if own == side else ("Under", "At most")
        return f"{leads[holds_cut]} {end}"

    between = (f"{low} to {high}" for low, high in pairwise(ends))
    return [outer(ends[0], sides[0], 0), *between, outer(ends[-1], sides[-1], 1)]


def _table(decision: Decision, quantity: Quantity, choice: DecisionProblem | None) -> Table:
    unit = quantity.unit
    columns: list[tuple[str, tuple[Any, ...], Unit]]
    if decision.cuts:
        names = _regions(quantity, decision.cuts)
        columns = [(name, ("gains", i), PLAIN) for i, name in enumerate(names)]
    else:
        step, size = f"1{unit.symbol}", 1 / unit.factor
        if unit.link:  # the line is straight in the logarithm
            step, size = "doubling" if unit.shows_ratio else "doubling of the odds", math.log(2)
        columns = [
            (f"Gain at {unit.exact(0) if unit.link else 0}", ("gains", 0), PLAIN),
            (f"+ for each {step}", ("slope",), Unit(size)),
        ]
    rows, fields = [], {}
    best = choice.chance_best.tolist() if choice else []
    chances = probabilities(best, [bool(choice and not choice.flips)] * len(best))
    for row, action in enumerate(decision.actions):
        place = "decision", "actions", row
        fields[row, 0] = Field((*place, "name"), "Action", "text")
        cells = [action.name]
        for column, (name, key, cell_unit) in enumerate(columns, 1):
            fields[row, column] = Field((*place, *key), name, "number", unit=cell_unit)
            cells.append(fields[row, column].write(paths.get(action, key)))
        results = (_gain(choice.expected[row]), chances[row]) if choice else ("", "")
        rows.append((*cells, *results))
    headings = ("Action", *(name for name, _, _ in columns), "Expected gain", "Turns out best")
    return Table(headings, tuple(rows), chosen=choice.best if choice else None, fields=fields)


def _border(quantity: Quantity, value: float) -> str:
    if quantity.effects and not quantity.unit.shows_ratio:
        return quantity.in_words(float(f"{value:.3g}"))
    return quantity.unit.exact(value, 3)


def _gain(value: float) -> str:
    # First to the digits that are accurate, so that the noise of an integral does not settle a tie.
    return PLAIN.number(float(f"{value:.6g}") if abs(value) > 1e-12 else 0, 3)


def _added(value: float, choice: DecisionProblem) -> str:
    return "next to nothing" if value < 1e-4 * np.ptp(choice.expected) else _gain(value)


def choice_in_words(choice: DecisionProblem, decision: Decision, quantity: Quantity) -> str:
    names = [f"“{action.name}”" for action in decision.actions]
    if np.ptp(choice.expected) == 0:
        return "With these gains, no action is expected to do better than another."
    wrong = a_or_an(probability(choice.chance_wrong, choice.chance_wrong == 0 and not choice.flips))
    text = (
        f"With these gains, {names[choice.best]} has the greatest expected gain, with {wrong} "
        "chance that another turns out better."
    )
    flip = choice.chance_that_flips()
    if flip is not None:
        now = choice.chance_of_last_region
        cut = decision.cuts[0]
        where = f"{'at or above' if choice.ties_go_up else 'above'} {quantity.unit.exact(cut)}"
        if (side := quantity.side_of(cut)) is not None:
            where = quantity.threshold_in_words(cut)
            now, flip = (now, flip) if side else (1 - now, 1 - flip)
        chances = probabilities([now, flip])
        return (
            f"{text} The chance that it is {where} is {chances[0]}; the choice would flip if that "
            f"{'fell' if flip < now else 'rose'} to {chances[1]}."
        )
    flips = [f"from {names[a]} to {names[b]} at {_border(quantity, x)}" for x, a, b in choice.flips]
    return (
        f"{text} As {quantity.phrase} rises, the best flips {', and '.join(flips)}."
        if flips
        else text
    )


def information_page(scene: Scene) -> Page:
    decision, choice = scene.analysis.decision, choice_under(scene.prior, scene.stop)
    if decision is None:
        return _invitation(scene)
    quantity = scene.kind.quantities[decision.quantity]
    if choice is None or np.isnan(choice.expected).any():
        return Page(text=_NO_MEAN.format(quantity.phrase) if choice else "There is no answer yet.")
    counted = scene.kind.size_label.lower()
    help = "The size of a further study, to be run before deciding."
    more = Field(
        ("decision", "more"),
        "Further study",
        "number",
        help,
        Unit(suffix=f" {counted}"),
        optional=True,
    )
    text = (
        f"Knowing {quantity.phrase} exactly would add {_added(choice.evpi, choice)} "
        "to the "
        "expected gain. No study can be worth more."
    )
    note = ""
    if decision.more is not None:
        value = value_of_more(scene.result, choice, scene.stop)
        if value is None:
            note = "The value of a further study needs some data, to say how precise it would be."
        else:
            text += (
                f" {PLAIN.number(decision.more)} more {counted} would add "
                f"{_added(value[0], choice)}."
            )
            note = (
                ""
                if value[1]
                else (
                    "The further study is taken as a normal estimate, as precise for its size as "
                    "the data so far."
                )
            )
    rows = []
    for prior in scene.result.priors:
        each = choice_under(prior, scene.stop)
        if each and not np.isnan(each.expected).any():
            rows.append((prior.prior.name, decision.actions[each.best].name))
    table = Table(("Prior", "Best action"), tuple(rows)) if len(rows) > 1 else None
    return Page(_figure(choice, decision, quantity), text, table, note=note, fields=(more,))


def _figure(choice: DecisionProblem, decision: Decision, quantity: Quantity) -> Figure:
    x_axis = axis_for(
        quantity, [extent(choice.belief, quantity), *((cut, cut) for cut in decision.cuts)]
    )
    even = x_axis.value(np.linspace(1e-6, 1 - 1e-6, 161))
    either_side = np.nextafter(choice.cuts, np.array([[-np.inf], [np.inf]]))
    x = np.sort(np.append(even, either_side))
    gains = choice.gains(x)
    margin = (np.ptp(gains) or 1) / 6
    y_axis = number_axis("Gain", gains.min() - margin, gains.max() + margin, PLAIN, ticks=6)
    curves, labels = [], []
    for index, (action, y) in enumerate(zip(decision.actions, gains, strict=True)):
        curves.append(Curve("posterior" if index == choice.best else "neutral", x, y))
        others = np.delete(gains, index, axis=0).max(axis=0)
        spots = (y - others >= (y - others).max() - 1e-9 * margin).nonzero()[0]
        at = spots[len(spots) // 2]
        labels.append(Label(curves[-1].role, shortened(action.name), x[at], y[at]))
    areas = []
    if curve := choice.belief.split()[1]:  # the posterior, along the bottom
        density = np.nan_to_num(curve.density(even) * (even if x_axis.log else 1), posinf=0)
        height = y_axis.value(0.6 * np.minimum(density / (np.quantile(density, 0.99) or 1), 1))
        outline = (
            np.concatenate([even[:1], even, even[-1:]]),
            np.concatenate([[y_axis.low], height, [y_axis.low]]),
        )
        areas.append(Area("posterior", *outline, 0.14))
        labels.append(
            Label(
                "neutral",
                "Posterior",
                even[density.argmax()],
                y_axis.value(0.02),
                faint=True,
            )
        )
    rules = tuple(
        Rule(at, f"Flips at {quantity.unit.number(at, 3)}{quantity.unit.symbol}")
        for at, _, _ in choice.flips
    )
    return Figure(
        "The gain of each action", x_axis, y_axis, tuple(areas), tuple(curves), tuple(labels), rules
    )
