"""Whether a plan is valid."""

from itertools import pairwise
from typing import Any

from msgspec import UNSET

from bayesdesk.analysis.beliefs.resolving import require_possible
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.trial import Plannable, Trial
from bayesdesk.errors import InputError, within
from bayesdesk.project.plan import Amount, Arms, Criterion, Plan, StopRule, Toxicity, total

MAX_CRITERIA = 5
MAX_TRUTHS = 200
_MOST_CELLS = 20_000_000  # looks × possible results in two arms, whose verdicts are all kept


def check_plan(plan: Plan, kind: Kind[Any]) -> None:
    trial = kind.capability(Plannable).trial()
    if trial is None:
        raise InputError("This kind of analysis cannot have a trial plan.")
    with within("n"):
        _check_size(plan, trial)
    with within("looks"):
        _check_looks(plan, trial)
    if not 1 <= len(plan.success) <= MAX_CRITERIA:
        raise InputError(f"A plan needs from 1 to {MAX_CRITERIA} success criteria.", "success")
    for index, criterion in enumerate(plan.success):
        with within("success", index):
            _check_criterion(criterion, kind, trial)
    _check_stops(plan, kind)
    if plan.toxicity:
        with within("toxicity"):
            _check_toxicity(plan.toxicity, trial)
    for key, sd in (("sd", plan.sd), ("sd_control", plan.sd_control)):
        if sd is not None and not 1e-9 <= sd <= 1e12:
            raise InputError("The SD must be more than 0, and of a workable size.", key)
    if plan.known_sd is not UNSET:
        raise InputError("A known SD belongs to the analysis, and not to its plan.", "known_sd")
    _check_truths(plan, trial)
    if plan.sizing:
        _require_chance(plan.sizing.chance, "sizing", "chance")
        if plan.sizing.width is not None and not plan.sizing.width > 0:
            raise InputError("The width must be more than 0.", "sizing", "width")
    if plan.search:
        _require_chance(plan.search.false_positive, "search", "false_positive")
        _require_chance(plan.search.power, "search", "power")


def stages_of(plan: Plan, trial: Trial) -> tuple[tuple[float, float], ...]:
    """The arms' sizes at each look and at the end. A total is shared as the final size is."""
    treated_share = plan.sizes[0] / total(plan.n)

    def split(look: Amount) -> tuple[float, float]:
        if isinstance(look, Arms):
            return look.treatment, look.control
        treatment = int(look * treated_share + 0.5) if trial.whole else look * treated_share
        return treatment, look - treatment

    return *map(split, plan.looks), plan.sizes


def _require_chance(value: float, *place: str) -> None:
    if not 1e-6 <= value <= 1 - 1e-6:
        raise InputError("This must lie between 0.0001% and 99.9999%.", *place)


def _require_whole(trial: Trial, *sizes: float) -> None:
    if trial.whole and any(size != int(size) for size in sizes):
        raise InputError(f"This must be a whole number of {trial.noun}.")


def _check_size(plan: Plan, trial: Trial) -> None:
    if isinstance(plan.n, Arms) != bool(trial.arms):
        form = '{"treatment": 40, "control": 20}' if trial.arms else "one number"
        raise InputError(f"The size of this kind of trial is written as {form}.")
    for arm, size in zip(("treatment", "control"), plan.sizes, strict=True):
        with within(*([arm] if trial.arms else [])):
            if size > trial.largest:
                raise InputError(
                    f"A plan can have at most {trial.largest:,.0f} {trial.noun} an arm."
                )
            if size < 1e-6 and (size or arm == "treatment"):
                raise InputError(f"The number of {trial.noun} must be more than 0.")
            _require_whole(trial, size)


def _check_looks(plan: Plan, trial: Trial) -> None:
    most = trial.most_looks
    if trial.likelihood == "binomial":
        most = min(most, int(_MOST_CELLS / (plan.sizes[0] + 1) / (plan.sizes[1] + 1)))
    if len(plan.looks) > most:
        raise InputError(f"A plan of this size and kind can have at most {most:,} looks.")
    if not trial.arms and any(isinstance(look, Arms) for look in plan.looks):
        raise InputError("With one arm, a look is one number.")
    if not all(1e-6 <= total(look) < total(plan.n) for look in plan.looks):
        raise InputError(f"A look must come after 0 and before the final {total(plan.n):,.10g}.")
    for before, after in pairwise(((0, 0), *stages_of(plan, trial))):
        if before == after or after[0] < before[0] or after[1] < before[1]:
            raise InputError("The looks must be in rising order, in each arm.")
        _require_whole(trial, *after)
        if not trial.counts and not (after[0] and (after[1] or not plan.sizes[1])):
            raise InputError("At a look, each arm needs at least one patient.")


def _check_criterion(criterion: Criterion, kind: Kind[Any], trial: Trial) -> None:
    if criterion.quantity not in trial.quantities:
        raise InputError(f"The quantity must be one of: {', '.join(trial.quantities)}.", "quantity")
    if (criterion.above is None) == (criterion.below is None):
        raise InputError("A criterion needs either “above” or “below”, and not both.")
    _require_inside(criterion.value, kind, criterion.quantity, criterion.side)
    _require_chance(criterion.probability, "probability")


def _require_inside(value: float, kind: Kind[Any], name: str, key: str) -> None:
    quantity = kind.quantities[name]
    require_possible(value, quantity, key)
    if not quantity.scale.lower < value < quantity.scale.upper:
        end = quantity.unit.exact(value)
        raise InputError(f"{end} is the very end of what {quantity.phrase} can be.", key)


def _check_stops(plan: Plan, kind: Kind[Any]) -> None:
    for name, stop in (("futility", plan.futility), ("efficacy", plan.efficacy)):
        if stop is not None:
            with within(name):
                _check_stop(stop, plan, kind)
    futility, efficacy = plan.futility, plan.efficacy
    for key in ("predictive", "posterior"):
        if futility and efficacy and futility.value == efficacy.value:
            low, high = getattr(futility, key), getattr(efficacy, key)
            if low is not None and high is not None and low >= high:
                message = "The threshold for futility must be below that for efficacy."
                raise InputError(message, "futility", key)


def _check_stop(stop: StopRule, plan: Plan, kind: Kind[Any]) -> None:
    if stop.predictive is None and stop.posterior is None:
        raise InputError("A stopping rule needs “predictive” or “posterior”.")
    if stop.predictive is not None and not 0 <= stop.predictive <= 1:
        raise InputError("This must be from 0% to 100%.", "predictive")
    if stop.posterior is not None:
        _require_chance(stop.posterior, "posterior")
    if stop.value is not None:
        if stop.posterior is None:
            raise InputError("Only a rule by posterior probability has a value.", "value")
        _require_inside(stop.value, kind, plan.success[0].quantity, "value")


def _check_toxicity(toxicity: Toxicity, trial: Trial) -> None:
    if trial.likelihood != "binomial":
        raise InputError("Only a trial that counts patients can have a toxicity boundary.")
    _require_chance(toxicity.above, "above")
    _require_chance(toxicity.probability, "probability")
    for key in ("a", "b"):
        if not 1e-3 <= getattr(toxicity, key) <= 1e5:
            raise InputError("This must lie between 0.001 and 100,000.", key)
    if toxicity.truth is not None and not 0 <= toxicity.truth <= 1:
        raise InputError("This must be from 0% to 100%.", "truth")
    numbers = (0, *toxicity.patients, trial.largest + 1)
    if any(first >= second for first, second in pairwise(numbers)):
        message = f"Give each patient's number once, from 1 to {trial.largest:,}, in rising order."
        raise InputError(message, "patients")


def _check_truths(plan: Plan, trial: Trial) -> None:
    if len(plan.truths) > MAX_TRUTHS:
        raise InputError(f"A plan can list at most {MAX_TRUTHS} true values.", "truths")
    values: list[tuple[float, tuple[str | int, ...]]] = []
    for index, truth in enumerate(plan.truths):
        if isinstance(truth, Arms) and not trial.arms:
            raise InputError("With one arm, a true value is one number.", "truths", index)
        pair = (truth.treatment, truth.control) if isinstance(truth, Arms) else (truth,)
        values += [(value, ("truths", index)) for value in pair]
    if plan.control_truth is not None:
        if not trial.arms:
            raise InputError("This trial has no control arm.", "control_truth")
        values.append((plan.control_truth, ("control_truth",)))
    for value, place in values:
        require_possible(value, trial.truth, *place)
        if trial.truth.unit.ratio and value == 0:
            raise InputError("A ratio must be more than 0.", *place)
