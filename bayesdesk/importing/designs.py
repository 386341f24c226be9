"""Recognises a design that only some kinds can analyse: time to event, or before and after."""

import re
from itertools import permutations

from bayesdesk.analysis.sheets import Design
from bayesdesk.importing import pairs
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.vocabulary import dates, words
from bayesdesk.importing.vocabulary.glossary import english

_TIME = re.compile(
    r"\b(time|futime|survival|surv|os|pfs|dfs|tte)\b|\b(days|weeks|months|years) to\b"
)
_DURATION = re.compile(r"\b(days|weeks|months|years|follow ?up|aval)\b")
_STATUS = re.compile(r"\b(status|fustat|event|delta|dead|died|death)$")
_FOLLOWED = re.compile(r"\b(follow ?up|fu)\b|^(days|weeks|months|years)$")
_ENDPOINT = re.compile(
    r"\b(dead|died|deaths?|status|event|outcome|relapsed?|progress\w+|recurre\w+|fail\w+|"
    r"alive|survived|free)$"
)
_UNTIL = re.compile(r"\b(?:time|days|weeks|months|years) (?:to|until) (?:first )?(\w{2,5})")
_MOST_VISITS = 6
_START = re.compile(
    r"\b(start\w*|entry|entered|randomi\w+|rand|enrol\w*|inclusion|diagnos\w+|dx|surgery|"
    r"operation|transplant\w*|baseline|registr\w+)\b|^date$"
)
_OF_EVENT = re.compile(r"\b(event|deaths?|died|relapse|progression|recurrence)\b")
_END = re.compile(rf"\b(end|exit|stop)\b|{_OF_EVENT.pattern}")
_LAST_SEEN = re.compile(r"\b(last|follow ?up|fu|censor\w*)\b")
_ANY_TIME = re.compile(r"\b(time|days|weeks|months|years|hours|duration|total|in|of|to)\b")
_OF_FOLLOW_UP = re.compile(
    r"surv|follow|fu$|futime|os$|[pdre]fs$|tte$|aval$|observ|study|risk|event|death|died|last|"
    r"relaps|remission|progress|recur|fail|uberleb"
)
_SPARED = re.compile(r"\b(alive|living|surviv(ed|or|al)|free|without|no event)\b(?!.*\bstatus)")
_CENSORED = re.compile(r"\b(cens|censor\w*|cnsr|zens\w*|censur\w*)\b")


def found_in(table: SheetTable) -> dict[Design, str]:
    """The designs that the table has, each with why a kind that does not claim it does not fit."""
    found: dict[Design, str] = {"time_to_event": _time_to_event(table)}
    if pair := pairs.find(table):
        found[pair.design] = pair.advice(table)
    return {design: why for design, why in found.items() if why}


def _time_to_event(table: SheetTable) -> str:
    found = follow_up_columns(table)
    timing = [
        found[role]
        for role in (("time",) if "time" in found else ("start", "end"))
        if role in found
    ]
    if not ("time" in found or len(timing) == 2):
        return ""
    is_told_by_date = "last_seen" in found and _OF_EVENT.search(english(table.headers[timing[-1]]))
    if "outcome" not in found and not is_told_by_date:
        return ""
    if "time" not in found and "last_seen" not in found and not _is_filled(table, found["end"]):
        return ""  # without an end for those who had no event, it is only a yes or no
    last = found["outcome" if "outcome" in found else "last_seen"]
    titles = words.quoted([table.title(index) for index in (*timing, last)])
    return (
        f"{titles} are times to an event, some cut short by the end of follow-up. They need the "
        "question on survival."
    )


def follow_up_columns(table: SheetTable) -> dict[str, int]:
    """The columns that seem to be a patient's time, outcome, start, end and last_seen."""
    headers, found = list(map(english, table.headers)), _time_and_status(table)
    dated = [i for i in _matching(table, _START, _END, _LAST_SEEN) if _is_dated(table, i)]
    for role, pattern in (("last_seen", _LAST_SEEN), ("start", _START), ("end", _END)):
        own = [i for i in dated if pattern.search(headers[i]) and i not in found.values()]
        found |= {role: own[0]} if own else {}
    if "last_seen" in found:
        found.setdefault("end", found["last_seen"])
        if found["end"] == found["last_seen"]:
            del found["last_seen"]
    if "outcome" not in found and {"start", "end"} <= found.keys():
        either = [i for i in _matching(table, _STATUS, _CENSORED) if i not in dated]
        either = [i for i in either if 0 < len(set(table.sample(i))) <= 3]
        found |= {"outcome": either[0]} if either else {}
        if not (either or _OF_EVENT.search(headers[found["end"]])):
            found.pop("last_seen", None)  # a mere end may be a withdrawal, so it shows no event
    return found


def speaks_of_censoring(header: str) -> bool:
    """Under such a header, 1 may be the event or its absence: programs differ."""
    return any(pattern.search(english(header)) for pattern in (_CENSORED, _SPARED))


def _is_filled(table: SheetTable, index: int) -> bool:
    cells = [line[index] for line in table.lines[:200]]
    return sum(map(words.is_missing, cells)) <= len(cells) / 10


def _is_dated(table: SheetTable, index: int) -> bool:
    cells = table.sample(index)
    # Five digits are a spreadsheet's day number only under a header that suggests one.
    is_named = bool({"date", "last"} & set(english(table.headers[index]).split()))
    return words.mostly(lambda cell: len(cell) >= 6 - is_named and dates.is_date(cell), cells)


def _time_and_status(table: SheetTable) -> dict[str, int]:
    """If the sheet has a time, and says whether it ended in the event."""
    headers = list(map(english, table.headers))
    named = _matching(table, _TIME, _DURATION, _FOLLOWED, _STATUS, _ENDPOINT, _CENSORED)
    # “Days to discharge” names the column “Discharged”.
    awaited = {i: found[1] for i in named if (found := _UNTIL.search(headers[i]))}
    stems = tuple(awaited.values())
    named += [i for i, each in enumerate(headers[:300]) if each.startswith(stems)][:10]
    for time, status in permutations(dict.fromkeys(named), 2):
        labels, when, what = set(table.sample(status)), headers[time], headers[status]
        if not (_is_measured(table, time) and 0 < len(labels) <= 3) or _is_dated(table, time):
            continue
        is_censored = any(map(_CENSORED.search, map(english, (what, *labels))))
        is_awaited = time in awaited and what.startswith(awaited[time])
        is_either = (_ENDPOINT.search(what) or is_awaited) and len(labels) == 2
        is_varied = len(set(table.sample(time))) > _MOST_VISITS  # a few may be times of visits
        if (
            (_TIME.search(when) and _STATUS.search(what))
            or (_DURATION.search(when) and what == "status")
            or ((_TIME.search(when) or _FOLLOWED.search(when)) and is_either and is_varied)
            or (is_censored and "age" not in when.split())
        ) and (is_censored or _may_end_in(when, what)):
            return {"time": time, "outcome": status}
    return {}


def _may_end_in(time: str, status: str) -> bool:
    """An age, pack-years or the time in theatre is a predictor, though its header has a time."""
    own, ends = (re.findall(r"[^\W\d]{2,}", _ANY_TIME.sub("", each)) for each in (time, status))
    stems = tuple(word[:4] for word in ends)
    return not own or any(_OF_FOLLOW_UP.match(word) or word.startswith(stems) for word in own)


def _matching(table: SheetTable, *patterns: re.Pattern[str]) -> list[int]:
    found = (
        index
        for index, header in enumerate(table.headers)
        if any(p.search(english(header)) for p in patterns) or english(header) == "outcome"
    )
    return list(found)[:40]


def _is_measured(table: SheetTable, index: int) -> bool:
    cells = table.sample(index)
    return words.mostly(words.is_figure, cells) and len(set(cells)) > 2
