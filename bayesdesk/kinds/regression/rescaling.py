"""The same effect, in other steps or against another reference."""

import math

from msgspec.structs import replace

from bayesdesk.kinds.regression.terms import Regressor, Term
from bayesdesk.project.values import Belief, Chips, Quantile

_SYMMETRIC = ("normal", "student_t", "uniform", "point", "mixture", "log_pool")


def carried(old: list[Term], new: list[Term]) -> dict[str, tuple[str, float | None]]:
    """For each new coefficient that follows from an old one: its key, and what multiplies it.

    The multiplier is None where the coefficient has come to mean something else.
    """
    keys, found = {term.key: term for term in old}, {}
    references = {f.predictor.name: f.predictor.reference for t in old for f in t.factors}
    for term in new:
        # The old reference, now a category like the others, is heir to the new reference.
        heirs = [
            Regressor(f.predictor, f.predictor.reference)
            if f.level is not None and f.level == references.get(f.predictor.name)
            else f
            for f in term.factors
        ]
        if source := keys.get(Term(tuple(heirs)).key):
            factor = math.prod(map(_multiplier, source.factors, term.factors))
            found[term.key] = (
                source.key,
                factor if factor and term.holds_at == source.holds_at else None,
            )
    return found


def _multiplier(old: Regressor, new: Regressor) -> float:
    if old.level is None:
        return new.predictor.per / old.predictor.per
    if old.predictor.reference == new.predictor.reference:
        return 1
    return -1 if old.level != new.level else 0  # a v b is the opposite of b v a


def times(belief: Belief, factor: float) -> Belief | None:
    """The belief about factor × x. None for a family that cannot say it."""
    if factor == 1:
        return belief
    parts = [times(part, factor) for part in belief.components or ()]
    if belief.family not in _SYMMETRIC or None in parts:
        return None

    def scaled(value: float) -> float:
        return float(f"{value * factor:.15g}") + 0.0

    order = 1 if factor > 0 else -1
    values = {key: getattr(belief, key) for key in ("mean", "location", "value", "sd", "scale")}
    moved = {key: value and scaled(value) for key, value in values.items()}
    moved |= {key: moved[key] and abs(moved[key]) for key in ("sd", "scale")}
    moved["lower"], moved["upper"] = [x and scaled(x) for x in (belief.lower, belief.upper)][
        ::order
    ]
    if belief.quantiles:
        moved["quantiles"] = tuple(
            Quantile(q.p if factor > 0 else round(1 - q.p, 12), scaled(q.value))
            for q in belief.quantiles[::order]
        )
    if chips := belief.chips:
        low, high = (scaled(chips.low), scaled(chips.high))[::order]
        moved["chips"] = Chips(low, high, chips.counts[::order])
    if study := belief.study:
        ends = [x and scaled(x) for x in (study.low, study.high)][::order]
        moved["study"] = replace(study, low=ends[0], high=ends[1])
    return replace(belief, components=tuple(filter(None, parts)) or None, **moved)
