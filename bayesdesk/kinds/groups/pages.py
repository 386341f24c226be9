"""The pages that have a line for each group."""

import math
from typing import Any

import numpy as np

from bayesdesk.analysis.pages.forest import Estimate, Lines, written
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Page, Table
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Curve, Figure, Heading, Note, Rule
from bayesdesk.kinds.groups import wording
from bayesdesk.kinds.groups.findings import (
    Findings,
    along_the_slider,
    exact_posterior,
    findings,
    ranking,
    tips,
)
from bayesdesk.kinds.groups.model import MANY, GroupsModel
from bayesdesk.kinds.groups.question import full_name
from bayesdesk.kinds.groups.rows import by_factor
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PERCENT, PLAIN, Unit, capitalised, count, probabilities
from bayesdesk.priors.pages.tipping_map import convinced_field
from bayesdesk.stats.distributions.hpd import Piece
from bayesdesk.stats.numerics.arrays import Array

_MOST_CURVES = 12


def waiting(kind: GroupsModel, scene: Scene) -> Page:
    if scene.has_data:
        return Page(text=f"There is no answer yet to show the {kind.noun}s against.")
    return Page(text=f"Enter one {kind.noun} to a row under Data, and each will have a line here.")


def _slider(kind: GroupsModel, scene: Scene) -> Field:
    help = (
        f"The chance, before the data, that each {kind.noun} is like the rest. The higher it is, "
        "the more they borrow from each other. It is part of the prior."
    )
    place = "priors", scene.index, "beliefs", "alike", "value"
    return Field(place, "Borrowing", "number", help, PERCENT, ends=("unrelated", "much alike"))


def _columns(kind: GroupsModel, found: Findings) -> list[tuple[Heading, Any]]:
    """The probabilities that answer her question, the one that concludes first."""
    side = capitalised(wording.comparative(kind))
    if contrast := kind.plain.contrast:
        title = "Any benefit" if kind.higher_is() else f"Below {PLAIN.number(contrast.neutral)}"
        return [(Heading(title), found.chances)]
    if kind.sort == "arms":
        margin = kind.analysis.margin
        by = f"by {kind.margin_unit.number(margin)}" if margin else ""
        beats = Heading(f"{side} than", f"control {by}".strip())
        return [
            (beats, found.chances),
            (Heading(capitalised(wording.superlative(kind))), found.beside),
        ]
    bar = wording.bar_in_words(kind, found)
    columns = [(Heading(f"{side} than", bar), found.chances)]
    if kind.sort == "baskets":
        return [*columns, (Heading("Like", "the rest"), found.alike)]
    return columns + [(Heading(f"{side} than", "typical"), found.beside)] * (bar != "typical")


def _chances(scene: Scene, found: Findings, chances: Array, shown: Any = slice(None)) -> list[str]:
    """Only at an end of the slider is a group certain to be like the rest, or not to be."""
    certain = chances is found.alike and scene.prior.beliefs["alike"].exact_value in (0, 1)
    column = chances[shown].tolist()
    return probabilities(column, [certain] * len(column), scene.levels)


def _shown(found: Findings) -> list[int]:
    """The places of all the groups; or, of very many, those that stand out most."""
    if len(found.groups) <= MANY:
        return list(range(len(found.groups)))
    return np.argsort(-np.abs(np.nan_to_num(found.chances) - 0.5))[:MANY].tolist()


def _in_words(kind: GroupsModel, estimates: list[Estimate], places: int) -> list[str]:
    if kind.plain.unit.ratio:
        return [written(kind.plain, estimate) for estimate in estimates]
    return in_a_column(kind.plain.unit, estimates, places)


def decimals(unit: Unit, estimates: list[Estimate]) -> int:
    """Those that a typical interval earns, whatever the narrowest would need."""
    width = float(np.median([high - low for _, (low, high) in estimates])) * unit.factor
    return min(max(math.ceil(-math.log10(min(max(width, 1e-20), 1e20) / 15)), 0), 14)


def in_a_column(unit: Unit, estimates: list[Estimate], places: int) -> list[str]:
    def number(value: float) -> str:
        shown = round(value * unit.factor, places) + 0.0
        for end in (end for end in unit.ends if value != end and shown == end * unit.factor):
            nearest = shown + math.copysign(10.0**-places, value - end)
            return f"{'<' if value > end else '>'}{nearest:.{places}f}"
        return f"{shown:,.{places}f}".replace("-", "−")

    joint = "–" if min(low for _, (low, _) in estimates) >= 0 else " to "
    return [
        f"{number(middle or 0)}{unit.symbol} ({number(low)}{joint}{number(high)})"
        for middle, (low, high) in estimates
    ]


def _both(kind: GroupsModel, found: Findings, shown: list[int]) -> tuple[list[Estimate], ...]:
    """Each group's own result, and its true value in the light of the others."""
    own = kind.own_results()
    shrunken: list[Estimate] = [
        (m, (low, high)) for low, m, high in found.quantiles[shown].tolist()
    ]
    return [own[found.groups[index].row] for index in shown], shrunken


def _rules(kind: GroupsModel, found: Findings) -> list[Rule]:
    if contrast := kind.plain.contrast:
        return [Rule(contrast.neutral, sides=contrast.sides)]
    if kind.sort == "arms":
        return []
    bar = wording.bar_in_words(kind, found)
    return [] if np.ptp(found.bars) else [Rule(float(found.bars[0]), capitalised(bar))]


def _spans(kind: GroupsModel, own: list[Estimate], shrunken: list[Estimate]) -> list[Piece]:
    """Every estimate and most intervals. A tiny group's may run off the axis."""
    scale = kind.plain.scale
    values = [x for x, _ in own + shrunken if x is not None]
    for estimates, share in ((own, 0.35), (shrunken, 0.1)):
        lows, highs = np.sort(np.array([ends for _, ends in estimates]), axis=0).T
        place = int(share * len(lows))
        values += [lows[place], highs[-1 - place]]
    is_drawn = np.isfinite(scale.to_z(np.array(values))) | (not kind.plain.unit.ratio)
    return [(x, x) for x in np.array(values)[is_drawn].tolist()]


def forest_page(kind: GroupsModel, scene: Scene) -> Page:
    if (found := findings(kind, scene)) is None:
        return waiting(kind, scene)
    shown, columns = _shown(found), _columns(kind, found)
    own, shrunken = _both(kind, found, shown)
    lines = Lines(kind.plain, _spans(kind, own, shrunken), _rules(kind, found))
    lines.axis = scene.held or lines.axis
    places = decimals(kind.plain.unit, shrunken)
    cells = [
        kind.kept(("written", scene.level, places, *shown), lambda: _in_words(kind, own, places)),
        _in_words(kind, shrunken, places),
        *(_chances(scene, found, chances, shown) for _, chances in columns),
    ]
    factors, factor, rows = by_factor(found.groups), "", {}
    is_marked = kind.sort != "subgroups" and len(shown) == len(found.groups)  # or most would be
    for place, index in enumerate(shown):
        group = found.groups[index]
        if group.factor != factor and len(shown) == len(found.groups):
            factor = group.factor
            test = wording.difference_test(kind, factors[factor])
            lines.rules += [Rule(lines.y - 0.5, upright=False)] * bool(place)
            lines.start(factor.upper(), test and f"interaction {test}")
        name = group.name if group.factor == factor else full_name(group.name, group.factor)
        lines.start(name, *(column[place] for column in cells))
        lines.interval("data", own[place], 0.17)
        lines.interval("posterior", shrunken[place], -0.17)
        rows[round(lines.y)] = group.quantity
        if found.chances[index] >= scene.convincing and is_marked:
            lines.stress()
    headings = Heading("Alone"), Heading("With the others", "", ("inked",))
    figure = lines.figure(
        f"{kind.plain.label} in each {kind.noun}", *headings, *(each for each, _ in columns)
    )
    note = f"Dotted: alone. Solid: with the others. {scene.level} intervals."
    if len(shown) < len(found.groups):
        note += f" These are the {len(shown)} that stand out most; a table has them all."

    def pick(_: Any, __: float, y: float) -> dict[str, Any]:
        name = rows.get(round(y))
        return {"quantity": "" if name == scene.name else name} if name else {}

    tipping = tips(kind, scene)
    text = "" if tipping is None else wording.tips_in_words(kind, found, tipping)
    hint = "Click a line for that one's own answer."
    return Page(figure, text, note=note, hint=hint, fields=(_slider(kind, scene),), pick=pick)


def table_page(kind: GroupsModel, scene: Scene) -> Page:
    if (found := findings(kind, scene)) is None:
        return waiting(kind, scene)
    own, shrunken = _both(kind, found, list(range(len(found.groups))))
    places = decimals(kind.plain.unit, shrunken)
    columns = {
        capitalised(kind.noun): [full_name(group.name, group.factor) for group in found.groups],
        "Alone": _in_words(kind, own, places),
        "With the others": _in_words(kind, shrunken, places),
    }
    alike = [(Heading("Like", "the rest"), found.alike)] * (0 < exact_posterior(scene).alike < 1)
    for heading, chances in [*_columns(kind, found), *alike]:
        title = f"{heading.title} {heading.below}".strip()
        columns[title] = _chances(scene, found, chances)
    note = (
        f"Alone has a {scene.level} confidence interval. With the others has the median and a "
        f"{scene.level} credible interval with equal tails. The rest are probabilities."
    )
    return Page(table=Table(tuple(columns), tuple(zip(*columns.values(), strict=True))), note=note)


def ranks_of(kind: GroupsModel, scene: Scene) -> dict[int, list[int]]:
    """By row: the ends and the median of each rank. 1 is the best, or else the highest."""
    posterior, tail = exact_posterior(scene), (1 - scene.analysis.level) / 2
    if ("ranks", tail) not in posterior.found:
        found: dict[int, list[int]] = {}
        for factor in posterior.fitted:
            groups, ranked = ranking(posterior, factor)
            ranks = ranked.ranks(np.array([tail, 0.5, 1 - tail]))
            ranks = ranks if kind.higher_is() == "worse" else len(groups) + 1 - ranks[:, ::-1]
            found |= zip((group.row for group in groups), ranks.tolist(), strict=True)
        posterior.found["ranks", tail] = found
    return posterior.found["ranks", tail]


def ranks_page(kind: GroupsModel, scene: Scene) -> Page:
    if (found := findings(kind, scene)) is None:
        return waiting(kind, scene)
    ranks, total = ranks_of(kind, scene), len(kind.groups_in(0, scene.stop))
    groups = [found.groups[index] for index in _shown(found)]
    lines, first = Lines(kind.plain, [(0.5, 0.6)], []), wording.superlative(kind)
    ticks = {1, total, *np.linspace(1, total, 5).round().astype(int).tolist()}
    label = f"Rank (1 is the {first})"
    lines.axis = Axis(label, 0.5, total + 0.5, tuple((t, count(t)) for t in sorted(ticks)))
    for group in sorted(groups, key=lambda group: (ranks[group.row][1], sum(ranks[group.row]))):
        low, middle, high = ranks[group.row]
        lines.start(group.name, f"{middle:,} ({low:,}–{high:,})")
        lines.interval("posterior", (middle, (low, high)))
    width = np.median([high - low + 1 for low, _, high in ranks.values()])
    text = (
        f"A typical {kind.noun} could hold any of {count(width)} of the {count(total)} places "
        f"({scene.level} interval)."
    )
    figure = lines.figure(f"The rank of each {kind.noun}", Heading("Rank", "(interval)"))
    note = "Where intervals overlap, the order is largely chance."
    note += f" These are the {MANY} that stand out most." * (len(groups) < len(found.groups))
    return Page(figure, text, note=note)


def tipping_page(kind: GroupsModel, scene: Scene) -> Page:
    """Each group's probability, all along the slider."""
    if (found := findings(kind, scene)) is None:
        return waiting(kind, scene)
    path, tipping = along_the_slider(kind, scene), tips(kind, scene)
    if path is None or tipping is None:
        return Page(
            text="Once this prior is at rest, with all the data, its borrowing is varied here."
        )
    settings, chances = np.array(list(path)), np.array([each.chances for each in path.values()])
    tipped = [found.groups.index(tip.group) for tip in tipping if tip.conclusion != "beside"]
    order = np.argsort(-np.nan_to_num(chances, nan=-1).max(axis=0)).tolist()
    shown = [i for i in dict.fromkeys(tipped + order) if np.isfinite(chances[0, i])][:_MOST_CURVES]
    if not shown:
        return waiting(kind, scene)
    heading = _columns(kind, found)[0][0]
    ticks = tuple((p, PERCENT.exact(p)) for p in (0, 0.25, 0.5, 0.75, 1))
    hers = float(scene.prior.beliefs["alike"].exact_value or 0)
    finals = probabilities(chances[-1, shown].tolist(), (), scene.levels)
    notes = [
        Note(chances[-1, i], (final, shortened(full_name(g.name, g.factor))), chosen=i in tipped)
        for i, g, final in zip(shown, (found.groups[i] for i in shown), finals, strict=True)
    ]
    figure = Figure(
        f"Each {kind.noun}'s probability, by borrowing",
        Axis("Borrowing, from unrelated to much alike", -0.02, 1.02, ticks),
        Axis(f"{heading.title} {heading.below}".strip(), -0.03, 1.03, ticks[::2]),
        curves=tuple(Curve("posterior", settings, chances[:, i], i not in tipped) for i in shown),
        rules=(Rule(scene.convincing, upright=False), Rule(hers, "Yours", strong=True)),
        line_notes=tuple(notes),
        fewer_notes=tuple(notes[:3]),
    )
    said = (wording.tip_in_words(kind, found, tip) for tip in tipping[:MANY])
    points = [(capitalised(claim), where) for claim, where in said]
    table = Table(("Conclusion", "Convinces"), tuple(points)) if len(points) > 2 else None
    note = f"The level line is the {PERCENT.exact(scene.convincing)} that convinces."
    text, fields = (
        wording.tips_in_words(kind, found, tipping),
        (_slider(kind, scene), convinced_field(scene)),
    )
    if table:  # so many need the whole page
        return Page(text=text, table=table, fields=fields)
    return Page(figure, text, note=note, fields=fields)


def priors_page(kind: GroupsModel, scene: Scene) -> Page:
    """The probability that concludes, for each group under each prior."""
    if (found := findings(kind, scene)) is None:
        return waiting(kind, scene)
    each = [findings(kind, scene.under(index)) for index in range(len(scene.result.priors))]
    shown = _shown(found)
    chances = np.array([(f.chances if f else found.chances * np.nan)[shown] for f in each])
    columns = [probabilities(column, (), scene.levels) for column in chances.tolist()]
    names = [full_name(found.groups[i].name, found.groups[i].factor) for i in shown]
    passes = chances[[f is not None for f in each]] >= scene.convincing
    disputed = [found.groups[i] for i, p in zip(shown, passes.T, strict=True) if p.any() != p.all()]
    heading, bar = _columns(kind, found)[0][0], PERCENT.exact(scene.convincing)
    text = f"Your priors agree on which {kind.noun}s reach the {bar} that convinces."
    if disputed:
        text = f"Your priors disagree on whether the {bar} is reached by {wording.named(disputed)}."
    headings = capitalised(kind.noun), *(shortened(prior.name) for prior in scene.analysis.priors)
    table = Table(headings, tuple(zip(names, *columns, strict=True)))
    what = f"{heading.title} {heading.below}".strip().lower()
    return Page(text=text, table=table, note=f"Each figure is a probability: {what}.")
