"""The standard panel: a sceptic, an optimist and a pessimist, each at three strengths.

All are normal on the parameter's natural scale. With d the distance from no effect to the effect
that the trial was designed to find, and t the tail of a strength:

    optimist    centred on +d, with SD d / Φ⁻¹(1 − t), so that harm has the probability t
    pessimist   its mirror image
    sceptic     centred on no effect, with that same SD, so that more than d has the probability t

On a ratio, the sceptics have the fixed SDs of Zampieri et al. (2021) instead.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy import special

from bayesdesk.analysis.beliefs.resolving import require_possible
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.errors import InputError
from bayesdesk.priors.adding import same_as
from bayesdesk.priors.building import normal_belief, prior_about
from bayesdesk.priors.editing import with_prior_added
from bayesdesk.project import paths
from bayesdesk.project.values import Analysis, Prior
from bayesdesk.stats.distributions.rescaling import natural_scale
from bayesdesk.stats.numerics.scales import REAL

# Each strength's tail, and its sceptic's SD on a log ratio. The classic one is Spiegelhalter's.
STRENGTHS = {
    "weak": (0.30, 5.0),
    "moderate": (0.15, 0.355),
    "strong": (0.05, 0.205),
    "classic": (0.05, None),
}
EVERY_STRENGTH = ("weak", "moderate", "strong")
_ZAMPIERI = "Zampieri et al. 2021, Am J Respir Crit Care Med 203:543"
_SPIEGELHALTER = "Spiegelhalter, Freedman and Parmar 1994, J R Stat Soc A 157:357"


@dataclass(frozen=True)
class Panel:
    parameter: str
    null: float  # what the sceptics expect
    hoped: float  # what the optimists expect
    strengths: Sequence[str] = EVERY_STRENGTH


def has_fixed_sceptics(quantity: Quantity) -> bool:
    return bool(quantity.contrast) and quantity.unit.shows_ratio


def panel_priors(kind: Kind[Any], base: Prior, panel: Panel) -> list[Prior]:
    """The sceptics, the optimists and the pessimists. Their other beliefs are those of `base`."""
    quantity = kind.quantities[panel.parameter]
    for value in (panel.null, panel.hoped):
        require_possible(value, quantity)
        if value in (quantity.scale.lower, quantity.scale.upper):
            raise InputError(f"{quantity.unit.exact(value)} is too extreme to centre a prior on.")
    scale, fixed = natural_scale(quantity.scale), has_fixed_sceptics(quantity)
    centre, far = scale.to_z(np.array([panel.null, panel.hoped])).tolist()
    if far == centre:
        raise InputError(f"The hoped-for value must differ from {quantity.unit.exact(panel.null)}.")
    null = "no effect" if quantity.contrast else quantity.unit.exact(panel.null)
    hoped, mirrored = (_said(quantity, float(scale.to_x(z))) for z in (far, 2 * centre - far))
    priors = []
    for stance, mean in (("sceptic", centre), ("optimist", far), ("pessimist", 2 * centre - far)):
        for strength in panel.strengths:
            tail, published = STRENGTHS[strength]
            sd = abs(far - centre) / float(special.ndtri(1 - tail))
            if scale is REAL and not quantity.unit.link:  # the editor shows it as it is
                sd = float(f"{sd:.4g}")
            if stance != "sceptic":
                expected = hoped if stance == "optimist" else mirrored
                reason = (
                    f"Expects {expected}, with a {tail:.0%} chance of the other side of {null}."
                )
            elif fixed and published:
                sd = published
                reason = f"Expects {null}, with an SD of {sd:g} for the log of the ratio."
            else:
                reason = f"Expects {null}, with a {tail:.0%} chance of going beyond {hoped}."
            source = _ZAMPIERI if fixed else f"After {_ZAMPIERI}"
            belief = normal_belief(quantity, mean, sd)
            prior = Prior(
                name=f"{strength.title()} {stance}",
                beliefs=prior_about(kind, base, panel.parameter, belief).beliefs,
                reason=reason,
                source=source if published else _SPIEGELHALTER,
                origin="standard_panel",
            )
            priors.append(prior)
    return priors


def _said(quantity: Quantity, value: float) -> str:
    if has_fixed_sceptics(quantity):
        return f"a ratio of {quantity.unit.number(value, 3)}"
    return quantity.in_words(float(f"{value:.4g}"))


def is_replaceable(prior: Prior) -> bool:
    """Whether it is just as an earlier panel left it."""
    return prior.origin == "standard_panel" and prior.lock is None


def with_panel(kind: Kind[Any], base: Prior, panel: Panel, replacing: bool = True) -> Analysis:
    """The analysis with each of the panel's priors once. If `replacing`, each takes the place of
    its namesake from an earlier panel, unless she has changed or locked that."""
    analysis, name = kind.analysis, panel.parameter
    quantity = kind.quantities[name]
    # What she typed is noted for the other pages, unless that would amend a locked analysis.
    if quantity.contrast and not analysis.lock:
        analysis = kind.with_field(("margins", name, "designed_for"), panel.hoped)
    elif not (analysis.lock or kind.thresholds(name)):
        analysis = kind.with_field(("thresholds", name, 0), panel.null)
    for prior in panel_priors(kind, base, panel):
        if same_as(prior, analysis.priors):
            continue
        names = [each.name for each in analysis.priors]
        if prior.name not in names:
            analysis = with_prior_added(analysis, prior)
            continue
        old = analysis.priors[index := names.index(prior.name)]
        if replacing and is_replaceable(old):
            new = replace(old, beliefs=prior.beliefs, reason=prior.reason, source=prior.source)
            analysis = paths.put(analysis, ("priors", index), new)
        else:
            apart = quantity.in_words(panel.hoped, brief=True)
            apart = apart if name in old.beliefs else quantity.label.lower()
            analysis = with_prior_added(analysis, replace(prior, name=f"{prior.name} ({apart})"))
    return analysis
