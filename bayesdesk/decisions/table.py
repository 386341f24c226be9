"""The table of actions and gains: starting it, changing its shape, and checking it."""

from itertools import pairwise

from msgspec.structs import replace

from bayesdesk.analysis.beliefs.resolving import LARGEST, require_possible
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.errors import InputError, within
from bayesdesk.project.values import Action, Analysis, Decision

MAX_ACTIONS = 8
MAX_CUTS = 5


def ties_go_up(quantity: Quantity) -> bool:
    """Whether a value on a border is in the region above: no effect must not count as a benefit."""
    return quantity.watched_side == 0


def first_decision(name: str, quantity: Quantity, cut: float) -> Decision:
    """To act or not, where acting pays on one side of `cut` and costs as much on the other."""
    good_above = quantity.higher_is == "better" or not (quantity.higher_is or quantity.contrast)
    act = Action(name="Adopt", gains=(-1, 1) if good_above else (1, -1))
    return Decision(
        quantity=name, cuts=(cut,), actions=(act, Action(name="Do not adopt", gains=(0, 0)))
    )


def with_cuts(analysis: Analysis, cuts: tuple[float, ...]) -> Analysis:
    """New regions. With as many as before, the gains stay; a new region copies its neighbour's."""
    decision = analysis.decision
    assert decision is not None
    cuts = tuple(sorted(set(cuts)))
    if len(cuts) == len(decision.cuts):
        return replace(analysis, decision=replace(decision, cuts=cuts))
    # The old region in which each new one ends.
    old = [sum(before < cut for before in decision.cuts) for cut in cuts] + [len(decision.cuts)]
    actions = tuple(
        Action(name=action.name, gains=tuple(action.gains[i] for i in old) if cuts else (0,))
        for action in decision.actions
    )
    return replace(analysis, decision=replace(decision, cuts=cuts, actions=actions))


def with_action_added(analysis: Analysis) -> Analysis:
    decision = analysis.decision
    assert decision is not None
    new = Action(name=f"Action {len(decision.actions) + 1}", gains=(0,) * (len(decision.cuts) + 1))
    return replace(analysis, decision=replace(decision, actions=(*decision.actions, new)))


def check_decision(decision: Decision, quantities: dict[str, Quantity]) -> None:
    if decision.quantity not in quantities:
        raise InputError(f"The quantity must be one of: {', '.join(quantities)}.", "quantity")
    if len(decision.cuts) > MAX_CUTS or any(a >= b for a, b in pairwise(decision.cuts)):
        raise InputError(f"Give at most {MAX_CUTS} borders, in rising order.", "cuts")
    for cut in decision.cuts:
        require_possible(cut, quantities[decision.quantity], "cuts")
    if not 2 <= len(decision.actions) <= MAX_ACTIONS:
        raise InputError(f"A decision needs from 2 to {MAX_ACTIONS} actions.", "actions")
    for index, action in enumerate(decision.actions):
        with within("actions", index):
            if len(action.gains) != len(decision.cuts) + 1:
                raise InputError(
                    f"Give {len(decision.cuts) + 1} gains: one for each region.", "gains"
                )
            if action.slope and decision.cuts:
                raise InputError("A decision has either regions or slopes, not both.", "slope")
            if max(map(abs, (*action.gains, action.slope))) > LARGEST * 1e6:
                raise InputError("This gain is too large.", "gains")
    if decision.more is not None and not 0 < decision.more <= 1e7:
        raise InputError("The further study's size must be above 0 and at most 10,000,000.", "more")
