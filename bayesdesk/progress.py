"""How long work says where it has got to, and is stopped."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

# Called now and then with the share that is done, from 0 to 1. It may raise Cancelled.
Progress = Callable[[float], None]

_PIECE = 4000  # items; few enough that the window's thread never waits long for Python's lock


class Cancelled(Exception):
    """The user stopped the work. Nothing has changed."""


def unwatched(done: float) -> None:
    """The progress of work that nobody is watching."""


def share(progress: Progress, start: float, stop: float) -> Progress:
    """The progress of one stage, which runs from `start` to `stop` of the whole."""
    return lambda done: progress(start + (stop - start) * done)


def in_pieces(items: Iterable[T], total: int, progress: Progress) -> Iterator[list[T]]:
    """The items a few thousand at a time, reporting after each piece."""
    remaining, done = iter(items), 0
    while piece := list(islice(remaining, _PIECE)):
        yield piece
        done += len(piece)
        progress(min(done / max(total, 1), 1))
