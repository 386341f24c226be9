"""Ordered scales: her own, and the ready-made ones."""

from dataclasses import dataclass
from typing import Literal

from bayesdesk.errors import InputError

ScaleName = Literal["own", "rankin", "gose", "who", "who_8"]
MOST_LEVELS = 20
_LONGEST_NAME = 60  # characters


@dataclass(frozen=True)
class OrderedScale:
    levels: tuple[str, ...]  # their names, from the best to the worst
    name: ScaleName = "own"
    title: str = "my own levels"
    short: str = ""  # as it is written before a level: mRS 2
    meanings: tuple[str, ...] = ()  # one for each level
    usual_good: int = 0  # how many levels trials usually count as a good outcome

    @property
    def good(self) -> int:
        return self.usual_good or len(self.levels) // 2

    def span(self, start: int, stop: int) -> str:
        """A run of levels in words: “mRS 0 to 2”, “mild or moderate”, “mRS 6 (dead)”."""
        first, last = self.levels[start], self.levels[stop - 1]
        text = {1: first, 2: f"{first} or {last}"}.get(stop - start, f"{first} to {last}")
        if self.meanings and stop - start == 1:
            text += f" ({self.meanings[start]})"
        return f"{self.short or 'level' * first[0].isdigit()} {text}".strip()


def _ready(
    name: ScaleName, title: str, short: str, numbers: range, good: int, meanings: str
) -> OrderedScale:
    levels = tuple(map(str, numbers))
    return OrderedScale(levels, name, title, short, tuple(meanings.split("; ")), good)


READY_MADE = {
    each.name: each
    for each in (
        # Van Swieten et al. 1988, with death added as trials do.
        _ready(
            "rankin", "modified Rankin scale", "mRS", range(7), 3,
            "no symptoms; no significant disability; slight disability; moderate disability; "
            "moderately severe disability; severe disability; dead",
        ),
        # Wilson, Pettigrew and Teasdale 1998.
        _ready(
            "gose", "extended Glasgow Outcome Scale", "GOSE", range(8, 0, -1), 4,
            "upper good recovery; lower good recovery; upper moderate disability; "
            "lower moderate disability; upper severe disability; lower severe disability; "
            "vegetative state; dead",
        ),
        # Marshall et al. 2020.
        _ready(
            "who", "WHO progression scale, 0 to 10", "WHO", range(11), 4,
            "uninfected; no symptoms; symptoms, independent; symptoms, needs help; "
            "in hospital, no oxygen; oxygen by mask or prongs; non-invasive ventilation or high "
            "flow; ventilated; ventilated, with poor oxygenation or vasopressors; "
            "ventilated, with poor oxygenation and organ support; dead",
        ),
        # The WHO's R&D Blueprint, February 2020.
        _ready(
            "who_8", "WHO ordinal scale, 0 to 8", "WHO", range(9), 3,
            "uninfected; activities not limited; activities limited; in hospital, no oxygen; "
            "oxygen by mask or prongs; non-invasive ventilation or high flow; ventilated; "
            "ventilated, with organ support; dead",
        ),
    )
}  # fmt: skip


def check_levels(levels: tuple[str, ...]) -> None:
    if not 2 <= len(levels) <= MOST_LEVELS:
        message = f"Name from 2 to {MOST_LEVELS} levels, best first: none; mild; severe."
        raise InputError(message, "levels")
    if not all(name.strip() and len(name) <= _LONGEST_NAME for name in levels):
        raise InputError(f"A level needs a name, of at most {_LONGEST_NAME} letters.", "levels")
    if len({name.casefold() for name in levels}) < len(levels):
        raise InputError("Two levels have the same name.", "levels")
