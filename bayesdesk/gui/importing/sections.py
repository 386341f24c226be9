"""The options that the import dialog offers about how the table is read, under their headings."""

from collections.abc import Callable
from functools import partial

from bayesdesk.gui.importing.options import Option, Section
from bayesdesk.importing.attempts import Attempt, ImportRequest
from bayesdesk.importing.importer import reader_for
from bayesdesk.importing.predictors.sorts import SORT_TOPIC, SORTS
from bayesdesk.importing.roles import LAYOUTS
from bayesdesk.importing.vocabulary import words

_MANY = 3  # questions of one sort, beyond which she can answer all at once


def sections(attempt: Attempt) -> list[Section]:
    return [
        ("MODEL", _model(attempt)),
        *_labels(attempt),
        (SORT_TOPIC.upper(), _sorts(attempt)),
        ("ROWS", _layout(attempt) + _settings(attempt, "rows")),
    ]


def _answer(attempt: Attempt, key: str) -> Callable[[str], ImportRequest]:
    return partial(attempt.with_answer, key)


def _settings(attempt: Attempt, topic: str) -> list[Option]:
    return [
        Option(key, each.title, each.options, each.value, _answer(attempt, key))
        for key, each in attempt.reading.report.settings.items()
        if each.topic == topic
    ]


def _model(attempt: Attempt) -> list[Option]:
    table, found, report = attempt.reading.table, attempt.reading.roles, attempt.reading.report
    if not (table and found):
        return []
    titles, options = {i: table.title(i) for i in range(len(table.headers))}, []
    for role in found.leading:
        pick = partial(attempt.with_role, role=role)
        options.append(Option(role, found.uses()[role], titles, found.found.get(role, ""), pick))
    options += _settings(attempt, "outcome")
    if report.treatments:
        names = {"": "None"} | report.treatments
        options.append(Option("arm", "Treatment", names, report.treatment, attempt.with_treatment))
    return options + _settings(attempt, "treatment")


def _labels(attempt: Attempt) -> list[Section]:
    by_header: dict[str, list[Option]] = {}
    for found in attempt.reading.report.labels.values():
        by_header.setdefault(found.header, []).extend(
            Option(
                f"{found.role}={label.spellings[0]}",
                f"{words.brief(', '.join(label.spellings) or '(blank)', 30)} ({label.rows:,})",
                found.options,
                label.value,
                partial(attempt.with_label, found, label.spellings[0]),
            )
            for label in found.labels
        )
    return [(f"IN “{words.brief(name, 30).upper()}”", own) for name, own in by_header.items()]


def _sorts(attempt: Attempt) -> list[Option]:
    found, said = _settings(attempt, SORT_TOPIC), attempt.choices.one("codes")
    if not said and sum(not option.value for option in found) <= _MANY:
        return found
    return [Option("codes", "All not yet chosen", SORTS, said, _answer(attempt, "codes")), *found]


def _layout(attempt: Attempt) -> list[Option]:
    kind, found = attempt.request.kind, attempt.reading.roles
    if not found:
        return []
    layouts = {name: LAYOUTS[name] for name in reader_for(kind).layouts()}
    option = Option("rows", "Each row is", layouts, found.layout, _answer(attempt, "rows"))
    return [option] if len(layouts) > 1 else []
