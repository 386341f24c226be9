"""The random-effects model by brute force: fixed Gauss–Legendre rules, and SciPy's densities."""

import numpy as np
from scipy import interpolate, special, stats


def rule(edges, order=10):
    nodes, weights = np.polynomial.legendre.leggauss(order)
    edges = np.unique(edges)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (nodes + 1)).ravel(), (half * weights).ravel()


def binomial(events, n):
    return lambda z: events * special.log_expit(z) + (n - events) * special.log_expit(-z)


def two_arms(t_events, t_n, c_events, c_n):
    theta, baseline = 3 * np.sinh(np.linspace(-3.7, 3.7, 801)), np.arange(-75, 50, 0.08)[:, None]
    logs = binomial(t_events, t_n)(baseline + theta / 2) + binomial(c_events, c_n)(
        baseline - theta / 2
    )
    return interpolate.CubicSpline(theta, special.logsumexp(logs - baseline**2 / 200, axis=0))


def normal(estimate, se):
    return lambda z: -(((z - estimate) / se) ** 2) / 2


def below(studies, mu_density, mu_edges, tau_density, tau_edges, mu, tau, new, first):
    """P(mu ≤ mu), P(tau ≤ tau), P(a new study ≤ new) and P(the first study ≤ first).

    Everything is on the working scale. A study is its log likelihood, or an (estimate, se).
    """
    closing_in = np.outer([-1, 1], min(np.ptp(mu_edges), 20) * 0.25 ** np.arange(2, 8)).ravel()
    edges = np.concatenate([mu_edges, [mu, new, first], new + closing_in, first + closing_in])
    m, m_weights = rule(np.clip(edges, min(mu_edges), max(mu_edges)), 8)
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
