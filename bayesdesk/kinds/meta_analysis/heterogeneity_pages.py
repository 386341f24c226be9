"""How far the studies differ, and whether they differ at all."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.pages.density_plot import Layer, axis_for, extent, sketch, tail_read_out
from bayesdesk.analysis.pages.update import threshold_rules
from bayesdesk.analysis.quantity import chance_of
from bayesdesk.analysis.scene import Scene, column_for, is_exact, rounding_for
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Page, Table
from bayesdesk.kinds.meta_analysis.model import MetaModel
from bayesdesk.kinds.meta_analysis.question import spread_in_words
from bayesdesk.kinds.meta_analysis.wording import is_common
from bayesdesk.language.units import (
    PERCENT,
    PLAIN,
    capitalised,
    p_value,
    probabilities,
)
from bayesdesk.output.json import summary_json
from bayesdesk.stats.distributions.distribution import Distribution, point
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT


def spread_page(kind: MetaModel, scene: Scene) -> Page:
    scene = scene.about("tau")
    before, after, quantity = scene.prior.summary("tau", 0), scene.after, scene.quantity
    if after is None:
        return Page(
            text="There is no answer yet. A flat prior on heterogeneity needs more studies."
        )
    if is_exact(after):
        fixed = f"This prior fixes the heterogeneity at {quantity.unit.exact(after.median)}."
        return Page(text=f"{fixed} {spread_in_words(kind.plain, after.median)}")
    layers = [Layer("prior", "Prior", before.distribution)] if before else []
    if scene.has_data:
        layers.append(Layer("posterior", "After the data", after.distribution, scene.pieces(after)))
    pieces = [(0.0, 0.0), extent(after.distribution, quantity)]
    if before and not scene.view.zoom:
        pieces.append((0.0, min(before.quartiles[1], 4 * pieces[1][1])))
    axis = axis_for(quantity, pieces)
    read_out = tail_read_out(after.distribution, quantity, axis, layers[-1].label)
    rules = threshold_rules(scene, "tau")
    figure = sketch("Prior and posterior for the heterogeneity", axis, layers, rules, (), read_out)
    write, overall = rounding_for(after, quantity, 1), scene.about("effect").after
    centre = overall.median if overall and scene.has_data else None
    text = (
        f"Tau is about {write(after.median)} ({scene.level} interval "
        f"{scene.interval(after, write, brief=True)}). "
        + spread_in_words(kind.plain, after.median, centre)
    )
    scale = {REAL: "", UNIT: ", as log odds"}.get(kind.plain.scale, ", as logarithms")
    note = f"Tau is the SD of the studies' true values{scale}."
    if (pooled := kind.pooled(scene.stop)) and pooled.p_value is not None:
        note += (
            f" Classically, by a normal approximation, tau is {write(pooled.tau)} and I² is "
            f"{pooled.i_squared:.0%} (Cochran's Q, {p_value(pooled.p_value)})."
        )
    return Page(figure, text, note=note)


@dataclass(frozen=True, eq=False)
class _Rivalry:
    """A common effect against random effects. Each pair is in that order."""

    log_bayes_factor: float  # for the common effect
    chances: list[float]
    effects: list[Summary]  # and then their average
    borrowed: bool  # her own prior has a common effect, so the usual one stands for the other


def _rivalry(kind: MetaModel, scene: Scene) -> _Rivalry | None:
    beliefs, before = scene.prior.beliefs, scene.prior.summary("tau", 0)
    if before is None or not kind.studies(0, scene.stop) or scene.after is None:
        return None
    random, borrowed = scene.prior.after(scene.stop), is_common(before)
    if borrowed:
        usual = resolve(kind.presets()[0].beliefs["tau"], kind.quantities["tau"]).distribution
        random = kind.update({**beliefs, "tau": usual}, scene.stop)
    common = kind.update({**beliefs, "tau": point(POSITIVE, 0.0)}, scene.stop)
    first, second = common.distribution("effect"), random.distribution("effect")
    if first is None or second is None:
        return None
    factor, chance = common.log_evidence - random.log_evidence, kind.analysis.common_chance
    odds = factor + math.log(chance / (1 - chance))
    logs = -np.logaddexp(0, [-odds, odds])
    each: list[Distribution] = [first, second, Mixture(kind.plain.scale, (first, second), logs)]
    effects = [Summary(effect, kind.analysis.level, kind.marks("effect")) for effect in each]
    return _Rivalry(factor, np.exp(logs).tolist(), effects, borrowed)


def common_page(kind: MetaModel, scene: Scene) -> Page:
    scene = scene.about("effect")
    found = _rivalry(kind, scene)
    if found is None:
        return Page(
            text="To weigh a common effect against random effects needs an answer, and a prior on "
            "heterogeneity that is not flat without end."
        )
    rows, claims = [], scene.claims[:1]
    names, chances = ("Common", "Random", "Average"), found.chances
    writes, weights = column_for(found.effects, scene.quantity), [*probabilities(list(chances)), ""]
    beyond = [probabilities([chance_of(c, effect) for effect in found.effects]) for c in claims]
    for row, (effect, write) in enumerate(zip(found.effects, writes, strict=True)):
        estimate = f"{write.short(effect.median)} ({scene.interval(effect, write, brief=True)})"
        rows.append((names[row], weights[row], estimate, *(column[row] for column in beyond)))
    size = abs(found.log_bayes_factor)
    times = (
        "over a million" if size > math.log(1e6) else PLAIN.number(float(f"{math.exp(size):.2g}"))
    )
    better, worse = ("a common effect", "random effects")[
        :: 1 if found.log_bayes_factor > 0 else -1
    ]
    text = (
        "A common effect and random effects predicted the data about equally well."
        if times == "1"
        else f"{capitalised(better)} predicted the data {times} times as well as {worse}: that is "
        "the Bayes factor."
    )
    note = (
        "The average weighs each model by its probability. A wider prior on heterogeneity "
        "favours the common effect."
    )
    if found.borrowed:
        note += f" Random effects use the prior “{kind.presets()[0].name}”."
    help = "The probability of a common effect, before the data."
    field = Field(("common_chance",), "Common, beforehand", "number", help, PERCENT)
    headings = (
        "Effects",
        "Probability",
        f"Overall ({scene.level})",
        *(capitalised(c.caption) for c in claims),
    )
    return Page(text=text, table=Table(headings, tuple(rows), chosen=2), note=note, fields=(field,))


def as_json(kind: MetaModel, scene: Scene) -> dict[str, Any]:
    studies, found, without = kind.studies(0, scene.stop), _rivalry(kind, scene), []
    if len(studies) > 1 and scene.after:
        quantiles = kind.leaving_out(scene.prior.beliefs, scene.stop).quantiles.tolist()
        without = [
            {"row": study.row + 1, "median": median, "interval": [low, high]}
            for study, (low, median, high) in zip(studies, quantiles, strict=True)
        ]
    count = len(kind.thresholds("effect"))
    return {
        "leave_one_out": without,
        "common_effect": found
        and {"log_bayes_factor": found.log_bayes_factor, "probability": found.chances[0]}
        | {
            key: summary_json(effect, count)
            for key, effect in zip(("common", "random", "average"), found.effects, strict=True)
        },
    }
