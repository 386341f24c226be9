"""A belief as a sentence with fields in it, in the terms in which it was stated."""

import dataclasses
from typing import Any

from bayesdesk.analysis.beliefs import mixing
from bayesdesk.analysis.beliefs.judgements import QUARTILES
from bayesdesk.analysis.beliefs.resolving import FAMILY_LABELS
from bayesdesk.analysis.beliefs.stating import NO_RANGE, Part, Statement, is_very_wide, parts
from bayesdesk.analysis.kind import Kind
from bayesdesk.blocks.fields import Field
from bayesdesk.language.units import PERCENT, capitalised, listed
from bayesdesk.project import paths
from bayesdesk.project.values import Belief
from bayesdesk.stats.distributions.fitting import FAMILIES

_MOST_LISTED = 3


@dataclasses.dataclass(frozen=True)
class Sentence:
    lead: str = ""  # what comes before the fields
    way: str = ""  # of stating, to which the fields belong
    lines: tuple[tuple[str | Field, ...], ...] = ()
    values: Statement = dataclasses.field(default_factory=dict)
    note: str = ""  # what else the prior says


def is_vague(kind: Kind[Any], name: str, belief: Belief) -> bool:
    """Whether it is flat, very wide, or one of the ready-made beliefs that say little."""
    if belief.quantiles or belief.family == "point" or (belief.lower, belief.upper) != (None, None):
        return False
    parameter = kind.quantities[name]
    if belief.family in ("uniform", "log_uniform") or is_very_wide(belief, parameter):
        return True
    if parameter.meaning:  # its default is a considered guess, such as at how much studies differ
        return False
    return belief == parameter.vague or any(
        preset.beliefs.get(name) == belief for preset in kind.presets()
    )


def is_plain_range(belief: Belief) -> bool:
    """Whether it was stated as one central range."""
    ends = belief.quantiles or ()
    return len(ends) == 2 and abs(ends[0].p + ends[1].p - 1) < 1e-9


def sentence_for(kind: Kind[Any], part: Part) -> Sentence:
    whole, phrase = paths.get(kind.analysis, part.whole_place), part.parameter.phrase
    note = " ".join(filter(None, [_limits(whole, part), _other_beliefs(kind, part)]))
    prior = paths.get(kind.analysis, part.place[:2])
    if prior.pool and not prior.lock:
        note = f"It follows its members, until you lock it or change it here. {note}".strip()
    if whole.components:
        return Sentence(_mixture(whole, part), note=note)
    way, lead = part.stated_way(), ""
    if is_vague(kind, part.name, whole) and "range" in part.ways():
        lead = f"This says almost nothing about {phrase}. Do you know more?"
        way, phrase, values = "range", "it", NO_RANGE
    else:
        values = part.statement(way)
        if way == "range" and not is_plain_range(whole) and (stated := _as_stated(part)):
            lead = f"Stated as {stated}, which means:"
    return Sentence(lead, way, _lines(part, way, phrase), values, note)


def _lines(part: Part, way: str, phrase: str) -> tuple[tuple[str | Field, ...], ...]:
    fields, subject = part.fields(way), capitalised(phrase)
    if way == "range":
        sure, low, high = fields
        sure = dataclasses.replace(sure, unit=PERCENT, label="How sure I am")
        return ("I am", sure, f"sure that {phrase} is"), ("from", low, "to", high)
    if way == "exact":
        return ((f"{subject} is exactly", *fields),)
    if way == "guess":
        return (f"My best guess at {phrase} is", fields[0]), ("and it is worth", fields[1])
    if way == "moments":
        return (f"My opinion of {phrase} has",), ("mean", fields[0], "and SD", fields[1])
    shape = FAMILY_LABELS[part.belief.family]
    opening = f"An earlier study of {phrase}:" if way == "study" else f"{subject}: {shape}, with"
    return (opening,), *((field.label, field) for field in fields)


def _as_stated(part: Part) -> str:
    belief, unit = part.belief, part.parameter.unit
    if belief.chips:
        return f"{sum(belief.chips.counts):,} chips"
    if belief.quantiles:
        points = sorted(belief.quantiles, key=lambda each: each.p)
        if [each.p for each in points] == list(QUARTILES):
            return "quartiles of " + listed([unit.exact(each.value, 4) for each in points])
        return listed([f"{PERCENT.exact(q.p)} below {unit.exact(q.value, 4)}" for q in points], 3)
    if belief.family not in FAMILIES:
        return ""
    values = part.statement("parameters")
    said = [
        f"{_in_sentence(field.label)} {field.unit.exact(values[str(field.place[0])] or 0, 4)}"
        for field in part.fields("parameters")
    ]
    return f"{_in_sentence(FAMILY_LABELS[belief.family])} ({', '.join(said)})"


def _in_sentence(label: str) -> str:
    return label if label.startswith(("SD", "Student", "Cauchy")) else label.lower()


def _mixture(whole: Belief, part: Part) -> str:
    found = [belief for _, belief in parts(whole)]
    shown = found if len(found) <= _MOST_LISTED else found[: _MOST_LISTED - 1]
    lines = [
        f"{PERCENT.exact(share, 3)}:  {mixing.describe(belief, part.parameter)}"
        for belief, share in zip(shown, mixing.shares(whole), strict=False)
    ]
    more = [f"and {len(found) - len(shown):,} more parts"] * (len(found) > len(shown))
    opening = f"A {FAMILY_LABELS[whole.family].lower()} for {part.parameter.phrase}:"
    return "\n".join([opening, *lines, *more])


def _limits(whole: Belief, part: Part) -> str:
    limits = ("below", whole.lower), ("above", whole.upper)
    said = [f"{side} {part.parameter.unit.exact(at)}" for side, at in limits if at is not None]
    return f"It is never {' or '.join(said)}." if said else ""


def _other_beliefs(kind: Kind[Any], part: Part) -> str:
    beliefs: dict[str, Belief] = paths.get(kind.analysis, part.place[:3])
    defaults = kind.presets() if len(beliefs) > 1 else []
    others = [
        kind.quantities[name].phrase
        for name, belief in beliefs.items()
        if name != part.name
        and belief != kind.quantities[name].vague
        and all(preset.beliefs.get(name) != belief for preset in defaults)
    ]
    return f"It also speaks of {listed(others, _MOST_LISTED)}." if others else ""
