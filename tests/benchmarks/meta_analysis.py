"""A meta-analysis under one more prior, beside JAGS and bayesmeta where they are installed."""

import itertools
import time

import numpy as np
from helpers import logit_normal, parsed
from kinds.meta_analysis.cases import (
    HALF_NORMAL,
    STREPTOKINASE,
    WIDE_RATIO,
    meta,
    odds_ratio,
    simulated_trials,
)

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.output.json import prior_json
from bayesdesk.output.screen import answered, timeline, with_page
from benchmarks.timing import jags_ms, median_ms, print_table, r_ms

_SHARED = "mu ~ dnorm(0, %s); tau ~ dnorm(0, 4) T(0,); new ~ dnorm(mu, 1 / tau^2)"
ONE_ARM = (
    "for (i in 1:length(c)) {theta[i] ~ dnorm(mu, 1 / tau^2); "
    "c[i] ~ dbin(ilogit(theta[i]), m[i])} " + _SHARED % 0.25
)
TWO_ARMS = (
    "for (i in 1:length(c)) {theta[i] ~ dnorm(mu, 1 / tau^2); b[i] ~ dnorm(0, 0.01); "
    "a[i] ~ dbin(ilogit(b[i] + theta[i] / 2), n[i]); "
    "c[i] ~ dbin(ilogit(b[i] - theta[i] / 2), m[i])} " + _SHARED % 0.04
)


def _in_r(names, rows):
    columns = zip(names, zip(*rows, strict=True), strict=True)
    return ", ".join(f"{name} = c({', '.join(map(str, column))})" for name, column in columns)


def _results(measure, effect, studies):
    """Each has another belief about tau, as when its slider is dragged."""
    for step in itertools.count():
        yield Result(
            kinds.kind_of(
                parsed(meta(measure, effect, HALF_NORMAL | {"scale": 0.5 - step / 500}, studies))
            )
        )


def _times(work, results, repeats):
    """The first time includes the sums over each study's counts, which every later prior shares."""
    ready = iter(list(itertools.islice(results, repeats + 1)))
    start = time.perf_counter()
    work(next(ready))
    return 1000 * (time.perf_counter() - start), median_ms(lambda: work(next(ready)), repeats)


def report():
    estimates, controls = [odds_ratio(t) for t in STREPTOKINASE], [t[2:] for t in STREPTOKINASE]
    logs = _in_r(("y", "sigma"), [(np.log(y), se) for y, se in estimates])
    fit = f"bayesmeta({logs}, mu.prior = c(0, 5), tau.prior = function(t) dhalfnormal(t, 0.5))"
    watched = "mu", "tau", "new", "theta"
    rows = []
    for name, case, peer, theirs, target in (
        (
            "Normal",
            ("odds_ratio", WIDE_RATIO, estimates),
            "bayesmeta",
            lambda: r_ms(["bayesmeta"], fit, 1),
            "",
        ),
        (
            "Binomial, one arm",
            ("proportion", logit_normal(0, 2), controls),
            "JAGS",
            lambda: jags_ms(ONE_ARM, _in_r("cm", controls), watched),
            "≥ 5× and 20×",
        ),
        (
            "Binomial, two arms",
            ("odds_ratio", WIDE_RATIO, STREPTOKINASE),
            "JAGS",
            lambda: jags_ms(TWO_ARMS, _in_r("ancm", STREPTOKINASE), watched),
            "≥ 5× and 20×",
        ),
    ):
        first, ours = _times(lambda result: prior_json(result, 0), _results(*case), 21)
        ms = theirs()
        beside = (
            (f"{peer}, {ms:,.0f} ms", f"{ms / first:,.0f}× and {ms / ours:,.0f}×")
            if ms
            else (f"{peer} is not installed", "–")
        )
        rows.append((f"{name}, 22 studies", f"{first:,.0f} ms", f"{ours:.0f} ms", *beside, target))
    print_table(
        ("All of `run --json`", "First prior", "One more", "Peer", "Faster by", "Target"), rows
    )

    trials, rows = simulated_trials(np.random.default_rng(1), 300), []
    halves = [odds_ratio((a + 0.5, n + 1, c + 0.5, m + 1)) for a, n, c, m in trials]
    for name, studies in (
        ("33 counted", trials[:33]),
        ("300 estimates", halves),
        ("300 counted", trials),
    ):
        times = []
        for work in (
            lambda scene: with_page(answered(scene)),
            lambda scene: timeline(scene, lambda: None),
        ):
            results = _results("odds_ratio", WIDE_RATIO, studies)
            times += _times(
                lambda r, work=work: work(Scene(r, kinds.kind_named("meta_analysis").new().view)),
                results,
                3,
            )
        rows.append((name, *(f"{ms:,.0f} ms" for ms in times)))
    print()
    print_table(
        (
            "Two-arm studies",
            "Answer and forest plot",
            "Under another prior",
            "Timeline",
            "Under another prior",
        ),
        rows,
    )
