"""Trials of means with an unknown SD, by brute force: simulated patients, and sums on a grid."""

import numpy as np
from scipy import interpolate, special, stats


class Oracle:
    """`density` is the prior of the mean, or of the difference; `sd_density` is that of the SD."""

    def __init__(self, density, sd_density, reach=12.0):
        self.effects = np.sinh(np.linspace(-1, 1, 1200) * np.arcsinh(2 * reach)) / 2
        self.masses = density(self.effects) * np.gradient(self.effects)
        self.sds = np.geomspace(0.02, 60, 240)
        self.sd_masses = sd_density(self.sds) * self.sds

    def _squares(self, sizes, x, s):
        """About each possible effect; and the power of the SD in the likelihood."""
        df = sum(sizes) - len(sizes)
        return df * s**2 + (x - self.effects) ** 2 / sum(1 / n for n in sizes), df + 1

    def _log_joint(self, squares, power):
        return np.log(self.sd_masses) - power * np.log(self.sds) - squares / 2 / self.sds**2

    def chance(self, sizes, value):
        """The posterior probability of being above a value, as a function of x and s."""
        x, s = np.sinh(np.linspace(-3, 3, 61)), np.geomspace(0.1, 12, 25)
        squares, power = self._squares(sizes, x[:, None, None], s[:, None])
        table = np.geomspace(squares.min(), squares.max(), 600)
        logs = special.logsumexp(self._log_joint(table[:, None], power), axis=1)
        logs = interpolate.CubicSpline(np.log(table), logs)(np.log(squares))
        posterior = self.masses * np.exp(logs - logs.max(axis=-1, keepdims=True))
        above = np.clip(0.5 + (self.effects - value) / np.gradient(self.effects), 0, 1)
        scores = stats.norm.ppf(
            np.clip(posterior @ above / posterior.sum(axis=-1), 1e-15, 1 - 1e-15)
        )
        spline = interpolate.RectBivariateSpline(x, np.log(s), scores)
        return lambda x, s: special.ndtr(spline.ev(x, np.log(s)))

    def draws(self, sizes, x, s, uniforms):
        """Of the effect and the SD, from their posterior."""
        squares, power = self._squares(sizes, x, s)
        logs = self._log_joint(squares[:, None], power)
        joint = self.masses[:, None] * np.exp(logs - logs.max())
        cells = (joint.cumsum() / joint.sum()).searchsorted(uniforms)
        effect, sd = np.unravel_index(cells, joint.shape)
        return self.effects[effect], self.sds[sd]


def summary(arms):
    """The estimate and the pooled SD, from each arm's values by [trial, patient]."""
    squares = sum(arm.var(axis=1) * arm.shape[1] for arm in arms)
    means = [arm.mean(axis=1) for arm in arms]
    return means[0] - sum(means[1:]), np.sqrt(squares / sum(arm.shape[1] - 1 for arm in arms))


def patients(n, mean, sd):
    """Values with exactly this mean and SD."""
    values = np.arange(n) - (n - 1) / 2
    return mean + sd * values / values.std(ddof=1)


def completed(oracle, so_far, final, trials, rng):
    """The final estimate and SD of trials that carry on from these patients."""
    sizes, ([x], [s]) = [len(arm) for arm in so_far], summary([arm[None] for arm in so_far])
    effect, sd = oracle.draws(sizes, x, s, (np.arange(trials) + 0.5) / trials)
    means = [effect]
    if len(sizes) == 2:  # under its flat prior, the control's mean follows from the effect
        level = (so_far[0].sum() - sizes[0] * effect + so_far[1].sum()) / sum(sizes)
        control = rng.normal(level, sd / sum(sizes) ** 0.5)
        means = [control + effect, control]
    arms = [
        np.hstack([np.tile(arm, (trials, 1)), rng.normal(mean, sd, (n - len(arm), trials)).T])
        for arm, mean, n in zip(so_far, means, final, strict=True)
    ]
    return summary(arms)
