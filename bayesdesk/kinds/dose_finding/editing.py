"""Edits that reach beyond their own field: the doses, the target, and the curves."""

import math
from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy import special

from bayesdesk.errors import InputError, Place
from bayesdesk.kinds.dose_finding.stored import TARGETS, DoseAnalysis, check_design, skeleton_of
from bayesdesk.priors.editing import unused_name
from bayesdesk.project import paths
from bayesdesk.project.values import Belief, Prior
from bayesdesk.stats.models.dose_finding.power_model import LEAST_RISK, shifts

DEFAULT_NAME, GUESS_NAME = "Default curve", "Guess: "
GUESS_REASON = "The usual curve of Lee and Cheung (2009), with the target risk at one dose."
_GAP = 0.005  # that a drag keeps between a skeleton's risks, and from 0 and 1

Curve = tuple[float, ...]


def guess_of(skeleton: Curve, target: float) -> int:
    return int(np.abs(np.array(skeleton) - target).argmin())


def rounded(risks: Curve) -> Curve:
    """To two digits, or as many as tell them from each other and from 1."""
    tries = (tuple(float(f"{risk:.{digits}g}") for risk in risks) for digits in range(2, 18))
    return next(each for each in tries if len({*each, 1}) == len({*risks, 1}))


def truth_of(analysis: DoseAnalysis, index: int) -> Curve:
    """Until she states one, it is the primary prior's curve."""
    if analysis.truths:
        return analysis.truths[min(index, len(analysis.truths) - 1)]
    return rounded(skeleton_of(analysis.primary_prior))


def is_usual_band(belief: Belief) -> bool:
    """Whether it is centred on the skeleton, so that one number sets the band's width."""
    return bool(belief.sigma) and belief == Belief(family="log_normal", mu=0, sigma=belief.sigma)


def with_entry(analysis: DoseAnalysis, place: Place, value: Any) -> DoseAnalysis | None:
    """None for a field that changes only itself."""
    match place:
        case ("target",) if TARGETS[0] <= 100 * value <= TARGETS[1]:  # 0.25 can only mean 25%
            return with_entry(analysis, place, round(100 * value, 12))
        case ("doses",) | ("target",):
            return _with_design(analysis, paths.put(analysis, place, value))
        case ("priors", int(index), "guess"):
            return _with_curve(analysis, index, skeleton=analysis.skeleton_from(value))
        case ("priors", int(index), "skeleton"):
            return _with_curve(analysis, index, skeleton=value)
        case ("priors", int(index), "skeleton", int(dose)):
            moved = _pushed(skeleton_of(analysis.priors[index]), dose, value, _GAP)
            return _with_curve(analysis, index, skeleton=moved)
        case ("priors", int(index), "band", int(dose)):
            return _with_band(analysis, index, dose, value)
        case ("truths", int(index), int(dose)):
            moved = _pushed(truth_of(analysis, index), dose, value, 0)
            return paths.put(analysis, ("truths", index), moved)
    return None


def _pushed(risks: Curve, dose: int, value: float, gap: float) -> Curve:
    """With one risk moved, and any that it passes pushed along before it."""
    value = min(max(value, gap * (dose + 1)), 1 - gap * (len(risks) - dose))
    limits = [round(value + gap * (other - dose), 10) for other in range(len(risks))]
    below = map(min, risks[:dose], limits[:dose])
    return *below, limits[dose], *map(max, risks[dose + 1 :], limits[dose + 1 :])


def _with_band(analysis: DoseAnalysis, index: int, dose: int, upper: float) -> DoseAnalysis:
    """upper = skeleton ^ exp(-z σ), where z is the normal quantile of the interval's end."""
    middle = skeleton_of(analysis.priors[index])[dose]
    if not middle < upper < 1:
        raise InputError("The band must end above the curve, and below 100%.")
    sigma = math.log(math.log(middle) / math.log(upper)) / special.ndtri((1 + analysis.level) / 2)
    belief = Belief(family="log_normal", mu=0, sigma=float(f"{sigma:.3g}"))
    return _with_curve(analysis, index, beliefs={"power": belief})


def _with_curve(analysis: DoseAnalysis, index: int, **changes: Any) -> DoseAnalysis:
    """A ready-made prior that has been changed must not keep a name or reason that is now false."""
    before = analysis.priors[index]
    prior = replace(before, **changes)
    if not prior.says_as(before):
        if prior.name.startswith((DEFAULT_NAME, GUESS_NAME)):
            prior = replace(prior, name=unused_name("My curve", analysis.priors))
        if prior.reason == GUESS_REASON:
            prior = replace(prior, reason="")
    return paths.put(analysis, ("priors", index), prior)


def _with_design(before: DoseAnalysis, after: DoseAnalysis) -> DoseAnalysis:
    """Curves and thresholds follow the doses. A curve made from a guess follows the target too."""
    check_design(after)
    was = _places_before(before.doses, after.doses)

    def followed(prior: Prior) -> Prior:
        skeleton = skeleton_of(prior)
        guess = guess_of(skeleton, before.target)
        if not np.allclose(skeleton, before.skeleton_from(guess), rtol=1e-8, atol=0):
            return paths.put(prior, ("skeleton",), _skeleton_at(skeleton, was))
        guess = after.middle if prior.name == DEFAULT_NAME else int(np.abs(was - guess).argmin())
        if prior.name.startswith(GUESS_NAME):
            prior = replace(prior, name=GUESS_NAME + after.name_of(guess))
        return paths.put(prior, ("skeleton",), after.skeleton_from(guess))

    old = range(len(before.doses))
    truths = (np.interp(was, old, truth).round(10).tolist() for truth in before.truths)
    kept = {f"dose_{place + 1:g}": f"dose_{dose}" for dose, place in enumerate(was, 1)}
    thresholds = {
        kept.get(name, name): values
        for name, values in before.thresholds.items()
        if name in kept or not name.startswith("dose_")
    }
    priors = tuple(map(followed, before.priors))
    return replace(after, priors=priors, truths=tuple(map(tuple, truths)), thresholds=thresholds)


def _places_before(old: Curve, new: Curve) -> np.ndarray:
    """Where each new dose lies along the old ones' indexes. It may be between them, or beyond."""
    shared = [dose for dose in new if dose in old]
    if len(old) == len(new) and all(old.index(dose) == new.index(dose) for dose in shared):
        return np.arange(len(old), dtype=float)  # some were renamed
    if len(shared) < 2:
        return np.linspace(0, len(old) - 1, len(new))
    now, then = ([each.index(dose) for dose in shared] for each in (new, old))
    return _extended(np.arange(len(new)), np.array(now), np.array(then), 1, 1)


def _skeleton_at(skeleton: Curve, places: np.ndarray) -> Curve:
    """In a straight line on the model's own scale. A dose that stays keeps its very risk."""
    shift = shifts(skeleton)
    found = _extended(places, np.arange(len(shift)), shift, *np.diff(shift)[[0, -1]])
    known = dict(enumerate(skeleton))
    risks = np.maximum(np.exp(-np.exp(found)), LEAST_RISK).tolist()
    return tuple(known.get(at, risk) for at, risk in zip(places.tolist(), risks, strict=True))


def _extended(
    at: np.ndarray, x: np.ndarray, y: np.ndarray, first: float, last: float
) -> np.ndarray:
    """Linear interpolation, which goes on beyond each end with the slope that is given."""
    beyond = first * np.minimum(at - x[0], 0) + last * np.maximum(at - x[-1], 0)
    return np.asarray(np.interp(at, x, y) + beyond)
