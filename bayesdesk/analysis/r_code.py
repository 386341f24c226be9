"""A belief written in R: a log density in x, and any exact values with their probabilities."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.quantity import Claim, Quantity, chance_of
from bayesdesk.analysis.scene import Scene
from bayesdesk.language.printable import one_line
from bayesdesk.project.values import Belief
from bayesdesk.stats.distributions.fitting import FAMILIES
from bayesdesk.stats.numerics.scales import POSITIVE

# Each family's log density and distribution function, at x.
_FAMILIES = {
    "beta": ("dbeta(x, {a}, {b}, log = TRUE)", "pbeta({x}, {a}, {b})"),
    "gamma": ("dgamma(x, {shape}, {rate}, log = TRUE)", "pgamma({x}, {shape}, {rate})"),
    "normal": ("dnorm(x, {mean}, {sd}, log = TRUE)", "pnorm({x}, {mean}, {sd})"),
    "log_normal": ("dlnorm(x, {mu}, {sigma}, log = TRUE)", "plnorm({x}, {mu}, {sigma})"),
    "logit_normal": (
        "dnorm(qlogis(x), {mu}, {sigma}, log = TRUE) - log(x * (1 - x))",
        "pnorm(qlogis({x}), {mu}, {sigma})",
    ),
    "student_t": (
        "dt((x - {location}) / {scale}, {df}, log = TRUE) - log({scale})",
        "pt(({x} - {location}) / {scale}, {df})",
    ),
    "log_student_t": (
        "dt((log(x) - {mu}) / {sigma}, {df}, log = TRUE) - log({sigma} * x)",
        "pt((log({x}) - {mu}) / {sigma}, {df})",
    ),
    "inverse_gamma": (
        "dgamma(1 / x, {shape}, {scale}, log = TRUE) - 2 * log(x)",
        "pgamma(1 / {x}, {shape}, {scale}, lower.tail = FALSE)",
    ),
    "half_normal": ("log(2) + dnorm(x, 0, {scale}, log = TRUE)", "2 * pnorm({x}, 0, {scale})"),
    "half_cauchy": ("log(2) + dcauchy(x, 0, {scale}, log = TRUE)", "2 * pcauchy({x}, 0, {scale})"),
    "scaled_inverse_chi": (
        "dchisq({df} * {scale}^2 / x^2, {df}, log = TRUE) + log(2 * {df} * {scale}^2 / x^3)",
        "pchisq({df} * {scale}^2 / {x}^2, {df}, lower.tail = FALSE)",
    ),
    "power": ("({shape} - 1) * log(x)", "{x}^{shape} / {shape}"),  # a gamma whose rate is 0
    "uniform": ("0", "{x}"),
    "log_uniform": ("-log(x)", "log({x})"),
}


@dataclass(frozen=True)
class InR:
    density: str  # its log; empty where there are only exact values
    values: list[float]
    masses: list[str]


def in_r(belief: Belief, parameter: Quantity, normalised: bool = False) -> InR:
    """Only a part of a mixture needs its total to be 1."""
    resolved, scale = resolve(replace(belief, weight=None), parameter), parameter.scale
    fitted, curve = resolved.fitted, resolved.distribution.split()[1]
    if belief.family == "point":
        return InR("", [fitted["value"]], ["1"])
    own = FAMILIES[belief.family].scale if belief.family in FAMILIES else scale
    own = POSITIVE if belief.family == "log_uniform" else own
    low = max(fitted.get("lower", -math.inf), scale.lower, own.lower)
    high = min(fitted.get("upper", math.inf), scale.upper, own.upper)
    cut = (low, high) != (own.lower, own.upper) or belief.family in ("uniform", "log_pool")
    if belief.components:
        whole = _combined(belief, [part["weight"] for part in fitted["components"]], parameter)
        kept = [i for i, value in enumerate(whole.values) if low <= value <= high]
        values, masses = [whole.values[i] for i in kept], [whole.masses[i] for i in kept]
        density, total = whole.density if curve else "", " + ".join(masses)
        if curve and cut and normalised:
            span = ", ".join(map(number, curve.quantile(np.array([1e-9, 1 - 1e-9]))))
            total = " + ".join(
                [f"integrate(Vectorize(function(x) exp({density})), {span})$value", *masses]
            )
    else:
        fields = {k: number(v, 10) for k, v in fitted.items() if isinstance(v, int | float)}
        density, below = _FAMILIES["power" if fitted.get("rate") == 0 else belief.family]
        density, values, masses = density.format(**fields), [], []
        total = " - ".join(below.format(x=number(end), **fields) for end in (high, low))
    if density and (low, high) != (scale.lower, scale.upper):
        density = f"ifelse(x > {number(low)} & x < {number(high)}, {density}, -Inf)"
    if normalised and cut:
        density = density and f"{density} - log({total})"
        masses = [f"{mass} / ({total})" for mass in masses]
    return InR(density, values, masses)


def _combined(belief: Belief, weights: list[float], parameter: Quantity) -> InR:
    mixed = belief.family == "mixture"
    parts = [
        (number(weight, 10), in_r(part, parameter, normalised=mixed))
        for weight, part in zip(weights, belief.components or (), strict=True)
        if weight
    ]
    if not mixed:
        return InR(" + ".join(f"{weight} * ({part.density})" for weight, part in parts), [], [])
    terms = [f"log({weight}) + {part.density}" for weight, part in parts if part.density]
    return InR(
        "log_sum(\n      " + ",\n      ".join(terms) + ")" if terms else "",
        [value for _, part in parts for value in part.values],
        [w if mass == "1" else f"{w} * {mass}" for w, part in parts for mass in part.masses],
    )


def number(value: float, digits: int = 15) -> str:
    if math.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    return f"{value + 0.0:.{digits}g}"


def vector(values: Any, digits: int = 15) -> str:
    listed = [number(value, digits) for value in np.ravel(values)]
    return listed[0] if len(listed) == 1 else f"c({', '.join(listed)})"


def string(text: str) -> str:
    """Exactly this text. Escapes survive any encoding and any locale."""
    text = text.replace("\0", "\ufffd")  # R's strings cannot hold it
    escaped = (
        f"\\{c}" if c in '"\\' else c if " " <= c <= "~" else f"\\U{{{ord(c):x}}}" for c in text
    )
    return f'"{"".join(escaped)}"'


def comment(text: str) -> str:
    return f"# {string(one_line(text))[1:-1]}"


def comparison(scene: Scene, title: str, points: str, log_weights: str) -> str:
    """The call that prints R's answer beside the scene's."""
    summary, claims = scene.after, scene.claims
    assert summary is not None
    ours = [summary.median, *summary.interval, *(chance_of(claim, summary) for claim in claims)]
    listed = ", ".join(string(_condition(claim)) for claim in claims)
    return (
        f"compare({string(f'{title} | x = {scene.name}')},\n"
        f"    {points}, {log_weights}, level = {number(scene.analysis.level)},\n"
        f"    claims = {f'c({listed})' if claims else 'character()'}, "
        f"bayesdesk = {vector(ours, 6)})"
    )


def _condition(claim: Claim) -> str:
    """A claim that stops just short of a round number is a strict inequality."""
    sides = []
    if math.isfinite(claim.low):
        sides.append(f"x > {number(claim.low)}")
    if math.isfinite(claim.high):
        after = math.nextafter(claim.high, math.inf)
        strict = len(repr(after)) < len(repr(claim.high))
        sides.append(f"x < {number(after)}" if strict else f"x <= {number(claim.high)}")
    return " & ".join(sides)
