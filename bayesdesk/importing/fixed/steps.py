"""What batches and patients have in common: reading arms, and making checked rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.rows import Rows
from bayesdesk.analysis.sheets import ARM_NAMES, spec_of
from bayesdesk.analysis.validation import check_row
from bayesdesk.errors import InputError
from bayesdesk.importing.formats.sheet import require_rows
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.values import labels
from bayesdesk.importing.vocabulary import words
from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.progress import Progress, in_pieces


class Step(NamedTuple):
    """A row of data in the making."""

    line: int  # the index of the first line that went into it
    fields: dict[str, Any]  # as a project file would give them


def read_arms(lines: SheetLines, kind: Kind[Any]) -> list[bool | None]:
    """True for the treated arm. The names that she has given the arms count as their labels."""
    spec = spec_of(kind)
    names = zip(words.ARM_WORDS, (spec.option(kind.analysis, n) for n in ARM_NAMES), strict=True)
    named = {arm: words.meaning(name or arm) for arm, name in names}
    own = set(named.values())
    usual = {arm: (some - own) | {named[arm]} for arm, some in words.ARM_WORDS.items()}
    if english(lines.header("arm")) in words.EXPOSURE_HEADERS:
        usual = {
            "treatment": usual["treatment"] | {words.YES},
            "control": usual["control"] | {words.NO},
        }
    return labels.read_column(lines, "arm", usual)


def to_rows(steps: list[Step], lines: SheetLines, kind: Kind[Any], progress: Progress) -> Rows:
    """The kind's own rows. The first that cannot be right is refused, by its line in the sheet."""
    require_rows(len(steps))
    row_type, source = type(kind.blank_row()), {"source": lines.table.sheet.source}
    rows: list[Any] = []
    for piece in in_pieces(steps, len(steps), progress):
        made = [msgspec.convert(step.fields | source, row_type) for step in piece]
        check_rows(made, piece, lines, kind)
        rows += made
    return tuple(rows)


def check_rows(
    rows: Sequence[Any], steps: list[Step], lines: SheetLines, kind: Kind[Any], lead: str = ""
) -> None:
    """`lead` comes before the kind's message, if it refuses a row."""
    for row, step in zip(rows, steps, strict=True):
        try:
            check_row(kind, row)
        except InputError as error:
            role = ".".join(map(str, error.place))
            if role not in lines.origins and len(error.place) > 1:  # each arm has its own line
                lead += f"In the {error.place[0]} group: "
            lines.refuse(step.line, role, lead + error.message)
