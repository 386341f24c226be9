"""Reads the column of any role, according to its form."""

from typing import Any

from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.roles import NON_EVENTS
from bayesdesk.importing.values import amounts, dates, labels, numbers


def read(lines: SheetLines, role: str) -> list[Any]:
    """A value for each line. None is missing."""
    column = lines.roles.offered[role]
    if column.form == "choice":
        is_either = len(column.choices) == 2
        return labels.read_column(lines, role) if is_either else labels.read_levels(lines, role)
    if column.form == "date":
        return dates.read_column(lines, role)
    if column.form == "text":
        return labels.read_texts(lines, role)
    if column.form == "number" and lines.roles.layout == "patient":
        return amounts.read_column(lines, role)
    return numbers.read_column(lines, role)


def add_non_events(lines: SheetLines, values: dict[str, list[Any]]) -> None:
    """A 2×2 table gives those with and without the event. Their sum is what is stored."""
    for role in [role for role in values if role.endswith(NON_EVENTS)]:
        events, size = (role.replace(NON_EVENTS, key) for key in ("events", "n"))
        pairs = zip(values[events], values.pop(role), strict=True)
        sums = [None if None in pair else sum(pair) for pair in pairs]
        for index, n in enumerate(values.setdefault(size, sums)):
            if None not in (n, sums[index]) and n != sums[index]:
                lines.refuse(index, role, "With the events, this does not add up to the total.")
        lines.cells.setdefault(size, lines.cells[role])
        lines.origins.setdefault(size, lines.origins[role])
