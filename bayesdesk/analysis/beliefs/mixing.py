"""Adding, removing and weighing the parts of a mixture."""

from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.beliefs.resolving import FAMILY_LABELS
from bayesdesk.analysis.beliefs.stating import Part, is_very_wide
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.errors import InputError, Place
from bayesdesk.language.units import PERCENT, Rounding
from bayesdesk.project import paths
from bayesdesk.project.values import Belief
from bayesdesk.stats.distributions.fitting import FAMILIES


@lru_cache(maxsize=4096)  # a drag changes one part, and the list shows them all
def describe(part: Belief, parameter: Quantity) -> str:
    """In a few words and figures."""
    unit, label = parameter.unit, part.name or FAMILY_LABELS[part.family]
    if part.value is not None:
        return f"Exactly {unit.exact(part.value)}"
    if part.components and not part.name:
        weights = (each.weight or 0 for each in _scaled(part.components, 1))
        each = zip(weights, part.components, strict=True)
        said = [
            f"{PERCENT.exact(weight, 3)} {describe(inner, parameter)}" for weight, inner in each
        ]
        return f"{label} of {'; '.join(said)}"
    if part.family not in FAMILIES:
        return label
    if is_very_wide(part, parameter):
        return f"{label}, almost any value"
    low, high = Part("", parameter, (), part).span()
    return f"{label}, {Rounding(unit, low, high).span(low, high)}"


def shares(belief: Belief) -> list[float]:
    """The probability of each part, in the order of `stating.parts`."""
    if not belief.components:
        return [1.0]
    return [(c.weight or 0) * share for c in _scaled(belief.components, 1) for share in shares(c)]


def with_weight(whole: Belief, place: Place, weight: float) -> Belief:
    """Give the part at `place` this probability. Its fellows share the rest, in proportion."""
    if not 0 <= weight <= 1:
        raise InputError("A weight lies between 0% and 100%.", "weight")
    index = int(place[-1])
    fellows: tuple[Belief, ...] = paths.get(whole, place[:-1])
    rest = _scaled(paths.put(fellows, (index,), None), 1 - weight) if len(fellows) > 1 else ()
    changed = (*rest[:index], replace(fellows[index], weight=weight), *rest[index:])
    return paths.put(whole, place[:-1], changed)


def with_part_added(whole: Belief, part: Belief) -> Belief:
    """A mixture with one more part, whose share is 1 / the number of parts."""
    old = whole.components or (replace(whole, weight=1.0),)
    share = 1 / (len(old) + 1)
    components = (*_scaled(old, 1 - share), replace(part, weight=share))
    return replace(whole if whole.components else Belief(family="mixture"), components=components)


def with_part_removed(whole: Belief, place: Place) -> Belief:
    """`place` is within `whole`. A mixture that is left with one part becomes that part."""
    outer: Belief = paths.get(whole, place[:-2])
    if len(outer.components or ()) == 1:  # its only part: the mixture itself must go
        return with_part_removed(whole, place[:-2]) if place[:-2] else whole
    rest = _scaled(paths.put(outer.components or (), place[-1:], None), 1.0)
    if len(rest) > 1:
        return paths.put(whole, (*place[:-2], "components"), rest)
    lowers = [limit for limit in (outer.lower, rest[0].lower) if limit is not None]
    uppers = [limit for limit in (outer.upper, rest[0].upper) if limit is not None]
    lower, upper = max(lowers, default=None), min(uppers, default=None)
    return paths.put(
        whole, place[:-2], replace(rest[0], weight=outer.weight, lower=lower, upper=upper)
    )


def _scaled(components: tuple[Belief, ...], total: float) -> tuple[Belief, ...]:
    weights = np.array([component.weight or 0.0 for component in components])
    weights = weights / weights.sum() if weights.any() else weights + 1 / len(weights)
    pairs = zip(components, (weights * total).tolist(), strict=True)
    return tuple(replace(component, weight=float(f"{weight:.12g}")) for component, weight in pairs)
