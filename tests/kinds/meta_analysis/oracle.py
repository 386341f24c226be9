"""The random-effects model by brute force: fixed Gauss–Legendre rules, and SciPy's densities."""

import numpy as np
from scipy import special, stats


def rule(edges, order=10):
    nodes, weights = np.polynomial.legendre.leggauss(order)
    edges = np.unique(edges)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (nodes + 1)).ravel(), (half * weights).ravel()


def binomial(events, n):
    return lambda z: events * special.log_expit(z) + (n - events) * special.log_expit(-z)


def odds_ratio(a, n, c, m):
    """Given the events, from every table with these margins."""
    others = np.arange(max(0, a + c - m), min(n, a + c) + 1)
    chances = stats.hypergeom.logpmf(others, n + m, n, a + c)
    return lambda z: -np.logaddexp.reduce(chances + z[..., None] * (others - a), axis=-1)


def risk_ratio(a, n, c, m):
    """With the higher of the two risks found by bisection on the score."""

    def log_likelihood(z):
        arms = (a, n - a, np.exp(np.minimum(z, 0))), (c, m - c, np.exp(-np.maximum(z, 0)))
        risk = np.full(z.shape, 0.5)
        for step in 0.5 ** np.arange(2, 53):
            score = sum(k / risk - rest * share / (1 - share * risk) for k, rest, share in arms)
            risk += step * np.sign(score)
        return sum(stats.binom.logpmf(k, k + rest, share * risk) for k, rest, share in arms)

    return log_likelihood


def normal(estimate, se):
    return lambda z: -(((z - estimate) / se) ** 2) / 2


def below(studies, mu_density, tile_edges, tau_density, tau_edges, mu, tau, new, first):
    """P(mu ≤ mu), P(tau ≤ tau), P(a new study ≤ new) and P(the first study ≤ first).

    Everything is on the working scale. A study is its log likelihood, or an (estimate, se).
    """
    closing_in = np.outer([-1, 1], min(np.ptp(tile_edges), 20) * 0.25 ** np.arange(2, 8)).ravel()
    edges = np.concatenate([tile_edges, [mu, new, first], new + closing_in, first + closing_in])
    m, m_weights = rule(np.clip(edges, min(tile_edges), max(tile_edges)), 8)
    t, t_weights = rule(np.append(tau_edges, tau), 8)
    m, t = m[:, None], t[None, :]
    u, u_weights = rule(np.linspace(0, 1, 7), 14)

    def average(study, upto=np.inf):
        if isinstance(study, tuple):
            y, se = study
            share = se**2 / (se**2 + t**2)
            part = stats.norm.cdf(upto, y + share * (m - y), t * share**0.5)
            return part * stats.norm.pdf(y, m, np.hypot(se, t))
        width = np.clip((upto - m) / t, -7.5, 7.5) + 7.5
        e = -7.5 + width[..., None] * u
        return width * (np.exp(study(m[..., None] + t[..., None] * e) - e**2 / 2) @ u_weights)

    others = mu_density(m) * m_weights[:, None] * tau_density(t) * t_weights
    for study in studies[1:]:
        others = others * average(study)
        others /= others.max()
    joint = others * average(studies[0])
    parts = (
        joint * (m <= mu),
        joint * (t <= tau),
        joint * stats.norm.cdf(new, m, t),
        others * average(studies[0], first),
    )
    return [part.sum() / joint.sum() for part in parts]
