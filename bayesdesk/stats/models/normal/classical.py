"""The frequentist intervals and tests for normal means and SDs: t, z, Welch and chi-square."""

from collections.abc import Mapping

import numpy as np

from bayesdesk.stats.classical import Classical, classical_t, interval_and_test, wald_interval
from bayesdesk.stats.distributions.families import ScaledInverseChi
from bayesdesk.stats.models.normal.sample import Sample


def classical_welch(
    control: Sample, treatment: Sample, level: float, nulls: Mapping[str, float | None]
) -> dict[str, Classical]:
    """Welch's t interval and test of the difference, and each group's own mean and SD."""
    found = {}
    for arm, sample in (("control", control), ("treatment", treatment)):
        own = {"mean": nulls.get(arm), "sd": nulls.get(f"sd_{arm}")}
        found[arm], found[f"sd_{arm}"] = classical_one_mean(sample, None, level, own).values()
    if not (control.squares and treatment.squares):
        return found | {"difference": Classical(None, None, None, None)}
    df, estimate, se = welch(control, treatment)
    return found | {"difference": classical_t(estimate, se, df, level, nulls.get("difference"))}


def welch(control: Sample, treatment: Sample) -> tuple[float, float, float]:
    """Satterthwaite's degrees of freedom, the difference, and its SE."""
    first, second = (each.squares / each.df / each.n for each in (control, treatment))
    df = (first + second) ** 2 / (first**2 / control.df + second**2 / treatment.df)
    return df, treatment.mean - control.mean, (first + second) ** 0.5


def classical_one_mean(
    sample: Sample, known_sd: float | None, level: float, nulls: Mapping[str, float | None]
) -> dict[str, Classical]:
    """The one-sample t or z result for "mean", and the chi-square one for an unknown "sd".

    `nulls` has the values to test.
    """
    return _classical_means({"mean": (sample.mean, sample.n)}, [sample], known_sd, level, nulls)


def classical_two_means(
    control: Sample,
    treatment: Sample,
    known_sd: float | None,
    level: float,
    nulls: Mapping[str, float | None],
) -> dict[str, Classical]:
    """The pooled two-sample results for "difference", "control", "treatment" and "sd"."""
    # The difference is as precise as the mean of n patients, where 1/n = 1/n₁ + 1/n₂.
    n = control.n * treatment.n / ((control.n + treatment.n) or 1)
    estimates = {
        "difference": (treatment.mean - control.mean, n),
        "control": (control.mean, control.n),
        "treatment": (treatment.mean, treatment.n),
    }
    return _classical_means(estimates, [control, treatment], known_sd, level, nulls)


def _classical_means(
    estimates: dict[str, tuple[float, float]],
    samples: list[Sample],
    known_sd: float | None,
    level: float,
    nulls: Mapping[str, float | None],
) -> dict[str, Classical]:
    """The t result for each (estimate, n) with the pooled SD; the z result if it is known."""
    df = sum(sample.df for sample in samples)
    pooled = (sum(sample.squares for sample in samples if sample.df) / df) ** 0.5 if df else None
    sd = known_sd or pooled
    found = {}
    for name, (estimate, n) in estimates.items():
        null = nulls.get(name)
        if n == 0 or not sd:  # without any scatter, the data cannot say how precise they are
            found[name] = Classical(estimate if n else None, None, None, None)
        else:
            found[name] = classical_t(
                estimate, sd / n**0.5, np.inf if known_sd else df, level, null
            )
    return found if known_sd else found | {"sd": _classical_sd(pooled, df, level, nulls.get("sd"))}


def _classical_sd(sd: float | None, df: float, level: float, null: float | None) -> Classical:
    """The chi-square interval and test of an SD: df · s² / σ² is chi-square."""
    if not sd:
        return Classical(sd, None, None, None)
    se = sd / (2 * df) ** 0.5
    exact, p_value = interval_and_test(ScaledInverseChi(df, sd), level, null)
    return Classical(sd, se, wald_interval(sd, se, level), exact, null, p_value)
