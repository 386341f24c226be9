"""A panel of experts: a line for each person becomes a prior, and together a consensus."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import MAX_PRIORS
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.blocks.fields import Field
from bayesdesk.errors import Incomplete, InputError, within
from bayesdesk.language.reading import decimal_mark, read_number
from bayesdesk.priors.building import prior_about
from bayesdesk.priors.consensus import consensus_of
from bayesdesk.priors.editing import unused_name
from bayesdesk.priors.elicitation import NEAR_ENOUGH, fits
from bayesdesk.project.values import Analysis, Belief, Member, Pool, Prior, Quantile

CERTAINTIES = (0.95, 0.9, 0.8, 0.5)
_CONSENSUS = "Experts' consensus"


@dataclass(frozen=True)
class Line:
    """What is typed for one person, in the order of `columns`."""

    cells: tuple[str, ...]
    was: Prior | None = None  # her prior, if she is in the analysis already


def columns(quantity: Quantity) -> list[Field]:
    middle = "It is as likely to be above this as below. It may be left out."
    weight = "How much this opinion counts, beside the others. Left out, it is 1."
    # A range often has an end on each side of no effect, so a bare number keeps its own sign.
    value: dict[str, Any] = {"optional": True, "usual_side": 1}
    return [
        Field(("name",), "Expert", "text", "A name or initials."),
        quantity.field(("low",), "From", "One end of the range.", **value),
        quantity.field(("guess",), "Best guess", middle, **value),
        quantity.field(("high",), "To", "The other end of the range.", **value),
        Field(("weight",), "Weight", "number", weight, optional=True),
    ]


def how_to_type(quantity: Quantity) -> str:
    unit, said = quantity.unit, "A best guess or a weight may be left out."
    if quantity.effects and not unit.shows_ratio:
        fewer, more = quantity.effects.directions
        said = f"Type “5 {fewer}” or −5; a plain 5 means 5 {more}. {said}"
    suffix = f" ({unit.suffix.strip()})" * (unit.suffix != unit.symbol)
    return f"{quantity.label}{suffix}. {said}"


def panel_in(analysis: Analysis, parameter: str) -> Prior | None:
    """The consensus of an earlier panel about this parameter, while it still follows them."""
    found = (p for p in analysis.priors if p.origin == "experts" and p.pool and not p.lock)
    return next((prior for prior in found if parameter in prior.beliefs), None)


def lines_in(kind: Kind[Any], parameter: str) -> tuple[list[Line], float]:
    """The lines of that earlier panel, and how sure its first member is of her range."""
    consensus, quantity = panel_in(kind.analysis, parameter), kind.quantities[parameter]
    by_name = {p.name: p for p in kind.analysis.priors if parameter in p.beliefs}
    members = consensus.pool.members if consensus and consensus.pool else ()
    found = [(by_name[each.name], each.weight) for each in members if each.name in by_name]
    tails = [q.p for prior, _ in found for q in (prior.beliefs[parameter].quantiles or ())[:1]]
    sure = round(1 - 2 * tails[0], 12) if tails else None
    certainty = sure if sure in CERTAINTIES else CERTAINTIES[0]
    assert certainty is not None
    lines = []
    for prior, weight in found:
        values = prior.name, *_range(prior.beliefs[parameter], quantity, certainty), weight
        cells = (field.write(v) for field, v in zip(columns(quantity), values, strict=True))
        lines.append(Line(tuple(cells), prior))
    return lines, certainty


def _probabilities(certainty: float) -> tuple[float, float, float]:
    return round((1 - certainty) / 2, 12), 0.5, round((1 + certainty) / 2, 12)


def _range(belief: Belief, quantity: Quantity, certainty: float) -> list[float | None]:
    """As she gave it; or else, for a prior that has been changed since, as it now is."""
    stated, wanted = {q.p: q.value for q in belief.quantiles or ()}, _probabilities(certainty)
    if stated.keys() - {0.5} == set(wanted[::2]):
        return [stated.get(p) for p in wanted]
    found = resolve(belief, quantity).distribution
    if not found.proper:
        return [None] * len(wanted)
    return [_tidy(x, quantity) for x in found.quantile(np.array(wanted)).tolist()]


def _tidy(value: float, quantity: Quantity) -> float:
    """To four figures, as it is shown."""
    return read_number(quantity.unit.number(value, 4), quantity.unit, ".")


def pasted_cells(rows: Sequence[Sequence[str]], quantity: Quantity, left: int) -> list[list[str]]:
    """Rows that are pasted at the column `left`, without their headings. As whole lines, they
    may lack the names or the best guesses."""
    found = [[cell.strip() for cell in row] for row in rows]
    width = max((column + 1 for row in found for column, cell in enumerate(row) if cell), default=0)
    found = [[*row, *[""] * width][:width] for row in found if any(row)]
    if found and (left or width > 1) and not any(_is_value(cell, quantity) for cell in found[0]):
        del found[0]
    if left == 0 and 1 < width <= 3 and all(_is_value(row[0], quantity) for row in found):
        is_numbered = [row[0] for row in found] == [str(n + 1) for n in range(len(found))]
        found = found if is_numbered and width == 3 else [["", *row] for row in found]
    if left == 0 and found and len(found[0]) == 3:
        found = [[name, low, "", high] for name, low, high in found]
    if found and left + len(found[0]) > len(columns(quantity)):
        raise InputError("A line has room for a name, from, best guess, to and weight: no more.")
    if len(found) >= MAX_PRIORS:
        raise InputError(f"An analysis can have at most {MAX_PRIORS} priors.")
    return found


def _is_value(text: str, quantity: Quantity) -> bool:
    try:
        return columns(quantity)[1].read(text) is not None
    except InputError:
        return False


def with_experts(
    kind: Kind[Any],
    base: Prior,
    parameter: str,
    lines: Sequence[Line],
    certainty: float,
    logarithmic: bool = False,
) -> tuple[Analysis, Prior]:
    """The analysis with a prior for each line and their consensus, and that consensus.

    A line that is as it was leaves its prior alone. An error is placed at its line and column.
    """
    quantity, priors = kind.quantities[parameter], list(kind.analysis.priors)
    earlier, (before, was_sure) = panel_in(kind.analysis, parameter), lines_in(kind, parameter)
    base = before[0].was if before and before[0].was else base
    staying = [line.was for line in lines if any(line.cells)]
    gone = [line.was for line in before if line.was not in staying]
    gone = [prior for prior in gone if prior and not prior.lock]
    unchanged = [(line.was, line.cells[1:4]) for line in before if certainty == was_sure]
    mark, members = decimal_mark([cell for line in lines for cell in line.cells[1:]]), []
    for row, line in enumerate(lines):
        if not any(line.cells):
            continue
        with within(row):
            name, *ends, weight = _read(line, quantity, mark, row)
            others = [prior for prior in priors if prior is not line.was and prior not in gone]
            if any(prior.name == name for prior in others):
                raise InputError(f"There is a prior called “{name}” already.", 0)
            prior = replace(line.was or Prior(beliefs=base.beliefs, source=name), name=name)
            if line.was and line.was.lock and line.was.name != name:
                raise InputError(
                    f"“{line.was.name}” is locked. Rename it in the list of priors.", 0
                )
            if (line.was, line.cells[1:4]) not in unchanged:
                belief = _belief(name, tuple(ends), quantity, certainty)
                prior = prior_about(kind, prior, parameter, belief)
                prior = replace(prior, reason=prior.reason or "One of a panel of experts.")
        # A newcomer takes a leaver's place, so that every other prior keeps its own.
        was = line.was or (gone.pop() if gone else None)
        place = priors.index(was) if was else len(priors)
        priors[place : place + 1] = [prior]
        members.append(Member(name, 1 if weight is None else weight))
    if sum(member.weight > 0 for member in members) < 2:
        raise Incomplete("Give a line to each expert: at least two, with some weight.")
    priors = [prior for prior in priors if prior not in gone]
    made = consensus_of(Pool(members=tuple(members), logarithmic=logarithmic), priors)
    if earlier:
        consensus = replace(earlier, beliefs=made.beliefs, pool=made.pool, reason=made.reason)
        priors[priors.index(earlier)] = consensus
    else:
        name, source = unused_name(_CONSENSUS, tuple(priors)), "A panel of experts"
        priors.append(consensus := replace(made, name=name, source=source, origin="experts"))
    return replace(kind.analysis, priors=tuple(priors)), consensus


def _read(line: Line, quantity: Quantity, mark: str | None, row: int) -> list[Any]:
    name, values = line.cells[0].strip() or f"Expert {row + 1}", []
    for column, field in list(enumerate(columns(quantity)))[1:]:
        try:
            values.append(field.read(line.cells[column], mark))
        except InputError as error:
            raise InputError(f"{name}: {error.message}", column) from None
    if (values[-1] or 0) < 0:
        raise InputError(f"{name}: a weight cannot be negative.", 4)
    return [name, *values]


@lru_cache(maxsize=256)  # each key that is typed reads every line again
def _belief(name: str, ends: tuple[Any, ...], quantity: Quantity, certainty: float) -> Belief:
    """The usual shape for her range and best guess, unless it misses them and another is closer."""
    low, guess, high = ends
    if low is None or high is None:
        raise Incomplete(f"Now give both ends of the range for {name}.")
    low, high = sorted((low, high))
    if low == high:
        raise InputError(f"{name}: the ends of the range must differ.", 3)
    if guess is not None and not low < guess < high:
        raise InputError(f"{name}: the best guess must lie within the range.", 2)
    points = zip(_probabilities(certainty), (low, guess, high), strict=True)
    judged = Belief(family="", quantiles=tuple(Quantile(p, x) for p, x in points if x is not None))
    try:
        found = fits(judged, quantity)
    except InputError as error:
        raise InputError(f"{name}: {error.message}", 1) from None
    usual = (fit for fit in found if fit.belief.family == quantity.families[0])
    return next((fit for fit in usual if fit.worst <= NEAR_ENOUGH), found[0]).belief
