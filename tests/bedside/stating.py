"""Analyses of one patient, as a file would state them."""

from helpers import point

KNOWN = {"sensitivity": point(0.92), "specificity": point(0.6), "prevalence": point(0.1)}
SCAN = {"name": "Scan", "sensitivity": 0.83, "specificity": 0.96}


def work_up(*further, beliefs=KNOWN, **more):
    priors = [{"beliefs": KNOWN | beliefs}]
    return {"kind": "diagnostic", "priors": priors, "data": [], "further_tests": further} | more


def published(measure, baseline, estimate=0.75, se=0.16, belief=None, **more):
    priors = [{"beliefs": {"effect": belief or {"family": "log_uniform"}}}]
    data = [{"estimate": estimate, "se": se}]
    fixed = {"kind": "effect", "measure": measure, "baseline_risk": baseline}
    return fixed | {"priors": priors, "data": data} | more
