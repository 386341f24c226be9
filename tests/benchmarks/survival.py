"""Survival: a first fit and another prior against MCMCpack, and drags on 100,000 patients."""

import tempfile
import time

import numpy as np
from driver import LEFT, User, start_application, wait_until
from helpers import parsed
from kinds.survival.patients import simulated
from msgspec.structs import replace
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.output.answer import answer
from bayesdesk.output.json import result_json
from bayesdesk.project.values import Belief, Prior, View
from benchmarks.dragging import floor
from benchmarks.timing import median_ms, print_table, r_ms

# Metropolis on the partial likelihood of 140 patients; 45,000 draws are worth about 10,000.
_PEER = (
    "set.seed(1); x <- rep(0:1, 70); event <- runif(140) < 0.7; a <- rev(cumsum(1 - x))[event]; "
    "b <- rev(cumsum(x))[event]; d <- sum(rev(x)[event]); capture.output(s <- MCMCmetrop1R("
    "function(t) d * t - sum(log(a + b * exp(t))) - t^2 / 12.5, 0, mcmc = 45000, tune = 2.4)); "
    "quantile(s, c(0.025, 0.5, 0.975))"
)


def sceptic(sigma):
    belief = Belief(family="log_normal", mu=0, sigma=sigma)
    return Prior(name=f"SD {sigma:.3g}", beliefs={"hazard_ratio": belief})


def fits():
    analysis, sigmas = parsed(simulated(140)), iter(np.linspace(0.3, 0.6, 41).tolist())
    first = Result(kinds.kind_of(analysis))
    result_json(first)

    def another():
        kind = kinds.kind_of(replace(analysis, priors=(sceptic(next(sigmas)),)))
        answer(Scene(Result(kind, first), View(), hurried=True))

    peer, rows = r_ms(["MCMCpack"], _PEER, 5), []
    for name, work in (
        (
            "A first fit, with all of `run --json`",
            lambda: result_json(Result(kinds.kind_of(analysis))),
        ),
        ("The answer under another prior", another),
    ):
        ours = median_ms(work, 21)
        rows.append(
            (name, f"{ours:.1f}", *((f"{peer:.0f}", f"{peer / ours:.1f}×") if peer else "––"))
        )
    print_table(("140 patients", "ms", "MCMCpack, ms", "Faster by"), rows)


def drag(user, plot, x, y):
    """Times from a move to the repainted answer and page. The timeline may follow later."""
    at, times, document = plot.pixel(x, y).toPoint(), [], user.document
    QTest.mousePress(plot.viewport(), LEFT, pos=at)
    for step in range(60):
        at.setX(at.x() + (-3 if step % 30 < 15 else 3))
        before, screen, start = document.project, document.screen, time.perf_counter()
        QTest.mouseMove(plot.viewport(), at)
        if document.project is not before:
            wait_until(lambda screen=screen: document.screen is not screen)
            QApplication.processEvents()
            times.append(1000 * (time.perf_counter() - start))
    QTest.mouseRelease(plot.viewport(), LEFT, pos=at)
    user.settle()
    return np.percentile(times, [50, 95])


def report():
    fits()
    with tempfile.TemporaryDirectory() as folder:
        start_application(folder)
        bare, rows = floor(), []
        for size in (200, 100_000):
            user, analysis = User(), parsed(simulated(size, scales=(20.2, 20)))
            priors = tuple(sceptic((5 + index) / size**0.5) for index in range(10))
            user.add(replace(analysis, priors=priors))
            curves, beside = user.desk.pages.plot, user.desk.pages.more_plots[0]
            for name, at in (("prior", (beside, 1, 0)), ("horizon", (curves, 24, 0.5))):
                median, slow = drag(user, *at)
                times = f"{median:.1f}", f"{slow:.1f}", f"{slow / bare:.1f}×"
                rows.append((f"The {name}, {size:,} patients", *times))
            user.leave()
    print()
    print_table(
        ("Drag, with ten priors", "Median, ms", "95th percentile, ms", "Of the floor"), rows
    )
