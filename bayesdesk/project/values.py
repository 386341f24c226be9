"""Projects, analyses and priors. They are frozen: an edit makes a new value."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace


class Value(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Quantile(Value, frozen=True):
    p: float
    value: float


class Belief(Value, frozen=True, kw_only=True, omit_defaults=True):
    """A distribution for one parameter, as the user stated it and not as it was fitted."""

    weight: float | None = None  # as a component of a mixture
    family: str
    a: float | None = None
    b: float | None = None
    shape: float | None = None
    rate: float | None = None
    df: float | None = None
    location: float | None = None
    scale: float | None = None
    mu: float | None = None
    sigma: float | None = None
    value: float | None = None
    mean: float | None = None
    sd: float | None = None
    worth: float | None = None
    quantiles: tuple[Quantile, ...] | None = None
    components: tuple["Belief", ...] | None = None
    lower: float | None = None
    upper: float | None = None


class Prior(Value, frozen=True, kw_only=True):
    name: str = "Prior"
    beliefs: dict[str, Belief]
    reason: str = ""
    source: str = ""


class Row(Value, frozen=True, kw_only=True):
    """One step of the timeline. Each kind of analysis adds its own fields."""

    label: str = ""
    date: str | None = None  # 2026, 2026-03 or 2026-03-04
    included: bool = True


class Margins(Value, frozen=True, kw_only=True):
    """For a quantity that compares two groups, on its own scale. Either sign means the same."""

    matters: float | None = None  # the least effect that matters
    non_inferiority: float | None = None  # the most harm that would be tolerated


class View(Value, frozen=True, kw_only=True):
    """What the window shows of an analysis. It never affects a result."""

    prior: int = 0
    parameter: str = ""  # whose belief is in the editor
    part: int = 0  # which part of that belief, if it is a mixture
    quantity: str = ""  # on the plots
    page: str = "update"
    moment: int | None = None  # rows seen so far; None is all the data at once
    zoom: bool = False
    timeline_shows: Literal["estimate", "probability"] = "estimate"
    timeline_by: Literal["size", "row", "date"] = "size"


class Analysis(Value, frozen=True, kw_only=True, tag_field="kind"):
    """What every kind of analysis has. Each narrows `data` and `future`, and adds options."""

    title: str = ""
    notes: str = ""
    priors: tuple[Prior, ...]
    data: tuple[Any, ...]
    level: float = 0.95
    interval: Literal["equal_tails", "hpd"] = "equal_tails"
    thresholds: dict[str, tuple[float, ...]] = {}
    margins: dict[str, Margins] = {}
    future: Any = None
    view: View = View()


class Project(Value, frozen=True):
    analyses: tuple[Analysis, ...] = ()
    current: int = 0  # the analysis on screen


def model_of(analysis: Analysis) -> Analysis:
    """Only what a posterior depends on, apart from its prior: the data and the kind's options."""
    unasked = {"level": 0, "interval": "", "thresholds": {}, "future": None, "margins": {}}
    return replace(analysis, title="", notes="", priors=(), view=View(), **unasked)
