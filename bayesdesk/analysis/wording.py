"""The answer in words, for any quantity."""

import re

from bayesdesk.analysis.quantity import Claim, Quantity
from bayesdesk.analysis.scene import Scene, is_exact, rounding_for
from bayesdesk.blocks.page import Assumption, Headline, KeyFigure
from bayesdesk.language import units
from bayesdesk.language.grammar import about
from bayesdesk.project.values import Analysis
from bayesdesk.stats.distributions.distribution import Points
from bayesdesk.stats.distributions.summary import Summary


class OwnWording:
    """The capability of saying more than the usual answer does, or of saying it otherwise."""

    def question_in_words(self) -> str | None:
        """Her question as a sentence, where the usual wording will not do."""
        return None

    def leading(self, scene: Scene) -> Scene:
        """The scene that the answer is about, where another quantity is safer."""
        return scene

    def without_names(self, fewest: int) -> Analysis | None:
        """For a report: the analysis without any name, in its answer or on its pages, that stands
        for fewer patients than this. None if there is no such name."""
        return None

    def answer(self, scene: Scene) -> str | None:
        """The answer in a sentence or two, where the usual wording will not do."""
        return None

    def headline(self, scene: Scene) -> Headline | None:
        """The figure and words that the window leads with, where the usual ones will not do."""
        return None

    def key_figures(self, scene: Scene) -> tuple[KeyFigure, ...] | None:
        """Those under the answer, where it is not about one quantity."""
        return None

    def prior_answers(self, scene: Scene) -> tuple[str, tuple[str, ...]] | None:
        """A caption, and what each prior concludes, where that is not a probability."""
        return None

    def spread(self, scene: Scene) -> str | None:
        """How far the priors disagree about that."""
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

    def has_other_evidence(self, scene: Scene) -> bool:
        """Whether the answer rests on something besides the rows of data and the beliefs."""
        return False

    def without_data(self, scene: Scene) -> str:
        return "Enter your data under Data, and the answer will follow."

    def classical_in_words(self, scene: Scene) -> str | None:
        """The usual analysis beside the answer, where one interval and p-value will not do."""
        return None

    def classical_interval(self, upto: int) -> str:
        """Its name beside the answer; or nothing, if `read_back` gives it already."""
        return "confidence interval"


def plain_answer(scene: Scene) -> str:
    summary = scene.after
    assert summary is not None
    text = (_comparison if scene.quantity.contrast else _single)(scene, summary)
    return units.capitalised(text) if scene.has_data else f"Before any data, {text}"


def plain_headline(scene: Scene, answer: str) -> Headline:
    """The first claim's probability, or else the estimate; and what else the `answer` says."""
    summary, quantity = scene.after, scene.quantity
    when = ", before any data" * (not scene.has_data)
    assert summary is not None
    if not scene.claims:
        write, first = scene.estimate_column[scene.index], _estimate(scene, summary)
        assert write is not None
        value, words = summary.median, f"the best estimate of {quantity.phrase}"
        if is_exact(summary):
            words = quantity.phrase
        elif chance := _chance_of_mode(summary):
            value, words = summary.modes[0], f"the likeliest value of {quantity.phrase} ({chance})"
        figure = write.short(value)
        words = f"{write(value).removeprefix(figure)} is {words}{when}".strip()
        around = re.split(f"{re.escape(first)}\\.", answer, maxsplit=1, flags=re.IGNORECASE)
        return Headline(figure, words, around[-1].strip())
    claim = scene.claims[0]
    figure, words = scene.lead_chance, f"probability that {_named(scene, claim)}"
    if not quantity.contrast:
        rest = answer.replace(f", and {_probability_that(scene, claim)}", "", 1)
        rest = rest.removeprefix("Before any data, ")
        words = words.replace(f" ({quantity.higher_is} than)", "")
        return Headline(figure, words + when, units.capitalised(rest))
    around = re.split(re.escape(_chance_of_effect(scene, summary)), answer, maxsplit=1, flags=re.I)
    before, rest = around if len(around) == 2 else ("", answer)
    if before:  # such as "Adjusted for age, "
        before = f", {before[0].lower()}{before[1:].rstrip(', ')}"
    words += _no_effect(scene, summary) + (when or before)
    thresholds = _thresholds(scene)
    estimate, _, further = rest.partition(thresholds) if thresholds else (rest, "", "")
    found = [(each, claim) for each, claim in scene.threshold_claims if each.after]
    briefly = "; ".join(f"of {claim.caption}, {each.chance(claim)}" for each, claim in found)
    further = f"Probability {briefly}." * bool(found) + further
    return Headline(figure, words, estimate.strip(), further.strip())


def _named(scene: Scene, claim: Claim) -> str:
    """The claim's words, with the quantity's name for "it"."""
    return re.sub("^it(?= is )", lambda _: scene.quantity.phrase, claim.words)


def is_rounded(value: float, write: units.Rounding) -> bool:
    """Whether an exact value loses digits when written, and so must not be called exact."""
    return write.number(value) != write.unit.number(value, 11)


def lies(scene: Scene, summary: Summary, write: units.Rounding) -> str:
    """“lies between 36% and 63%”, or “is exactly 50%”."""
    where = scene.interval(summary, write)
    return f"{'is' if where.startswith('exactly') else 'lies'} {where}"


def _probability_that(scene: Scene, claim: Claim) -> str:
    chance = scene.lead_chance if claim is scene.claims[0] else scene.chance(claim)
    return f"{units.a_or_an(chance)} probability that {claim.words}"


def _chance_of_mode(summary: Summary) -> str:
    """Of the likeliest value, if the quantity has only certain values and one leads."""
    points = summary.distribution
    if not isinstance(points, Points) or is_exact(summary) or len(summary.modes) != 1:
        return ""
    return f"{units.probability(points.distinct[1].max())} probability"


def _estimate(scene: Scene, summary: Summary) -> str:
    phrase, write = scene.quantity.phrase, rounding_for(summary, scene.quantity)
    if is_exact(summary):
        return f"{phrase} is {write(summary.median)}"
    if chance := _chance_of_mode(summary):
        return f"{phrase} is most likely {write(summary.modes[0])} ({chance})"
    return f"{phrase} is {'put at ' * (not scene.has_data)}{about(write(summary.median))}"


def _single(scene: Scene, summary: Summary) -> str:
    """Uptake is about 49%. There is a 95% probability that it lies between 36% and 63%."""
    first, write = _estimate(scene, summary), rounding_for(summary, scene.quantity)
    claims = [_probability_that(scene, claim) for claim in scene.claims]
    if not (is_exact(summary) or (_chance_of_mode(summary) and len(summary.hpd) <= 3)):
        level = scene.held_by_interval(summary)
        claims.insert(0, f"{level} probability that it {lies(scene, summary, write)}")
    return f"{first}. There is {', and '.join(claims)}." if claims else f"{first}."


def directed(quantity: Quantity, write: units.Rounding, x: float, with_unit: bool = False) -> str:
    """An estimate. A difference has its direction in place of a sign: 4 mmHg lower."""
    size, effects = write.number(x).removeprefix("−"), quantity.effects
    if not (effects and quantity.contrast and quantity.contrast.directions):
        return write(x) if with_unit else write.number(x)
    if not size.strip("0."):
        return "0" + quantity.unit.suffix * with_unit
    return effects.directed(size, x > 0) if with_unit else f"{size} {effects.directions[x > 0]}"


def span_in_words(
    quantity: Quantity, write: units.Rounding, low: float, high: float, with_unit: bool = False
) -> str:
    """An effect's interval. Ends on one side share their direction: 184 to 614 lower."""
    near, far = sorted((low, high), key=abs)
    size, _, direction = directed(quantity, write, near).partition(" ")
    if direction and direction == directed(quantity, write, far).partition(" ")[2]:
        return f"{size} to {directed(quantity, write, far, with_unit)}"
    return f"{directed(quantity, write, low)} to {directed(quantity, write, high, with_unit)}"


def _comparison(scene: Scene, summary: Summary) -> str:
    """There is a 95% probability that ECMO reduces death. The risk ratio is about 0.78 (…)."""
    quantity, write = scene.quantity, rounding_for(summary, scene.quantity)
    assert quantity.contrast is not None
    middle = directed(quantity, write, summary.median, with_unit=True)
    if is_exact(summary):
        second = (
            f"{quantity.phrase} is {'exactly ' * (not is_rounded(summary.median, write))}{middle}"
        )
    else:
        pieces = " or ".join(
            f"exactly {directed(quantity, write, low)}"
            if low == high
            else span_in_words(quantity, write, low, high)
            for low, high in scene.pieces(summary)[:3]
        )
        second = f"{quantity.phrase} is {about(middle)} ({scene.level} credible interval {pieces})"
    return f"{_chance_of_effect(scene, summary)} {units.capitalised(second)}.{_thresholds(scene)}"


def _chance_of_effect(scene: Scene, summary: Summary) -> str:
    return f"there is {_probability_that(scene, scene.claims[0])}{_no_effect(scene, summary)}."


def _thresholds(scene: Scene) -> str:
    """There is a 63% probability that the difference is at least 5 fewer per 100 patients."""
    said, last = list[str](), scene.name
    for about_it, claim in scene.threshold_claims:
        if about_it.after:
            words = claim.words if about_it.name == last else _named(about_it, claim)
            chance, last = about_it.chance(claim), about_it.name
            lead = chance if said else f"{units.a_or_an(chance)} probability"
            said.append(f"{lead} that {words}")
    return f" There is {', and '.join(said)}." if said else ""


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
