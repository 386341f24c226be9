"""The model, in words for a report and in R for a statistician.

The script holds no patient's values, but reads the exported data.
"""

from functools import partial

import numpy as np

from bayesdesk.analysis.description import EXACT, Description, OwnR
from bayesdesk.analysis.r_code import comment, comparison, in_r, number, string, vector
from bayesdesk.analysis.scene import Scene
from bayesdesk.kinds.survival import wording
from bayesdesk.kinds.survival.model import SurvivalModel
from bayesdesk.kinds.survival.question import DIFFERENCES, FREE, RATIO
from bayesdesk.language.units import DAYS, count
from bayesdesk.stats.models.survival.hazard_draws import DRAWS

_FUNCTIONS = """\
read_follow_up <- function(file, days_each, two_groups, patients, events) {
  if (!file.exists(file)) stop("This script holds no patients' values. In BayesDesk, choose ",
    "File > Export Data, and save it as ", file, " in ", getwd(), call. = FALSE)
  data <- read.csv(file, colClasses = "character", na.strings = "", check.names = FALSE)
  typed <- as.numeric(data[[grep("^time", names(data))]])
  found <- data.frame(time = ifelse(is.na(typed), as.numeric(data$days) / days_each, typed),
                      event = data$event == "yes",
                      treated = if (two_groups) data$treated == "yes" else FALSE)
  found <- na.omit(found[data$included == "yes", ])
  if (nrow(found) != patients || sum(found$event) != events)
    stop(file, " does not hold the data that this script was written for.", call. = FALSE)
  found
}

# At each time of an event: the events (d) and those at risk (r), in controls (0) and treated (1).
risk_table <- function(rows) {
  time <- sort(unique(rows$time[rows$event]))
  d <- function(own) tabulate(match(rows$time[own & rows$event], time), length(time))
  r <- function(own) sum(own) - findInterval(time, sort(rows$time[own]), left.open = TRUE)
  data.frame(time, d0 = d(!rows$treated), d1 = d(rows$treated),
             r0 = r(!rows$treated), r1 = r(rows$treated))
}

# Efron's risk set for each event while both groups are followed: a controls, and b treated.
risk_sets <- function(table) {
  table <- table[table$r0 > 0 & table$r1 > 0, ]
  d <- table$d0 + table$d1
  gone <- (sequence(d) - 1) / rep(d, d)
  with(table[rep(seq_along(d), d), ],
       data.frame(time, a = r0 - gone * d0, b = r1 - gone * d1, treated = d1 / (d0 + d1)))
}

cox_log_likelihood <- function(sets, ratio) {
  at <- seq(min(log(ratio)), max(log(ratio)) + 1e-3, length.out = 400)
  logs <- sapply(at, function(theta) with(sets, sum(treated * theta - log(a + b * exp(theta)))))
  splinefun(at, logs)(log(ratio))
}

# Survival at the horizon as a binomial share of n effective patients.
binomial_log_likelihood <- function(rows, horizon, survival) {
  table <- subset(risk_table(rows), time <= horizon)
  m <- sum(rows$time > horizon | (rows$time == horizon & !rows$event))
  mean <- m / (m + 1) * with(table, prod(1 - d0 / (r0 + 1)))
  n <- (1 - mean) / ((m + 1) / (m + 2) * with(table, prod(1 - d0 / (r0 + 2))) - mean) - 2
  share <- with(table, prod(1 - d0 / r0))
  log(survival^share * (1 - survival)^(1 - share)) * n
}

# Points that are even on the log or logit scale, and any exact values, each with its prior weight.
on_grid <- function(to_x, from, to, log_density, values = NULL, masses = NULL) {
  z <- seq(from, to, length.out = if (is.null(log_density)) 0 else 1e5)
  step <- (to - from) / 2e5
  logs <- if (length(z)) log_density(to_x(z)) + log(to_x(z + step) - to_x(z - step))
  list(x = c(to_x(z), values), log_weight = c(logs, log(as.numeric(masses))))
}

# Draws of the differences at the horizon. `fall(i)` draws the share of each group who get past
# the i-th time: a column for the treated, and one for the controls.
at_horizon <- function(times, horizon, fall) {
  survival <- 1
  area <- last <- 0
  for (i in which(times <= horizon)) {
    area <- area + survival * (times[i] - last)
    survival <- survival * fall(i)
    last <- times[i]
  }
  area <- area + survival * (horizon - last)
  list(treatment = survival[, 1], control = survival[, 2],
       survival_difference = survival[, 1] - survival[, 2], rmst_difference = area[, 1] - area[, 2])
}

proportional <- function(sets, horizon, ratio, log_weight) {
  set.seed(1)
  weight <- exp(log_weight - max(log_weight, na.rm = TRUE))
  count <- min(max(2e7 / nrow(sets), 2000), 5e4)
  ratio <- ratio[sample.int(length(ratio), count, TRUE, ifelse(is.na(weight), 0, weight))]
  at_horizon(sets$time, horizon, function(i)
    exp(-rexp(length(ratio), sets$a[i] + sets$b[i] * ratio) * cbind(ratio, 1)))
}

nonparametric <- function(table, horizon) {
  set.seed(1)
  count <- min(max(1e7 / nrow(table), 2000), 5e4)
  found <- at_horizon(table$time, horizon, function(i) with(table[i, ],
    cbind(rbeta(count, r1 - d1, d1), rbeta(count, r0 - d0, d0))))
  setNames(found, paste0("nonparametric_", names(found)))
}
"""


def description(kind: SurvivalModel) -> Description:
    own_r = OwnR(_FUNCTIONS, partial(_data_in_r, kind), partial(_posterior_in_r, kind))
    censoring = (
        "Censoring was taken as non-informative, and nothing was extrapolated past follow-up."
    )
    drawn = f"were found from {count(DRAWS)} seeded quasi-Monte Carlo draws."
    if kind.is_one_group:
        return Description(
            f"Survival at {kind.when} had a binomial likelihood, with the Kaplan–Meier estimate "
            f"as its share and an effective number of patients that allowed for censoring. "
            + censoring,
            "The confidence interval and p-value are Kaplan–Meier's, on the log-log scale.",
            {},
            "",
            technique=lambda _: f"{EXACT.partition('. ')[0]}. The curve and its median {drawn}",
            own_r=own_r,
        )
    is_free = wording.is_free(kind, len(kind.analysis.data))
    proportional = (
        "The hazard ratio (treatment over control) had Cox's partial likelihood, with Efron's "
        "method for ties. Given the ratio, the baseline cumulative hazard had an exponential jump "
        f"at each event, which gave survival and its restricted mean up to {kind.when}."
    )
    free = (
        f"Survival and its restricted mean up to {kind.when} were {'also ' * (not is_free)}found "
        "without proportional hazards, and without the prior, from a beta posterior for each step "
        "of each Kaplan–Meier curve."
    )
    said = [free, proportional] if is_free else [proportional, free]
    if kind.analysis.hazards == "tested":
        verdict = "were in doubt" if is_free else "were kept"
        said.append(f"Proportional hazards had Grambsch and Therneau's test, and {verdict}.")
    return Description(
        " ".join([*said, censoring]),
        "They are Cox's estimate with Wald's interval, the log-rank test, and Kaplan–Meier "
        "estimates with Greenwood's variance.",
        {},
        "",
        technique=lambda _: (
            "The hazard ratio was computed by deterministic numerical "
            f"integration. The curves and the results at the horizon {drawn}"
        ),
        own_r=own_r,
    )


def _data_in_r(kind: SurvivalModel, scene: Scene, title: str, file: str) -> str:
    if not scene.has_data:
        return "# There are no data yet, so there is nothing to check.\n"
    given = DAYS[kind.analysis.time_unit], not kind.is_one_group, *kind.totals(0, scene.stop)
    lines = [
        f"rows <- read_follow_up({string(file)}, {', '.join(map(number, given))})",
        f"horizon <- {number(kind.horizon or 0)}",
    ]
    if not kind.is_one_group and kind.partial_likelihood(scene.stop):
        lines.append("sets <- risk_sets(risk_table(rows))")
        if drawn := _compared(scene, f"{title} | without a prior", FREE):
            lines += ["draws <- nonparametric(risk_table(rows), horizon)", *drawn]
    return "\n".join(lines) + "\n"


def _compared(scene: Scene, title: str, names: tuple[str, ...]) -> list[str]:
    return [
        comparison(own, title, f"draws${own.name}", f"0 * draws${own.name}")
        for own in map(scene.about, names)
        if own.after
    ]


def _posterior_in_r(kind: SurvivalModel, scene: Scene, title: str) -> str:
    scene = scene.about(kind.belief_sets()[0][0])
    heading, summary = comment(f"Prior: {scene.prior.prior.name}"), scene.after
    if not scene.has_data:
        return ""
    if summary is None or kind.effect_likelihood(scene.name, {}, 0, scene.stop) is None:
        return f"{heading}. The data say nothing yet, so there is nothing to check.\n"
    belief, curve = (
        in_r(scene.prior.stated[scene.name], scene.quantity),
        summary.distribution.split()[1],
    )
    ends = curve.quantile(np.array([1e-9, 1 - 1e-9])) if curve else np.full(2, 0.5)
    low, high = np.clip(scene.quantity.scale.to_z(ends), -30, 30) + [-0.1, 0.1]
    to_x, data = ("exp", "cox_log_likelihood(sets")
    if kind.is_one_group:
        to_x, data = "plogis", "binomial_log_likelihood(rows, horizon"
    density = f"function(x) {belief.density}" if belief.density else "NULL"
    exact = f",\n  {vector(belief.values)}, c({', '.join(belief.masses)})" if belief.values else ""
    lines = [
        heading,
        f"prior <- on_grid({to_x}, {number(low, 4)}, {number(high, 4)}, {density}{exact})",
        f"log_weight <- prior$log_weight + {data}, prior$x)",
        comparison(scene, title, "prior$x", "log_weight"),
    ]
    if scene.name == RATIO and (
        drawn := _compared(scene, title, (*DIFFERENCES, "treatment", "control"))
    ):
        lines += ["draws <- proportional(sets, horizon, prior$x, log_weight)", *drawn]
    return "\n".join(lines) + "\n"
