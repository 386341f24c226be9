"""Fitting a parametric family to stated quantiles, or to a mean and SD."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import special

from bayesdesk.errors import InputError
from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.distribution import Continuous
from bayesdesk.stats.distributions.families import (
    Beta,
    Gamma,
    Improper,
    InverseGamma,
    LogStudentT,
    Normal,
    ScaledInverseChi,
    StudentT,
)
from bayesdesk.stats.distributions.product import Product
from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.roots import least_squares
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT, Scale

Fields = dict[str, float]

# Every other field must be positive.
SIGNED_FIELDS = frozenset({"mean", "mu", "location"})


@frozen
class Parametrisation:
    """A family as a project file states it: its fields, and how to build and fit a member."""

    label: str
    fields: tuple[str, ...]
    scale: Scale
    build: Callable[..., Continuous]  # takes the fields in order
    # A first guess at the fields, from a centre and a spread on the working scale.
    guess: Callable[[Number, Number], tuple[Number, ...]]
    # The fields from a mean and SD, where there is a formula.
    from_moments: Callable[[float, float], tuple[float, ...]] | None = None

    def member(self, fields: dict[str, Number]) -> Continuous:
        return self.build(*(fields[name] for name in self.fields))


def _beta_from_moments(mean: float, sd: float) -> tuple[float, float]:
    total = mean * (1 - mean) / sd**2 - 1
    return mean * total, (1 - mean) * total


def _log_normal_from_moments(mean: float, sd: float) -> tuple[float, float]:
    variance = np.log1p((sd / mean) ** 2)
    return np.log(mean) - variance / 2, np.sqrt(variance)


def _gamma(shape: Number, rate: Number) -> Continuous:
    return Improper(POSITIVE, shape) if np.all(rate == 0) else Gamma(shape, rate)


def _half(whole: Continuous) -> Continuous:
    return Product(whole, (), POSITIVE, 0.0, np.inf)


# fmt: off
FAMILIES = {
    "beta": Parametrisation(
        "Beta", ("a", "b"), UNIT, Beta,
        lambda m, s: tuple((1 + np.exp(way * m)) / np.minimum(s**2, 2 * s) for way in (1, -1)),
        _beta_from_moments,
    ),
    "logit_normal": Parametrisation(
        "Logit-normal", ("mu", "sigma"), UNIT, lambda mu, sigma: Normal(mu, sigma, UNIT),
        lambda m, s: (m, s),
    ),
    "gamma": Parametrisation(
        "Gamma", ("shape", "rate"), POSITIVE, _gamma,
        lambda m, s: (1 / np.minimum(s**2, s), np.exp(-m) / s**2),
        lambda mean, sd: ((mean / sd) ** 2, mean / sd**2),
    ),
    "log_normal": Parametrisation(
        "Log-normal", ("mu", "sigma"), POSITIVE, lambda mu, sigma: Normal(mu, sigma, POSITIVE),
        lambda m, s: (m, s), _log_normal_from_moments,
    ),
    "normal": Parametrisation("Normal", ("mean", "sd"), REAL, Normal, lambda m, s: (m, s)),
    "student_t": Parametrisation(
        "Student t", ("df", "location", "scale"), REAL, StudentT, lambda m, s: (4.0, m, 0.8 * s)
    ),
    "log_student_t": Parametrisation(
        "Log-Student t", ("df", "mu", "sigma"), POSITIVE, LogStudentT,
        lambda m, s: (4.0, m, 0.8 * s),
    ),
    "inverse_gamma": Parametrisation(
        "Inverse gamma", ("shape", "scale"), POSITIVE, InverseGamma,
        lambda m, s: (1 / np.minimum(s**2, s), np.exp(m) / np.minimum(s**2, s)),
        lambda mean, sd: (2 + (mean / sd) ** 2, mean * (1 + (mean / sd) ** 2)),
    ),
    "half_normal": Parametrisation(
        "Half-normal", ("scale",), POSITIVE, lambda scale: _half(Normal(0.0, scale)),
        lambda m, s: (1.5 * np.exp(m),),
    ),
    "half_cauchy": Parametrisation(
        "Half-Cauchy", ("scale",), POSITIVE, lambda scale: _half(StudentT(1.0, 0.0, scale)),
        lambda m, s: (np.exp(m),),
    ),
    "scaled_inverse_chi": Parametrisation(
        "Scaled inverse chi", ("df", "scale"), POSITIVE, ScaledInverseChi,
        lambda m, s: (0.5 / s**2 + 2.5, np.exp(m)),
    ),
}
# fmt: on


class _Search:
    """The free fields, as unconstrained numbers that are 0 at the first guess."""

    def __init__(
        self, recipe: Parametrisation, fixed: Fields, centre: float, spread: float
    ) -> None:
        self.recipe, self.fixed, self.spread = recipe, fixed, spread
        self.guess = dict(zip(recipe.fields, recipe.guess(centre, spread), strict=True))
        self.free = [name for name in recipe.fields if name not in fixed]
        self.start = np.zeros(len(self.free))

    def fields(self, position: Array) -> dict[str, Number]:
        """One position gives numbers, and rows of positions give the columns of a stack."""
        moves = position.T[:, :, None] if position.ndim > 1 else position.tolist()
        found = {
            name: self.guess[name] + self.spread * move
            if name in SIGNED_FIELDS
            else self.guess[name] * np.exp(np.minimum(move, 40))
            for name, move in zip(self.free, moves, strict=True)
        }
        return {name: (found | self.fixed)[name] for name in self.recipe.fields}

    def require(self, statements: int, what: str) -> None:
        if statements < len(self.free):
            raise InputError(
                f"{what} cannot settle {' and '.join(self.free)}. "
                f"Give {len(self.free) - statements} more, or give {self.free[0]} itself."
            )


@quiet
def fit_quantiles(
    recipe: Parametrisation, fixed: Fields, ps: Sequence[float], values: Sequence[float]
) -> Fields:
    """The fields that match these quantiles, by least squares on the cumulative probabilities.

    As many quantiles as there are free fields are met exactly.
    """
    p, x = np.array(ps), np.array(values, dtype=float)
    scores, z = special.ndtri(p), recipe.scale.to_z(x)
    if len(p) > 1:
        spread = (z[-1] - z[0]) / (scores[-1] - scores[0])
    else:
        spread = _spread_beside_one_quantile(recipe, fixed, z[0])
    search = _Search(recipe, fixed, float((z - spread * scores).sum() / len(p)), spread)
    search.require(len(p), "One quantile" if len(p) == 1 else f"{len(p)} quantiles")
    if not search.free:
        return fixed

    def score_misses(positions: Array) -> Array:
        below, above = recipe.member(search.fields(positions)).tails(x)
        score = special.ndtri(np.maximum(np.minimum(below, above), 1e-300))
        return np.where(below < above, score, -score) - scores

    def value_misses(positions: Array) -> Array:
        return (recipe.scale.to_z(recipe.member(search.fields(positions)).quantile(p)) - z) / spread

    position = search.start
    if fixed:  # the guess ignores fixed fields, and may be too far out for a tail to show the way
        position, _ = least_squares(value_misses, position)
    # Normal scores are nearly linear in the fields, so they converge from a rough guess.
    position, cost = least_squares(score_misses, position)
    if len(p) > len(search.free):
        position, _ = least_squares(
            lambda at: recipe.member(search.fields(at)).cdf(x) - p, position
        )
    elif not cost < 1e-14:
        raise InputError(f"No {recipe.label.lower()} distribution has this range.")
    return {name: float(value) for name, value in search.fields(position).items()}


def _spread_beside_one_quantile(recipe: Parametrisation, fixed: Fields, z: float) -> float:
    """A first guess at the spread on the working scale, from a fixed field if there is one."""
    for name in SIGNED_FIELDS.intersection(recipe.fields):  # a centre; the last field is a spread
        if recipe.fields[-1] in fixed:
            return fixed[recipe.fields[-1]]
        if name in fixed and z != fixed[name]:
            return abs(z - fixed[name])
    return 0.5


@quiet
def fit_moments(recipe: Parametrisation, fixed: Fields, mean: float, sd: float | None) -> Fields:
    """The member with this mean and SD. The mean alone will do where one field is free."""
    if recipe.from_moments and sd is not None and not fixed:
        return dict(zip(recipe.fields, map(float, recipe.from_moments(mean, sd)), strict=True))
    centre = recipe.scale.to_z(mean)
    unit = sd or abs(mean) or 1.0
    spread = unit * np.exp(-recipe.scale.log_slope(centre))
    search = _Search(recipe, fixed, centre, spread if recipe.scale is REAL else min(spread, 3.0))
    search.require(1 if sd is None else 2, "A mean" if sd is None else "A mean and an SD")

    def misses(position: Array) -> Array:
        found = np.array(recipe.member(search.fields(position)).moments(), dtype=float)
        off_centre = (recipe.scale.to_z(found[0]) - centre) / search.spread
        return np.array([off_centre] if sd is None else [off_centre, np.log(found[1] / sd)])

    position, cost = least_squares(lambda rows: np.array(list(map(misses, rows))), search.start)
    if not cost < 1e-14:
        raise InputError(f"No {recipe.label.lower()} distribution has this mean and SD.", "sd")
    return {name: float(value) for name, value in search.fields(position).items()}
