"""Fitting her own words, and rounded numbers, into English sentences.

Her words can be anything, so each rule here gives a sound sentence even where it guesses wrong.
"""

import re

_ENDINGS = (
    ("men", "man"), ("people", "person"), ("children", "child"), ("ies", "y"), ("ches", "ch"),
    ("ss", "ss"), ("us", "us"), ("is", "is"), ("s", ""),
)  # fmt: skip
# How columns of outcomes are most often headed.
_NOUNS = {
    "died": "death", "dead": "death", "survived": "survival", "alive": "survival",
    "responded": "response", "recovered": "recovery", "cured": "cure", "improved": "improvement",
    "relapsed": "relapse", "infected": "infection", "admitted": "admission",
    "readmitted": "readmission", "discharged": "discharge",
}  # fmt: skip
_VERB = re.compile(r"(was|were|had|has|have|did|is|are|got)\b|[a-z]+[^e]ed$")
# What only qualifies the words before it: “days in hospital”, “died within 30 days”.
_QUALIFIER = re.compile(r"( (of|in|at|on|per|to|with|within|by|after|for|from|during)\b| \(|,).*")
_ENDPOINTS = {
    "os": "survival", "pfs": "progression-free survival", "dfs": "disease-free survival",
    "efs": "event-free survival", "rfs": "recurrence-free survival",
}  # fmt: skip


def singular(noun: str) -> str:
    """Of a plural that she may have typed herself."""
    for plural, one in _ENDINGS:
        if noun.endswith(plural):
            return noun.removesuffix(plural) + one
    return noun


def unit_after(number: str, suffix: str) -> str:
    """“1 day”, but “1.0 days”; and “1 ms” and “1 per 100 patients” as they are."""
    is_word = number.lstrip("−") == "1" and re.fullmatch(" [a-z]{4,}", suffix)
    return number + (singular(suffix) if is_word else suffix)


def is_one(amount: str) -> bool:
    """Whether a verb after it is singular: “1 patient”, but not “1 + 1 patients”."""
    return bool(re.fullmatch(r"1( [^\d]+)?", amount))


def about(number: str) -> str:
    """“about 5%”, but “less than 0.01%” for <0.01%."""
    bound = {"<": "less than", ">": "more than"}.get(number[0])
    return f"{bound} {number[1:]}" if bound else f"about {number}"


def as_noun(outcome: str) -> str:
    """Her name for an outcome, where a sentence needs a noun: “died” is death."""
    head = _QUALIFIER.sub("", outcome)
    if noun := _NOUNS.get(head.casefold()):
        return noun + outcome.removeprefix(head)
    return f"the outcome “{outcome}”" if _VERB.match(head.casefold()) else outcome


def end_of_survival(outcome: str) -> str:
    """The event, if the outcome is named for its absence: “overall survival” ends in death."""
    noun = as_noun(outcome)
    head = _QUALIFIER.sub("", noun)
    found = re.fullmatch("(.*?) ?survival", _ENDPOINTS.get(head.casefold(), head), re.IGNORECASE)
    if not found:
        return ""
    sort = found[1].casefold()
    if sort in ("", "overall"):
        return "death"
    if free := re.fullmatch("(.+)[- ]free", found[1], re.IGNORECASE):
        return {"event": "an event", "disease": "recurrence"}.get(sort[:-5], free[1]) + " or death"
    return f"{found[1]} death" if sort.endswith("specific") else f"the end of {head}"


def as_subject(outcome: str, measure: str = "") -> str:
    """Likewise, before “is”: the rate of infections, if the `measure` is "rate"."""
    noun = as_noun(outcome)
    head = _QUALIFIER.sub("", noun).rpartition(" ")[2]
    is_plural = len(head) > 3 and head[1:].islower() and singular(head) != head
    if not is_plural or "“" in noun:
        return noun
    return f"the {measure} of {noun}" if measure else f"the outcome “{outcome}”"
