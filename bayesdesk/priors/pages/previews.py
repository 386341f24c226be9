"""Pictures of priors that are about to be added. They show no data, which must not sway her."""

from collections.abc import Sequence

import numpy as np

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.pages.density_plot import Layer, axis_for, extent, sketch
from bayesdesk.analysis.pages.update import width_of
from bayesdesk.analysis.quantity import Quantity, chance_of, claims_about
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Figure, Heading, Inset, Note, Rule
from bayesdesk.figures.palettes import prior_ink
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import Rounding, capitalised, probabilities
from bayesdesk.project.values import Belief, Prior
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.hpd import Piece
from bayesdesk.stats.distributions.summary import Summary

_LEVEL = 0.95
_WIDEST = 3  # times the typical row's width. A wider row runs off the axis, as a vague one should.


def _rules(quantity: Quantity) -> tuple[Rule, ...]:
    contrast = quantity.contrast
    return (Rule(contrast.neutral, sides=contrast.sides),) if contrast else ()


def _span(distribution: Distribution, quantity: Quantity) -> tuple[Piece, Rounding]:
    low, high = distribution.quantile(np.array([1 - _LEVEL, 1 + _LEVEL]) / 2).tolist()
    return (low, high), quantity.rounding(low, high)


def belief_in_words(belief: Belief, quantity: Quantity) -> str:
    found = resolve(belief, quantity).distribution
    if not found.proper:
        return f"It prefers no value of {quantity.phrase} to any other."
    if found.exact_value is not None:
        return f"It is certain that {quantity.phrase} is {quantity.unit.exact(found.exact_value)}."
    ends, write = _span(found, quantity)
    return f"It is {_LEVEL:.0%} sure that {quantity.phrase} is between {write.span(*ends, 'and')}."


def curve_figure(prior: Prior, beside: Prior, name: str, quantity: Quantity, index: int) -> Figure:
    """One new belief, in the ink of the place `index`, over that of a prior that she has."""
    new = resolve(prior.beliefs[name], quantity).distribution
    layers, pieces = [], [(rule.value, rule.value) for rule in _rules(quantity)]
    if beside.beliefs.get(name) not in (None, prior.beliefs[name]):
        old = resolve(beside.beliefs[name], quantity).distribution
        if old.proper:
            layers.append(Layer("prior", shortened(beside.name), old, faint=True, ink="neutral"))
            pieces += [extent(old, quantity)] * (not new.proper or new.exact_value is not None)
    if new.proper:
        shaded = [_span(new, quantity)[0]]
        layers.append(Layer("prior", shortened(prior.name, 40), new, shaded, ink=prior_ink(index)))
        pieces.append(extent(new, quantity))
    axis = axis_for(quantity, pieces or [(float(quantity.scale.to_x(0.0)),) * 2])
    return sketch(f"The new belief about {quantity.phrase}", axis, layers, _rules(quantity))


def rows_figure(
    shown: Sequence[Prior], among: Sequence[Prior], name: str, quantity: Quantity
) -> Figure | None:
    """A row for each prior, in the ink that it will have `among` the others."""
    found = [(prior, resolve(prior.beliefs[name], quantity).distribution) for prior in shown]
    found = [(prior, each) for prior, each in found if each.proper]
    if not found:
        return None
    pieces = [extent(each, quantity) for _, each in found]
    most = _WIDEST * float(np.median([width_of(piece, quantity) for piece in pieces]))
    pieces = [piece for piece in pieces if width_of(piece, quantity) <= most] or pieces
    axis = axis_for(quantity, pieces + [(rule.value, rule.value) for rule in _rules(quantity)])
    claims = claims_about(quantity, ())
    columns = [
        probabilities([chance_of(claim, Summary(each, _LEVEL, ())) for _, each in found])
        for claim in claims
    ]
    notes, insets = [], []
    for row, (prior, each) in enumerate(found):
        ink, (ends, write) = prior_ink(among.index(prior)), _span(each, quantity)
        chances = [column[row] for column in columns]
        notes.append(Note(-row, (write.short_span(*ends), *chances), ink, prior.pool is not None))
        insets.append(Inset(sketch("", axis, [Layer("prior", "", each, [ends])]), -row, ink))
    brief = ("Consensus" if prior.pool else shortened(prior.name, 20) for prior, _ in found)
    names = tuple((float(-row), text) for row, text in enumerate(brief))
    headings = (Heading(capitalised(shortened(c.caption, 14)), "", ("inked",)) for c in claims)
    return Figure(
        f"The priors for {quantity.phrase}",
        axis,
        Axis("", 0.5 - len(names), 0.6, names),
        rules=_rules(quantity),
        line_notes=tuple(notes),
        headings=(Heading(f"{_LEVEL:.0%} range"), *headings),
        more_marks=tuple(insets),
        row_height=1.5,
    )
