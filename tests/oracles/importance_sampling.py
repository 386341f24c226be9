"""Any analysis by brute force: draws from the beliefs, weighed by the likelihood of the data.

It uses scipy.stats and none of the product's code. It is good to two or three digits, and only
where the beliefs are proper and the data do not favour a tail that no draw reaches.
"""

import numpy as np
from helpers import parsed
from oracles.beliefs import frozen
from scipy import special, stats

_RISKS = {"proportion", "sensitivity", "specificity", "prevalence"}
_SIGNED = {"mean", "difference", "risk_difference"}


def _range(kind, name):
    if kind == "groups":
        return 0, np.inf if name == "tau" else 1
    arm = name in ("control", "treatment")
    if name in _RISKS or (arm and kind == "two_proportions"):
        return 0, 1
    if name in _SIGNED or (arm and kind == "two_means"):
        return (-1, 1) if name == "risk_difference" else (-np.inf, np.inf)
    return 0, np.inf


def _drawn(belief, lower, upper, rng, count):
    """Values, and the weights that make them a sample of the belief; NaN if it is improper."""
    lower, upper = max(lower, belief.get("lower", lower)), min(upper, belief.get("upper", upper))
    family, u = belief["family"], rng.random(count)
    if family == "point":
        return np.full(count, float(belief["value"])), np.ones(count)
    if family in ("uniform", "log_uniform"):
        flat = family == "uniform" and upper - lower < np.inf
        return lower + (upper - lower) * u, np.full(count, 1 if flat else np.nan)
    if family == "mixture":
        parts = [_drawn(part, lower, upper, rng, count) for part in belief["components"]]
        shares = np.array([part["weight"] for part in belief["components"]])
        which = rng.choice(len(parts), count, p=shares / shares.sum())
        return tuple(np.choose(which, each) for each in zip(*parts, strict=True))
    whole = frozen(belief)
    if (start := whole.cdf(lower)) < 0.5:
        kept = whole.cdf(upper) - start
        return whole.ppf(start + u * kept), np.full(count, kept if kept > 1e-200 else np.nan)
    kept = whole.sf(lower) - whole.sf(upper)
    return whole.isf(whole.sf(upper) + u * kept), np.full(count, kept if kept > 1e-200 else np.nan)


def _with_derived(kind, x):
    if kind == "diagnostic":
        ill, found, cleared = x["prevalence"], x["sensitivity"], x["specificity"]
        ppv = ill * found / (ill * found + (1 - ill) * (1 - cleared))
        return x | {
            "ppv": ppv,
            "npv": (1 - ill) * cleared / ((1 - ill) * cleared + ill * (1 - found)),
        }
    if "control" not in x:
        return x
    c, (link, value) = x["control"], next(i for i in x.items() if i[0] not in ("control", "sd"))
    if link == "odds_ratio":
        t = c * value / (1 - c + c * value)
    else:
        t = value if link == "treatment" else c * value if "ratio" in link else c + value
    found = {
        "two_proportions": {
            "risk_difference": t - c,
            "risk_ratio": t / c,
            "odds_ratio": t * (1 - c) / (c * (1 - t)),
        },
        "two_rates": {"rate_ratio": t / c, "rate_difference": t - c},
        "two_means": {"difference": t - c},
    }
    return found[kind] | {"treatment": t} | x


def _log_likelihood(row, x, name):
    """Of one group's part of a row, whose unknown has this name."""
    if "exposure" in row:
        return stats.poisson.logpmf(row["events"], x[name] * row["exposure"])
    if "events" in row:
        return stats.binom.logpmf(row["events"], row["n"], x[name])
    if "se" in row:
        return stats.norm.logpdf(np.log(row["estimate"]), np.log(x[name]), row["se"])
    n, sd = row["n"], x["sd"]
    squares = max(n - 1, 0) * row["sd"] ** 2 + n * (row["mean"] - x[name]) ** 2
    return -n * np.log(sd) - squares / (2 * sd**2)


def _groups(kind, row):
    if kind == "diagnostic":
        ill, well = row["tp"] + row["fn"], row["tn"] + row["fp"]
        counts = {"sensitivity": (row["tp"], ill), "specificity": (row["tn"], well)}
        counts["prevalence"] = ill, ill + well
        return {name: {"events": events, "n": n} for name, (events, n) in counts.items()}
    return row if "control" in row else {kind: row}


def _partial_log_likelihood(patients, ratio):
    """Cox's, with Efron's ties."""
    logs = 0
    for time in {each["time"] for each in patients if each["event"]}:
        left = [each for each in patients if each["time"] >= time]
        tied = [each for each in left if each["time"] == time and each["event"]]
        if len({each["treated"] for each in left}) == 2:
            whole, gone = (sum(ratio ** p["treated"] for p in some) for some in (left, tied))
            for k, each in enumerate(tied):
                logs += np.log(ratio ** each["treated"] / (whole - k / len(tied) * gone))
    return logs


def _ordinal(analysis, rows, ratio, rng):
    """The contrasts under cut points drawn from their prior, and the log likelihood of the rows."""
    size = len(analysis["levels"])
    midway = rng.dirichlet(np.ones(size), len(ratio)).cumsum(axis=1)[:, :-1]
    odds = (midway / (1 - midway) * ratio[:, None] ** power for power in (0.5, -0.5))
    t, c = (np.diff(1 / (1 + 1 / each), prepend=0, append=1) for each in odds)
    counts = [[row["treatment"], row["control"]] for row in analysis["data"][:rows]]
    table = np.reshape(counts, (-1, 2, size)).sum(axis=0)
    table *= table.any(axis=1).all()  # one arm alone is not compared
    found = {
        "good_difference": (t - c)[:, : analysis["good"]].sum(axis=1),
        "superiority": (t * (1 - c.cumsum(axis=1) + c / 2)).sum(axis=1),
    }
    return found, (special.xlogy(table[0], t) + special.xlogy(table[1], c)).sum(axis=1)


def _exnex(analysis, rows, x, rng):
    """Each group's proportion, drawn from its prior, and the log likelihood of the rows."""
    found, logs, count = {}, 0, len(x["tau"])
    for number, row in enumerate(analysis["data"], 1):
        alone, weights = _drawn(analysis["priors"][0]["beliefs"]["alone"], 0, 1, rng, count)
        alone = rng.choice(alone, count, p=weights / weights.sum())
        alike = special.expit(rng.normal(special.logit(x["overall"]), x["tau"]))
        p = found[f"group_{number}"] = np.where(rng.random(count) < x["alike"], alike, alone)
        if number <= rows:
            logs += stats.binom.logpmf(row["events"], row["n"], p)
    return found, logs


@np.errstate(all="ignore")
def weighed(analysis, rows, rng, count):
    """Each quantity's draws after so many rows, and their weights; or None if too few count."""
    kind, x, logs = analysis["kind"], {}, np.zeros(count)
    for name, belief in analysis["priors"][0]["beliefs"].items():
        x[name], weights = _drawn(belief, *_range(kind, name), rng, count)
        logs += np.log(weights)
    if np.isnan(logs).any():
        return None
    if kind == "groups":
        more, fits = _exnex(analysis, rows, x, rng)
        x, logs, rows = x | more, logs + fits, 0
    else:
        x = _with_derived(kind, x)
    if kind == "ordinal":
        more, fits = _ordinal(analysis, rows, x["odds_ratio"], rng)
        x, logs, rows = x | more, logs + fits, 0
    if kind == "dose_finding":
        skeleton = enumerate(parsed(analysis).priors[0].terms["skeleton"], 1)
        x |= {f"dose_{dose}": risk ** x["power"] for dose, risk in skeleton}
        for row in analysis["data"][:rows]:
            logs += stats.binom.logpmf(row["events"], row["n"], x[f"dose_{row['dose']}"])
        rows = 0
    if kind == "survival":
        logs += _partial_log_likelihood(analysis["data"][:rows], x["hazard_ratio"])
    for row in analysis["data"][:rows] if kind != "survival" else ():
        logs += sum(_log_likelihood(part, x, name) for name, part in _groups(kind, row).items())
    if kind == "two_proportions":
        logs[~((x["treatment"] >= 0) & (x["treatment"] <= 1))] = -np.inf
    logs = np.nan_to_num(logs, nan=-np.inf, neginf=-np.inf)
    weights = np.exp(logs - logs.max())
    weights /= weights.sum()
    return (x, weights) if 1 / (weights @ weights) > count / 50 else None
