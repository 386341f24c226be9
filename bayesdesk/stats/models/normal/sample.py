"""A group's measurements, as their sufficient statistics."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sample:
    n: float
    mean: float
    squares: float  # Σ (x - mean)²
    # The degrees of freedom in `squares`, if not n - 1. A row that came without its SD adds
    # nothing of its own to either, apart from the distance of its mean from the others.
    sd_df: float | None = None

    @property
    def df(self) -> float:
        return max(self.n - 1, 0) if self.sd_df is None or self.n == 0 else self.sd_df
