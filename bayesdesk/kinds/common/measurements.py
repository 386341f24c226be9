"""Measurements: their fields, their quantities, and one group's part of a row."""

import math
from typing import Any, Literal

from bayesdesk.analysis.beliefs.resolving import LARGEST
from bayesdesk.analysis.limits import require_counts
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.errors import Incomplete, InputError, Place
from bayesdesk.kinds.common import binomial, log_scale
from bayesdesk.language.units import Rounding, Unit, count, counted
from bayesdesk.project import paths
from bayesdesk.project.values import Belief
from bayesdesk.stats.models.normal.sample import Sample
from bayesdesk.stats.numerics.scales import POSITIVE, REAL
from bayesdesk.stats.priors.effective_sample_size import NormalEss

HigherIs = Literal["unstated", "better", "worse"]
Entry = Literal["sd", "se", "values"]
ValueScale = Literal["auto", "any", "positive", "log"]

VAGUE_SD = LOG_FLAT = Belief(family="log_uniform")
FLAT_REASON = "No value is preferred, so the answer repeats the usual confidence interval."

HIGHER_IS = Field(
    ("higher_is",),
    "Higher is",
    "choice",
    "Until you say, the answer speaks of higher and lower, never of benefit.",
    choices=(("unstated", "not said yet"), ("better", "better"), ("worse", "worse")),
)
UNIT_FIELD = Field(
    ("unit",), "in", "text", "The unit of measurement.", placeholder="unit", beside=True
)
DATA_FIELDS = [
    Field(
        ("entry",),
        "I have",
        "choice",
        "The SD is the spread of patients. The SE is the SD over √n, and much smaller.",
        choices=(("sd", "n, mean and SD"), ("se", "n, mean and SE"), ("values", "raw values")),
    ),
    Field(
        ("known_sd",),
        "Known SD",
        "number",
        "Only if the SD between patients is known from elsewhere. Left empty, it is estimated.",
        optional=True,
        placeholder="unknown",
    ),
    Field(
        ("scale",),
        "Values are",
        "choice",
        "Skewed values, such as lengths of stay, can be compared by their medians, on a log scale.",
        choices=(
            ("auto", "as they look"),
            ("any", "of either sign"),
            ("positive", "never negative"),
            ("log", "skewed: use medians"),
        ),
    ),
]


def unit_called(name: str) -> Unit:
    return Unit(suffix=f" {name}" if name else "")


def centre(analysis: Any) -> str:
    return "median" if analysis.scale == "log" else "mean"


def mean(analysis: Any, phrase: str, **more: Any) -> Quantity:
    unit, better = unit_called(analysis.unit), analysis.higher_is.replace("unstated", "")
    if analysis.scale == "log":
        families = "log_normal", "log_uniform", "point"
        return Quantity(phrase, POSITIVE, unit, better, families=families, vague=LOG_FLAT, **more)
    return Quantity(
        phrase,
        REAL,
        unit,
        better,
        families=("normal", "student_t", "uniform", "point"),
        vague=binomial.FLAT,
        yardstick=NormalEss(analysis.known_sd) if analysis.known_sd else None,
        **more,
    )


def sd(analysis: Any, group: str = "", detail: bool = False) -> Quantity:
    families = (
        "scaled_inverse_chi",
        "log_normal",
        "half_normal",
        "half_cauchy",
        "log_uniform",
        "point",
    )
    of_logs = getattr(analysis, "scale", "") == "log"
    phrase = "the SD of the logs" if of_logs else "the SD" if group else "the SD between patients"
    return Quantity(
        f"{phrase} with {group}" if group else phrase,
        POSITIVE,
        unit_called("" if of_logs else analysis.unit),
        short=f"SD, {group}" if group else "SD",
        families=families,
        vague=VAGUE_SD,
        detail=detail,
    )


def future_patients(analysis: Any, positive: bool, where: str = "") -> Quantity:
    what = analysis.outcome or "the value"
    n = analysis.future.n if analysis.future else 1
    logs = analysis.scale == "log"
    who = "a new patient" if n == 1 else f"the {'geometric ' * logs}mean of {count(n)} new patients"
    phrase = f"{what} in {who}{where}" if n == 1 else f"{who}{where}"
    scale = POSITIVE if logs or positive else REAL
    return Quantity(phrase, scale, unit_called(analysis.unit), short=who.capitalize())


# One group's part of a row: `values`; or `n` and `mean` with `sd` or `se`.


def columns(analysis: Any, place: Place = (), group: str = "") -> list[Column]:
    """Those for what she says she has, and for any summary that would otherwise be hidden."""
    entry, rows = analysis.entry, analysis.data[:100] + analysis.data[-100:]
    summary = entry != "values" or any(paths.get(row, (*place, "n")) for row in rows)
    raw = entry == "values"
    described: list[tuple[str, str, Any, str, bool, tuple[str, ...]]] = [
        ("n", "Patients", "count", "How many.", summary, binomial.PATIENT_HEADERS),
        ("mean", "Mean", "number", "Their mean.", summary, ("average", "m")),
        ("sd", "SD", "number", "Their spread.", summary and entry != "se", ("stdev", "std dev")),
        ("se", "SE", "number", "The standard error of their mean.", entry == "se", ("sem",)),
        ("values", "Values", "numbers", "One, or several: 1.2; 2.4", raw, ("value",)),
    ]
    return [
        Column(
            (*place, key), label, form, help, optional=True, group=group,
            usual=shown and (key == "values") == raw, shown=shown, headers=headers,
            says={"n": "{} patients,", "mean": "mean {}"}.get(key, ""),
            placeholder="1.2; 2.4; 3.1" * (key == "values"),
        )
        for key, label, form, help, shown, headers in described
    ] + [binomial.missing_column(place, group)]  # fmt: skip


def check_measured(group: Any, known_sd: float | None) -> None:
    require_counts(n=group.n or 0, missing=group.missing)
    given = [name for name in ("n", "mean", "sd", "se") if getattr(group, name) is not None]
    numbers = (*(group.values or ()), group.mean or 0, group.sd or 0, group.se or 0)
    if max(map(abs, numbers)) > LARGEST:
        raise InputError(
            f"A number can be at most {LARGEST:g}.", "values" if group.values else "mean"
        )
    if group.values is not None and given:
        raise InputError("A row holds either raw values or a summary of them, not both.", given[0])
    if group.sd is not None and group.se is not None:
        raise InputError("Give the SD or the SE, not both.", "se")
    for name in ("sd", "se"):
        if (getattr(group, name) or 0) < 0:
            raise InputError(f"An {name.upper()} cannot be negative.", name)
    if given and group.n is None:
        raise Incomplete("The number of patients is needed.", "n")
    if group.n and group.mean is None:
        raise Incomplete("The mean is needed.", "mean")
    if (group.n or 0) > 1 and known_sd is None and group.sd is None and group.se is None:
        raise Incomplete("The SD or SE is needed, unless the SD is known.", "sd")


def least_of(group: Any) -> float:
    """Its lowest value; or its mean, where that is all there is."""
    return min(group.values) if group.values else group.mean if group.n else math.inf


def check_positive(group: Any) -> None:
    if least_of(group) <= 0:
        key = "values" if group.values else "mean"
        raise InputError("On the log scale, every value must be more than 0.", key)


def sample_of(group: Any, logs: bool = False) -> Sample:
    if logs and not group.values:
        own = sample_of(group)
        return (
            log_scale.of_logs(own.n, own.mean, math.sqrt(own.squares / (own.df or 1)))
            if own.n
            else own
        )
    if values := list(map(math.log, group.values)) if logs else group.values:
        centre = values[0] + math.fsum(x - values[0] for x in values) / len(values)
        return Sample(len(values), centre, math.fsum((x - centre) ** 2 for x in values))
    if not group.n:
        return Sample(0, 0.0, 0.0)
    spread = group.sd if group.se is None else group.se * math.sqrt(group.n)  # SD = SE √n
    return Sample(group.n, group.mean, (group.n - 1) * (spread or 0) ** 2)


def implied(group: Any, key: str | int) -> float | None:
    """A figure that follows from those that were typed."""
    sample = sample_of(group)
    if not sample.n or key not in ("n", "mean", "sd", "se"):
        return None
    if key in ("n", "mean"):
        return getattr(sample, key)
    if sample.n < 2 or (not group.values and group.sd is None and group.se is None):
        return None
    return math.sqrt(sample.squares / (sample.n - 1) / (sample.n if key == "se" else 1))


def with_measure(row: Any, place: Place, value: Any) -> Any:
    """Typing an SD replaces an SE, and the other way round."""
    if value is not None and place[-1] in ("sd", "se"):
        row = paths.put(row, (*place[:-1], "se" if place[-1] == "sd" else "sd"), None)
    return paths.put(row, place, value)


def origin(groups: Any, logs: bool) -> float:
    """Sums are taken about the first mean, so that squares of large values do not cancel."""
    samples = (sample_of(group, logs) for group in groups)
    return next((sample.mean for sample in samples if sample.n), 0.0)


def tally(group: Any, about: float, logs: bool) -> tuple[float, ...]:
    sample = sample_of(group, logs)
    offset = sample.mean - about
    return sample.n, sample.n * offset, sample.squares + sample.n * offset**2, group.missing


def pooled(totals: list[float], about: float) -> Sample:
    n, total, squares = totals[:3]
    if not n:
        return Sample(0, 0.0, 0.0)
    within = squares - total**2 / n
    return Sample(n, about + total / n, within if within > 1e-14 * squares else 0.0)


def in_words(sample: Sample, missing: float, unit: Unit, logs: bool = False) -> str:
    text = "no measurements yet"
    if sample.n and logs:
        middle, patients = unit.exact(math.exp(sample.mean), 3), counted(int(sample.n), "patient")
        text = f"geometric mean {middle} in {patients}"
    elif sample.n:
        spread = math.sqrt(sample.squares / max(sample.n - 1, 1))
        write = Rounding(unit, 0, 4 * spread / math.sqrt(sample.n), 1 if spread else 3)
        text = f"mean {write(sample.mean)} in {count(sample.n)} patient{'s' * (sample.n > 1)}"
        text += f" (SD {unit.number(spread, 3)})" if spread else ""
    return text + binomial.missing_in_words(missing)
