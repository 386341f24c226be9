"""The reasons why a regression may have no answer."""

from typing import Literal

Reason = Literal[
    "too_few",
    "small_group",
    "collinear",
    "separated",
    "perfect_fit",
    "unreliable",
    "unsupported",
    "ruled_out",
]


class NoFit(Exception):
    """There is no posterior, or none that can be trusted. `columns` are those to blame."""

    def __init__(self, reason: Reason, columns: tuple[int, ...] = (), detail: str = "") -> None:
        super().__init__(reason, columns, detail)
        self.reason, self.columns, self.detail = reason, columns, detail
