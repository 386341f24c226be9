"""Trials of two means by brute force: simulated patients, each trial judged on a grid of SDs."""

from dataclasses import dataclass

import numpy as np
from scipy import special

WIDE = 0.0, 1e4  # a normal prior that is as good as flat


def summary(arms):
    """Each arm's size, mean and sum of squares, from its values by [trial, patient]."""
    return [
        (arm.shape[1], *((arm.mean(1), arm.var(1) * arm.shape[1]) if arm.size else (0.0, 0.0)))
        for arm in arms
    ]


@dataclass
class Oracle:
    """Normal priors on the control mean and on the difference, which is a mixture of (weight, mean,
    SD). Each SD is flat on the log scale."""

    control: tuple = WIDE
    parts: tuple = ((1.0, *WIDE),)
    shared: bool = False

    def _cells(self, arms):
        """By [trial, cell]: the weight, both SDs, and the posterior of control and difference."""
        (n, x, s), (m, c, t) = ((size, *np.reshape(rest, (2, -1, 1))) for size, *rest in arms)
        steps = np.exp(np.linspace(-1.1, 2.2, 23))
        if self.shared or not m:
            sds = [np.sqrt((s + t) / (n + m - 1)) * steps] * 2
        else:
            sds = np.sqrt(s / (n - 1)) * steps.repeat(23), np.sqrt(t / (m - 1)) * np.tile(steps, 23)
        a, b, (centre, spread), found = n / sds[0] ** 2, m / sds[1] ** 2, self.control, []
        for weight, mean, sd in self.parts:
            p, q, r = a + b + spread**-2, a, a + sd**-2  # the precision matrix
            u, v, det = a * x + b * c + centre / spread**2, a * x + mean / sd**2, p * r - q * q
            level, effect = (r * u - q * v) / det, (p * v - q * u) / det
            squares = a * (x - level - effect) ** 2 + b * (c - level) ** 2
            squares += ((level - centre) / spread) ** 2 + ((effect - mean) / sd) ** 2
            squares += s / sds[0] ** 2 + t / sds[1] ** 2
            logs = np.log(weight / sd / det**0.5) - n * np.log(sds[0]) - m * np.log(sds[1])
            found.append((logs - squares / 2, *sds, level, effect, p, q, (p / det) ** 0.5))
        logs, *rest = map(np.hstack, zip(*found, strict=True))
        return special.softmax(logs, axis=1), *rest

    def chance(self, arms, value=0.0):
        """The posterior probability that the difference is above a value, for each trial."""
        found = []
        for start in range(0, len(arms[0]), 200):
            weights, *_, effect, _, _, se = self._cells(
                summary([a[start : start + 200] for a in arms])
            )
            found.append((weights * special.ndtr((effect - value) / se)).sum(axis=1))
        return np.concatenate(found)

    def completed(self, so_far, final, trials, rng):
        """Trials that carry on from these patients."""
        weights, *rest = (each[0] for each in self._cells(summary([a[None] for a in so_far])))
        cells = rng.choice(len(weights), trials, p=weights)
        *sds, level, centre, p, q, se = (each[cells] for each in rest)
        effect = rng.normal(centre, se)
        control = rng.normal(level - q / p * (effect - centre), p**-0.5)
        return [
            np.hstack([np.tile(arm, (trials, 1)), rng.normal(mean, sd, (n - len(arm), trials)).T])
            for arm, mean, sd, n in zip(
                so_far, (control + effect, control), sds, final, strict=True
            )
        ]
