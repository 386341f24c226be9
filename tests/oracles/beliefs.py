"""Beliefs on the real and positive scales: as the product resolves them, and by brute force.

The brute force uses scipy.stats on fixed Gauss–Legendre grids, and none of the product's code.
"""

import msgspec
import numpy as np
from pytest import approx
from scipy import special, stats

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.kind import Quantity
from bayesdesk.language.units import PLAIN
from bayesdesk.project.values import Belief


def resolved(belief, scale):
    return resolve(msgspec.convert(belief, Belief), Quantity("it", scale, PLAIN))


def belief(family, **fields):
    return {"family": family, **fields}


def mixture(*pairs):
    return belief("mixture", components=[part | {"weight": weight} for weight, part in pairs])


class _ScaledInverseChi:
    def __init__(self, df, scale):
        self.variance = stats.invgamma(df / 2, scale=df * scale**2 / 2)

    def logpdf(self, x):
        return self.variance.logpdf(x * x) + np.log(2 * x)

    def cdf(self, x):
        return self.variance.cdf(np.maximum(x, 0) ** 2)

    def sf(self, x):
        return self.variance.sf(np.maximum(x, 0) ** 2)


class _LogT:
    def __init__(self, df, mu, sigma):
        self.of_log = stats.t(df, mu, sigma)

    def _log(self, x):
        return special.xlogy(1, np.maximum(x, 0))

    def logpdf(self, x):
        return self.of_log.logpdf(self._log(x)) - self._log(x)

    def cdf(self, x):
        return self.of_log.cdf(self._log(x))

    def sf(self, x):
        return self.of_log.sf(self._log(x))

    def ppf(self, p):
        return np.exp(self.of_log.ppf(p))


def frozen(b):
    """SciPy's version of a family that is given by its own fields."""
    return {
        "beta": lambda: stats.beta(b["a"], b["b"]),
        "logit_normal": lambda: stats.johnsonsb(-b["mu"] / b["sigma"], 1 / b["sigma"]),
        "gamma": lambda: stats.gamma(b["shape"], scale=1 / b["rate"]),
        "log_normal": lambda: stats.lognorm(b["sigma"], scale=np.exp(b["mu"])),
        "normal": lambda: stats.norm(b["mean"], b["sd"]),
        "student_t": lambda: stats.t(b["df"], b["location"], b["scale"]),
        "log_student_t": lambda: _LogT(b["df"], b["mu"], b["sigma"]),
        "inverse_gamma": lambda: stats.invgamma(b["shape"], scale=b["scale"]),
        "half_normal": lambda: stats.halfnorm(scale=b["scale"]),
        "half_cauchy": lambda: stats.halfcauchy(scale=b["scale"]),
        "scaled_inverse_chi": lambda: _ScaledInverseChi(b["df"], b["scale"]),
    }[b["family"]]()


def grid(b, edges, floor=-np.inf, order=10):
    """Values, log weights and component numbers that stand for a belief above `floor`."""
    if b["family"] == "point":
        return np.array([b["value"]], float), np.zeros(1), np.zeros(1, int)
    if b["family"] == "mixture":
        parts = [grid(part, edges, floor, order) for part in b["components"]]
        shares = np.array([part["weight"] for part in b["components"]], float)
        shares = np.log(shares / shares.sum())
        return (
            np.concatenate([x for x, _, _ in parts]),
            np.concatenate([logs + w for (_, logs, _), w in zip(parts, shares, strict=True)]),
            np.concatenate([np.full(len(x), i) for i, (x, _, _) in enumerate(parts)]),
        )
    unit = b["family"] in ("beta", "logit_normal")
    signed = b["family"] in ("normal", "student_t", "uniform")
    lower = max(b.get("lower", -np.inf if signed else 0), floor)
    upper = b.get("upper", 1 if unit else np.inf)
    edges = np.unique(np.clip(edges, lower, upper))
    nodes, weights = special.roots_legendre(order)
    half = np.diff(edges)[:, None] / 2
    x, logs = (edges[:-1, None] + half * (nodes + 1)).ravel(), np.log(half * weights).ravel()
    if b["family"] == "uniform":
        logs -= np.log(upper - lower) if upper - lower < np.inf else 0
    elif b["family"] == "log_uniform":
        logs -= np.log(x)
    else:
        whole = frozen(b)
        logs += whole.logpdf(x) - np.log(whole.sf(lower) - whole.sf(upper))
    return x, logs, np.zeros(len(x), int)


def around(centre, spread, reach, panels, *cuts):
    """Panel edges that are close together near the centre, and far apart away from it."""
    return np.append(centre + spread * np.sinh(np.linspace(-reach, reach, panels + 1)), cuts)


def moments(x, weights):
    mean = weights @ x
    return mean, np.sqrt(weights @ (x - mean) ** 2)


# One member of every family, and then some that are cut or mixed.
FAMILIES = [
    belief("beta", a=3, b=4),
    belief("logit_normal", mu=-0.3, sigma=0.6),
    belief("gamma", shape=2.5, rate=4),
    belief("log_normal", mu=-0.5, sigma=0.7),
    belief("normal", mean=0.6, sd=0.2),
    belief("student_t", df=4, location=0.7, scale=0.15),
    belief("half_normal", scale=0.8),
    belief("half_cauchy", scale=0.5),
    belief("scaled_inverse_chi", df=5, scale=0.5),
    belief("inverse_gamma", shape=4, scale=2),
    belief("log_student_t", df=12, mu=-0.5, sigma=0.3),
]
BELIEFS = [
    *FAMILIES,
    belief("uniform"),
    belief("uniform", lower=0.2, upper=3),
    belief("gamma", shape=2.5, rate=4, lower=0.42),
    belief("student_t", df=3, location=0, scale=0.1, lower=0.3, upper=2),
    mixture((4, FAMILIES[2]), (1, FAMILIES[7]), (1, belief("point", value=0.4))),
    mixture((1, belief("point", value=0.4)), (2, belief("point", value=0.5))),
]


def assert_step_agrees(summary, track, step, x, weights, threshold):
    """The summary agrees with the weights on the grid, and the timeline with the summary."""
    assert summary.moments == approx(moments(x, weights))
    assert summary.above == approx([weights[x > threshold].sum()], rel=1e-6, abs=0)
    assert weights[x < summary.median].sum() < 0.5 + 1e-7
    assert weights[x <= summary.median].sum() > 0.5 - 1e-7
    low, high = summary.interval
    assert track.quantiles[step] == approx([low, summary.median, high], rel=1e-7)
    assert track.above[step] == approx(summary.above, rel=1e-6, abs=0)
