"""Several groups: a first fit and one more prior beside JAGS, and the borrowing slider."""

import tempfile
import time

import numpy as np
from driver import LEFT, User, example, start_application
from helpers import by_default, parsed
from msgspec.structs import replace
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.output.answer import answer
from bayesdesk.output.json import prior_json
from bayesdesk.project import paths
from benchmarks.timing import jags_ms, print_table

EXNEX = (
    "for (i in 1:length(k)) {ex[i] ~ dnorm(mu, 1 / tau^2); nex[i] ~ dnorm(-1.73, 0.1275); "
    "alike[i] ~ dbern(0.5); p[i] <- ilogit(alike[i] * ex[i] + (1 - alike[i]) * nex[i]); "
    "k[i] ~ dbin(p[i], n[i])} mu ~ dnorm(-1.73, 0.146); tau ~ dnorm(0, 1) T(0,)"
)


def cpu_ms(work):
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def with_tau(analysis, scale):
    return paths.put(analysis, ("priors", 0, "beliefs", "tau", "scale"), scale)


def wards(count):
    rng = np.random.default_rng(1)
    n = rng.integers(30, 600, count)
    events = rng.binomial(n, 0.05 * np.exp(0.25 * rng.normal(size=count)))
    rows = [{"events": k, "n": size} for k, size in zip(events.tolist(), n.tolist(), strict=True)]
    return parsed(by_default("groups", *rows, event_is="bad"))


def slide(user):
    """CPU time from a move of the slider to the repainted window."""
    slider, times = next(iter(user.desk.pages.form.sliders.values())), []
    at = QPoint(round(slider.value() / slider.maximum() * (slider.width() - 16)) + 8, 8)
    QTest.mousePress(slider, LEFT, pos=at)
    for step in range(40):
        at.setX(round(slider.width() * (0.85 - step / 50)))
        times.append(cpu_ms(lambda: (QTest.mouseMove(slider, at), user.settle())))
    QTest.mouseRelease(slider, LEFT, pos=at)
    user.settle()
    return np.percentile(times, [50, 95])


def report():
    baskets = example("six-cancers")
    one = replace(baskets, priors=baskets.priors[:1])
    result = Result(kinds.kind_of(one))
    first = cpu_ms(lambda: prior_json(result, 0))
    others = [Result(kinds.kind_of(with_tau(one, 1 - step / 50)), result) for step in range(1, 8)]
    again = np.median([cpu_ms(lambda r=r: answer(Scene(r, one.view))) for r in others])
    data = "k = c(8, 0, 1, 1, 6, 2), n = c(19, 10, 26, 8, 14, 7)"
    ms = jags_ms(EXNEX, data, ("p", "mu", "tau", "alike"))
    peer = (f"{ms:,.0f} ms", f"{ms / first:.1f}× and {ms / again:.0f}×") if ms else ("–", "–")
    print_table(
        ("", "All of `run --json`", "Another prior's answer", "JAGS", "Faster by", "Target"),
        [("Six baskets", f"{first:.0f} ms", f"{again:.0f} ms", *peer, "≥ 10× and 20×")],
    )
    ten = tuple(with_tau(one, 1 + step / 10).priors[0] for step in range(10))
    ten = tuple(replace(p, name=f"Prior {i}", primary=not i) for i, p in enumerate(ten))
    cases = {
        "Six baskets, ten priors": replace(one, priors=ten),
        "Seven subgroups": example("a-striking-subgroup"),
        "20 wards": wards(20),
        "1,000 wards": wards(1000),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        start_application(folder)
        for name, analysis in cases.items():
            user = User()
            opened = cpu_ms(lambda user=user, a=analysis: (user.add(a), user.settle()))
            rows.append((name, f"{opened:,.0f}", *(f"{ms:.1f}" for ms in slide(user))))
            user.leave()
    print()
    print_table(("CPU time, ms", "Opening", "The slider, median", "95th percentile"), rows)
