"""The errors that users see. Each carries the place that it is about."""

from collections.abc import Iterator
from contextlib import contextmanager

# A route into a project: ("analyses", 0, "data", 2, "events").
Place = tuple[str | int, ...]


class InputError(Exception):
    """Something the user gave cannot be right. The message says why, in her terms."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.message = message
        self.place: Place = place


class Incomplete(InputError):
    """Nothing given so far is wrong, but more is needed."""


class NoAnswer(InputError):
    """Each input is valid, but together they have no posterior.

    Unlike other input errors this is an ordinary stage of work, so such a project can be
    edited, saved and opened.
    """


@contextmanager
def within(*place: str | int) -> Iterator[None]:
    """Put `place` in front of the place of any input error raised inside."""
    try:
        yield
    except InputError as error:
        error.place = place + error.place
        raise
