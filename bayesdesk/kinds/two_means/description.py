"""The model, in words for a report and in R for a statistician."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from bayesdesk.analysis.description import Description
from bayesdesk.stats.models.normal.sample import Sample

if TYPE_CHECKING:
    from bayesdesk.stats.models.strata.common_difference import StratifiedSamples
from bayesdesk.kinds.common.descriptions import (
    ARMS,
    NORMAL,
    SUMS,
    by_arm,
    modelled_values,
    spread_in_words,
    sums,
)


def _two_spreads(known_sd: float | None, sds: Sequence[str]) -> tuple[str, str, dict[str, float]]:
    sd, method, known = spread_in_words(known_sd)
    if sds[0] == sds[1]:
        return f"one SD for both groups, {sd}", f"{method}, with one SD for both groups", known
    return f"an SD for each group, {sd}", "Welch's t, with an SD for each group", known


def two_means(
    control: Sample, treatment: Sample, known_sd: float | None, sds: Sequence[str], logs: bool
) -> Description:
    """`sds` names the beliefs about the controls' SD and the treated's, which may be the same."""
    (sd, method, known), (values, of) = _two_spreads(known_sd, sds), modelled_values(logs)
    name, join, part = ("ratio", "*", "/") if logs else ("difference", "+", "-")
    terms = [NORMAL.format(f"_{a}", of.format(a), s) for a, s in zip(ARMS, sds[::-1], strict=True)]
    return Description(
        f"{values} were modelled as independent and normal about their group's mean, with {sd}. "
        + (
            "The ratio is of medians, treatment over control."
            if logs
            else "The difference is treatment minus control."
        ),
        f"Confidence intervals and p-values are from {method}.",
        by_arm(SUMS, sums(treatment), sums(control)) | known,
        " +\n  ".join(terms),
        {name: ("treatment", f"control {join} {name}")},
        {name: f"treatment {part} control"},
    )


def means_in_strata(
    cells: "StratifiedSamples", known_sd: float | None, sds: Sequence[str], logs: bool
) -> Description:
    (sd, method, known), (values, of) = _two_spreads(known_sd, sds), modelled_values(logs)
    name, n = "ratio" if logs else "difference", cells.n[:, cells.both]
    data: dict[str, Any] = {
        "gaps": cells.gaps.tolist(),
        "n_control": n[0].tolist(),
        "n_treatment": n[1].tolist(),
    }
    data |= by_arm(
        ("df", "sum_of_squares"), *zip(cells.df[::-1], cells.squares.sum(axis=1)[::-1], strict=True)
    )
    within = [
        f"-df_{a} * log({s}) - sum_of_squares_{a} / (2 * {s}^2)"
        for a, s in zip(ARMS, sds[::-1], strict=True)
    ]
    between = (
        f"Reduce(`+`, Map(function(gap, n, m) dnorm(gap, {of.format(name)},\n"
        f"    sqrt({sds[1]}^2 / n + {sds[0]}^2 / m), log = TRUE), gaps, n_treatment, n_control))"
    )
    return Description(
        f"{values} were modelled as independent and normal, with {sd}. The data were in "
        f"strata, each with a flat prior on its own baseline, and all shared one {name}. The "
        "groups' means were averaged over all the patients.",
        f"The confidence interval and p-value are from {method} and a term for each stratum.",
        data | known,
        " +\n  ".join([between, *within]),
        common=(name, *dict.fromkeys(() if known_sd else sds)),
    )
