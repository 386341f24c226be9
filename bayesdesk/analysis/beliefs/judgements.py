"""Roulette chips and an earlier study (a power prior), turned into a family's fields."""

import numpy as np

from bayesdesk.analysis.quantity import Quantity
from bayesdesk.blocks.fields import Field
from bayesdesk.errors import InputError
from bayesdesk.language.units import PERCENT, Unit
from bayesdesk.project.values import Belief, Chips, Quantile, Study
from bayesdesk.stats.classical import normal_reach
from bayesdesk.stats.distributions.fitting import Fields, Parametrisation
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT

MAX_BINS = 100
QUARTILES = {0.25: "lower quartile", 0.5: "median", 0.75: "upper quartile"}
_Z_95 = normal_reach(0.95)


def chip_edges(chips: Chips, ratio: bool) -> list[float]:
    """Bins are equal on the axis that they are drawn on."""
    spaced = np.geomspace if ratio else np.linspace
    return spaced(chips.low, chips.high, len(chips.counts) + 1).tolist()


def chip_quantiles(chips: Chips, ratio: bool) -> tuple[Quantile, ...]:
    """Each edge between bins has the share of the chips that lie below it."""
    counts = chips.counts
    if not chips.low < chips.high or (ratio and chips.low <= 0):
        raise InputError("The bins must run from a lower value to a higher one.", "chips", "low")
    if not 3 <= len(counts) <= MAX_BINS or not 0 <= min(counts) <= max(counts) <= 10**6:
        raise InputError(
            f"Give from 3 to {MAX_BINS} counts of chips, none negative.", "chips", "counts"
        )
    used = sum(count > 0 for count in counts)
    if used < 3:
        raise InputError(
            f"Put chips in at least three bins: {('three', 'two', 'one')[used]} more "
            f"{'is' if used == 2 else 'are'} needed to show a spread.",
            "chips",
        )
    shares = (np.cumsum(counts) / sum(counts)).tolist()
    pairs = zip(shares, chip_edges(chips, ratio)[1:], strict=True)
    return tuple(Quantile(share, edge) for share, edge in pairs if 0 < share < 1)


def judged_points(judged: Belief, parameter: Quantity) -> tuple[Quantile, ...]:
    return (
        chip_quantiles(judged.chips, parameter.unit.ratio)
        if judged.chips
        else judged.quantiles or ()
    )


def discounted(recipe: Parametrisation, study: Study, power: float) -> Fields:
    """The power prior: a vague prior × the study's likelihood raised to `power`."""
    if not 0 <= power <= 1:
        raise InputError("The share of the study that counts must be from 0% to 100%.", "power")
    events, size, low, high = study.events, study.size, study.low, study.high
    if recipe.fields in (("a", "b"), ("shape", "rate")):
        if events is None or size is None or low is not None or high is not None:
            raise InputError("This study needs its “events” and its “size”, and no more.", "study")
        if events < 0 or size <= 0:
            raise InputError(
                "The study needs a size above 0, and events of 0 or more.", "study", "size"
            )
        if recipe.scale is not UNIT:  # from Jeffreys' prior
            return {"shape": 0.5 + power * events, "rate": power * size}
        if events > size:
            raise InputError("The study has more events than patients.", "study", "events")
        return {"a": 1 + power * events, "b": 1 + power * (size - events)}  # from a flat prior
    if recipe.fields not in (("mean", "sd"), ("mu", "sigma")):
        raise InputError(
            "An earlier study gives a beta, a gamma or a normal distribution.", "family"
        )
    if low is None or high is None or events is not None or size is not None:
        raise InputError("This study needs the “low” and “high” of its 95% interval.", "study")
    if not recipe.scale.lower < low < high < recipe.scale.upper:
        raise InputError(
            "The interval must run from a lower possible value to a higher.", "study", "low"
        )
    if power == 0:
        raise InputError("Some of the study must count. To ignore it, use a flat prior.", "power")
    z_low, z_high = recipe.scale.to_z(np.array([low, high])).tolist()
    se = (z_high - z_low) / (2 * _Z_95)
    return dict(zip(recipe.fields, ((z_low + z_high) / 2, se / power**0.5), strict=True))


def study_family(parameter: Quantity) -> str:
    if parameter.scale is UNIT:
        return "beta"
    if parameter.scale is POSITIVE:
        return "gamma" if parameter.yardstick else "log_normal"
    return "normal"


def study_fields(parameter: Quantity, family: str) -> list[Field]:
    help = "At 100% its patients count like your own; at 50%, each counts as half of one."
    power = Field(("power",), "Counts for", "number", help, PERCENT)
    if family in ("beta", "gamma"):
        size = Unit(suffix=f" {parameter.counted_in}")
        return [
            Field(("events",), "Events", "count", "How many events the earlier study saw."),
            Field(("size",), "in", "count", "The size of the earlier study.", size),
            power,
        ]
    ends = "An end of the earlier study's 95% confidence interval."
    return [
        Field(("low",), "95% CI from", "number", ends, parameter.unit),
        Field(("high",), "to", "number", ends, parameter.unit),
        power,
    ]
