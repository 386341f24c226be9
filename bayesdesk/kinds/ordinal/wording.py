"""An ordered outcome in sentences, and what is said when one odds ratio does not describe it."""

from dataclasses import replace

import numpy as np

from bayesdesk.analysis import needed_to_treat
from bayesdesk.analysis.scene import Scene, rounding_for
from bayesdesk.analysis.wording import plain_answer, plain_headline
from bayesdesk.blocks.page import Assumption, Headline
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.common.comparison import ARMS, Arm
from bayesdesk.kinds.ordinal.fitting import FittedOrdinal
from bayesdesk.language.units import PERCENT, Rounding, count, share_of
from bayesdesk.stats.models.ordinal.classical import information, score_estimate
from bayesdesk.stats.numerics.arrays import Array

_CONFOUNDED = 1.0  # SEs, between the estimate within rows and that of their sum


def read_back(kind: FittedOrdinal, start: int, stop: int) -> str:
    """Both ends of the scale, so that a scale the wrong way round shows."""
    _, *missing = kind.totals(start, stop)[:3]
    table, good, last = kind.model(start, stop).table, kind.analysis.good, kind.size - 1

    def in_words(arm: Arm) -> str:
        counts, absent = table[ARMS.index(arm)], binomial.missing_in_words(missing[ARMS.index(arm)])
        if not (n := counts.sum()):
            return f"no outcomes yet{absent}"
        best, worst = counts[:good].sum(), counts[-1]
        is_first = arm == "treatment" or not table[0].any()
        at = [f" at {kind.scale.span(*ends)}" * is_first for ends in ((0, good), (last, last + 1))]
        text = f"{count(best)} of {count(n)} ({share_of(best, n)}){at[0]}"
        return text + f", and {count(worst)} ({share_of(worst, n)}){at[1]}" * (good < last) + absent

    return kind.both_arms(in_words)


def unlike_cuts(kind: FittedOrdinal, upto: int) -> tuple[int, int] | None:
    """Two cuts whose odds ratios differ by more than chance, as the number of levels above each."""
    return kind.model(0, upto).cut_ratios.unlike()


def _seen(kind: FittedOrdinal, table: Array, start: int, stop: int) -> str:
    """“more at mRS 6 (dead): 15% against 10%”."""
    start += int(table[:, start:].any(axis=0).argmax())  # so that deaths alone are called deaths
    shares = table[:, start:stop].sum(axis=1) / table.sum(axis=1)
    write = Rounding(PERCENT, 0, 0.5 if abs(shares[0] - shares[1]) > 0.01 else 0.05)
    treated, controls = map(write, shares.tolist())
    way = "about as many" if treated == controls else "more" if shares[0] > shares[1] else "fewer"
    return f"{way} were at {kind.scale.span(start, stop)}, {treated} against {controls}"


def at_each_end(kind: FittedOrdinal, upto: int) -> str:
    """What the data show at the two ends, if one odds ratio does not describe them."""
    if not (cuts := unlike_cuts(kind, upto)):
        return ""
    table = kind.model(0, upto).table
    best, worst = _seen(kind, table, 0, cuts[0]), _seen(kind, table, cuts[1], kind.size)
    joint = "but also" if best.split()[0] == worst.split()[0] else "and"
    return (
        f"One odds ratio does not describe these data. With {kind.arm_name('treatment')}, {best}; "
        f"{joint} {worst}."
    )


def answer(kind: FittedOrdinal, scene: Scene) -> str:
    text = plain_answer(scene)
    if not (scene.has_data and kind.model(0, scene.stop).has_both_arms):
        return text
    if ends := at_each_end(kind, scene.stop):
        return f"{ends} On average over the scale, {text[0].lower()}{text[1:]}"
    if scene.name == "superiority":
        return f"{text} A tie counts as half, so 50% is no difference."
    if scene.name == "good_difference":
        return text
    return f"{text} {for_patients(kind, scene)}"


def headline(kind: FittedOrdinal, scene: Scene) -> Headline | None:
    """If the two ends differ, that comes before the estimate."""
    if not (ends := at_each_end(kind, scene.stop)):
        return None
    usual = plain_headline(scene, plain_answer(scene))
    further = f"{usual.estimate} {usual.further}".strip()
    return replace(usual, words=f"{usual.words} on average", estimate=ends, further=further)


def for_patients(kind: FittedOrdinal, scene: Scene) -> str:
    """Good outcomes in 100 patients, the number needed to treat, and the chance of doing better."""
    good, better = (scene.about(name) for name in ("good_difference", "superiority"))
    assert good.after and better.after
    median, write = good.after.median, rounding_for(good.after, good.quantity)
    size = write.number(median).removeprefix("−")
    more = f"about {size} {'more' if median > 0 else 'fewer'}"
    needed = f"number needed to {'treat' if median > 0 else 'harm'}"
    needed = f" ({needed} {needed_to_treat.treated(median)})"
    if not size.strip("0."):
        more, needed = "about as many", ""
    chance = rounding_for(better.after, better.quantity)(better.after.median)
    return (
        f"Of 100 patients, {more} reach {kind.good_levels}{needed}. The chance that a treated "
        f"patient does better than a control is about {chance}."
    )


def waiting_for(kind: FittedOrdinal, scene: Scene) -> str:
    if not scene.has_data or kind.model(0, scene.stop).has_both_arms or scene.moment is not None:
        return ""
    arm = ARMS[int(kind.model(0, scene.stop).table[0].any())]
    return f"Enter the counts for {kind.arm_name(arm)} too, and the answer will follow."


def assumptions(kind: FittedOrdinal, scene: Scene) -> list[Assumption]:
    if kind.size < 3 or not kind.model(0, scene.stop).has_both_arms:
        return []
    doubted = bool(unlike_cuts(kind, scene.stop))
    text = "One odds ratio is taken to hold at every cut of the scale"
    text += ", but the cuts differ by more than chance." if doubted else "."
    return [Assumption(text, "See each cut", doubted=doubted, page="cuts")]


def cautions(kind: FittedOrdinal, scene: Scene) -> list[str]:
    """Rows are added up, which misleads if they differ in both outlook and allocation."""

    def gap() -> float:
        tables = kind.tables(kind.tallies[: scene.stop])
        whole, within = tables.sum(axis=0), score_estimate(tables)
        comparable = tables[tables.sum(axis=2).min(axis=1) > 0]
        if len(comparable) < 2 or comparable.sum() < 20 * len(comparable):
            return 0.0  # a few patients to a row are the steps of a timeline, not centres
        return abs(within - score_estimate(whole[None])) * float(np.sqrt(information(*whole)))

    if not kind.kept(("confounding", scene.stop), gap) > _CONFOUNDED:
        return []
    return [
        "The rows are added up, but within them the comparison is different. If they are centres "
        "or periods, adjust for that in a regression with an ordered outcome."
    ]
