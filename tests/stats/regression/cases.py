"""Made-up patients, and beliefs about their coefficients."""

import numpy as np
from scipy import special

from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.distributions.families import Improper, Normal, StudentT
from bayesdesk.stats.distributions.fitting import FAMILIES
from bayesdesk.stats.distributions.mixture import mix
from bayesdesk.stats.distributions.updating import truncate
from bayesdesk.stats.numerics.scales import POSITIVE, REAL
from bayesdesk.stats.regression.families.gaussian import Gaussian
from bayesdesk.stats.regression.families.logistic import Logistic

FLAT, LOG_FLAT = Improper(REAL), Improper(POSITIVE)
WEAK, CAUCHY = Normal(0.0, 2.5), StudentT(1.0, 0.0, 2.5)
half_normal, half_cauchy = FAMILIES["half_normal"].build, FAMILIES["half_cauchy"].build
SPIKE_AND_SLAB = mix(REAL, [point(REAL, 0), Normal(0.0, 1.0)], [0.5, 0.5])


def cut(belief, lower=-np.inf, upper=np.inf):
    return truncate(belief, belief.scale, lower, upper).distribution


def predictors(random, rows, size):
    """The first column is the intercept's, and the last is a treatment."""
    x = random.normal(size=(rows, size))
    x[:, -1], x[:, 0] = np.arange(rows) % 2, 1
    return x


def linear(rows, beta, sd=1.0, seed=1):
    random = np.random.default_rng(seed)
    x = predictors(random, rows, len(beta))
    return Gaussian(x, x @ beta + sd * random.normal(size=rows))


def logistic(rows, beta, patients=1, seed=1):
    random = np.random.default_rng(seed)
    x = predictors(random, rows, len(beta))
    events = random.binomial(patients, special.expit(x @ beta)).astype(float)
    return Logistic(x, events, np.full(rows, float(patients)))


def grouped(*rows):
    """From rows of (dose, events, patients)."""
    dose, events, patients = np.array(rows, dtype=float).T
    return Logistic(np.column_stack([np.ones(len(dose)), dose]), events, patients)
