"""Each prior in full: what it says, how it was stated, why, and when it was locked."""

import dataclasses
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.beliefs.misfit import misfit_in_words, with_parts
from bayesdesk.analysis.beliefs.resolving import FAMILY_LABELS, resolve
from bayesdesk.analysis.beliefs.sentences import is_vague
from bayesdesk.analysis.pages.density_plot import Layer, axis_for, extent, sketch
from bayesdesk.analysis.pages.update import neutral_rule
from bayesdesk.analysis.prior_terms import OwnPriors
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.result import PriorResult
from bayesdesk.analysis.scene import Scene, is_exact, rounding_for
from bayesdesk.blocks.page_to_report import pictures, sentences
from bayesdesk.blocks.report import Block, Facts, Grid
from bayesdesk.errors import InputError
from bayesdesk.figures.figure import Figure, Rule
from bayesdesk.language.units import PERCENT, PLAIN, Unit, capitalised, listed
from bayesdesk.output.answer import prior_in_words
from bayesdesk.priors.locking import lock_in_words
from bayesdesk.project.values import Belief
from bayesdesk.report.sections.checklist import own_reason
from bayesdesk.stats.distributions.fitting import FAMILIES, SIGNED_FIELDS

_IN_ITS_UNITS = ("mean", "sd", "location", "scale")
FEW_BELIEFS = 4  # a prior with more is given in brief
_MOST_PARTS = 12  # of a mixture, in a sentence


def under(scene: Scene, prior: int, parameter: str = "") -> Scene:
    return Scene(scene.result, replace(scene.view, prior=prior, parameter=parameter, part=0))


def informative(prior: PriorResult) -> list[str]:
    """The beliefs that say something."""
    return [name for name, each in prior.stated.items() if not is_vague(prior.kind, name, each)]


def prior_blocks(scene: Scene, main: PriorResult) -> list[Block]:
    """Of many beliefs, a few that she has stated herself are in full, and the rest in a table."""
    prior, quantities = scene.prior.prior, scene.kind.quantities
    names = featured = list(prior.beliefs)
    if len(names) > FEW_BELIEFS:
        names = names if scene.prior is main else differing(scene.prior, main)
        own = [name for name in names if prior.beliefs[name] != quantities[name].vague]
        own = [name for name in own if scene.prior.beliefs[name].proper]
        featured = [*dict.fromkeys([scene.name] * (scene.name in names) + own)][:3]
    own_priors, telling = scene.kind.capability(OwnPriors), informative(scene.prior)
    rows = list(own_priors.terms_in_words(prior.terms).items())
    for name in featured:
        belief = prior.beliefs[name]
        quantity = quantities[name]
        exactly = capitalised(distribution_in_words(scene.prior.resolved[name].fitted, quantity))
        stated = [_as_stated(part, quantity) for part in with_parts(belief)][:_MOST_PARTS]
        says = f"{prior_in_words(scene, name)}\n" if name in telling else ""
        rows.append((quantity.label, says + sentences(exactly, *stated)))
    for name in (name for name in names if name not in featured):
        if misfit := misfit_in_words(prior.beliefs[name], quantities[name]):
            rows.append((quantities[name].label, misfit))
    if len(names) < len(prior.beliefs):
        rows.append(("Shared beliefs", f"Any that is not given here is as in “{main.prior.name}”."))
    given = own_reason(scene.kind, prior), prior.source.strip(), lock_in_words(prior.lock)
    rows += [row for row in zip(("Reason", "Source", "Lock"), given, strict=True) if row[1]]
    for amendment in prior.lock.amendments if prior.lock else ():
        was = amendment.was
        if len(was) > FEW_BELIEFS:
            was = {name: each for name, each in was.items() if each != prior.beliefs.get(name)}
        terms = map(": ".join, own_priors.terms_in_words(amendment.terms).items())
        if before := sentences(*terms, *_as_it_was(was, quantities)):
            rows.append((f"Before {amendment.date}", before))
    # The figures of the answer have every prior's curve for the quantity on show.
    drawn = [name for name in featured if name in telling and name != scene.name]
    drawn = drawn if scene.prior is main else []
    figures = list(filter(None, (_figure(scene.about(name)) for name in drawn)))
    caption = f"The prior “{prior.name}”."
    if own_figure := own_priors.prior_figure(prior, scene.index):
        figures = [own_figure]
        caption += f" The band is its {scene.level} interval."
    elif any(figure.areas for figure in figures):
        caption += f" The darker shading is its {scene.level} interval."
    if any(_was_cut(scene.prior, name) for name in drawn):
        caption += " Values that are impossible together are cut out, so it is not quite as stated."
    blocks: list[Block] = [Facts(tuple(rows), bool(figures))]
    blocks += pictures(figures, caption, small=True)
    rest = [name for name in names if name not in featured]
    return [*blocks, _table(scene, rest, bool(featured))] if rest else blocks


def plain_priors(scene: Scene) -> list[int]:
    """The other priors that a line of a table says all about, if they are enough for a table."""
    found = [
        index
        for index, each in enumerate(scene.result.priors)
        if index != scene.index
        and len(each.stated) <= FEW_BELIEFS
        and not (each.prior.lock and each.prior.lock.amendments)
        and not any(belief.components for belief in each.stated.values())
        and not each.prior.terms
    ]
    return found if len(found) > 2 else []


def priors_table(scene: Scene, indices: list[int]) -> Grid:
    lines = []
    for each in (scene.result.priors[index] for index in indices):
        prior, said = each.prior, []
        for name in differing(each, scene.prior) or each.stated:
            quantity, belief = scene.kind.quantities[name], each.stated[name]
            said += [
                f"{quantity.label}: {distribution_in_words(each.resolved[name].fitted, quantity)}",
                _as_stated(belief, quantity),
                misfit_in_words(belief, quantity),
            ]
        source = prior.source.strip() and f"Source: {prior.source}"
        why = sentences(own_reason(scene.kind, prior), source, lock_in_words(prior.lock))
        lines.append((prior.name, sentences(*said), why or "None given."))
    note = "A belief that a prior shares with the primary one is not repeated."
    return Grid("The other priors.", ("Prior", "Distribution", "Reason"), tuple(lines), note=note)


def _table(scene: Scene, names: list[str], further: bool) -> Grid:
    prior, quantities, lines = scene.prior, scene.kind.quantities, []
    for words, group in alike(prior, names).items():
        belief, quantity, span = prior.beliefs[group[0]], quantities[group[0]], "–"
        if belief.proper and (summary := scene.kind.summarise(belief, group[0])):
            span = scene.interval(summary, rounding_for(summary, quantity), brief=True)
        labels = [quantities[name].short or quantities[name].label for name in group]
        lines.append((listed(labels, len(labels)), span, capitalised(words)))
    caption = f"The {'other ' * further}beliefs of “{prior.prior.name}”."
    return Grid(caption, ("About", f"{scene.level} interval", "Distribution"), tuple(lines))


def _was_cut(prior: PriorResult, name: str) -> bool:
    """Whether the other beliefs have changed this one by enough to see."""
    shown = prior.summary(name, 0)
    stated = prior.kind.summarise(prior.beliefs[name], name) if prior.beliefs[name].proper else None
    if shown is None or stated is None:
        return False
    moves = [abs(a - b) for a, b in zip(shown.interval, stated.interval, strict=True)]
    return max(moves) > 0.002 * (stated.interval[1] - stated.interval[0])


def _figure(scene: Scene) -> Figure | None:
    belief = scene.prior.beliefs[scene.name]
    if not belief.proper:
        return None
    summary = scene.prior.summary(scene.name, 0) or scene.kind.summarise(belief, scene.name)
    if summary is None or is_exact(summary):
        return None
    rules = [Rule(rule.value) for rule in neutral_rule(scene)]
    pieces = [extent(summary.distribution, scene.quantity), *((r.value, r.value) for r in rules)]
    label = scene.interval(summary, rounding_for(summary, scene.quantity), brief=True)
    label = "Prior" if belief.split()[0] else label
    layer = Layer("prior", label, summary.distribution, scene.pieces(summary))
    description = f"The prior for {scene.quantity.phrase}"
    figure = sketch(description, axis_for(scene.quantity, pieces), [layer], rules)
    taller = dataclasses.replace(figure.y_axis, high=1.4)  # a low figure needs room for its label
    return dataclasses.replace(figure, y_axis=taller, ink=scene.ink)


def _as_it_was(beliefs: Mapping[str, Belief], quantities: Mapping[str, Quantity]) -> Iterator[str]:
    for name, belief in beliefs.items():
        with suppress(KeyError, InputError):  # the question itself has changed since
            fitted = resolve(belief, quantities[name]).fitted
            yield f"{quantities[name].label}: {distribution_in_words(fitted, quantities[name])}"


def differing(prior: PriorResult, main: PriorResult) -> list[str]:
    return [name for name, belief in prior.stated.items() if belief != main.stated.get(name)]


def alike(prior: PriorResult, names: list[str]) -> dict[str, list[str]]:
    """These beliefs, by their distribution in words."""
    groups: dict[str, list[str]] = {}
    for name in names:
        words = distribution_in_words(prior.resolved[name].fitted, prior.kind.quantities[name])
        groups.setdefault(words, []).append(name)
    return groups


def distribution_in_words(fitted: Mapping[str, Any], quantity: Quantity) -> str:
    """A distribution's family and parameters: enough to write it down in another program."""
    family, unit = fitted["family"], quantity.unit
    if family == "point":
        text = f"exactly {unit.exact(fitted['value'])}"
    elif family in FAMILIES:
        fields = [_field(key, fitted, unit) for key in FAMILIES[family].fields]
        if family in ("gamma", "log_normal", "log_student_t") and unit.factor != 1:
            fields.append(f"for the value divided by {PLAIN.number(unit.factor)}")
        name = re.sub("student|cauchy", lambda m: m[0].title(), FAMILY_LABELS[family].lower())
        text = f"{name} ({', '.join(fields)})"
    elif components := fitted.get("components"):
        listed = [
            f"{PERCENT.exact(part['weight'], 3)} on "
            + (f"“{part['name']}”, " if "name" in part else "")
            + distribution_in_words(part, quantity)
            for part in components[:_MOST_PARTS]
        ]
        if more := len(components[_MOST_PARTS:]):
            listed.append(f"{more:,} more parts, which the project file lists")
        text = f"a {FAMILY_LABELS[family].lower()} [{'; '.join(listed)}]"
    else:
        text = FAMILY_LABELS[family].lower()
    limits = [
        f"{words} {unit.exact(fitted[key])}"
        for key, words in (("lower", "below"), ("upper", "above"))
        if key in fitted
    ]
    return f"{text}, cut off {' and '.join(limits)}" if limits else text


def _field(key: str, fitted: Mapping[str, Any], unit: Unit) -> str:
    value, scale = fitted[key], "log odds" if fitted["family"] == "logit_normal" else "log"
    name = {"sd": "SD", "mu": f"mean of the {scale}", "sigma": f"SD of the {scale}"}.get(key, key)
    if "df" in fitted:  # a t's own parameters are not its mean and SD
        name = {"mu": "location of the log", "sigma": "scale of the log"}.get(key, name)
    digits = 4
    if key in SIGNED_FIELDS:  # a centre earns the decimals of its spread, and no rounding error
        spread = next(fitted[each] for each in ("sd", "sigma", "scale") if each in fitted)
        value, digits = round(value, 3 - math.floor(math.log10(spread))) + 0.0, 12
    if unit.link and key in _IN_ITS_UNITS:
        name, unit = f"{name} of the {unit.stored_as}", PLAIN
    return f"{name} = {(unit if key in _IN_ITS_UNITS else PLAIN).exact(value, digits)}"


def _as_stated(belief: Belief, quantity: Quantity) -> str:
    """Her own judgements, where the distribution was fitted to them."""
    write, lead = quantity.unit.exact, f"“{belief.name}” was fitted" if belief.name else "Fitted"
    if belief.quantiles:
        points = [f"{PERCENT.exact(q.p)} below {write(q.value)}" for q in belief.quantiles]
        return f"{lead} to probabilities of {', '.join(points)}"
    if chips := belief.chips:
        bins = f"equal bins from {write(chips.low)} to {write(chips.high)}"
        return f"{lead} to chips in {bins}: {', '.join(map(str, chips.counts))}"
    if study := belief.study:
        if study.low is not None and study.high is not None:
            found = f"95% interval {write(study.low)} to {write(study.high)}"
        else:
            events, size = PLAIN.number(study.events or 0), PLAIN.number(study.size or 0)
            found = f"{events} events in {size} {quantity.counted_in}"
        power = PERCENT.exact(1 if belief.power is None else belief.power)
        return f"{lead} to an earlier study ({found}), counted at {power}"
    if belief.mean is not None and belief.worth is not None:
        worth = f"{PLAIN.number(belief.worth)} {quantity.counted_in}"
        return f"{lead} to a mean of {write(belief.mean)}, worth {worth}"
    if belief.mean is not None and belief.sd is not None and belief.family != "normal":
        return f"{lead} to a mean of {write(belief.mean)} and an SD of {write(belief.sd)}"
    return ""
