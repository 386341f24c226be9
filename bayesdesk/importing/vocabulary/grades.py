"""What shows that labels are the levels of a scale, and in which order they go."""

import re

from bayesdesk.analysis.ordered_scales import READY_MADE, OrderedScale
from bayesdesk.importing.vocabulary import words

_SCALES = {
    "rankin": re.compile(r"\b(mrs\d*|rankin)\b"),
    "gose": re.compile(r"\b(gose\d*|gos e|egos|extended glasgow|glasgow outcome \w+ extended)\b"),
    "who": re.compile(r"\bwho\b.*\b(cps|progression)\b"),  # its other scales run both ways
}
_GRADED = re.compile(
    r"\b(ordinal|likert|grade|gos|cpc|nyha|ecog|mrc|mmrc|cgi|pgic|"
    r"who (score|scale)|glasgow outcome)\b"
)
_DEAD = "dead|death|died|deceased|fatal"
_WELCOME = re.compile(
    r"\b(relie(f|ved)|improve\w*|benefit|recovery|respon(se|ded)|satisf\w+|efficacy|"
    r"effectiveness|healing|resolution|clearance|remission|help\w*)\b"
)
_GRAVE = re.compile(rf"severe|critical|threatening|{_DEAD}")
# From the best to the worst. The words between bars are on one rung. The first has amounts,
# from the least.
_LADDERS = tuple(
    [set(rung.split("|")) for rung in ladder.split("; ")]
    for ladder in (
        "none|absent|no symptoms|asymptomatic|normal; minimal|very mild|trace; mild|slight|minor; "
        "moderate|some; moderately severe; severe|major|marked; very severe; complete|total; "
        f"critical|life threatening; {_DEAD}",
        "cured|resolved|recovered; very much improved|very much better; "
        "much improved|much better|marked improvement|marked; "
        "improved|better|some improvement|some; "
        "slightly improved|minimally improved|slightly better|a little better; "
        "unchanged|no change|same|the same|stable|none; "
        "slightly worse|minimally worse|a little worse; "
        f"worse|worsened|deteriorated; much worse; very much worse; {_DEAD}",
        f"excellent; very good; good; fair|moderate|satisfactory; poor|bad; very poor; {_DEAD}",
        "very satisfied; satisfied; neutral|neither; dissatisfied|unsatisfied; very dissatisfied",
        "complete response|cr|complete; partial response|pr|partial; stable disease|sd|stable; "
        f"progressive disease|progression|pd|progressive; {_DEAD}",
        f"good recovery; moderate disability; severe disability; "
        f"vegetative|vegetative state; {_DEAD}",
        "home|discharged|discharged home; ward|hospital|in hospital|hospitalised|hospitalized; "
        f"oxygen|on oxygen; icu|intensive care; ventilated|ventilator|intubated; {_DEAD}",
    )
)  # fmt: skip
_NUMBERED = re.compile(r"(?:[^\W\d]+ ?){0,2}?(-?\d{1,3})(?:[.,·]0+)?(?![\d.,·]*\d)(.*)")
_ROMAN = {text: value for value, text in enumerate(("i", "ii", "iii", "iv", "v", "vi"), 1)}


def ready_made(text: str) -> OrderedScale | None:
    """The scale that a header or a label names."""
    found = (each for each in READY_MADE.values() if each.name in _SCALES)
    return next((each for each in found if _SCALES[each.name].search(words.plain(text))), None)


def names_a_scale(header: str) -> bool:
    return bool(ready_made(header) or _GRADED.search(words.plain(header)))


def number_in(label: str) -> int | None:
    """3, in “3”, “mRS 3”, “3 - moderate” or “Class III”."""
    if match := _NUMBERED.fullmatch(label.strip()):
        return int(match[1])
    return _ROMAN.get(words.plain(label).rpartition(" ")[2])


def is_bare_number(label: str) -> bool:
    """Whether it says no more than its number, unlike “5–6” or “3 - moderate”."""
    match = _NUMBERED.fullmatch(label.strip())
    return bool(match and not match[2].strip(" ."))


def is_range(label: str) -> bool:
    match = _NUMBERED.fullmatch(label.strip())
    return bool(match and re.match(r"\s*(\+|(-|–|/|to|or|and)\s*(\d|more))", match[2]))


def _wording(label: str) -> str:
    return re.sub(r"^(\w+ )?\d+ ", "", words.plain(label))


def is_death(label: str) -> bool:
    return _wording(label) in _DEAD.split("|")


def ranks(labels: list[str]) -> list[int] | None:
    """Each label's rung, the best or the least first, if one ladder has them all."""
    meanings = ([{each} for each in scale.meanings] for scale in READY_MADE.values())
    for ladder in (*_LADDERS, *meanings):
        found = [
            next((k for k, rung in enumerate(ladder) if _wording(label) in rung), -1)
            for label in labels
        ]
        if -1 not in found:
            return found
    return None


def best_end(header: str, labels: list[str]) -> str:
    """Of `ranks`: "lowest", "highest", or "" if it may be either.

    “None” is the best of pain and the worst of relief, but a “severe” response is unwelcome.
    """
    said = set(map(_wording, labels))
    if not said <= set().union(*_LADDERS[0]) or any(map(_GRAVE.search, said)):
        return "lowest"
    if _WELCOME.search(words.plain(header)):
        return "highest"
    return "" if said & {"some", "marked", "complete", "total"} else "lowest"


def seem_ordered(header: str, labels: list[str]) -> bool:
    """Whether a column is plainly an ordered scale of three or more levels."""
    known = list(
        {words.plain(text): text for text in labels if not words.is_missing(text)}.values()
    )
    return 2 < len(known) <= 14 and (names_a_scale(header) or ranks(known) is not None)
