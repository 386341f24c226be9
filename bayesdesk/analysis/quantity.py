"""The things that an analysis reports, and the claims about them that get a probability."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bayesdesk.blocks.fields import Field
from bayesdesk.errors import Place
from bayesdesk.language.effects import Effects
from bayesdesk.language.units import Rounding, Unit, capitalised
from bayesdesk.project.values import Belief, Margins
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.scales import Scale
from bayesdesk.stats.priors.effective_sample_size import MomentEss


@dataclass(frozen=True)
class Contrast:
    """A quantity that compares treatment with control. Each pair is (below neutral, above)."""

    neutral: float
    claims: tuple[str, str]  # complete "the probability that …"
    sides: tuple[str, str]  # for the axis: "favours ECMO"
    directions: tuple[str, str] | None = None  # for a difference: "10 fewer", "2 more"
    either_way: bool = False  # neither side is hoped for, so the answer leads with the likelier
    question: str = ""  # "Does ECMO reduce death, against usual care?"
    unstated_side: int = 0  # the side that is watched until she says which is better


class Derived(NamedTuple):
    """How a quantity follows from another's distribution. A kind is never asked about it."""

    source: str
    of: Callable[[Distribution], Distribution | None]


@dataclass(frozen=True)
class Quantity:
    """Something that is reported. A parameter is a quantity that a prior can be about."""

    phrase: str  # as it reads inside a sentence: "the risk ratio"
    scale: Scale
    unit: Unit
    higher_is: str = ""  # "better" or "worse", once the user has said
    contrast: Contrast | None = None
    short: str = ""  # a name for a button, where the phrase is long
    # For a parameter:
    families: tuple[str, ...] = ()  # those that the editor offers, the usual one first
    vague: Belief | None = None  # what a new belief about it starts as
    often_known: bool = False  # an exact value is the usual way to state it
    yardstick: MomentEss | None = None
    counted_in: str = "patients"  # the unit of the yardstick
    # For any quantity:
    measure: str = ""  # the plain phrase for a ratio, where its own says more
    # A sentence on what a value would mean, for a parameter that is hard to picture.
    meaning: Callable[[float], str] | None = dataclasses.field(default=None, compare=False)
    detail: bool = False  # one of many alike: it is in no list of quantities and has no history
    leads: bool = False  # it is about her patient, so it is on show until she picks another
    derived: Derived | None = dataclasses.field(default=None, compare=False)

    @property
    def label(self) -> str:
        return capitalised(self.phrase.removeprefix("the "))

    def measures_as(self, other: "Quantity") -> bool:
        """Whether a belief about this could serve as one about `other`."""
        if self.scale is not other.scale or bool(self.contrast) != bool(other.contrast):
            return False
        if self.unit.link is not other.unit.link:
            return False
        if self.unit.ratio or other.unit.ratio:  # an odds ratio is not a risk ratio
            return (self.measure or self.phrase) == (other.measure or other.phrase)
        return self.unit.suffix.split()[-1:] == other.unit.suffix.split()[-1:]

    def rounding(self, low: float, high: float, extra: int = 0) -> Rounding:
        unit = self.unit
        if self.scale.lower == 0 and not unit.ends:  # an SD of 0.4 is not “about 0”
            unit = dataclasses.replace(unit, ends=(0,))
        return Rounding(unit, low, high, extra, self.contrast.neutral if self.contrast else None)

    def possible(self, interval: tuple[float, float]) -> tuple[float, float]:
        """A normal approximation can run past the ends of the range; what is shown must not."""
        return max(interval[0], self.scale.lower), min(interval[1], self.scale.upper)

    @property
    def effects(self) -> Effects | None:
        """How its values are said and typed, if it is a comparison."""
        if self.contrast is None:
            return None
        return Effects(self.unit, self.contrast.directions or ("lower", "higher"))

    def side_of(self, value: float) -> int | None:
        """Whether an effect is below no effect (0) or above (1). None for any other value."""
        return self.effects.side_of(value) if self.effects else None

    def as_benefit(self, effect: float) -> float:
        """An effect of this size in the good direction, once she has said which that is."""
        effects = self.effects
        return effects.on_side(effect, self.watched_side) if effects and self.higher_is else effect

    def in_words(self, value: float, brief: bool = False) -> str:
        """A value that she chose: "30%", or for an effect "5 fewer per 100 patients"."""
        if effects := self.effects:
            return effects.in_words(value, brief)
        return self.unit.number(value) + self.unit.symbol if brief else self.unit.exact(value)

    def threshold_in_words(self, value: float, brief: bool = False, side: int | None = None) -> str:
        """One side of a threshold: "at least 5 fewer per 100", or "above 30%".

        Unless `side` says otherwise, that is an effect at least as large in the same direction.
        """
        own = self.side_of(value)
        if own is None:
            above = self.watched_side if side is None else side
            return f"{'above' if above else 'below'} {self.in_words(value, brief)}"
        said = f"at {'least' if side in (None, own) else 'most'} {self.in_words(value, brief)}"
        if self.unit.shows_ratio and not brief:  # a paper gives the ratio itself
            above = own if side is None else side
            return f"{self.unit.number(value, 4)} or {'more' if above else 'less'} ({said})"
        return said

    def field(self, place: Place, label: str, help: str, **more: Any) -> Field:
        """For typing a threshold. An effect's direction starts as the good one."""
        more = {"form": "number", "usual_side": self.watched_side, **more}
        return Field(place, label, help=help, unit=self.unit, effects=self.effects, **more)

    @property
    def watched_side(self) -> int:
        """The side whose probability is given, 0 for below or 1 for above."""
        if self.contrast and not self.higher_is:
            return self.contrast.unstated_side
        return int(self.contrast is None or self.higher_is == "better")


def same_comparison(quantities: dict[str, Quantity], name: str) -> list[str]:
    """This quantity, and any other measure of what it compares: a risk ratio and difference."""
    contrast = quantities[name].contrast
    if contrast is None:
        return [name]
    return [
        other
        for other, each in quantities.items()
        if each.contrast and set(each.contrast.claims) == set(contrast.claims)
    ]


@dataclass(frozen=True)
class Claim:
    """That the quantity is above `low` and at most `high`. Either may be infinite."""

    low: float
    high: float
    words: str  # complete "the probability that …"
    caption: str

    @property
    def ends(self) -> tuple[float, ...]:
        return tuple(end for end in (self.low, self.high) if math.isfinite(end))

    def probability(self, below: Any, above: Any) -> Any:
        """From the two tails at each of `ends`, in the last axis. A small one keeps its digits."""
        if len(self.ends) == 1:
            return (below if self.low == -math.inf else above)[..., 0]
        on_the_left = below[..., 0] + below[..., 1] < 1
        from_below, from_above = below[..., 1] - below[..., 0], above[..., 0] - above[..., 1]
        return abs(on_the_left * from_below + ~on_the_left * from_above)


def beyond(value: float, side: int, words: str, caption: str) -> Claim:
    """Strictly below (side 0) or above (1) a value, which a prior may single out."""
    if side:
        return Claim(value, math.inf, words, caption)
    return Claim(-math.inf, math.nextafter(value, -math.inf), words, caption)


def threshold_claim(quantity: Quantity, value: float) -> Claim:
    """That an effect is at least this large, in its own direction; or else above a value."""
    said, caption = (quantity.threshold_in_words(value, brief) for brief in (False, True))
    if quantity.contrast is None:
        meaning = f"above ({quantity.higher_is} than)" if quantity.higher_is else "above"
        return beyond(value, 1, f"it is {meaning} {quantity.in_words(value)}", caption)
    side = value > quantity.contrast.neutral
    low, high = (math.nextafter(value, -math.inf), math.inf) if side else (-math.inf, value)
    return Claim(low, high, f"it is {said}", caption)


def claims_about(
    quantity: Quantity, thresholds: tuple[float, ...], side: int | None = None
) -> list[Claim]:
    """What the answer gives probabilities for, the headline first."""
    claims, unit = [], quantity.unit
    side = quantity.watched_side if side is None else side
    if contrast := quantity.contrast:
        caption = "any benefit" if quantity.higher_is else contrast.sides[side]
        if contrast.either_way:  # "72% more likely" would be read as the size of the effect
            caption = f"{'above' if side else 'below'} {unit.number(contrast.neutral)}"
        claims.append(beyond(contrast.neutral, side, contrast.claims[side], caption))
        thresholds = tuple(value for value in thresholds if value != contrast.neutral)
    elif len(thresholds) == 2:
        low, high = sorted(thresholds)
        short = [quantity.in_words(value, brief=True) for value in (low, high)]
        words = f"it is between {short[0]} and {unit.exact(high)}"
        claims.append(Claim(low, high, words, " to ".join(short)))
    return claims + [threshold_claim(quantity, value) for value in dict.fromkeys(thresholds)]


def margin_claims(quantity: Quantity, margins: Margins | None) -> dict[str, Claim]:
    """Benefit and harm, and what the margins add to them. Until she has said which way is
    better, they are "lower" and "higher", and there is no non-inferiority."""
    contrast, good, unit = quantity.contrast, quantity.watched_side, quantity.unit
    assert contrast is not None
    said, margins = bool(quantity.higher_is), margins or Margins()
    sides = (good, "benefit" if said else "lower"), (1 - good, "harm" if said else "higher")

    def either_side(margin: float) -> list[float]:
        return sorted([margin, 1 / margin if unit.ratio else -margin])

    def past(value: float, side: int) -> str:
        return quantity.threshold_in_words(value, side=side)

    claims = {}
    for side, key in sides:
        caption = f"Any {key}" if said else capitalised(contrast.sides[side])
        claims[key] = beyond(contrast.neutral, side, contrast.claims[side], caption)
    if margins.matters is not None:
        ends = either_side(margins.matters)
        for side, key in sides:
            caption = f"{key.title()}{' that matters' if said else ' by enough to matter'}"
            words = f"it is {past(ends[side], side)}"
            claims[f"{key}_that_matters"] = beyond(ends[side], side, words, caption)
        words = f"it is between {unit.number(ends[0], 3)} and {unit.number(ends[1], 3)}"
        low = math.nextafter(ends[0], -math.inf)
        claims["equivalence"] = Claim(low, ends[1], words, "Practically equivalent")
    if margins.non_inferiority is not None and said:
        limit = either_side(margins.non_inferiority)[1 - good]
        claims["non_inferiority"] = beyond(
            limit, good, f"it is {past(limit, good)}", "Not inferior"
        )
    return claims


def chance_of(claim: Claim, summary: Summary) -> float:
    if all(end in summary.thresholds for end in claim.ends):
        known = [summary.thresholds.index(end) for end in claim.ends]
        tails = np.array(summary.below)[known], np.array(summary.above)[known]
    else:
        tails = summary.distribution.tails(np.array(claim.ends, dtype=float))
    return float(claim.probability(*tails))
