"""The model of several groups, in words for a report and in R for a statistician."""

from functools import partial
from typing import Any

import numpy as np

from bayesdesk.analysis.description import EXACT, Description, OwnR
from bayesdesk.analysis.r_code import comment, comparison, in_r, number, vector
from bayesdesk.analysis.scene import Scene
from bayesdesk.kinds.groups.findings import exact_posterior
from bayesdesk.kinds.groups.model import MANY, GroupsModel
from bayesdesk.kinds.groups.rows import Group
from bayesdesk.kinds.meta_analysis.description import FROM_COUNTS
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT

_FUNCTIONS = """\
# The EXNEX model on an even lattice z, which serves for mu and for each group's value alike.
# `own` holds the groups' log likelihoods, and `overall` and `alone` are log densities of z.
# The result has a column of log densities for each group, and then one for mu.
exnex <- function(z, own, overall, alone, taus, tau_weights, alike) {
  size <- length(z); step <- z[2] - z[1]
  likelihood <- sapply(own, function(f) exp(f(z) - max(f(z))))
  apart <- (1 - alike) * exp(alone) * step
  parts <- lapply(seq_along(taus), function(t) {
    gaps <- c(0:(size - 1), -(size:1)) * step
    kernel <- dnorm(gaps, 0, max(taus[t], step / 100)) * step
    spectrum <- Re(fft(kernel / max(sum(kernel), 1)))
    blur <- function(x) pmax(Re(mvfft(mvfft(rbind(x, 0 * x)) * spectrum, inverse = TRUE)),
                             1e-300)[1:size, , drop = FALSE] / (2 * size)
    factors <- alike * blur(likelihood) + rep(colSums(likelihood * apart), each = size)
    logs <- rowSums(log(factors)) + overall + log(tau_weights[t])
    mass <- exp(logs - max(logs)); others <- ifelse(mass > 1e-12, mass, 0) / factors
    groups <- likelihood * (alike * blur(others) + outer(apart, colSums(others)))
    list(top = max(logs), sums = cbind(groups, mass))
  })
  tops <- sapply(parts, `[[`, "top")
  kept <- which(is.finite(tops))
  log(Reduce(`+`, lapply(kept, function(t) exp(tops[t] - max(tops[kept])) * parts[[t]]$sums)))
}
"""
_RULES = {
    "rate": "own <- function(i) function(theta) events[i] * theta - exposure[i] * exp(theta)",
    "normal": "own <- function(i) function(theta) dnorm(estimate[i], theta, se[i], log = TRUE)",
    "skewed": """own <- function(i) function(theta) {
      x <- (theta - location[i]) / width[i]; -x^2 / 2 + pnorm(shape[i] * x, log.p = TRUE)
    }""",
}
_LINKS = {UNIT: ("plogis(z)", "dlogis(z, log = TRUE)"), POSITIVE: ("exp(z)", "z")}
_IN_WORDS = {
    "rate": "Events were taken as Poisson.",
    "observed_expected": "Events were taken as Poisson, around a multiple of those expected.",
    "mean": "Each mean was taken as normal. Its variance was drawn towards the pooled one, and its "
    "standard error widened to match Student's 95% interval.",
}
_LATTICE, _TAUS = 4000, 120  # so that R agrees to about three digits, in a few seconds


def described(kind: GroupsModel) -> Description:
    on = {POSITIVE: " on the log scale", UNIT: " on the logit scale"}.get(kind.plain.scale, "")
    noun, measure = kind.noun, kind.analysis.measure
    said = [
        f"The {noun}s followed the EXNEX model (Neuenschwander et al. 2016): each, independently "
        f"and with a stated probability, was normal{on} around an overall value with an SD tau, "
        "and otherwise had a prior of its own."
    ]
    studies = [group.study for group in kind.informative if group.study]
    if any(study.exact for study in studies):
        said.append(f"{FROM_COUNTS[measure][1].replace('study', noun)}.")
    if not all(study.exact for study in studies):
        said.append(f"Estimates were taken as normal{on}, unless their intervals were lopsided.")
    said.append(_IN_WORDS.get(measure, ""))
    if len({group.factor for group in kind.groups}) > 1:
        said.append("The subgroups of each factor were fitted by themselves.")
    if kind.sort in ("wards", "baskets") and kind.informative:
        said.append(f"The typical value is the median of the {noun}s' posterior medians.")
    classical = (
        f"Each {noun} has its own confidence interval, and the overall value is DerSimonian and "
        "Laird's. Differences were tested by Cochran's Q."
    )
    technique = EXACT
    if kind.sort in ("wards", "arms") and kind.informative:
        technique = (
            "Posterior distributions and probabilities were computed by deterministic numerical "
            "integration. Only the intervals of ranks came from seeded independent draws."
        )
    own_r = OwnR(_FUNCTIONS, lambda *_: "", partial(_posterior_in_r, kind))
    sentence = " ".join(filter(None, said))
    return Description(sentence, classical, {}, "", technique=lambda _: technique, own_r=own_r)


def _figures(kind: GroupsModel, group: Group) -> tuple[str, dict[str, Any]]:
    """The R that defines a group's log likelihood, and the figures that it reads."""
    study = group.study
    if study and study.exact:
        arms = ("",) if len(study.table) == 2 else ("_treatment", "_control")
        names = [key + arm for arm in arms for key in ("events", "n")]
        return FROM_COUNTS[study.measure][0], dict(zip(names, study.table, strict=True))
    if study and study.skewed:
        keys = "location", "width", "shape"
        return _RULES["skewed"], {key: getattr(study.skewed, key) for key in keys}
    if study or kind.analysis.measure == "mean":
        return _RULES["normal"], {"estimate": group.estimate, "se": group.se}
    return _RULES["rate"], {"events": group.events, "exposure": group.size}


def _likelihoods_in_r(kind: GroupsModel, groups: list[Group]) -> list[str]:
    by_rule: dict[str, dict[int, dict[str, Any]]] = {}
    for place, group in enumerate(groups, 1):
        rule, figures = _figures(kind, group)
        by_rule.setdefault(rule, {})[place] = figures
    lines = ["groups <- list()"]
    for rule, members in by_rule.items():
        lines.append(f"groups[{vector(list(members))}] <- local({{")
        for key in next(iter(members.values())):
            lines.append(f"  {key} <- {vector([each[key] for each in members.values()])}")
        each = "function(i) { force(i); own(i) }"
        lines += [f"  {rule}", f"  lapply(1:{len(members)}, {each})", "})"]
    return lines


def _taus_in_r(scene: Scene, highest: float) -> list[str]:
    tau = in_r(scene.prior.stated["tau"], scene.kind.quantities["tau"], normalised=True)
    lines = ["taus <- tau_weights <- NULL"]
    if tau.density:
        lines = [
            f"u <- (1:{_TAUS} - 0.5) / {_TAUS}; taus <- {number(highest, 3)} * u^2",
            f"tau_weights <- exp((function(x) {tau.density})(taus)) * 2 * taus / u / {_TAUS}",
        ]
    if tau.values:
        lines.append(f"taus <- c(taus, {vector(tau.values)})")
        lines.append(f"tau_weights <- c(tau_weights, {', '.join(tau.masses)})")
    return lines


def _posterior_in_r(kind: GroupsModel, scene: Scene, title: str) -> str:
    posterior, scale = exact_posterior(scene), kind.plain.scale
    lines = [comment(f"Prior: {scene.prior.prior.name}")]
    if posterior.problem or not posterior.fitted:
        return f"{lines[0]}. It has no answer from data yet.\n"
    to_x, log_slope = _LINKS.get(scale, ("z", "0"))
    for factor, groups in posterior.fitted.items():
        fit, ends = posterior.fit(factor), np.array([1e-6, 1 - 1e-6])
        mu, tau = (fit.shared.distribution(name) for name in ("effect", "tau"))
        assert mu is not None and tau is not None
        reached = np.append(fit.quantiles(ends), mu.quantile(ends) if fit.borrows else [])
        z = scale.to_z(reached).clip(-1e15 if to_x == "z" else -30, 1e15 if to_x == "z" else 30)
        lines += _likelihoods_in_r(kind, groups) + _taus_in_r(scene, tau.quantile(ends)[1])
        lines.append(f"z <- seq({number(z.min(), 9)}, {number(z.max(), 9)}, length = {_LATTICE})")
        for name in ("overall", "alone"):
            density = in_r(scene.prior.stated[name], kind.quantities[name], True).density
            lines.append(f"{name} <- (function(x) {density})({to_x}) + {log_slope} + 0 * z")
        alike = number(posterior.alike)
        lines.append(f"found <- exnex(z, groups, overall, alone, taus, tau_weights, {alike})")
        lines.append(f"lattice <- z; z <- seq(min(z), max(z), length = 2e5); value <- {to_x}")
        columns = {group.quantity: place for place, group in enumerate(groups[:MANY], 1)}
        if factor == posterior.factor and fit.borrows:
            columns["overall"] = len(groups) + 1
        for name, column in columns.items():
            logs = f"approx(lattice, pmax(found[, {column}], -1e4), z)$y"
            lines.append(comparison(scene.about(name), title, "value", logs))
    return "\n".join(lines) + "\n"
