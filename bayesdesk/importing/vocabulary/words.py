"""What the words in a sheet usually mean."""

import re
import unicodedata
from collections.abc import Callable, Container
from functools import lru_cache

from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.language.reading import is_number
from bayesdesk.language.units import listed

YES, NO = "yes", "no"

_YES = {"yes", "y", "1", "true", "+", "positive", "pos", "event", "ja", "oui", "si", "sí", "wahr"}
_NO = {"no", "n", "0", "false", "negative", "neg", "no event", "nein", "nee", "non", "falsch"}
_MISSING = {
    "", "na", "n/a", "n.a", "#n/a", "nan", "null", "nd", "nk", "n/k", "nr", "?", "-", "--",
    "–", "—", "pending", "awaited", "awaiting", "tbc", "tbd", "unknown", "unk", "missing",
    "not known", "not recorded", "not reported", "not available", "not done", "no data", "lost",
    "ltfu", "lost to follow up", "lost to follow-up", "na_na", "#null!", "k.a",
    "unbekannt", "fehlt", "inconnu", "manquant", "desconocido", "onbekend",
    "not asked", "not applicable",
    "nask", "asku", "navu", "nav", "msk", "ni",  # HL7's null flavours, which REDCap offers
}  # fmt: skip
ARM_WORDS = {
    "treatment": {"treatment", "treated", "intervention", "active", "experimental", "exposed"},
    "control": {
        "control", "controls", "placebo", "sham", "usual care", "standard care", "unexposed",
        "not exposed",
    },
}  # fmt: skip
ARM_HEADERS = (
    "arm", "group", "treatment", "allocation", "treatment group", "treatment arm", "study arm",
    "rx", "trt", "tx", "treat",
)  # fmt: skip
EXPOSURE_HEADERS = ("exposed", "exposure", "exposure status", "risk factor")
TOTALS = (
    r"(?:grand |sub-? ?)?totals?|sum|overall|pooled|summary|"
    r"[rf]e model|meta[- ]?analysis|combined|(?:ins)?gesamt|summe|totaal|totale|"
    r"somme|suma|合计|(?:fixed|common|random)[- ]effects?"
)
# Headers for those with the event, and for those without it.
OPPOSITES = (
    ({"pos", "positive", "positives"}, {"neg", "negative", "negatives"}),
    ({"died", "dead", "death", "deaths"}, {"survived", "survivors", "alive"}),
    ({"success", "successes"}, {"failure", "failures"}),
    ({"responders"}, {"non responders", "nonresponders"}),
    ({"cases"}, {"non cases", "noncases"}),
    ({"cases"}, {"controls"}),
    ({"exposed"}, {"unexposed", "not exposed", "non exposed"}),
    ({"yes"}, {"no"}),
)
WITHOUT_EVENT = {
    "no event", "no events", "non event", "non events", "nonevents", "without", "without event",
    "without events", "without the event", "event free",
}  # fmt: skip
_WITHOUT = re.compile(
    r"\b([tc]?neg|negatives?|without|non|non(events?|cases|responders)|not|no events?|"
    r"event free|survived|survivors|alive|failures?)\b"
)
_NO_COUNT = re.compile(
    r"\b(id|mrn|code|age|sex|gender|race|year|date|weight|height|bmi|dose|score|grade|stage|"
    r"percent|percentage|rate|ratio|mean|median|sd|se|latitude)\b|"
    r"^(risk|site|centre|center|ward|study|trial|row|index|week|month|day|visit)( no| number)?$"
)
_CODED = re.compile(r"\d{1,2}\s*(?:[_=:]|[.)-]\s)\s*([^\W\d_].+)")
# Numbers that registries and statistics packages use for "not known".
_CODE = re.compile(r"-?(9+|9+8|777+|888+)")

_STARTS_WITH_NUMBER = re.compile(
    r"(?!\d\d ?% ?\w+\.?I\b\D*$)"  # not a header such as “95% CI lower”
    r"[-−–+(\[]?[.,·]?\d[\d\s.,·'’:/()\[\]%±;eE+−–-]*(?:$|of |to |C\.?I|CrI)"
)
_SPELLED_DATE = re.compile(r"\d{1,2}\w{0,2}[ -]\w{3,9}[ -]\d{2,4}|\w{3,9} \d{1,2},? \d{4}")
_WHOLE = re.compile(r"(-?\d+)[.,·]0+")
_IS_TOTAL = re.compile(rf"(?:{TOTALS})(?: model| estimate| effect)?\s*(?:\(.*\))?\s*:?")
_STUDY = re.compile(
    r"(first )?(study|trial|author|reference|citation|paper|publication)"
    r"( (name|id|label|number|years|and years|or subgroup|author))*"
)


@lru_cache(maxsize=16384)
def plain(header: str) -> str:
    """A header without its letter case and punctuation: “Treatment_Events” → treatment events."""
    return " ".join(re.findall(r"[^\W_]+|(?<=\s)[+−](?=\s|$)", header.casefold()))


def uncoded(label: str) -> str:
    """Without the number that a statistics package puts first: “0_placebo” → placebo."""
    coded = _CODED.fullmatch(label)
    return coded[1] if coded else label


@lru_cache(maxsize=4096)
def meaning(label: str) -> str:
    """What labels that mean the same have in common: Y, 1 and TRUE are all YES."""
    text = " ".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")
    if whole := _WHOLE.fullmatch(text):
        text = whole[1]
    if (word := uncoded(text)) in _YES or word in _NO or word in _MISSING:
        text = word
    return YES if text in _YES else NO if text in _NO else text


def meaning_among(labels: Container[object]) -> Callable[[str], str]:
    """Beside a plus sign, a dash is a no. Elsewhere it is a blank."""
    signs = {"-": NO, "−": NO, "–": NO} if "+" in labels else {}
    return lambda label: signs.get(label) or meaning(label)


def is_missing(text: str) -> bool:
    return not text[:1].isdigit() and meaning(text) in _MISSING


def is_code(text: str) -> bool:
    """Whether a label is a number such as 99, which may mean “not known”."""
    return bool(_CODE.fullmatch(text))


@lru_cache(maxsize=16384)
def is_figure(text: str) -> bool:
    """Whether a cell is a number, a date or something like 44/124, and so no header."""
    return bool(_STARTS_WITH_NUMBER.match(text) or _SPELLED_DATE.fullmatch(text) or is_number(text))


def is_yes_or_no(text: str) -> bool:
    return meaning(text) in (YES, NO)


def is_total(text: str) -> bool:
    return bool(_IS_TOTAL.fullmatch(text.strip().casefold()))


def names_studies(header: str) -> bool:
    """Whether a header is that of a column of authors or trials."""
    return bool(_STUDY.fullmatch(english(header)))


def lists_studies(headers: list[str]) -> bool:
    """A “Study no.” alone may be a patient's. RevMan 5 heads its studies “Name”."""
    found = set(map(english, headers))
    return "comparison number" in found or any(map(names_studies, found - {"study number"}))


def names_arms(header: str) -> bool:
    return english(header) in ARM_HEADERS


def says_without(header: str) -> bool:
    """Whether the column seems to count those who did not have the event."""
    return bool(_WITHOUT.search(plain(header)))


def is_no_count(header: str) -> bool:
    """Whether the header means something other than a number of patients or events."""
    return bool(_NO_COUNT.search(plain(header.replace("%", " percent"))))


def mostly(test: Callable[[str], object], cells: list[str]) -> bool:
    """Whether more than half of the cells pass the test."""
    return sum(map(bool, map(test, cells))) > len(cells) / 2


def quoted(texts: list[str], most: int = 6) -> str:
    """“a”, “b” and 3 more."""
    return listed([f"“{brief(text)}”" if text else "(blank)" for text in texts], most + 1)


def brief(text: str, most: int = 60) -> str:
    """On one line, and cut to this many characters."""
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def rows_listed(numbers: list[int]) -> str:
    """“row 4”, or “3 rows (4, 9, 12)”."""
    firsts = ", ".join(map(str, numbers[:8])) + (", …" if numbers[8:] else "")
    return f"{len(numbers):,} rows ({firsts})" if numbers[1:] else f"row {firsts}"


def says_case_or_control(labels: list[str]) -> bool:
    """Whether the labels are “case” and “control”, in any language, and nothing else."""
    found = {english(uncoded(label)).removesuffix("s") for label in set(labels)}
    return found == {"case", "control"}
