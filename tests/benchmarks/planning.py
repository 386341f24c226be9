"""Stopping tables with their exact error rates, from the parsed file to the JSON's values."""

import numpy as np
from helpers import beta, result_of
from planning.stating import FLAT, arms, lee_and_liu, rule, trial
from scipy import special

from bayesdesk.planning.json import design_json
from bayesdesk.planning.planned import Planned, forget
from benchmarks.timing import median_ms, print_table

FUTILITY = {"futility": {"predictive": 0.1}}


def ours_ms(analysis, repeats):
    prior = result_of(analysis).priors[0]

    def work():
        forget()
        design_json(Planned(prior))

    return median_ms(work, repeats)


def bare_numpy(n):
    """The floor: a beta prior, one criterion and one rule, with nothing checked or formatted."""
    k = np.arange(n + 1)
    chance = 1.0 * (special.betainc(0.4 + n - k, 0.6 + k, 0.4) > 0.9)
    wins, going = chance, {}
    for size in range(n - 1, 9, -1):
        responds = (0.6 + k[: size + 1]) / (1 + size)
        chance = responds * chance[1:] + (1 - responds) * chance[:-1]
        going[size] = chance > 0.1
    for truth in (0.6, 0.8):
        mass = np.ones(1)
        for size in range(1, n + 1):
            mass = np.convolve(mass, [1 - truth, truth]) * going.get(size, 1)
    return mass @ wins


def report():
    rows = []
    for n, repeats in ((40, 101), (500, 11)):
        ours = ours_ms(
            lee_and_liu(n=n, looks=list(range(10, n)), truths=[0.6, 0.8], **FUTILITY), repeats
        )
        floor = median_ms(lambda n=n: bare_numpy(n), repeats)
        target = "3 ms: half the time of ph2bayes" if n == 40 else "100 ms"
        rows.append(
            (
                f"{n} patients, a look after each",
                f"{ours:.1f} ms",
                f"bare NumPy {floor:.1f} ms",
                target,
            )
        )
    plan = {
        "n": arms(200, 200),
        "looks": [80, 160, 240, 320],
        "truths": [0.2, 0.3],
        "control_truth": 0.3,
    }
    plan |= {
        "success": [rule("risk_ratio", 0.975, below=1)],
        "efficacy": {"posterior": 0.995},
    } | FUTILITY
    sceptic = {"family": "log_normal", "mu": 0, "sigma": 0.35}
    for name, beliefs in (
        ("a beta prior on each arm", arms(FLAT, beta(6, 14))),
        ("a prior on the risk ratio", {"risk_ratio": sceptic, "control": FLAT}),
    ):
        ours = ours_ms(trial("two_proportions", beliefs, plan), 3)
        rows.append((f"Two arms of 200, four looks, {name}", f"{ours:.0f} ms", "", "2,000 ms"))
    print_table(("Stopping table and error rates", "BayesDesk", "Beside", "Target"), rows)
