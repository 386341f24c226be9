"""Pieces of English and of R that the descriptions of several models share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bayesdesk.analysis.description import Description
from bayesdesk.stats.models.normal.sample import Sample
from bayesdesk.stats.numerics.arrays import Array

if TYPE_CHECKING:
    pass

ARMS = ("treatment", "control")
LEFT_OUT = "Patients without a known outcome were left out."
AVERAGED = "{} and their contrasts were averaged over all the patients."


def by_arm(
    names: Sequence[str], treatment: Sequence[float], control: Sequence[float]
) -> dict[str, float]:
    return {
        f"{name}_{arm}": total
        for arm, totals in zip(ARMS, (treatment, control), strict=True)
        for name, total in zip(names, totals, strict=False)
    }


def both_arms(term: str) -> str:
    return " +\n  ".join(term.format(arm=arm) for arm in ARMS)


def in_strata(tables: Array, size: str) -> dict[str, Any]:
    names = [f"{name}_{arm}" for arm in ARMS for name in ("events", size)]
    return dict(zip(names, tables[(tables[:, 1::2] > 0).all(axis=1)].T.tolist(), strict=True))


def summed(term: str, at: str, low: str, high: str) -> str:
    """R for Σ over strata of a smooth `term` of `at`, by a spline: a million sums would be slow."""
    return (
        f"local({{\n    grid <- seq({low}, {high}, length.out = 4001)\n"
        f"    logs <- sapply(grid, function(theta) sum({term}))\n"
        f'    splinefun(grid, logs, method = "natural")({at})\n  }})'
    )


def with_dispersion(model: Description, where: str) -> Description:
    """`where` completes "a dispersion of its own"."""
    sentence = model.sentence.replace("as Poisson", "as negative binomial").replace(
        "conditioning", "Cox and Reid's adjustment"
    )
    return replace(
        model,
        sentence=f"{sentence} The count of a patient (or of a row, where only totals were given) "
        f"had the variance μ + dμ², where the dispersion d was unknown{where} and was integrated "
        "out; at 0 the counts are Poisson.",
        classical=f"{model.classical} Where the likeliest dispersion was above 0, intervals and "
        "p-values are Wald's, from the negative binomial.",
        not_in_r="it does not integrate over a dispersion, which needs every count by itself",
    )


def spread_in_words(known_sd: float | None) -> tuple[str, str, dict[str, float]]:
    """The SD in words, the classical method that goes with it, and its value if it has one."""
    if known_sd:
        return f"taken as known ({known_sd:g})", "the normal distribution", {"sd": known_sd}
    return "estimated from the data", "Student's t", {}


def sums(sample: Sample) -> tuple[float, float, float]:
    return sample.n, sample.mean, sample.squares


SUMS = ("n", "average", "sum_of_squares")
NORMAL = "-n{0} * log({2}) - (sum_of_squares{0} + n{0} * (average{0} - {1})^2) / (2 * {2}^2)"


def modelled_values(logs: bool) -> tuple[str, str]:
    """What was modelled, and how R gets there from a quantity."""
    return ("The logarithms of the measurements", "log({})") if logs else ("Measurements", "{}")
