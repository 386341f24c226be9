"""A page of results, and the answer above it, as plain data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from bayesdesk.blocks.fields import Field
from bayesdesk.figures.figure import (
    Figure,
    IconArray,
)
from bayesdesk.frozen import frozen


@dataclass(frozen=True)
class Table:
    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    help: tuple[str, ...] = ()  # one line for each row
    chosen: int | None = None  # a row to stress
    # The cells that can be typed in, by (row, column).
    fields: Mapping[tuple[int, int], Field] = field(default_factory=dict)


@frozen
class Button:
    label: str
    edit: Callable[[Any], Any] | None = None  # from the analysis to the changed one
    # Or else `edit` is given the project, and gives changed projects to choose from, by name.
    on_project: bool = False
    imports: bool = False  # in place of an edit, it asks for a spreadsheet
    hands_out: bool = False  # or it saves the page for the patient
    opens: str = ""  # or it goes to the page with this key


HANDOUT = Button("Page for the patient…", hands_out=True)


@frozen
class Page:
    """One page of results. Its text leads, and its table goes beside any figure."""

    figure: Figure | None = None
    text: str = ""
    table: Table | None = None
    icon_arrays: tuple[IconArray, ...] = ()  # in place of a figure
    side_table: Table | None = None  # beside `table`, on a page without a figure
    note: str = ""
    hint: str = ""  # follows the note, and says what to do in the window; a report leaves it out
    fields: tuple[Field, ...] = ()
    buttons: tuple[Button, ...] = ()
    more_figures: tuple[Figure, ...] = ()  # beside the first
    # For a click at x, y on the figure: the changed analysis, or a dict of changes to the view.
    pick: Callable[[Any, float, float], Any] | None = None
    of_patients: bool = False  # all of it shows how single patients fared
    pick_name: str = "Try a Prior"  # of that change, for Undo
    table_below: bool = False  # the figure and its table both need the whole width
    with_timeline: bool = False  # the timeline stays in sight beneath it
    warns: bool = False  # the text is a warning
    shows_rows: bool = False  # one by one, so a report has it only where it may list them
    progress: float | None = None  # this stands in for a page that is still being computed
    cancelled: bool = False  # its computation was stopped

    def in_ink(self, ink: str) -> "Page":
        """With all that it draws in the colour of one prior."""
        return replace(
            self,
            figure=self.figure and replace(self.figure, ink=ink),
            more_figures=tuple(replace(each, ink=ink) for each in self.more_figures),
            icon_arrays=tuple(replace(each, ink=ink) for each in self.icon_arrays),
        )


@dataclass(frozen=True)
class KeyFigure:
    value: str
    caption: str
    help: str


@dataclass(frozen=True)
class Assumption:
    """What the model takes for granted, in one sentence, and the one step that changes it."""

    text: str
    offer: str = ""  # the words of a link
    edit: Callable[[Any], Any] | None = field(default=None, compare=False)  # of the analysis
    doubted: bool = False  # the data contradict it
    page: str = ""  # in place of an edit, the link opens the page with this key


@dataclass(frozen=True)
class Headline:
    """The answer as the window leads with it."""

    figure: str  # "91%"
    words: str  # read on from it: "probability that ECMO reduces death."
    estimate: str = ""  # the sentences that come next
    further: str = ""  # and those that can wait, such as her thresholds' probabilities
    prior: int = 0  # whose it is, for its colour


@dataclass(frozen=True)
class Answer:
    sentence: str
    data: str = ""  # read back
    figures: tuple[KeyFigure, ...] = ()
    cautions: tuple[str, ...] = ()
    assumptions: tuple[Assumption, ...] = ()
    headline: Headline | None = None
    spread: str = ""  # how far her priors disagree
    classical: str = ""
    hint: str = ""  # in place of the data, while there are none

    @property
    def in_full(self) -> str:
        return " ".join(filter(None, [self.sentence, self.spread]))

    @property
    def detail(self) -> str:
        return " ".join(filter(None, [self.data, self.hint, self.classical]))

    @property
    def assumed(self) -> str:
        return " ".join(each.text for each in self.assumptions)
