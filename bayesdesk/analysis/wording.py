"""The answer in words, for any quantity."""

from bayesdesk.analysis.quantity import Claim
from bayesdesk.analysis.scene import Scene, is_exact, rounding_for
from bayesdesk.blocks.page import Assumption
from bayesdesk.language import units
from bayesdesk.language.grammar import about, unit_after
from bayesdesk.stats.distributions.distribution import Points
from bayesdesk.stats.distributions.summary import Summary


class OwnWording:
    """The capability of saying more than the usual answer does, or of saying it otherwise."""

    def question_in_words(self) -> str | None:
        """Her question as a sentence, where the usual wording will not do."""
        return None

    def answer(self, scene: Scene) -> str | None:
        """The answer in a sentence or two, where the usual wording will not do."""
        return None

    def assumptions(self, scene: Scene) -> list[Assumption]:
        """The choices of model that the answer rests on."""
        return []

    def cautions(self, scene: Scene) -> list[str]:
        """Signs that the data were entered wrongly."""
        return []

    def waiting_for(self, scene: Scene) -> str:
        """What must be given before an answer would mean anything, though one exists."""
        return ""

    def without_data(self, scene: Scene) -> str:
        return "Enter your data in the table below, and the answer will follow."

    def classical_interval(self, upto: int) -> str:
        """Its name beside the answer; or nothing, if `read_back` gives it already."""
        return "confidence interval"


def plain_answer(scene: Scene) -> str:
    summary = scene.after
    assert summary is not None
    text = (_comparison if scene.quantity.contrast else _single)(scene, summary)
    return units.capitalised(text) if scene.has_data else f"Before any data, {text}"


def is_rounded(value: float, write: units.Rounding) -> bool:
    """Whether an exact value loses digits when written, and so must not be called exact."""
    return write.number(value) != write.unit.number(value, 11)


def lies(scene: Scene, summary: Summary, write: units.Rounding) -> str:
    """“lies between 36% and 63%”, or “is exactly 50%”."""
    where = scene.interval(summary, write)
    return f"{'is' if where.startswith('exactly') else 'lies'} {where}"


def _probability_that(scene: Scene, claim: Claim) -> str:
    return f"{units.a_or_an(scene.chance(claim))} probability that {claim.words}"


def _single(scene: Scene, summary: Summary) -> str:
    """Uptake is about 49%. There is a 95% probability that it lies between 36% and 63%."""
    phrase, write = scene.quantity.phrase, rounding_for(summary, scene.quantity)
    points = summary.distribution if isinstance(summary.distribution, Points) else None
    claims = [_probability_that(scene, claim) for claim in scene.claims]
    if is_exact(summary):
        first = f"{phrase} is {write(summary.median)}"
    else:
        level = scene.held_by_interval(summary)
        claims.insert(0, f"{level} probability that it {lies(scene, summary, write)}")
        first = f"{phrase} is {'put at ' * (not scene.has_data)}{about(write(summary.median))}"
        if points and len(summary.modes) == 1:
            chance = units.probability(points.distinct[1].max())
            first = f"{phrase} is most likely {write(summary.modes[0])} ({chance} probability)"
            claims = claims[1:] if len(summary.hpd) <= 3 else claims
    return f"{first}. There is {', and '.join(claims)}." if claims else f"{first}."


def _comparison(scene: Scene, summary: Summary) -> str:
    """There is a 95% probability that ECMO reduces death. The risk ratio is about 0.78 (…)."""
    quantity, write = scene.quantity, rounding_for(summary, scene.quantity)
    assert quantity.contrast is not None
    directions = quantity.contrast.directions

    def value(x: float) -> str:
        size = write.number(x).removeprefix("−")
        if directions is None:
            return write.number(x)
        return f"{size} {directions[x > 0]}" if size.strip("0.") else "0"

    def span(low: float, high: float) -> str:
        """Ends on one side share their direction, the smaller first: 184 to 614 lower."""
        near, far = map(value, sorted((low, high), key=abs))
        size, _, direction = near.partition(" ")
        if directions and direction and direction == far.partition(" ")[2]:
            return f"{size} to {far}"
        return f"{value(low)} to {value(high)}"

    middle = value(summary.median)
    if directions and quantity.unit.suffix and not quantity.unit.suffix.startswith(" per"):
        size, _, direction = middle.partition(" ")
        middle = f"{unit_after(size, quantity.unit.suffix)} {direction}".strip()  # 4 mmHg lower
    else:
        middle += quantity.unit.suffix  # 10 fewer per 100 patients
    if is_exact(summary):
        second = (
            f"{quantity.phrase} is {'exactly ' * (not is_rounded(summary.median, write))}{middle}"
        )
    else:
        pieces = " or ".join(
            f"exactly {value(low)}" if low == high else span(low, high)
            for low, high in scene.pieces(summary)[:3]
        )
        second = f"{quantity.phrase} is {about(middle)} ({scene.level} credible interval {pieces})"
    more = "".join(f", with {_probability_that(scene, claim)}" for claim in scene.claims[1:])
    first = f"there is {_probability_that(scene, scene.claims[0])}{_no_effect(scene, summary)}"
    return f"{first}. {units.capitalised(second)}{more}."


def _no_effect(scene: Scene, summary: Summary) -> str:
    """Unsaid, the chance of exactly no effect would be taken for a chance of the opposite one."""
    assert scene.quantity.contrast is not None
    points, _, share = summary.distribution.split()
    if points is None or is_exact(summary):
        return ""
    chance = (1 - share) * points.weights[points.values == scene.quantity.contrast.neutral].sum()
    if chance < 0.001:
        return ""
    return f", and {units.a_or_an(units.probability(chance))} probability of no effect at all"


INTERVAL_HELP = {
    "equal tails": "A credible interval that leaves the same probability out on each side.",
    "highest density": "The shortest credible region: it holds the most plausible values.",
}
MEDIAN_HELP = "It is as likely to be higher than this as lower."
EXACT_HELP = "It follows from values that are taken as known, so it has no interval."
