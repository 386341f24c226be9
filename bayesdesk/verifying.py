"""Recomputes the bundled reference values, for the command line, the window and the tests."""

import logging
import platform
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec
import numpy
import scipy

from bayesdesk import __version__, kinds
from bayesdesk.analysis.result import Result
from bayesdesk.bundled import resource
from bayesdesk.editing import check
from bayesdesk.output.json import plain_number, result_json
from bayesdesk.project import file

VALUE_HEADINGS = ("Value", "Reference", "Computed here", "Difference", "Allowed")


class Case(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    source: str
    analysis: dict[str, Any]  # as in a project file
    # By its place in the output of `run --json`: each value, and how far from it is close enough.
    # A value of None is one that must not exist.
    values: dict[str, tuple[float | None, float]]


@dataclass(frozen=True)
class Comparison:
    place: str
    reference: float | None
    allowed: float
    computed: float | None

    @property
    def difference(self) -> float | None:
        if self.reference is None or self.computed is None:
            return None
        return abs(self.computed - self.reference)

    @property
    def agrees(self) -> bool:
        if self.difference is None:
            return self.reference is None and self.computed is None
        return self.difference <= self.allowed

    def cells(self) -> tuple[str, ...]:
        """Under VALUE_HEADINGS."""
        exact = (_number(value, 9) for value in (self.reference, self.computed))
        return self.place, *exact, _number(self.difference, 2), _number(self.allowed, 2)


@dataclass(frozen=True)
class Outcome:
    case: Case
    comparisons: tuple[Comparison, ...] = ()
    failure: str = ""  # why nothing could be computed

    @property
    def agrees(self) -> bool:
        return not self.failure and all(each.agrees for each in self.comparisons)

    @property
    def verdict(self) -> str:
        return "agrees" if self.agrees else "FAILED" if self.failure else "DIFFERS"


def cases() -> list[Case]:
    return msgspec.json.decode(resource("reference-values.json").read_bytes(), type=list[Case])


def recompute(case: Case) -> Outcome:
    try:
        output = _output(case.analysis)
        return Outcome(
            case,
            tuple(
                Comparison(place, reference, allowed, look_up(output, place))
                for place, (reference, allowed) in case.values.items()
            ),
        )
    except Exception as error:  # a damaged installation can fail in any way, and must be told so
        logging.getLogger(__name__).debug("%s failed", case.name, exc_info=True)
        return Outcome(case, failure=f"{type(error).__name__}: {error}")


def _output(analysis: dict[str, Any]) -> Any:
    """By the same steps as `run --json`, from the project file to the JSON."""
    project = msgspec.json.encode({"format": "bayesdesk", "version": 1, "analyses": [analysis]})
    kind = kinds.kind_of(file.decode(project, kinds.TYPES).project.analyses[0])
    check(kind)
    return msgspec.json.decode(
        msgspec.json.encode(result_json(Result(kind)), enc_hook=plain_number)
    )


def look_up(tree: Any, place: str) -> Any:
    for key in place.split("."):
        tree = tree[int(key)] if isinstance(tree, list) else tree[key]
    return tree


def installation() -> str:
    return (
        f"BayesDesk {__version__} on {sysconfig.get_platform()}, with Python "
        f"{platform.python_version()}, NumPy {numpy.__version__} and SciPy {scipy.__version__}"
    )


def conclusion(outcomes: Sequence[Outcome]) -> str:
    if wrong := sum(not outcome.agrees for outcome in outcomes):
        return (
            f"{wrong} of the {len(outcomes)} cases did not agree. Do not rely on this "
            "installation: install BayesDesk again, and verify once more."
        )
    values = sum(len(outcome.comparisons) for outcome in outcomes)
    return f"All {values:,} values in {len(outcomes)} cases agree with their references."


def report(outcomes: Sequence[Outcome], every_value: bool) -> str:
    """Values that do not agree are always listed."""
    lines = [installation(), f"Verified {datetime.now().astimezone():%Y-%m-%d %H:%M %z}", ""]
    for outcome in outcomes:
        case = outcome.case
        lines.append(f"{outcome.verdict:<8} {case.name} ({case.source})")
        if outcome.failure:
            lines.append(f"{'':9}{outcome.failure}")
        for each in outcome.comparisons:
            if every_value or not each.agrees:
                place, reference, computed, _, allowed = each.cells()
                mark = "" if each.agrees else "  DIFFERS"
                lines.append(f"{'':11}{place}: {computed}, against {reference} ± {allowed}{mark}")
    return "\n".join([*lines, "", conclusion(outcomes)])


def _number(value: float | None, digits: int) -> str:
    return "none" if value is None else f"{value:.{digits}g}"
