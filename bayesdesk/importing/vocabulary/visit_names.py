"""Puts the names of visits in order of time."""

import math
import re

from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.language.units import DAYS

_NUMBER = re.compile(r"(?<![^\W\d])-\d+(?:[.,·]\d+)?|\d+(?:[.,·]\d+)?")
_UNIT = re.compile(rf"\b({'|'.join(DAYS)})\b")
_ENDS = (  # in the words of the glossary
    (re.compile(r"\bscreening\b"), -math.inf),
    (re.compile(r"^(before|pre ?\w*|enrol\w*|admission|start|initial|randomi[sz]ation)\b"), -1e9),
    (re.compile(r"^(after|post ?\w*|final|end|discharge|follow ?up)\b\D*$"), math.inf),
)


def times_of(names: set[str]) -> dict[str, float]:
    """“Baseline”, “6 weeks”, “1 year” → numbers in that order. Empty unless all can be placed."""
    times, scales = {}, set()
    for name in names:
        text, number = english(name), _NUMBER.search(name)
        if ends := [time for pattern, time in _ENDS if pattern.search(text)]:
            times[name] = ends[0]
        elif number:
            unit = _UNIT.search(text)
            times[name] = float(re.sub("[,·]", ".", number[0])) * (DAYS[unit[0]] if unit else 1)
            scales.add("days" if unit else _NUMBER.sub("", name.casefold()))
    return times if len(times) == len(names) and len(scales) < 2 else {}
