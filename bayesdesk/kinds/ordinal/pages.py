"""An ordered outcome's own pages: the whole scale, each cut, and 100 patients."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from bayesdesk.analysis.needed_to_treat import number_needed_to_treat
from bayesdesk.analysis.pages import Listed, Pages
from bayesdesk.analysis.pages.forest import Estimate, Lines, written
from bayesdesk.analysis.pages.update import handles_of, neutral_rule
from bayesdesk.analysis.scene import Scene, rounding_for
from bayesdesk.blocks.page import Page, Table
from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.figure import Figure, Handle, Heading, Mark, Note
from bayesdesk.kinds.common import missing_outcomes
from bayesdesk.kinds.common.comparison import ARMS
from bayesdesk.kinds.ordinal import wording
from bayesdesk.kinds.ordinal.bars import HALF, Ruler, StackedBars
from bayesdesk.kinds.ordinal.fitting import FittedOrdinal, OrdinalPosterior
from bayesdesk.kinds.ordinal.question import CUT_GRIP
from bayesdesk.kinds.two_proportions.icon_arrays import hundred_patients
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PERCENT, capitalised, count, p_value
from bayesdesk.stats.classical import wald_interval
from bayesdesk.stats.numerics.arrays import Array

_NO_ANSWER = Page(text="There is no answer yet.")
_APART = 1.25  # rows, from one group of bars to the next
_RULER = 1.35  # the height of the prior, above the key
_RATIOS = Axis("", 1 / 8, 8, tuple((x, f"{x:g}") for x in (0.2, 0.5, 1, 1.5, 2, 3, 5)), log=True)


def pages(kind: FittedOrdinal, scene: Scene) -> Pages:
    found = {
        "levels": Listed("The whole scale", partial(levels_page, kind, scene)),
        "people": Listed("100 patients", partial(people_page, kind, scene), "patients"),
        "cuts": Listed("Each cut", partial(cuts_page, kind, scene), "check"),
    }
    table, missing = kind.model(0, scene.stop).table, kind.totals(0, scene.stop)[1:3]
    return found | missing_outcomes.ordered(scene, table, missing)


def _expected(kind: FittedOrdinal, scene: Scene) -> Array | None:
    posterior = scene.prior.after(scene.stop)
    assert isinstance(posterior, OrdinalPosterior)
    return posterior.expected_shares(kind.analysis.good)


def _percent(share: float) -> str:
    return f"{share:.0%}" if share == 0 or share > 0.005 else "<1%"


def levels_page(kind: FittedOrdinal, scene: Scene) -> Page:
    model, good, scale = kind.model(0, scene.stop), kind.analysis.good, kind.scale
    pairs = {}
    if scene.has_data:
        pairs["observed"] = model.table / np.maximum(model.table.sum(axis=1, keepdims=True), 1)
    if (model.has_both_arms or not scene.has_data) and (
        shares := _expected(kind, scene)
    ) is not None:
        pairs["estimated" if scene.has_data else "by the prior"] = shares
    names = tuple(map(capitalised, scale.levels))
    marks: list[Mark] = [
        StackedBars(np.full((1, kind.size), 1 / kind.size), (0,), good, (names,), True)
    ]
    ticks, notes = [(0.0, f"{scale.short or 'Level'}, best to worst")], [Note(0, ("",))]
    for name, shares in pairs.items():
        heights = ticks[-1][0] - _APART, ticks[-1][0] - _APART - 1
        texts = tuple(tuple(map(_percent, row)) for row in shares.tolist())
        marks.append(StackedBars(shares, heights, good, texts))
        for arm, y, row in zip(ARMS, heights, shares, strict=True):
            ticks.append((y, f"{shortened(kind.arm_title(arm), 20)}, {name}"))
            notes.append(Note(y, (f"{row[:good].sum():.1%}" if row.any() else "–",)))
    handles = [Handle(CUT_GRIP, good / kind.size, "Drag the cut for a good outcome", -HALF)]
    top = 0.5
    if scene.hurried and (ratio := scene.about("odds_ratio").after):  # on paper nothing is dragged
        top = _RULER + 0.55
        marks.append(Ruler(_RATIOS, _RULER, ratio.interval, "after the data" * scene.has_data))
        ticks.insert(0, (_RULER, "Your prior's odds ratio"))
        notes.insert(0, Note(_RULER, ("",)))
        handles += [
            replace(each, x=min(max(_RATIOS.fraction(each.x), 0.01), 0.99), y=_RULER, axis=_RATIOS)
            for each in handles_of(scene.part)
        ]
    figure = Figure(
        f"The share of each group at each level, {' and '.join(pairs)}",
        number_axis("Share of patients", 0, 1, PERCENT, ticks=5),
        Axis("", ticks[-1][0] - 0.6, top, tuple(ticks)),
        handles=tuple(handles),
        line_notes=tuple(notes),
        headings=(Heading("Good"),),
        more_marks=tuple(marks),
    )
    ends = (scale.span(k, k + 1) for k in (0, kind.size - 1))
    note = "From {} to {}. ".format(*ends) * bool(scale.meanings)
    note += "Good outcomes are left of the bold line."
    return Page(figure, note=note, hint="Drag its dot, or your prior.")


def people_page(kind: FittedOrdinal, scene: Scene) -> Page:
    shares, difference = _expected(kind, scene), scene.about("good_difference")
    if shares is None or difference.after is None or wording.waiting_for(kind, scene):
        return _NO_ANSWER
    risks = shares[:, : kind.analysis.good].sum(axis=1).tolist()
    icon_arrays = tuple(
        hundred_patients(kind.arm_name(arm), risk, f"reach {kind.good_levels}")
        for arm, risk in zip(ARMS, risks, strict=True)
    )
    rows = []
    for name, label in (("good_difference", "More good per 100"), ("superiority", "Does better")):
        summary = scene.about(name).after
        assert summary is not None
        write = rounding_for(summary, kind.quantities[name])
        rows.append((label, write.short(summary.median), scene.interval(summary, write, True)))
    help = "", "The chance that a treated patient does better than a control. A tie counts as half."
    table = Table(("", "Median", f"{scene.level} interval"), tuple(rows), help)
    text = number_needed_to_treat(difference.after, "better", scene.level)
    doubt = "These rest on one odds ratio, which does not describe the data. See each cut instead."
    is_doubted = bool(wording.unlike_cuts(kind, scene.stop))
    return Page(
        text=f"{doubt} {text}" if is_doubted else text,
        table=table,
        icon_arrays=icon_arrays,
        warns=is_doubted,
    )


def cuts_page(kind: FittedOrdinal, scene: Scene) -> Page:
    """The odds ratio of a level or better, at each cut, beside the common one."""
    scene = scene.about("odds_ratio")
    model, common, quantity = kind.model(0, scene.stop), scene.after, scene.quantity
    ratios = model.cut_ratios
    if common is None or not len(ratios.cuts):
        return Page(text="The odds ratio at each cut of the scale will be drawn here.")
    own: dict[int, Estimate] = {}
    for cut, log, variance in zip(
        ratios.cuts.tolist(), ratios.logs, ratios.covariance.diagonal(), strict=True
    ):
        low, high = wald_interval(log, math.sqrt(variance), scene.analysis.level)
        own[cut] = math.exp(log), (math.exp(low), math.exp(high))
    measure = replace(quantity, phrase="the odds ratio")
    lines = Lines(measure, [common.interval, *(e[1] for e in own.values())], neutral_rule(scene))
    for cut, estimate in own.items():
        seen = (
            f"{count(arm[:cut].sum())} ({_percent(arm[:cut].sum() / arm.sum())})"
            for arm in model.table
        )
        lines.start(capitalised(kind.scale.span(0, cut)), *seen, written(quantity, estimate))
        lines.interval("data", estimate)
    pooled = common.median, common.interval
    lines.start("All cuts, with the prior", "", "", written(quantity, pooled))
    lines.interval("posterior", pooled)
    lines.shade(common.interval, -0.3, lines.y - 0.7)
    lines.stress()
    headings = [Heading(shortened(kind.arm_title(arm), 14), looks=("muted",)) for arm in ARMS]
    figure = lines.figure(
        "The odds ratio at each cut", *headings, Heading("Odds ratio", f"{scene.level} interval")
    )
    text, p = wording.at_each_end(kind, scene.stop), ratios.most_unlike()[2]
    test = f" The two that differ most have {p_value(p)}, allowing for every pair." * (len(own) > 1)
    note = f"Each cut splits the scale in two, and shows the data alone.{test}"
    alike = "The cuts are as alike as chance would leave them, though few patients can hide a lot."
    alike = "The cuts differ, but too little to change the story." if p < 0.05 else alike
    return Page(figure, text or alike * (len(own) > 1), note=note, warns=bool(text))
