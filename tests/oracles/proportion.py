"""An independent posterior for one proportion, in 30-digit arithmetic."""

from itertools import pairwise

import mpmath as mp

mp.mp.dps = 30
RULE = list(zip(*mp.gauss_quadrature(14, "legendre"), strict=True))


class Posterior:
    """For one beta or logit-normal prior, perhaps truncated. It works on z, the log odds."""

    def __init__(self, belief, events, n):
        self.belief, self.events, self.n = belief, events, n
        self.low, self.high = logit(belief.get("lower", 0)), logit(belief.get("upper", 1))
        # The log density is concave in z, so bisection on its slope finds the one peak.
        a, b = max(self.low, mp.mpf(-1e4)), min(self.high, mp.mpf(1e4))
        for _ in range(110):
            middle = (a + b) / 2
            a, b = (middle, b) if mp.diff(self.log_f, middle) > 0 else (a, middle)
        self.peak = a
        self.top = self.log_f(self.peak)
        self.total = self.integral(self.low, self.high)

    def log_f(self, z):
        log_p, log_q = -mp.log1p(mp.exp(-z)), -mp.log1p(mp.exp(z))
        if self.belief["family"] == "beta":
            prior = self.belief["a"] * log_p + self.belief["b"] * log_q
        else:
            prior = -(((z - self.belief["mu"]) / self.belief["sigma"]) ** 2) / 2
        return prior + self.events * log_p + (self.n - self.events) * log_q

    def integral(self, low, high, weight=lambda z: 1):
        """Outwards from the highest point, in steps that grow while the density falls slowly."""
        low, high = max(low, self.low), min(high, self.high)
        if low >= high:
            return mp.mpf(0)
        start = min(max(self.peak, low), high)
        height = self.log_f(start)
        cuts = {start}
        for sign, end in ((-1, low), (1, high)):
            z, step = start, mp.mpf(1e-11)
            while z != end and self.log_f(z) > height - 75:
                if self.log_f(z + sign * step) > self.log_f(z) - 3 and step < 1 + abs(z) / 2:
                    step *= 2
                    continue
                z = min(max(z + sign * step, low), high)
                cuts.add(z)
        cuts = sorted(cuts)
        area = sum(
            w * (b - a) / 2 * mp.exp(self.log_f(z) - height) * weight(z)
            for a, b in pairwise(cuts)
            for t, w in RULE
            for z in [a + (b - a) * (1 + t) / 2]
        )
        return area * mp.exp(height - self.top)

    def below(self, x):
        return float(self.integral(-mp.inf, logit(x)) / self.total)

    def above(self, x):
        return float(self.integral(logit(x), mp.inf) / self.total)

    def expect(self, g):
        return self.integral(-mp.inf, mp.inf, lambda z: g(1 / (1 + mp.exp(-z)))) / self.total

    def moments(self):
        mean = self.expect(lambda x: x)
        return float(mean), float(mp.sqrt(self.expect(lambda x: (x - mean) ** 2)))

    def log_density(self, x):
        x = mp.mpf(x)
        return float(self.log_f(logit(x)) - self.top - mp.log(self.total * x * (1 - x)))

    def log_mass(self):
        return self.top + mp.log(self.total)


def logit(x):
    x = mp.mpf(x)
    return -mp.inf if x <= 0 else mp.inf if x >= 1 else mp.log(x / (1 - x))


def log_evidence(belief, events, n):
    return Posterior(belief, events, n).log_mass() - Posterior(belief, 0, 0).log_mass()
