"""From a belief as the user stated it to a distribution, or to the reason why there is none."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import Any

from msgspec.structs import asdict

from bayesdesk.analysis.beliefs.judgements import chip_quantiles, discounted
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.errors import InputError, within
from bayesdesk.frozen import frozen
from bayesdesk.project.values import Belief, Quantile
from bayesdesk.stats.distributions.distribution import Distribution, point
from bayesdesk.stats.distributions.families import Beta, Improper
from bayesdesk.stats.distributions.fitting import (
    FAMILIES,
    SIGNED_FIELDS,
    Parametrisation,
    fit_moments,
    fit_quantiles,
)
from bayesdesk.stats.distributions.mixture import mix
from bayesdesk.stats.distributions.updating import truncate
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT, Scale
from bayesdesk.stats.priors.opinion_pool import log_pool

FAMILY_LABELS = {name: recipe.label for name, recipe in FAMILIES.items()} | {
    "uniform": "Flat (uniform)",
    "log_uniform": "Flat on the log scale",
    "point": "One exact value",
    "mixture": "Mixture",
    "log_pool": "Logarithmic pool",
}

MAX_POINTS = 2000
MAX_CURVES = 50
MAX_NESTING = 5
MAX_QUANTILES = 200
SMALLEST, LARGEST = 1e-12, 1e13  # for a positive field
# Fields that set a shape, not a size, have no use for extremes that rounding would spoil.
_NARROWER = {"a": (1e-6, LARGEST), "b": (1e-6, LARGEST), "shape": (1e-6, LARGEST)}
_NARROWER |= {"sigma": (1e-7, 1e4), "df": (0.2, 1e9)}


@frozen
class Resolved:
    distribution: Distribution
    fitted: dict[str, Any]  # the belief again, by its family's own fields


@lru_cache(maxsize=512)  # the editor, the checks and the worker all ask about the same belief
def resolve(belief: Belief, parameter: Quantity) -> Resolved:
    if belief.weight is not None:
        raise InputError("Only a component of a mixture has a weight.", "weight")
    families = _leaf_families(belief, 0)
    points = families.count("point")
    if points > MAX_POINTS or len(families) - points > MAX_CURVES:
        raise InputError(
            f"A mixture can hold at most {MAX_POINTS:,} exact values and {MAX_CURVES} other parts.",
            "components",
        )
    return _resolve(belief, parameter)


def _leaf_families(belief: Belief, depth: int) -> list[str]:
    if depth > MAX_NESTING:
        raise InputError(f"Mixtures can be nested at most {MAX_NESTING} deep.", "components")
    if not belief.components:
        return [belief.family]
    return [family for part in belief.components for family in _leaf_families(part, depth + 1)]


def _resolve(belief: Belief, parameter: Quantity) -> Resolved:
    given = {key: value for key, value in asdict(belief).items() if value is not None}
    outer = {
        key: given.pop(key)
        for key in ("weight", "name", "family", "lower", "upper")
        if key in given
    }
    if belief.family in FAMILIES:
        recipe = FAMILIES[belief.family]
        fields: dict[str, Any] = _fit(recipe, given, parameter)
        whole: Distribution = recipe.member(fields)
    elif belief.family in ("mixture", "log_pool"):
        _allow(given, ("components", *["quantiles"] * bool(belief.components)), belief.family)
        if belief.quantiles is not None:  # a record of what its parts were fitted to
            _checked_quantiles(belief.quantiles, FAMILIES["normal"], parameter, level_allowed=False)
        parts = _components(belief.components or (), parameter)
        weights = [part.fitted["weight"] for part in parts]
        members = [part.distribution for part in parts]
        whole = (
            mix(parameter.scale, members, weights)
            if belief.family == "mixture"
            else _pool(members, weights)
        )
        total = sum(weights)
        fields = {"components": [p.fitted | {"weight": p.fitted["weight"] / total} for p in parts]}
    elif belief.family == "point":
        _allow(given, ("value",), belief.family)
        if belief.value is None:
            raise InputError("An exact value needs its “value”.", "value")
        require_possible(belief.value, parameter, "value")
        whole, fields = point(parameter.scale, belief.value), given
    elif belief.family in ("uniform", "log_uniform"):
        _allow(given, (), belief.family)
        whole, fields = _flat(belief.family, parameter.scale), given
    else:
        known = ", ".join(FAMILY_LABELS)
        raise InputError(f"“{belief.family}” is not a known family. They are: {known}.", "family")
    return Resolved(_cut(whole, belief, parameter), {"family": belief.family} | fields | outer)


def _flat(family: str, scale: Scale) -> Distribution:
    if family == "log_uniform":
        return Improper(POSITIVE)
    if scale is UNIT:
        return Beta(1.0, 1.0)
    return Improper(POSITIVE, 1.0) if scale is POSITIVE else Improper(REAL)


def _pool(members: list[Distribution], weights: list[float]) -> Distribution:
    curves = [curve for points, curve, _ in (m.split() for m in members) if curve and not points]
    if len(curves) < len(members):
        raise InputError(
            "A logarithmic pool cannot hold exact values. Use a linear pool.", "components"
        )
    pool = log_pool(curves, weights)
    if not (pool.limits[0] < pool.limits[1] and math.isfinite(pool.log_mass)):
        raise InputError(
            "These opinions share no value, so they have no logarithmic pool.", "components"
        )
    return pool


def _components(components: tuple[Belief, ...], parameter: Quantity) -> list[Resolved]:
    parts = []
    for index, component in enumerate(components):
        with within("components", index):
            if component.weight is None or not 0 <= component.weight <= LARGEST:
                raise InputError("Each part of a mixture needs a weight of 0 or more.", "weight")
            parts.append(_resolve(component, parameter))
            if not parts[-1].distribution.proper:
                raise InputError(
                    "This part has no finite total, so its weight would mean nothing. "
                    "Give it limits, or use a wide distribution instead."
                )
    if not any(component.weight for component in components):
        raise InputError("A mixture needs at least one part with some weight.", "components")
    return parts


def _allow(given: dict[str, Any], allowed: tuple[str, ...], family: str) -> None:
    for key in given:
        if key not in allowed:
            raise InputError(f"“{key}” does not apply to {family}, as it is stated here.", key)


def _fit(recipe: Parametrisation, given: dict[str, Any], parameter: Quantity) -> dict[str, float]:
    name = recipe.label.lower()
    fixed = {key: given[key] for key in recipe.fields if key in given}
    _check_fields(fixed)
    if len(fixed) == len(recipe.fields):
        _allow(given, recipe.fields, name)
        fields = fixed
    elif "study" in given:
        _allow(given, ("study", "power"), name)
        fields = discounted(recipe, given["study"], given.get("power", 1.0))
    elif stated := next((key for key in ("quantiles", "chips") if key in given), None):
        _allow(given, (*recipe.fields, stated), name)
        judged = given.get("quantiles") or (
            chip_quantiles(given["chips"], parameter.unit.ratio) if stated == "chips" else ()
        )
        quantiles = _checked_quantiles(judged, recipe, parameter, level_allowed=stated == "chips")
        with within(stated):
            fields = fit_quantiles(recipe, fixed, *zip(*quantiles, strict=True))
    elif "mean" in given and ("mean" not in recipe.fields or "worth" in given):
        _allow(given, (*recipe.fields, "mean", "worth" if "worth" in given else "sd"), name)
        mean, sd = _checked_moments(given, recipe, parameter)
        fields = fit_moments(recipe, {k: v for k, v in fixed.items() if k != "mean"}, mean, sd)
    else:
        _allow(given, (*recipe.fields, "sd", "worth"), name)
        missing = next(key for key in recipe.fields if key not in fixed)
        needs = " and ".join(recipe.fields)
        raise InputError(f"A {name} needs {needs}; or mean and sd; or quantiles.", missing)
    try:
        _check_fields(fields)
    except InputError:
        raise InputError(f"This is too narrow or too wide for a {name} distribution.") from None
    if parameter.scale is UNIT and abs(fields.get("mu", 0)) > 100:
        raise InputError("mu must lie between −100 and 100.", "mu")
    return fields


def _check_fields(fields: dict[str, float]) -> None:
    for key, value in fields.items():
        low, high = (-LARGEST, LARGEST) if key in SIGNED_FIELDS else (SMALLEST, LARGEST)
        low, high = (-300, 300) if key == "mu" else _NARROWER.get(key, (low, high))
        if key == "rate" and value == 0:
            continue
        if value <= 0 < low:
            raise InputError(f"“{key}” must be more than 0.", key)
        if not low <= value <= high:
            raise InputError(f"“{key}” must lie between {low:g} and {high:g}.", key)


def _checked_quantiles(
    quantiles: tuple[Quantile, ...],
    recipe: Parametrisation,
    parameter: Quantity,
    level_allowed: bool,
) -> list[tuple[float, float]]:
    if not 0 < len(quantiles) <= MAX_QUANTILES:
        raise InputError(f"Give between 1 and {MAX_QUANTILES} quantiles.", "quantiles")
    for index, quantile in enumerate(quantiles):
        with within("quantiles", index):
            if not 1e-9 <= quantile.p <= 1 - 1e-9:
                raise InputError("The probability must lie between 0 and 1, and be neither.", "p")
            _require_inside(quantile.value, recipe, parameter, "value")
    pairs = sorted((quantile.p, quantile.value) for quantile in quantiles)
    for (p, value), (next_p, next_value) in pairwise(pairs):
        if p == next_p and not level_allowed:  # an empty bin leaves the probability level
            raise InputError(f"The probability {p:g} is given twice.", "quantiles")
        if value >= next_value:
            low, high = map(parameter.unit.exact, (value, next_value))
            if len(pairs) > 2:
                raise InputError(
                    f"These contradict each other: the {p:.0%} point ({low}) must be below the "
                    f"{next_p:.0%} point ({high}).",
                    "quantiles",
                )
            raise InputError(
                f"The lower value ({low}) must be below the upper ({high}).", "quantiles"
            )
    return pairs


def _checked_moments(
    given: dict[str, Any], recipe: Parametrisation, parameter: Quantity
) -> tuple[float, float | None]:
    mean, sd = given["mean"], given.get("sd")
    _require_inside(mean, recipe, parameter, "mean")
    if "worth" in given:
        if parameter.yardstick is None:
            raise InputError(f"A belief about {parameter.phrase} has no worth.", "worth")
        if not SMALLEST <= given["worth"] <= LARGEST:
            raise InputError(f"The worth must be more than 0 and at most {LARGEST:g}.", "worth")
        return mean, parameter.yardstick.sd(mean, given["worth"])
    if sd is not None and not SMALLEST <= sd <= LARGEST:
        raise InputError(
            "The SD must be more than 0." if sd <= 0 else "The SD is too extreme.", "sd"
        )
    if sd is not None and recipe.scale is UNIT and sd**2 >= mean * (1 - mean):
        most = parameter.unit.exact(math.sqrt(mean * (1 - mean)), 3)
        raise InputError(
            f"No {recipe.label.lower()} distribution has that SD. With a mean of "
            f"{parameter.unit.exact(mean)}, it must be below {most}.",
            "sd",
        )
    return mean, sd


def require_possible(value: float, quantity: Quantity, *place: str | int) -> None:
    """Refuse a value outside the quantity's range: usually 20 where 0.2 was meant."""
    lower, upper, write = quantity.scale.lower, quantity.scale.upper, quantity.unit.exact
    if abs(value) > LARGEST:
        raise InputError(f"{write(value)} is too large.", *place)
    if not lower <= value <= upper:
        span = f"lies between {write(lower)} and {write(upper)}"
        span = span if math.isfinite(upper) else "cannot be negative"
        raise InputError(f"{write(value)} is impossible: {quantity.phrase} {span}.", *place)


def _require_inside(value: float, recipe: Parametrisation, parameter: Quantity, key: str) -> None:
    require_possible(value, parameter, key)
    lower = max(recipe.scale.lower, parameter.scale.lower)
    upper = min(recipe.scale.upper, parameter.scale.upper)
    if not lower < value < upper:
        side, end = ("above", lower) if value <= lower else ("below", upper)
        raise InputError(f"This must be {side} {parameter.unit.exact(end)}, if only a little.", key)


def _cut(whole: Distribution, belief: Belief, parameter: Quantity) -> Distribution:
    """Apply the belief's limits, and the parameter's own range."""
    lower = -math.inf if belief.lower is None else belief.lower
    upper = math.inf if belief.upper is None else belief.upper
    for key, limit in (("lower", lower), ("upper", upper)):
        if math.isfinite(limit):
            require_possible(limit, parameter, key)
    if upper - lower <= 1e-9 * min(abs(lower), abs(upper), LARGEST):
        raise InputError("The lower limit must be below the upper.", "lower")
    cut = truncate(whole, parameter.scale, lower, upper)
    if belief.lower is None and belief.upper is None:
        if whole.proper and cut.log_evidence < math.log(1e-3):
            raise InputError(f"Nearly all of this prior lies where {parameter.phrase} cannot be.")
    elif whole.proper and not cut.log_evidence > -1e9 or cut.log_evidence == -math.inf:
        key = "upper" if belief.lower is None else "lower"
        raise InputError("The prior has no probability between these limits.", key)
    return cut.distribution
