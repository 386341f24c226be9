"""Regression under one more prior, beside MCMCpack and rstanarm where they are installed."""

import itertools
import tempfile
import time
from pathlib import Path

import numpy as np
from stats.regression.cases import WEAK, half_cauchy, linear, logistic

from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.regression.families.gaussian import Gaussian
from bayesdesk.stats.regression.fitting import fit
from bayesdesk.stats.regression.model import Priors
from benchmarks.timing import median_ms, print_table, r_ms

_P = np.array([0.025, 0.5, 0.975])
_TRIAL = 20_000  # MCMCpack's draws; its time is scaled from their effective size to 10,000


def _times(data, shrinks=False, repeats=11):
    """A fit with every coefficient's interval: for new data, and then as a prior is dragged."""
    size, steps = data.x.shape[1], itertools.count()

    def work():
        first = Normal(next(steps) / 100, 2.5)
        others = [None if shrinks else WEAK] * (size - 1)
        found = fit(
            data,
            Priors(
                (first, *others),
                dict.fromkeys(("sd", "shrinkage"), half_cauchy(1.0)),
                data.x.std(axis=0),
            ),
        )
        for j in range(size):
            found.marginal(j).quantile(_P)
        return found

    start = time.perf_counter()
    method = work().method
    return method, 1000 * (time.perf_counter() - start), median_ms(work, repeats)


def _peer_ms(data, package):
    """The time of the same fit in R, to 10,000 effective draws."""
    with tempfile.TemporaryDirectory() as folder:
        table, worth = (Path(folder, name).as_posix() for name in ("table.txt", "worth.txt"))
        np.savetxt(table, np.column_stack([data.y, data.x[:, 1:]]))
        draws = {
            "MCMCpack": f"MCMClogit(V1 ~ ., d, mcmc = {_TRIAL}, B0 = 0.16, tune = 0.8)",
            "rstanarm": "as.matrix(stan_glm(V1 ~ ., binomial, d, prior = normal(0, 2.5), "
            "prior_intercept = normal(0, 2.5), chains = 1, iter = 11000, warmup = 1000))",
        }[package]
        body = f"d <- read.table('{table}'); cat(min(effectiveSize({draws})), file = '{worth}')"
        ms = r_ms([package, "coda"], f"capture.output({{{body}}})", 1)
        return ms and ms * 10_000 / float(Path(worth).read_text())


def report():
    def slopes(size):
        return np.linspace(-0.6, 0.6, size) * min(1, 3 / size**0.5)

    rows = []
    for count, size, peer in ((189, 8, "MCMCpack"), (10_000, 10, "rstanarm")):
        data = logistic(count, slopes(size))
        method, first, ours = _times(data)
        ms = _peer_ms(data, peer)
        beside = (f"{peer}, {ms:,.0f} ms", f"{ms / ours:,.0f}×") if ms else (f"no {peer}", "–")
        times = f"{first:,.0f} ms", f"{ours:,.0f} ms"
        rows.append((f"{count:,} × {size}", f"{method.effective:,.0f}", *times, *beside, "≥ 20×"))
    headings = "Effective draws", "First prior", "One more", "Peer", "Faster by", "Target"
    print_table(("Logistic", *headings), rows)

    walks = linear(172, slopes(101))
    walks = Gaussian(np.column_stack([walks.x[:, 0], walks.x[:, 1:].cumsum(axis=1)]), walks.y)
    rows = []
    for name, data, shrinks in (
        ("Linear, 189 × 8", linear(189, slopes(8)), False),
        ("Linear with shrinkage, 172 × 101", walks, True),
        ("Logistic with shrinkage, 189 × 8", logistic(189, slopes(8)), True),
        ("Logistic with shrinkage, 500 × 50", logistic(500, slopes(50) / 2), True),
        ("Logistic, 100,000 × 20", logistic(100_000, slopes(20)), False),
    ):
        method, first, ours = _times(data, shrinks, 3)
        rows.append((name, method.name, f"{first:,.0f} ms", f"{ours:,.0f} ms"))
    print()
    print_table(("Fit and every interval", "Method", "First prior", "One more"), rows)
