"""The units that headers and cells name: of time, of measurements, and percentages."""

import re

from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.language.units import DAYS

_TIME = re.compile(rf"\b({'|'.join(DAYS)})\b")


def time_in(header: str) -> str:
    """The unit of time that a header names, if it is that of a time at risk."""
    text = english(header)
    found = _TIME.search(text)
    is_other = re.search(
        r"\b(age|rate|incidence|date|visit|mean|median|average)\b|\bper\b(?! 1)", text
    )
    return found[0] if found and not is_other else ""


def is_percentage(header: str) -> bool:
    """“Deaths (%)” is one, and “Deaths, n (%)” is not."""
    found = set(english(header).split())
    return "percent" in found and not found & {"n", "number", "count"}


_ONE_UNIT = (
    r"(?:[kcdmµμunp]?(?:g|l|m|mol|eq|iu|u|s|gy|pa|v|cal)|mm ?hg|cm ?h2o|bpm|lbs?|oz|in|inches|"
    r"(?:sec|second|min|minute|h|hr|hour|d|day|wk|week|mo|month|y|yr|year|unit|point|cell|beat|"
    r"gram|pound)s?|pack.years|%|°[cf]?|[$£€]|[x×]? ?10(?:\^?\d+|[³⁶⁹]))[²³23]?"
)
_UNIT = re.compile(rf"/?{_ONE_UNIT}(?: ?/ ?(?:[\d.]+ ?)?{_ONE_UNIT})*", re.IGNORECASE)


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text))
