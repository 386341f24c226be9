"""A forest plot: one line for each estimate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from bayesdesk.analyses.quantity import Quantity
from bayesdesk.display.axes import Axis
from bayesdesk.display.blocks import Curve, Figure, Role, Rule
from bayesdesk.presenting.sketch import axis_for
from bayesdesk.stats.summary import Summary


@dataclass(frozen=True, eq=False)
class ForestRow:
    name: str
    summary: Summary | None
    before: Summary | None = None  # drawn just above, as a prior
    role: Role = "posterior"


def forest(
    quantity: Quantity, rows: Sequence[ForestRow], rules: Iterable[Rule], held: Axis | None = None
) -> Figure | None:
    """The axis fits the estimates; a far wider prior runs off it."""
    rules = tuple(rules)
    spans = [row.summary.interval for row in rows if row.summary]
    priors = [row.before for row in rows if row.before]
    spans = (
        spans + [(s.median, s.median) for s in priors] if spans else [s.interval for s in priors]
    )
    if not spans:
        return None
    axis = held or axis_for(quantity, spans + [(rule.value, rule.value) for rule in rules])
    curves = []
    for number, row in enumerate(rows):
        marks: list[tuple[Summary | None, Role]] = [(row.before, "prior"), (row.summary, row.role)]
        for (summary, role), lift in zip(marks, (0.17, -0.08), strict=True):
            if summary:
                y = np.full(2, lift * bool(row.before and row.summary) - number)
                curves.append(Curve(role, np.array(summary.interval), y, faint=role == "prior"))
                curves.append(
                    Curve(role, np.array([summary.median]), y[:1], role == "prior", dots=True)
                )
    ticks = tuple((float(-number), row.name) for number, row in enumerate(rows))
    y_axis = Axis("", 0.4 - len(rows), 0.9, ticks)
    return Figure(
        f"{quantity.label}, line by line", axis, y_axis, curves=tuple(curves), rules=rules
    )
