"""What `run --json --explore` adds."""

from typing import Any

import numpy as np

from bayesdesk.analysis.result import PriorResult, Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.decisions.expected_gain import choice_under, value_of_more
from bayesdesk.output.json import Json, MoreJson, summary_json
from bayesdesk.priors.bayes_factors import rivals
from bayesdesk.priors.conflict import batch_disagreement, conflict
from bayesdesk.priors.tipping_point import TippingPoint, varied_scene
from bayesdesk.priors.worth import share_from_prior
from bayesdesk.project.values import View


def exploration_json(result: Result) -> Json:
    rows, kind = result.rows, result.kind
    found, batches = (
        rivals(result, rows),
        batch_disagreement(result, next(iter(kind.quantities)), rows),
    )
    chances = (
        dict(zip(found.entered, np.exp(found.log_after).tolist(), strict=True)) if found else {}
    )
    return {
        "batches": batches and vars(batches) | {"p_value": batches.p_value},
        "average": found
        and {
            name: summary_json(found.average(name), len(kind.thresholds(name)))
            for name in kind.main_quantities
        },
        "results": [
            {
                "probability": chances.get(index),
                "share": {
                    name: share_from_prior(result, prior, name, rows) for name in prior.beliefs
                },
                "conflict": {name: _conflict(result, prior, name) for name in prior.beliefs},
                "sceptic": _sceptic(
                    Scene(result, View(prior=index, quantity=result.analysis.view.quantity))
                ),
                "decision": _decision(result, prior),
                **kind.capability(MoreJson).more_exploration(Scene(result, View(prior=index))),
            }
            for index, prior in enumerate(result.priors)
        ],
    }


def _conflict(result: Result, prior: PriorResult, name: str) -> Json | None:
    found = conflict(result, prior, name, result.rows)
    if found is None:
        return None
    return {
        "at_most": found.tails[0],
        "at_least": found.tails[1],
        "p_value": found.p_value,
        "exact": found.exact,
    }


def _sceptic(scene: Scene) -> Json | None:
    tipping = TippingPoint.of(varied_scene(scene))
    sceptic = tipping.sceptic() if tipping else None
    if tipping is None or sceptic is None:
        return None
    return {"quantity": tipping.scene.name, "convinced": tipping.bar, "sd": sceptic.sd}


def _decision(result: Result, prior: PriorResult) -> dict[str, Any] | None:
    choice = choice_under(prior, result.rows)
    if choice is None or np.isnan(choice.expected).any():
        return None
    more = value_of_more(result, choice, result.rows)
    return {
        "expected": choice.expected.tolist(),
        "chance_best": choice.chance_best.tolist(),
        "best": choice.best,
        "chance_wrong": choice.chance_wrong,
        "flips": [value for value, _, _ in choice.flips],
        "value_of_certainty": choice.evpi,
        "value_of_more": more and more[0],
    }
