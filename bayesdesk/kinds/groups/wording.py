"""Several groups in words: the question, the answer, the data read back, and what is assumed."""

import re
from collections import Counter
from typing import Any

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Assumption, Headline
from bayesdesk.kinds.common.exposure import Exposure
from bayesdesk.kinds.groups.findings import (
    Conclusion,
    Findings,
    Tip,
    findings,
    furthest_pair,
    leading,
    watches_higher,
)
from bayesdesk.kinds.groups.model import GroupsModel
from bayesdesk.kinds.groups.question import full_name
from bayesdesk.kinds.groups.rows import Group, by_factor
from bayesdesk.kinds.groups.stored import GroupRow
from bayesdesk.language.grammar import about, as_noun
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import (
    PERCENT,
    PLAIN,
    Rounding,
    capitalised,
    count,
    counted,
    listed,
    p_value,
    probabilities,
    probability,
    share_of,
)

_MOST_NAMED = 3
_ENOUGH_FOR_TYPICAL = 6  # the median of so many has about half the SE of one of them
_SEXES = re.compile(r"\b(fe)?males?\b|\b(wo)?men\b", re.IGNORECASE)


def name_of(group: Group) -> str:
    return f"“{shortened(full_name(group.name, group.factor), 32)}”"


def named(groups: list[Group]) -> str:
    return listed(list(map(name_of, groups)), _MOST_NAMED + 1)


def comparative(kind: GroupsModel, opposite: bool = False) -> str:
    """The side that is watched: worse or better, once she has said which way that is."""
    is_higher = watches_higher(kind) != opposite
    if not kind.higher_is():
        return "higher" if is_higher else "lower"
    return "better" if is_higher == (kind.higher_is() == "better") else "worse"


def superlative(kind: GroupsModel) -> str:
    return "best" if kind.higher_is() else "highest"


def bar_in_words(kind: GroupsModel, found: Findings, index: int | None = None) -> str:
    """What one group is judged against; or all of them."""
    groups = found.groups if index is None else [found.groups[index]]
    if kind.standard is None and not any(kind.thresholds(group.quantity) for group in groups):
        return "typical"
    if index is None and np.ptp(found.bars):
        return "its threshold"
    bar = float(found.bars[index or 0])
    is_expected = kind.analysis.measure == "observed_expected" and bar == 1
    return "expected" if is_expected else kind.plain.in_words(bar, brief=index is None)


def claim_in_words(
    kind: GroupsModel, found: Findings, index: int, conclusion: Conclusion = "claim"
) -> str:
    """For one group. It completes "the probability that …"."""
    name, contrast = name_of(found.groups[index]), kind.plain.contrast
    if contrast and conclusion == "beside":
        lower = name_of(_pair(kind, found)[0])
        return f"{kind.plain.phrase} is lower in {lower} than in {name}"
    if contrast:
        return f"{contrast.claims[watches_higher(kind)]} in {name}"
    if conclusion == "beside":
        return f"{name} is the {superlative(kind)} arm"
    if kind.sort == "arms":
        control = name_of(kind.control_among(kind.groups))
        return f"{name} is {comparative(kind)} than {control}{_by_margin(kind)}"
    side = comparative(kind, conclusion == "opposite")
    return f"{name} is {side} than {bar_in_words(kind, found, index)}"


def _pair(kind: GroupsModel, found: Findings) -> list[Group]:
    groups = by_factor(found.groups)[kind.factor]
    return [groups[index] for index in furthest_pair(groups)]


def _by_margin(kind: GroupsModel) -> str:
    margin = kind.analysis.margin
    return f" by over {kind.margin_unit.exact(margin)}" if margin else ""


def question(kind: GroupsModel) -> str:
    outcome = as_noun(kind.analysis.outcome)
    where = f", for {outcome}" * bool(outcome)
    if kind.sort == "subgroups":
        on = f" on {outcome}" * bool(outcome)
        return f"Does the effect of {kind.arm_name('treatment')}{on} differ between subgroups?"
    if kind.sort == "arms":
        return f"Which arm is {superlative(kind)}{where}?"
    bar = "the rest" if kind.standard is None else kind.plain.in_words(kind.standard)
    if kind.analysis.measure == "observed_expected" and kind.standard == 1:
        bar = "expected"
    if kind.sort == "baskets":
        return f"Which baskets are {comparative(kind)} than {bar}{where}?"
    return f"Is any group really {comparative(kind)} than {bar}{where}?"


def headline(kind: GroupsModel, scene: Scene, found: Findings) -> Headline:
    index, conclusion = leading(kind, found)
    words, chance = claim_in_words(kind, found, index, conclusion), found.of(conclusion)[index]
    if words.endswith("typical"):
        words += f" ({_writer(kind, found, index)(found.typical)})"
    if kind.sort == "subgroups" and conclusion == "beside":
        rest = _of_the_pair(kind, scene, found, chance)
    else:
        rest = f"{_estimate(kind, scene, found, index)} {_of_the_others(kind, scene, found)}"
    hers = _of_her_thresholds(scene)
    return Headline(_written(scene, chance), f"probability that {words}", rest.strip(), hers)


def _of_her_thresholds(scene: Scene) -> str:
    """Those that she has put on the quantity on show."""
    claims = scene.claims[bool(scene.quantity.contrast) :] * bool(scene.kind.thresholds(scene.name))
    said = [f"{claim.caption}: {scene.chance(claim)}" for claim in claims]
    return f"The probability that {scene.quantity.phrase} is {'; '.join(said)}." * bool(said)


def _written(scene: Scene, chance: float) -> str:
    return probability(float(chance), levels=scene.levels)


def _writer(kind: GroupsModel, found: Findings, index: int) -> Rounding:
    low, _, high = found.quantiles[index].tolist()
    return kind.plain.rounding(low, high)


def _estimate(kind: GroupsModel, scene: Scene, found: Findings, index: int) -> str:
    (low, middle, high), write = found.quantiles[index].tolist(), _writer(kind, found, index)
    text = (
        f"Its {kind.plain.phrase.removeprefix('the ')} is {about(write(middle))} ({scene.level} "
        f"interval {write.short_span(low, high)})"
    )
    own = kind.own_results()[found.groups[index].row][0]
    is_same = own is None or write.short(own) == write.short(middle)
    return f"{text}." if is_same else f"{text}; by itself it shows {write.short(own)}."


def _of_the_others(kind: GroupsModel, scene: Scene, found: Findings) -> str:
    if len(found.groups) < 2 or np.isnan(found.chances).all():
        return ""
    order, bar = np.argsort(-found.chances), PERCENT.exact(scene.convincing)
    if kind.sort == "arms":
        claim, chance = claim_in_words(kind, found, order[0]), found.chances[order[0]]
        return f"The probability that {claim} is {_written(scene, chance)}."
    sure = [found.groups[i] for i in order if found.chances[i] >= scene.convincing]
    who = f"Not one of the {count(len(found.groups))} reaches" if not sure else "No other reaches"
    if sure[1:]:
        who = f"{named(sure[1:])} also {'reach' if sure[2:] else 'reaches'}"
    return f"{who} the {bar} that convinces."


def _of_the_pair(kind: GroupsModel, scene: Scene, found: Findings, chance: float) -> str:
    said: list[str] = []
    for index in map(found.groups.index, _pair(kind, found)):
        (low, middle, high), write = found.quantiles[index].tolist(), _writer(kind, found, index)
        level = f"{scene.level} interval " * (not said)
        said.append(f"{write.short(middle)} ({level}{write.short_span(low, high)})")
    is_furthest = len(found.groups) > 2 and not kind.analysis.factor
    verdict = "reaches" if chance >= scene.convincing else "is short of"
    return (
        f"That {verdict} the {PERCENT.exact(scene.convincing)} that convinces. "
        f"{'This pair stands out most, at' if is_furthest else 'They are'} about "
        f"{' and '.join(said)}{kind.plain.unit.suffix.removeprefix('%')}."
    )


def under_each_prior(kind: GroupsModel, scene: Scene, found: Findings) -> tuple[str, list[float]]:
    """A caption for the conclusion that the answer leads with, and its probabilities."""
    index, conclusion = leading(kind, found)
    each = (findings(kind, scene.under(prior)) for prior in range(len(scene.result.priors)))
    name, chances = (
        shortened(found.groups[index].name, 14),
        [float(other.of(conclusion)[index]) if other else np.nan for other in each],
    )
    if kind.sort == "subgroups":
        return "they differ" if conclusion == "beside" else name, chances
    return f"{name} {superlative(kind) if kind.sort == 'arms' else comparative(kind)}", chances


def spread(scene: Scene, chances: list[float]) -> str:
    chances = sorted(chance for chance in chances if not np.isnan(chance))
    least, *_, most = probabilities([chances[0], *chances], (), scene.levels)
    text = "Across your priors the first probability is "
    text += f"{most} each time" if least == most else f"{least} to {most}"
    if chances[0] < scene.convincing <= chances[-1]:
        text += f", on both sides of {PERCENT.exact(scene.convincing)}"
    return f"{text}."


def tip_in_words(kind: GroupsModel, found: Findings, tip: Tip) -> tuple[str, str]:
    """The conclusion, and where it convinces."""
    claim = claim_in_words(kind, found, found.groups.index(tip.group), tip.conclusion)
    if kind.sort == "subgroups" and tip.conclusion == "beside":
        claim = f"{named(_pair(kind, found))} differ"
    return claim, f"{'below' if tip.holds_below else 'above'} {setting_in_words(tip)}"


def tips_in_words(kind: GroupsModel, found: Findings, tips: list[Tip]) -> str:
    if not tips:
        return "No conclusion tips, from unrelated to much alike."
    claim, where = tip_in_words(kind, found, tips[0])
    text = f"With borrowing {where}, it is convincing that {claim}."
    if len(tips) == 2:
        claim, where = tip_in_words(kind, found, tips[1])
        return f"{text[:-1]}; and {where}, that {claim}."
    return text + f" {count(len(tips) - 1)} more conclusions tip." * (len(tips) > 2)


def setting_in_words(tip: Tip) -> str:
    """To 5%, since it lies between two settings that were fitted; but never an end itself."""
    step = 0.05 if 0.1 < tip.setting < 0.9 else 0.01
    return PERCENT.exact(min(max(round(tip.setting / step) * step, 0.01), 0.99))


def read_back(kind: GroupsModel, start: int, stop: int) -> str:
    groups = [g for g in kind.groups_in(start, stop) if g.has_data or g.study]
    if not groups:
        return f"no {kind.noun} with data yet"
    text, measure = counted(len(groups), kind.noun), kind.analysis.measure
    if len(factors := by_factor(groups)) > 1:  # each factor has every patient once
        return f"{text} of {counted(len(factors), 'factor')}"
    size, events = sum(g.size for g in groups), sum(g.events for g in groups)
    if measure == "proportion":
        return f"{text}, with events in {count(events)} of {count(size)} ({share_of(events, size)})"
    if measure == "rate":
        return f"{text}, with {Exposure(kind.analysis).in_words(size, events)}"
    if measure == "observed_expected":
        return f"{text}, with {count(events)} observed against {PLAIN.number(size, 4)} expected"
    text += f" of {count(size)} patients" * all(group.size for group in groups)
    own = [x for g in groups if g.has_data and (x := kind.own_results()[g.row][0]) is not None]
    if not own:
        return text
    low, high = (kind.plain.unit.number(end(own), 3) for end in (min, max))
    what = "mean" if measure == "mean" else "estimate"
    return text + (f", {what} {low}" if low == high else f", {what}s from {low} to {high}")


def difference_test(kind: GroupsModel, groups: list[Group]) -> str:
    pooled = kind.pooled(groups)
    return "" if pooled is None or pooled.p_value is None else p_value(pooled.p_value)


def assumptions(kind: GroupsModel, scene: Scene) -> list[Assumption]:
    groups = kind.groups_in(0, scene.stop)
    if not any(group.has_data for group in groups):
        return []
    said = _about_repeats(kind, groups)
    if kind.sort == "subgroups":
        said.append(_about_overlap(groups))
    elif kind.sort == "wards" and kind.analysis.measure != "observed_expected":
        said.append(Assumption("Nothing is adjusted for case mix."))
    if kind.analysis.measure == "mean":
        said.append(Assumption("Each mean is taken as normal."))
    elif kind.analysis.measure in ("rate", "observed_expected"):
        said.append(Assumption("Events within a group are taken not to cluster."))
    return said


def _about_overlap(groups: list[Group]) -> Assumption:
    factors = by_factor(groups)
    for some in factors.values():
        if 0 < sum(bool(_SEXES.search(group.name)) for group in some) < len(some) - 1:
            text = "Some subgroups seem to share patients. Give each its Factor in the table."
            return Assumption(text, doubted=True)
    if len(factors) > 1:
        return Assumption("Each factor is fitted by itself.")
    return Assumption("No patient is in two subgroups.")


def _about_repeats(kind: GroupsModel, groups: list[Group]) -> list[Assumption]:
    (_, name), rows = Counter((g.factor, g.name) for g in groups).most_common(1)[0]
    if rows == 1:
        return []
    text = f"The {count(rows)} rows called “{shortened(name)}” are taken as different {kind.noun}s."
    if kind.analysis.measure not in ("proportion", "rate", "observed_expected"):
        return [Assumption(text, doubted=True)]
    return [Assumption(text, "Add up rows of one name", _added_up, doubted=True)]


def _added_up(analysis: Any) -> Any:
    totals: dict[object, GroupRow] = {}
    for index, row in enumerate(analysis.data):
        key = (row.factor, row.label) if row.label and row.included else index
        if known := totals.get(key):
            keys = "events", "n", "missing", "exposure", "expected"
            row = replace(row, **{k: getattr(row, k) + getattr(known, k) for k in keys})
        totals[key] = row
    return replace(analysis, data=tuple(totals.values()))


def cautions(kind: GroupsModel, scene: Scene) -> list[str]:
    groups, said = kind.groups_in(0, scene.stop), []
    if silent := [group for group in groups if not group.has_data and kind.tallies[group.row, 0]]:
        say = "say" if silent[1:] else "says"
        said.append(capitalised(f"{named(silent)} {say} nothing of {kind.plain.phrase}."))
    wanted = kind.analysis.control_name
    if kind.sort == "arms" and wanted and kind.groups:
        control = kind.control_among(kind.groups)
        if control.name.casefold() != wanted.casefold():
            said.append(f"No arm is called “{wanted}”, so {name_of(control)} is the control.")
    if kind.sort == "wards" and kind.standard is None and 1 < len(groups) < _ENOUGH_FOR_TYPICAL:
        said.append(
            f"With only {len(groups)} groups the typical value is itself uncertain, which this "
            "probability leaves out. See Ranks, or give a standard."
        )
    if kind.sort == "baskets" and kind.standard is None and not kind.analysis.thresholds:
        said.append("Give the value that a basket must beat, under Question.")
    return said + (kind.studies.reports.cautions(scene) if kind.sort == "subgroups" else [])
