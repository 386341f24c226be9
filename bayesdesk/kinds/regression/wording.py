"""A regression in sentences."""

import numpy as np

from bayesdesk.analysis.scene import Scene, rounding_for
from bayesdesk.analysis.wording import plain_answer
from bayesdesk.kinds.regression.fitting import FittedRegression
from bayesdesk.kinds.regression.quantities import arm_names, value_in_words
from bayesdesk.kinds.regression.table import encoded
from bayesdesk.kinds.regression.terms import Term, arms_of
from bayesdesk.language.units import counted, listed
from bayesdesk.stats.numerics.arrays import Array

_MUCH_MISSING = 0.1  # of the rows


def omissions(kind: FittedRegression, upto: int) -> list[tuple[str, Array]]:
    """Each reason for leaving rows out, with their indices. A row may have several."""
    table, included = kind.table, kind.table.included
    found = [
        ("Unticked in the table", ~included),
        (f"No value for {kind.outcome.name}", included & ~table.complete(())),
        *(
            (f"No value for {name}", included & np.isnan(table.columns[name]))
            for name in kind.analysis.main.predictors
        ),
    ]
    return [(why, np.flatnonzero(rows[:upto])) for why, rows in found if rows[:upto].any()]


def _incomplete(kind: FittedRegression, start: int, stop: int) -> int:
    return int((kind.table.included & ~kind.usable)[start:stop].sum())


def read_back(kind: FittedRegression, start: int, stop: int) -> str:
    """The rows in words; by arm where there is a treatment, so that swapped arms show."""
    analysis, table = kind.analysis, kind.table
    rows = start + np.flatnonzero(kind.usable[start:stop])
    groups = {"": rows}
    if given := kind.by_name.get(analysis.treatment):
        codes = encoded(given, arms_of(given) or ())
        arms = zip(arm_names(given), codes, strict=True)
        groups = {f" with {name}": rows[table.columns[given.name][rows] == c] for name, c in arms}
    seen = [(table.y[some], table.n[some].sum(), arm) for arm, some in groups.items() if len(some)]
    text = kind.outcome.read_back(seen) if seen else "no complete rows yet"
    if missing := _incomplete(kind, start, stop):
        text += f"; {counted(missing, 'row')} with a value missing, not counted"
    return text


def answer(kind: FittedRegression, scene: Scene) -> str:
    """The usual sentences, after what was held the same."""
    analysis, text = kind.analysis, plain_answer(scene)
    term = next((term for term in kind.effects if term.key == scene.name), None)
    names = term.names if term else (analysis.treatment,)
    is_difference = kind.is_pointwise and scene.name == kind.pointwise.difference_name
    if not scene.has_data or not (term or is_difference):
        return text
    partners = [each.name for each in term.partners] if term else []
    if term and len(names) == 2:
        text += _at_both(kind, scene, term)
    others = [name for name in analysis.main.predictors if name not in (*names, *partners)]
    adjusted = listed(others) if len(others) <= 5 else f"{len(others)} other predictors"
    if term and len(names) == 1 and term.factors[0].level is not None:  # the claim has named it
        text = text.replace(f" for {term.label} is ", " is ", 1)
    # Whether it survives adjustment. A difference would be too slow to find twice on each drag.
    noun = kind.outcome.effect_noun
    is_treatment = term and names == (analysis.treatment,)
    if is_treatment and others and not partners and (crude := kind.unadjusted(scene, scene.name)):
        text += f" The unadjusted {noun} is {rounding_for(crude, scene.quantity)(crude.median)}."
    return f"Adjusted for {adjusted}, t{text[1:]}" if others else text


def _at_both(kind: FittedRegression, scene: Scene, term: Term) -> str:
    """The effect that an interaction changes, before and after: a sign alone is easily misread."""
    (first, second), posterior = term.factors, kind.posterior(scene)
    own, partner, said = Term((first,)).key, second.predictor, []
    moved = partner.origin + partner.per if second.level is None else second.level
    for keys, value in (([own], partner.reference), ([own, term.key], moved)):
        assert posterior.fit is not None
        row = 1.0 * np.isin(list(posterior.index), keys)
        summary = kind.summarise(posterior.fit.combination(row), own)
        assert summary is not None
        size = rounding_for(summary, kind.quantities[own])(summary.median)
        said.append(f"{size} where {value_in_words(partner, value)}")
    return f" For {first.label} it goes from {said[0]} to {said[1]}."


def cautions(kind: FittedRegression, scene: Scene) -> list[str]:
    missing, used = _incomplete(kind, 0, scene.stop), int(kind.usable[: scene.stop].sum())
    if missing <= _MUCH_MISSING * (missing + used):
        return []
    why, _ = max(
        omissions(kind, scene.stop), key=lambda each: len(each[1]) * each[0].startswith("No")
    )
    return [
        f"{missing / (missing + used):.0%} of the rows lack a value (most often: "
        f"{why[0].lower()}{why[1:]}). "
        "If those patients differ from the rest, the answer may mislead."
    ]
