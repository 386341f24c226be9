"""Projects, analyses and priors. They are frozen: an edit makes a new value."""

from collections.abc import Sized
from typing import Any, ClassVar, Literal

from msgspec import UNSET
from msgspec.structs import force_setattr, replace

from bayesdesk.project.frozen import Value as Value
from bayesdesk.project.plan import Plan

Terms = dict[str, tuple[float, ...]]  # what a prior says beside its beliefs, by its field

LEFT_OUT: Any = UNSET  # the default for a count of events, which `settle_events` replaces


def settle_events(group: Any, size: float) -> None:
    """Only an empty row or arm may leave its events out. Elsewhere, 0 would be a guess."""
    if group.events is LEFT_OUT:
        if size:
            raise ValueError("Missing key “events”")
        force_setattr(group, "events", 0)


class Quantile(Value, frozen=True):
    p: float
    value: float


class Chips(Value, frozen=True):
    """The roulette method: chips placed in equal bins between two values."""

    low: float
    high: float
    counts: tuple[int, ...]


class Study(Value, frozen=True, kw_only=True, omit_defaults=True):
    """An earlier study: events in `size` patients or exposure, or else a 95% interval."""

    events: float | None = None
    size: float | None = None
    low: float | None = None
    high: float | None = None


class Belief(Value, frozen=True, kw_only=True, omit_defaults=True):
    """A distribution for one parameter, as the user stated it and not as it was fitted."""

    weight: float | None = None  # as a component of a mixture
    name: str | None = None  # as a component: whose opinion it is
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
    chips: Chips | None = None
    study: Study | None = None
    power: float | None = None  # how much of `study` counts, from 0 to 1
    components: tuple["Belief", ...] | None = None
    lower: float | None = None
    upper: float | None = None


class Amendment(Value, frozen=True, kw_only=True, omit_defaults=True):
    """A change to a locked prior, plan or analysis."""

    date: str
    rows: int  # of data, at the time
    was: dict[str, Belief] = {}  # the prior's beliefs before it
    terms: Terms = {}  # and its terms
    plan: Plan | None = None  # or the plan before it
    model: dict[str, str] = {}  # the options that chose the model, before it
    settings: dict[str, str] = {}  # or what else changed, by name, and what each was, in words
    reason: str = ""


class Lock(Value, frozen=True, kw_only=True):
    date: str
    rows: int
    amendments: tuple[Amendment, ...] = ()


class Member(Value, frozen=True):
    name: str  # of another prior
    weight: float = 1


class Pool(Value, frozen=True, kw_only=True):
    """The priors that a consensus follows until it is locked."""

    members: tuple[Member, ...]
    logarithmic: bool = False


class Prior(Value, frozen=True, kw_only=True):
    term_names: ClassVar[tuple[str, ...]] = ()  # the fields that a kind's subclass adds

    name: str = "Prior"
    beliefs: dict[str, Belief]
    reason: str = ""
    source: str = ""
    weight: float = 1  # its prior probability as a rival model, relative to the others
    lock: Lock | None = None
    primary: bool = False
    pool: Pool | None = None
    # What made its beliefs and wrote its reason, until she changes the beliefs by hand.
    origin: Literal["", "standard_panel", "evidence", "experts"] = ""

    @property
    def terms(self) -> Terms:
        return {name: getattr(self, name) for name in self.term_names}

    def says_as(self, other: "Prior") -> bool:
        """Whether the two give the same answers."""
        return self.beliefs == other.beliefs and self.terms == other.terms


class Action(Value, frozen=True, kw_only=True):
    name: str
    gains: tuple[float, ...]  # one for each region; a loss is negative
    slope: float = 0  # the further gain per unit of the quantity, in a linear decision


class Decision(Value, frozen=True, kw_only=True):
    quantity: str
    cuts: tuple[float, ...] = ()  # between the regions; none for a linear decision
    actions: tuple[Action, ...]
    more: float | None = None  # the size of a further study, whose value is wanted


class Row(Value, frozen=True, kw_only=True):
    """One step of the timeline. Each kind of analysis adds its own fields."""

    label: str = ""
    date: str | None = None  # 2026, 2026-03 or 2026-03-04
    included: bool = True
    source: str = ""  # the name of the Source that it was imported from


class Source(Value, frozen=True, kw_only=True):
    """How a sheet was imported, so that a newer export of it is read in the same way."""

    name: str
    columns: dict[str, str] = {}  # the header for each role
    values: dict[str, tuple[str, ...]] = {}  # her answers, such as which label is the event


class Margins(Value, frozen=True, kw_only=True):
    """For a quantity that compares two groups, on its own scale. Either sign means the same."""

    matters: float | None = None  # the least effect that matters
    designed_for: float | None = None  # the effect that the trial was designed to find
    non_inferiority: float | None = None  # the most harm that would be tolerated


class AxisEdit(Value, frozen=True, kw_only=True, omit_defaults=True):
    """Her own name and ends for an axis. Whatever is left out is chosen for her."""

    name: str = ""
    low: float | None = None
    high: float | None = None

    def __post_init__(self) -> None:
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise ValueError("“low” must be less than “high”")


class FigureEdit(Value, frozen=True, kw_only=True, omit_defaults=True):
    """How a figure is to differ when it is exported."""

    title: str = ""
    x: AxisEdit = AxisEdit()
    y: AxisEdit = AxisEdit()


class View(Value, frozen=True, kw_only=True):
    """What the window shows of an analysis. It never affects a result."""

    prior: int = 0
    parameter: str = ""  # whose belief is in the editor
    part: int = 0  # which part of that belief, if it is a mixture
    quantity: str = ""  # on the plots
    page: str = "update"
    moment: int | None = None  # rows seen so far; None is all the data at once
    zoom: bool = False
    timeline_shows: Literal["estimate", "probability", "success", "own"] = "estimate"
    timeline_by: Literal["size", "row", "date"] = "size"

    def prior_among(self, priors: Sized) -> int:
        """A file may name one that is not there."""
        return min(max(self.prior, 0), len(priors) - 1)


class Analysis(Value, frozen=True, kw_only=True, tag_field="kind"):
    """What every kind of analysis has. Each narrows `data` and `future`, and adds options."""

    # The options that choose a model, so that changing one amends whatever is locked.
    model_options: ClassVar[tuple[str, ...]] = ()
    # The options that a plan's verdicts rest on. An amendment records them in the plan, by name.
    plan_options: ClassVar[tuple[str, ...]] = ()
    # The options that only ask something of the model, so that no posterior depends on them.
    asking_options: ClassVar[tuple[str, ...]] = ()
    subject_option: ClassVar[str] = "outcome"  # the one that holds her name for what is studied

    title: str = ""
    notes: str = ""
    priors: tuple[Prior, ...]
    data: tuple[Any, ...]
    sources: tuple[Source, ...] = ()
    level: float = 0.95
    interval: Literal["equal_tails", "hpd"] = "equal_tails"
    thresholds: dict[str, tuple[float, ...]] = {}
    margins: dict[str, Margins] = {}
    convinced: float | None = None  # for the tipping point; None follows `level`
    decision: Decision | None = None
    plan: Plan | None = None
    plan_lock: Lock | None = None  # it outlives the plan, so that removing one is recorded too
    lock: Lock | None = None  # of the thresholds, the model, and which prior is primary
    future: Any = None
    practice_changed: str | None = None  # a date, which splits the control chart in two
    figures: dict[str, FigureEdit] = {}  # by page and quantity, as in "update:risk_ratio"
    view: View = View()

    @property
    def primary(self) -> int:
        """The index of the marked prior; or the first to be locked; or the one on screen."""
        priors = list(enumerate(self.priors))
        marked = [i for i, each in priors if each.primary]
        locks = sorted((each.lock.date, each.lock.rows, i) for i, each in priors if each.lock)
        return marked[0] if marked else locks[0][2] if locks else self.view.prior_among(priors)

    @property
    def primary_prior(self) -> Prior:
        return self.priors[self.primary]


class Project(Value, frozen=True):
    analyses: tuple[Analysis, ...] = ()
    current: int = 0  # the analysis on screen


def model_of(analysis: Analysis) -> Analysis:
    """Only what a posterior depends on, apart from its prior: the data and the kind's options."""
    unasked: dict[str, Any] = {"level": 0, "interval": "", "thresholds": {}, "margins": {}}
    unasked |= {
        "future": None,
        "convinced": None,
        "decision": None,
        "plan": None,
        "plan_lock": None,
        "lock": None,
        "figures": {},
        "practice_changed": None,
    }
    unasked |= dict.fromkeys(analysis.asking_options)
    return replace(analysis, title="", notes="", priors=(), sources=(), view=View(), **unasked)


def options_of(analysis: Analysis) -> Analysis:
    """`model_of`, without the data."""
    return replace(model_of(analysis), data=())
