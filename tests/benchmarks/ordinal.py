"""An ordered outcome: a first fit, and the answer under another prior, against one fit by JAGS."""

from itertools import count

from helpers import parsed

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.output.answer import answer
from bayesdesk.output.json import prior_json
from bayesdesk.project.values import View
from bayesdesk.stats.models.ordinal.model import model_of
from benchmarks.timing import jags_ms, median_ms, print_table

TABLE = {"treatment": [6, 21, 49, 43, 52, 13, 49], "control": [1, 15, 35, 44, 81, 32, 59]}
JAGS = (
    "for (k in 1:7) { g[k] ~ dexp(1) } d ~ dnorm(0, 0.16); v[1] <- 0; u[1] <- 0; v[8] <- 1; "
    "u[8] <- 1; for (k in 1:6) { z[k] <- logit(sum(g[1:k]) / sum(g[])); "
    "v[k + 1] <- ilogit(z[k] + d / 2); u[k + 1] <- ilogit(z[k] - d / 2) } "
    "p <- v[2:8] - v[1:7]; q <- u[2:8] - u[1:7]; "
    "a ~ dmulti(p, 233); b ~ dmulti(q, 267); good <- v[4] - u[4]"
)


def report():
    steps = count()

    def result():
        belief = {"family": "log_normal", "mu": next(steps) / 1000, "sigma": 0.5}
        stated = {
            "kind": "ordinal",
            "priors": [{"beliefs": {"odds_ratio": belief}}],
            "data": [TABLE],
        }
        return Result(kinds.kind_of(parsed(stated)))

    def first():
        model_of.cache_clear()
        prior_json(result(), 0)

    data = "a = c{}, b = c{}".format(*map(tuple, TABLE.values()))
    peer = jags_ms(JAGS, data, ["d", "good"])
    times = {
        "A first fit, with all of `run --json`": median_ms(first, 9),
        "The answer under another prior": median_ms(lambda: answer(Scene(result(), View()))),
    }
    rows = [(name, f"{ms:.1f} ms", f"{peer:.0f} ms" if peer else "–") for name, ms in times.items()]
    print_table(("500 patients on 7 levels", "BayesDesk", "JAGS"), rows)
