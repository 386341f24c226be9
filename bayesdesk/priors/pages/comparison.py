"""The priors' curves on one plot, and their Bayes factors."""

import math

import numpy as np

from bayesdesk.analysis.pages.density_plot import Layer, sketch, tail_read_out
from bayesdesk.analysis.pages.update import shared_axis, threshold_rules
from bayesdesk.analysis.quantity import chance_of
from bayesdesk.analysis.scene import Scene, rounding_for
from bayesdesk.analysis.wording import lies
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Page, Table
from bayesdesk.figures.palettes import prior_ink
from bayesdesk.language import units
from bayesdesk.language.grammar import about
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PERCENT, PLAIN, a_or_an, capitalised, probability
from bayesdesk.priors.bayes_factors import rivals


def rivals_page(scene: Scene) -> Page:
    found = rivals(scene.result, scene.stop)
    if found is None and sum(prior.is_proper for prior in scene.result.priors) > 1:
        return Page(
            text="There is no Bayes factor: the priors need weights above 0, and how well each "
            "predicted the data must be found reliably."
        )
    if found is None:
        return Page(
            text=(
                "Add another prior, such as a point null, to weigh it against this one."
                if len(scene.result.priors) == 1
                else "Two priors with a range are needed: one that is flat without end has no "
                "Bayes factor."
            )
        )
    priors, first = scene.analysis.priors, int(np.isfinite(found.log_evidence).argmax())
    rows, fields = [], {}
    for index, prior in enumerate(priors):
        if index not in found.entered:
            rows.append((prior.name, "", "", "none: improper", ""))
            continue
        i = found.entered.index(index)
        factor = found.log_evidence[i] - found.log_evidence[first]
        after = probability(math.exp(found.log_after[i]), bool(np.isinf(found.log_after[i])))
        rows.append(
            (
                prior.name,
                PLAIN.number(prior.weight),
                PERCENT.exact(found.before[i], 3),
                _factor(factor),
                after,
            )
        )
        fields[index, 1] = Field(
            ("priors", index, "weight"), "Weight", "number", "Its share beforehand."
        )
    headings = "Prior", "Weight", "Before", "Bayes factor", "After the data"
    reference = priors[found.entered[first]].name
    note = (
        f"A Bayes factor says how many times better a prior predicted the data than “{reference}” "
        "did. It is hard on a very wide prior, which spreads its bets."
    )
    text = ""
    if average := found.average(scene.name):
        write = rounding_for(average, scene.quantity)
        text = (
            f"Averaged over these priors, {scene.quantity.phrase} is "
            f"{about(write(average.median))}, "
            f"with {scene.held_by_interval(average)} probability that it "
            f"{lies(scene, average, write)}."
        )
        for claim in scene.claims[:1]:
            chance = a_or_an(probability(chance_of(claim, average)))
            text += f" {capitalised(f'there is {chance} probability that {claim.words}')}."
    table = Table(headings, tuple(rows), chosen=scene.index, fields=fields)
    return Page(text=text, table=table, note=note, hint="Type in a weight to change it.")


def _factor(log: float) -> str:
    if log == -math.inf:
        return "0"
    if abs(log) < 13:
        return PLAIN.number(float(f"{math.exp(log):.3g}"))
    exponent, fraction = divmod(log / math.log(10), 1)
    return f"{10**fraction:.1f}e{exponent:.0f}"


def conclusions_table(scene: Scene) -> Table:
    rows = []
    for prior in scene.result.priors:
        name, after = prior.prior.name, prior.summary(scene.name, scene.stop)
        if after is None:
            rows.append((name, "no answer", *[""] * (1 + len(scene.claims))))
            continue
        write = rounding_for(after, scene.quantity)
        chances = [scene.chance(claim, prior) for claim in scene.claims]
        rows.append(
            (name, write.short(after.median), scene.interval(after, write, brief=True), *chances)
        )
    captions = (units.capitalised(claim.caption) for claim in scene.claims)
    return Table(
        ("Prior", "Median", f"{scene.level} interval", *captions), tuple(rows), chosen=scene.index
    )


def compare_page(scene: Scene) -> Page:
    layers, crowded = [], len(scene.result.priors) > 2
    for index, prior in enumerate(scene.result.priors):
        name, faint, ink = shortened(prior.prior.name), prior is not scene.prior, prior_ink(index)
        if before := prior.summary(scene.name, 0):
            layers.append(Layer("prior", name, before.distribution, faint=faint, ink=ink))
        if scene.has_data and (after := prior.summary(scene.name, scene.stop)):
            layers.append(
                Layer(
                    "posterior",
                    "" if faint and crowded else f"{name} + data",
                    after.distribution,
                    faint=faint,
                    ink=ink,
                )
            )
    note = f"Each row is the answer under that prior. The intervals are {scene.interval_name}."
    hint = ""
    if len(scene.result.priors) == 1:
        note = ""
        hint = "Add a second prior, such as a sceptic's, to see how much the answer depends on it."
    figure = None
    if layers:
        layers.sort(key=lambda layer: not layer.faint)
        axis, chosen = scene.held or shared_axis(scene, layers, []), scene.after
        whose = shortened(scene.prior.prior.name)
        read_out = (
            tail_read_out(chosen.distribution, scene.quantity, axis, whose) if chosen else None
        )
        description = f"Every prior and its posterior for {scene.quantity.phrase}"
        figure = sketch(description, axis, layers, threshold_rules(scene, scene.name), (), read_out)
    return Page(figure, table=conclusions_table(scene), note=note, hint=hint)
