"""The sizes of input that are accepted. docs/file-format.md states them."""

from bayesdesk.analysis.beliefs.resolving import LARGEST, SMALLEST
from bayesdesk.errors import InputError

MAX_ROWS = 1_000_000
MAX_PRIORS = 50
MAX_THRESHOLDS = 100
MAX_JOINT_PARTS = 101  # each is a fit of its own beside another unknown
FEWEST_LISTED = 5  # patients in a row; a smaller one could point to a patient
MAX_COUNT = 10**10  # more people than there are; beyond it, rounding costs the sixth digit


def require_size(value: float | None, name: str, what: str) -> None:
    """Refuse an SD, an exposure or a ratio that is not a positive number of a workable size."""
    if value is not None and not SMALLEST <= value <= LARGEST:
        problem = (
            "must be more than 0"
            if value <= 0
            else f"must lie between {SMALLEST:g} and {LARGEST:g}"
        )
        raise InputError(f"{what} {problem}.", name)


def require_counts(**counts: int) -> None:
    for name, count in counts.items():
        if count < 0:
            raise InputError("A count cannot be negative.", name)
        if count > MAX_COUNT:
            raise InputError(f"A count can be at most {MAX_COUNT:,}.", name)
