"""Plans as a project file would state them."""

from helpers import output, result_of

from bayesdesk.analysis.scene import Scene
from bayesdesk.output.screen import all_pages
from bayesdesk.planning.planned import Planned
from bayesdesk.project.values import View

FLAT = {"family": "uniform"}


def rule(quantity, probability, **side):
    return {"quantity": quantity, "probability": probability} | side


def arms(treatment, control):
    return {"treatment": treatment, "control": control}


def normal(mean, sd, **more):
    return {"family": "normal", "mean": mean, "sd": sd} | more


def gamma(shape, rate):
    return {"family": "gamma", "shape": shape, "rate": rate}


def counts(events, n, **more):
    return {"events": events, "n": n} | more


def trial(kind, beliefs, plan, *rows, **more):
    priors = [{"name": "Prior", "beliefs": beliefs}]
    return {"kind": kind, "priors": priors, "data": list(rows), "plan": plan} | more


def lee_and_liu(*rows, **changes):
    plan = {"n": 40, "success": [rule("proportion", 0.9, above=0.6)]} | changes
    belief = {"family": "beta", "a": 0.6, "b": 0.4}
    return trial("proportion", {"proportion": belief}, plan, *rows, event="responded")


def plan_of(analysis):
    """The `plan` that `run --json` prints."""
    return output(analysis)["results"][0]["plan"]


def planned(analysis):
    return Planned(result_of(analysis).priors[0])


def page(analysis, key):
    return all_pages(Scene(result_of(analysis), View()))[f"plan/{key}"][1]()
