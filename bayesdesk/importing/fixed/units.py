"""Settles the unit of an exposure, time, measurement or count: by its header, or by asking."""

import re
from collections.abc import Callable
from typing import Any

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.sheets import spec_of
from bayesdesk.errors import InputError
from bayesdesk.importing.fixed.options import with_option
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.values import amounts, numbers
from bayesdesk.importing.vocabulary import words
from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.importing.vocabulary.units import is_percentage, time_in
from bayesdesk.language.reading import read_number
from bayesdesk.language.units import DAYS, listed

_WHOSE = re.compile(
    r"\b(catheter|ventilator|bed|line|device|person|child|woman|resident|cycle|working|nursing|"
    r"dialysis|theatre|tube|implant|athlete|player)\b"
)
_MULTIPLE = re.compile(r"\b(?:(1(?: ?0)+)(?: s)?|(thousands?)|(millions?))\b")
_DEFAULT = "patient-years"
_OWN = "header"
_SHARES = {"percent": "Percentages", "count": "Numbers of patients"}


def settle(lines: SheetLines, kind: Kind[Any]) -> Kind[Any]:
    """The kind with the sheet's unit, if it has none yet. `lines` is told how to convert cells."""
    places = {role: lines.roles.offered[role].place[-1] for role in lines.cells}
    settles = spec_of(kind).settles
    exposures = [role for role in places if places[role] == "exposure"]
    if exposures and "exposure_unit" in settles:
        kind = _of_exposures(lines, kind, exposures)
    if "time" in places and "time_unit" in settles:
        kind = _of_times(lines, kind)
    measured = [
        role
        for role in places
        if places[role] in ("outcome", "mean", "values", "before", "after")
        and lines.roles.offered[role].is_numeric
        if lines.roles.offered[role].form != "count"
    ]
    if measured:
        kind = _of_measurements(lines, kind, measured, "unit" in settles)
    for role in (role for role in places if places[role] == "events"):
        _of_events(lines, role)
    counts = [r for r in lines.cells if lines.roles.offered[r].form == "count"]
    titles = dict.fromkeys(lines.header(r) for r in counts if r not in lines.report.figures)
    if titles:
        are = "are counts" if len(titles) > 1 else "is a count"
        lines.report.figures["counts"] = f"{words.quoted(list(titles))} {are}"
    return kind


def _is_untouched(kind: Kind[Any]) -> bool:
    """Whether she has stated nothing yet that is in a unit."""
    own, usual = kind.analysis, (kind.new().priors, kind.with_default_prior().priors)
    return not (own.data or own.thresholds or own.plan) and own.priors in usual


def _of_exposures(lines: SheetLines, kind: Kind[Any], roles: list[str]) -> Kind[Any]:
    held = spec_of(kind).option(kind.analysis, "exposure_unit")
    held = held or ("" if _is_untouched(kind) else _DEFAULT)
    stated = [_exposure_unit(lines, role, held) for role in roles]
    wanted = held or stated[0]
    for role, unit in zip(roles, stated, strict=True):
        header, multiple = lines.header(role), _multiple(lines.header(role))
        text = f"“{header}” is in {f'{multiple:,}s of ' * (multiple > 1)}{unit}"
        factor = float(multiple)
        if time_in(unit) and time_in(wanted) not in ("", time_in(unit)):
            factor *= DAYS[time_in(unit)] / DAYS[time_in(wanted)]
            text += f", and is converted to {wanted}"
        elif bool(time_in(unit)) != bool(time_in(wanted)):
            lines.report.cautions.append(f"{text}, but this analysis is in {wanted}.")
        lines.report.figures[role] = text
        if factor != 1:
            lines.conversions[role] = _times(factor)
    if wanted in (held, _DEFAULT):
        return kind
    kind = with_option(kind, "exposure_unit", wanted)
    is_small = time_in(wanted) in ("days", "hours") and "per" not in lines.report.choices.options
    return with_option(kind, "per", 1000) if is_small else kind


def _of_times(lines: SheetLines, kind: Kind[Any]) -> Kind[Any]:
    """For times to an event. The option `time_unit` is one of DAYS."""
    header, held = lines.header("time"), spec_of(kind).option(kind.analysis, "time_unit")
    own, said = kind.analysis, lines.report.choices.options
    is_known = "time_unit" in said or bool(own.data)
    # A horizon that is set together with the sheet is in the sheet's unit.
    has_horizon = spec_of(kind).option(own, "horizon") and "horizon" not in said
    is_hers = is_known or bool(own.thresholds or has_horizon)
    options = {time: time.capitalize() for time in DAYS}
    doubt = f"“{header}” does not say its unit. What is it measured in?"
    unit = time_in(header) or lines.report.settle(
        "unit", "Time is in", options, held * is_known, doubt
    )
    lines.report.figures["time"] = f"“{header}” is in {unit}"
    if not is_hers:
        return with_option(kind, "time_unit", unit)
    if unit != held:
        lines.report.figures["time"] += f", and is converted to {held}"
        lines.conversions["time"] = _times(DAYS[unit] / DAYS[held])
    return kind


def _times(factor: float) -> Callable[[float], float]:
    return lambda x: float(f"{x * factor:.12g}")


def _multiple(header: str) -> int:
    """The 1,000 of “Catheter days (1000s)”."""
    found = _MULTIPLE.search(re.sub(r"\b1 000\b", "1000", english(header)))
    if not found or (found[1] and len(found[1]) < 3):
        return 1
    return int(found[1].replace(" ", "")) if found[1] else 1000 if found[2] else 10**6


def _exposure_unit(lines: SheetLines, role: str, held: str) -> str:
    table, index = lines.table, lines.origins[role]
    header = " ".join([table.headers[index], *table.units[index : index + 1]]).strip()
    if time := time_in(header):
        whose = _WHOSE.search(english(header))
        return held if time_in(held) == time else f"{whose[0] if whose else 'patient'}-{time}"
    is_compound = list(lines.origins.values()).count(index) > 1  # 12/340, under the events' header
    if held or is_compound or not header or english(header).endswith("exposure"):
        return held or _DEFAULT
    options = {time: time.capitalize() for time in DAYS} | {_OWN: f"Not time: {header}"}
    doubt = f"“{header}” does not say its unit. What is it measured in?"
    unit = lines.report.settle("unit", "Exposure is in", options, "", doubt)
    return words.brief(header.lower(), 40) if unit == _OWN else f"patient-{unit}"


def _of_measurements(
    lines: SheetLines, kind: Kind[Any], roles: list[str], has_unit: bool
) -> Kind[Any]:
    units = {}
    for role in roles:
        header = lines.header(role)
        unit = amounts.variable(lines.table, lines.origins[role]).unit
        is_shown = any("%" in cell for cell in lines.table.sample(lines.origins[role]))
        if lines.roles.offered[role].form == "number":
            unit = amounts.drop_unit(lines, role, unit)
        units[header] = unit = unit or "%" * is_shown
        what = "a mean" if lines.roles.offered[role].place[-1] == "mean" else "a measurement"
        lines.report.figures[role] = f"“{header}” is {what}" + f", in {unit}" * bool(unit)
        if what == "a mean" and "median" in english(header).split():
            lines.report.cautions.append(f"“{header}” is taken as a mean, though it says median.")
    held = spec_of(kind).option(kind.analysis, "unit")
    found = {unit.casefold(): unit for unit in units.values() if unit}
    if len(found) > 1:
        raise InputError(f"The groups are in different units: {listed(list(found.values()))}.")
    if not (found and has_unit):
        return kind
    (unit,) = found.values()
    if not held:
        return with_option(kind, "unit", unit)
    if english(held) != english(unit):
        doubt = f"This sheet is in {unit}, but the analysis is in {held}. Are they the same?"
        lines.report.settle("same", f"{unit} and {held} are", {"yes": "The same"}, "", doubt)
    return kind


def _of_events(lines: SheetLines, role: str) -> None:
    """A column headed “Deaths (%)” may hold whole numbers, and still be no count."""
    header, size = lines.header(role), role.removesuffix("events") + "n"
    is_split = role in lines.shares or lines.origins.get(size) == lines.origins[role]
    if is_split or size not in lines.cells or not is_percentage(header):
        return
    doubt = f"Does “{header}” hold percentages, or numbers of patients?"
    if lines.report.settle("events", f"“{header}” holds", _SHARES, "", doubt) == "count":
        return
    sizes = numbers.read_column(lines, size)
    for index, (text, n) in enumerate(zip(lines.cells[role], sizes, strict=True)):
        if n is not None and not words.is_missing(text):
            try:
                share = read_number(text.rstrip("% "), mark="," if "," in text else ".")
            except InputError as error:
                lines.refuse(index, role, error.message)
            lines.cells[role][index] = str(round(share * n / 100))
    lines.rewrite(role, {})
    lines.report.figures[role] = f"“{header}” is a percentage, turned into the nearest count"
