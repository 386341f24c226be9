"""What batches and patients have in common: arms, and turning fields into checked rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.rows import Rows
from bayesdesk.analysis.validation import check_row
from bayesdesk.errors import InputError
from bayesdesk.importing.lines import Lines
from bayesdesk.importing.readers.sheet import require_rows
from bayesdesk.importing.values import labels
from bayesdesk.importing.vocabulary import words
from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.progress import Progress, in_pieces


class Step(NamedTuple):
    """A row of data in the making."""

    line: int  # the index of the first line that went into it
    fields: dict[str, Any]  # as a project file would give them


def read_arms(lines: Lines, kind: Kind[Any]) -> list[bool | None]:
    """True for the treated arm. The names that she has given the arms count as their labels."""
    named = {str(c.place[0]): words.meaning(c.group) for c in kind.columns() if c.group}
    own = set(named.values())
    usual = {arm: (names - own) | {named[arm]} for arm, names in words.ARM_WORDS.items()}
    if english(lines.header("arm")) in words.EXPOSURE_HEADERS:
        usual = {
            "treatment": usual["treatment"] | {words.YES},
            "control": usual["control"] | {words.NO},
        }
    return labels.read_column(lines, "arm", usual)


def to_rows(steps: list[Step], lines: Lines, kind: Kind[Any], progress: Progress) -> Rows:
    require_rows(len(steps))
    row_type, source = type(kind.blank_row()), {"source": lines.table.sheet.source}
    rows: list[Any] = []
    for piece in in_pieces(steps, len(steps), progress):
        made = [msgspec.convert(step.fields | source, row_type) for step in piece]
        check_rows(made, piece, lines, kind)
        rows += made
    return tuple(rows)


def check_rows(
    rows: Sequence[Any], steps: list[Step], lines: Lines, kind: Kind[Any], lead: str = ""
) -> None:
    for row, step in zip(rows, steps, strict=True):
        try:
            check_row(kind, row)
        except InputError as error:
            role = ".".join(map(str, error.place))
            if role not in lines.origins and len(error.place) > 1:  # each arm has its own line
                lead += f"In the {error.place[0]} group: "
            lines.refuse(step.line, role, lead + error.message)
