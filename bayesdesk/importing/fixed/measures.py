"""Settles the measure and scale of estimates and their errors, from the header or else by asking.

A header that is only the name of a role, such as `estimate`, keeps the analysis's own measure.
"""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.sheets import spec_of
from bayesdesk.errors import InputError
from bayesdesk.importing.fixed.options import other_layouts, with_option
from bayesdesk.importing.formats.sheet import stored_number
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.report import Question
from bayesdesk.importing.values import numbers
from bayesdesk.importing.vocabulary import words
from bayesdesk.importing.vocabulary.glossary import english

_STANDARDISED, _DIFFERENCE = "standardised_difference", "difference"
# In the words of the glossary. The first that is found counts.
_MEASURES = {
    _STANDARDISED: r"smd|standardised( \w+)? difference|difference( \w+)? standardised|"
    r"std mean|hedges|cohens?|^[gd]$",
    "hazard_ratio": r"a?hr|hazards?",
    "odds_ratio": r"odds|(?:^|(?<=log )|(?<=adjusted )|(?<=crude )|(?<=peto )|(?<=^a )|(?<=10 ))"
    r"[ac]?or|or(?= (95|90|ci|lower|upper|se|adj\w*|log)\b|$)",
    "risk_ratio": r"rr|risk ratio|ratio risk|relative risk(?! reduction)|risk relative",
    _DIFFERENCE: r"w?md|rd|difference",
}
_UNNAMED = re.compile(r"yi|te|giv mean|b|beta|coef\w*")  # programs' names, for a ratio's log
_OWN_NAME = re.compile(r"estimate( \d+( percent)?)?( ci)?")
_RATIO = re.compile(r"\b(exp|irr|ratio)\b")
_REDUCTION = re.compile(r"\b(arr|rrr|reduction)\b")
_ANY_EFFECT = re.compile(
    r"es|effects?( size| estimate)?|point estimate|irr|rate ratio|ratio \w+|(log|exp) \w+|"
    r".*risk reduction|arr"
)
_FIELDS = {
    "variance": r"variance|vi|^v$|squared",
    "se": r"se|sei|standard error|standardised error|error standard",
    "lower": r"lower|low|lcl|lci|ci start|2 5",
    "upper": r"upper|high|ucl|uci|ci end|97 5",
}
_POWERS = {"se": 1, "variance": 0.5}  # that turn each into a standard error
_INVERSE = re.compile(r"\binv|\b1 ?/", re.IGNORECASE)
_OF_MEASURE = ("measure", "effect measure", "sm", "effect type", "summary measure")
_SCALES = {"ratio": "The ratios themselves", "log": "Their natural logs"}
_ALIKE = 3  # studies whose SDs differ by more than this factor may have used different scales


class Stated(NamedTuple):
    """What a header says of its numbers."""

    field: str  # estimate, se, variance, lower or upper; "" if it does not say
    measure: str
    base: float  # of the log; 0 if it does not speak of one


def stated(header: str) -> Stated:
    """Parses a header such as “log OR” or “Lower 95% CI”."""
    text = english(re.sub(r"²|\^ ?2", " squared", header))
    measure = next((m for m, names in _MEASURES.items() if re.search(rf"\b({names})\b", text)), "")
    field = next((f for f, names in _FIELDS.items() if re.search(rf"\b({names})\b", text)), "")
    is_effect = measure or _UNNAMED.fullmatch(text) or _ANY_EFFECT.fullmatch(text)
    log = re.search(r"\blog\b(?: (10|2)\b)?", text)
    base = 0 if log is None else int(log[1]) if log[1] else math.e
    return Stated(field or ("estimate" if is_effect else ""), measure, base)


def settle(lines: SheetLines, kind: Kind[Any]) -> Kind[Any]:
    """The kind with the measure that the sheet is in. `lines` is told how to convert its cells."""
    _settle_spreads(lines)
    if _measure_of(kind) not in _MEASURES:  # it has none, or one that compares nothing
        return kind
    field = next(each for each in kind.fields() if each.place == ("measure",))
    options = {value: text for value, text in field.choices if value in _MEASURES}
    header = lines.header("estimate") if "estimate" in lines.cells else ""
    said = _in_sheet(lines, header)
    usable = {m: changed for m in options if (changed := _with_measure(kind, m))}
    if said == _STANDARDISED and (said not in options or _measure_of(kind) == _DIFFERENCE):
        is_hers = "measure" in lines.report.choices.options or kind.analysis.data
        said = _DIFFERENCE if is_hers or said not in options else said
    measure = _measure(lines, kind, {m: options[m] for m in usable}, said, header)
    if header:
        _settle_scale(lines, header, options[measure], measure.endswith("ratio"))
    else:
        lines.report.figures["measure"] = f"each study gives {_one(options[measure])}"
    return usable[measure]


def _measure_of(kind: Kind[Any]) -> str:
    return spec_of(kind).option(kind.analysis, "measure")


def _one(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _with_measure(kind: Kind[Any], measure: str) -> Kind[Any] | None:
    """With the same columns, if that measure can have them."""
    if measure == _measure_of(kind):
        return kind
    changed, roles = with_option(kind, "measure", measure), _roles(kind)
    others = (each for each in other_layouts(changed) if _measure_of(each) == measure)
    return next((each for each in (changed, *others) if _roles(each) == roles), None)


def _roles(kind: Kind[Any]) -> list[str]:
    return [column.role for column in kind.columns()]


def _in_sheet(lines: SheetLines, header: str) -> str:
    """The measure that the estimate's header names; or else a column of measures, or its SE's."""
    table = lines.table
    if measure := stated(header).measure:
        return measure
    for index in (i for i, each in enumerate(table.headers) if english(each) in _OF_MEASURE):
        cells = set(lines.column(index)) - {""} or set(table.cells(index))
        found = {stated(cell).measure for cell in cells} - {""}
        if len(found) > 1 and header:
            raise InputError(
                f"“{table.title(index)}” says {words.quoted(sorted(cells - {''}))}. Different "
                "measures cannot be combined: keep the rows of one."
            )
        if len(found) == 1:
            return found.pop()
    others = (lines.header(role) for role in ("se", "lower", "upper") if role in lines.cells)
    return next(filter(None, (stated(each).measure for each in others)), "")


def _measure(
    lines: SheetLines, kind: Kind[Any], options: dict[str, str], said: str, header: str
) -> str:
    report, own = lines.report, _measure_of(kind)
    said = said if said in options else ""
    if not header and ("measure" in report.choices.options or kind.analysis.data):
        return own  # counts give any measure
    mismatch = (
        f"The header speaks of {_one(options.get(said, 'measure'))}, but this analysis's measure "
        f"is “{options[own]}”."
    )
    if "measure" in report.choices.options:
        is_as_log = own == _DIFFERENCE and stated(header).base
        report.cautions += [mismatch] * bool(said and said != own and not is_as_log)
        return own
    if kind.analysis.data:
        if said and said != own:
            doubt = f"{mismatch} Import it into another analysis, or say that it is the same."
            report.settle("same", "The estimates are", {"yes": f"All {options[own]}s"}, "", doubt)
        return own
    is_plain = not (header and lines.table.header_row) or _OWN_NAME.fullmatch(english(header))
    default = said or (
        own if is_plain or own != spec_of(kind).option(kind.new(), "measure") else ""
    )
    doubt = f"“{header}” does not say which measure it holds. Which is it?"
    if not header and not said and own == _DIFFERENCE and _on_several_scales(lines):
        default = ""
        doubt = (
            "The studies' SDs differ widely, as if on different scales. Which measure is wanted?"
        )
    if not default:
        report.asks_for_measure = True
        remedy = " or ".join(f"--set measure={each}" for each in options)
        raise Question(doubt, f"Give {remedy}.")
    return default


def _on_several_scales(lines: SheetLines) -> bool:
    sds: list[float] = []
    for role in (role for role in ("sd", "control.sd") if role in lines.cells):
        sds += filter(None, numbers.read_column(lines, role))
    return bool(sds) and max(sds) > _ALIKE * min(sds)


def _settle_scale(lines: SheetLines, header: str, measure: str, is_ratio: bool) -> None:
    report, base = lines.report, stated(header).base
    if _REDUCTION.search(english(header)):
        report.cautions.append(
            f"“{header}” speaks of a reduction, but is taken as {_one(measure)}, in which a "
            "lower value with treatment is below " + ("1." if is_ratio else "0.")
        )
    if not is_ratio:
        report.figures = {"estimate": f"“{header}” is {_one(measure)}"} | report.figures
        return
    values: dict[str, list[Any]] = {
        role: numbers.read_column(lines, role)
        for role in ("estimate", "lower", "upper")
        if role in lines.cells
    }
    is_named = (
        stated(header).measure
        or _RATIO.search(english(header))
        or _OWN_NAME.fullmatch(english(header))
    )
    if not base and not is_named and lines.table.header_row:
        doubt = f"Does “{header}” hold {measure}s, or their logs?"
        scale = report.settle("scale", "The estimates are", _SCALES, _scale(header, values), doubt)
        base = math.e if scale == "log" else 0
    what = f"the log of {_one(measure)}" if base else f"{_one(measure)}, not its log"
    report.figures = {"estimate": f"“{header}” is {what}"} | report.figures
    if "se" in lines.cells:
        spread = "variance" if stated(lines.header("se")).field == "variance" else "standard error"
        spread = "inverse " * bool(_INVERSE.search(lines.header("se"))) + spread
        report.figures["se"] = f"“{lines.header('se')}” is the {spread} of the log"
        if base and base != math.e:
            root = lines.conversions.get("se", float)
            lines.conversions["se"] = lambda x: root(x) * math.log(base)
    # An interval may be printed as ratios beside an estimate that is a log.
    for roles, power in ((["estimate"], base), (["lower", "upper"], _base_of_limits(values, base))):
        lines.conversions |= {role: _raised(power) for role in roles if power}


def _raised(base: float) -> Callable[[float], float]:
    return lambda log: float(f"{base ** min(max(log, -60), 60):.12g}")


def _triples(values: dict[str, list[Any]]) -> list[tuple[float, float, float]]:
    columns = (values.get(role, ()) for role in ("estimate", "lower", "upper"))
    return [each for each in zip(*columns, strict=False) if None not in each]


def _scale(header: str, values: dict[str, list[Any]]) -> str:
    """As the numbers show it: no ratio is 0 or less, and only a log lies midway in its interval."""
    known = [x for column in values.values() for x in column if x is not None]
    if _UNNAMED.fullmatch(english(header)) or min(known, default=1) <= 0:
        return "log"
    triples = _triples(values)
    as_log = sum(abs(x - (low + high) / 2) for x, low, high in triples)
    as_ratio = sum(abs(x - math.sqrt(low * high)) for x, low, high in triples)
    is_clear = max(as_log, as_ratio) > 3 * min(as_log, as_ratio) + 0.005 * len(triples)
    return "" if not is_clear else "log" if as_log < as_ratio else "ratio"


def _base_of_limits(values: dict[str, list[Any]], base: float) -> float:
    """The base if they are logs, or else 0: whichever puts the estimate nearer their middle."""
    as_logs = as_ratios = 0.0
    unit = math.log(base or math.e)
    for estimate, low, high in _triples(values):
        if not base and estimate <= 0:
            return 0  # it will be refused
        log = estimate * unit if base else math.log(estimate)
        as_logs += abs(log - unit * (low + high) / 2)
        as_ratios += abs(log - math.log(low * high) / 2) if min(low, high) > 0 else math.inf
    return base if base and as_logs <= as_ratios else 0


def _settle_spreads(lines: SheetLines) -> None:
    """A variance is turned into what its role needs. An SD and an SE must not be confused."""
    sds = [lines.header(role) for role in lines.cells if role.endswith("sd")]
    are_errors = all(stated(header).field == "se" for header in sds)  # “Se” beside “Sc” is an SD
    for role in lines.cells:
        key, header = lines.roles.offered[role].place[-1], lines.header(role)
        if key not in ("sd", "se") or list(lines.origins.values()).count(lines.origins[role]) > 1:
            continue
        said = stated(header).field or "sd" * ("sd" in english(header).split())
        said = "sd" if (said, key) == ("se", "sd") and not are_errors else said
        name = {"sd": "standard deviation", "se": "standard error"}
        lines.report.figures[role] = f"“{header}” is a {name[key]}"
        if said in _POWERS and _INVERSE.search(header):
            lines.conversions[role] = _to_power(-_POWERS[said])
            lines.report.figures[role] = f"“{header}” is an inverse, turned into a {name[key]}"
        elif said == "variance":
            lines.conversions[role] = _to_power(_POWERS[said])
            lines.report.figures[role] = f"“{header}” is a variance, so its square root is used"
        elif (said, key) == ("se", "sd") and role.replace("sd", "n") in lines.cells:
            _times_root_n(lines, role)
            lines.report.figures[role] = f"“{header}” is a standard error, turned into an SD"
        elif said in name and said != key:
            lines.report.cautions.append(
                f"“{header}” is taken as a {name[key]}, though its header says {name[said]}."
            )


def _to_power(power: float) -> Callable[[float], float]:
    return lambda x: float(f"{x**power:.12g}") if x > 0 else x


def _times_root_n(lines: SheetLines, role: str) -> None:
    """SD = SE √n."""
    errors, sizes = (numbers.read_column(lines, each) for each in (role, role.replace("sd", "n")))
    for index, (se, n) in enumerate(zip(errors, sizes, strict=True)):
        lines.cells[role][index] = "" if None in (se, n) else stored_number(se * math.sqrt(n))
    lines.rewrite(role, {})
