"""The model and the designs, in words for a report and in R for a statistician."""

from bayesdesk.analysis.description import Description, OwnR
from bayesdesk.analysis.r_code import comment, comparison, in_r, number, string, vector
from bayesdesk.analysis.scene import Scene
from bayesdesk.kinds.dose_finding.behaviour_pages import operating
from bayesdesk.kinds.dose_finding.model import analysis_of, fit_of
from bayesdesk.kinds.dose_finding.stored import DoseAnalysis
from bayesdesk.language.units import PERCENT, counted
from bayesdesk.stats.models.dose_finding.designs import NONE
from bayesdesk.stats.models.dose_finding.operating import MOST_STATES, SIMULATED

_FUNCTIONS = """\
# Dose finding. A trial is a list: toxicities y and patients n at each dose, and the latest
# cohort's dose and share of toxicities. `shut` is the lowest closed dose. Dose 0 is a stop.
fresh <- function(k) list(y = numeric(k), n = numeric(k), dose = 1, share = 1, shut = k + 1)

treat <- function(trial, dose, y, n, design) {
  trial$y[dose] <- trial$y[dose] + y
  trial$n[dose] <- trial$n[dose] + n
  trial$dose <- dose
  trial$share <- y / n
  if (design$closes(trial$y[dose], trial$n[dose])) trial$shut <- min(trial$shut, dose)
  trial
}

too_toxic <- function(y, n, target) pbeta(target, y + 1, n - y + 1, lower.tail = FALSE) > 0.95
open_doses <- function(trial) which(trial$n > 0 & seq_along(trial$n) < trial$shut)

# `z` is a grid of log powers, and `log_prior` the log of each one's prior weight.
crm <- function(skeleton, target, z, log_prior) {
  log_risk <- outer(exp(z), log(skeleton))
  log_rest <- log(-expm1(log_risk))
  logs <- function(trial) drop(log_prior + log_risk %*% trial$y + log_rest %*% (trial$n - trial$y))
  weights <- function(trial) proportions(exp((l <- logs(trial)) - max(l)))
  estimate <- function(trial) skeleton^exp(sum(weights(trial) * z))
  nearest <- function(trial, among) among[which.min(abs(estimate(trial)[among] - target))]
  list(logs = logs, weights = weights, estimate = estimate,
       closes = function(y, n) n >= 2 && too_toxic(y, n, target),
       step = function(trial) min(nearest(trial, seq_along(skeleton)),
                                  trial$dose + (trial$share < target), trial$shut - 1),
       select = function(trial) c(nearest(trial, open_doses(trial)), 0)[1])
}

boin <- function(target) {
  edge <- function(a, b) log((1 - a) / (1 - b)) / log(b * (1 - a) / (a * (1 - b)))
  list(closes = function(y, n) n >= 3 && too_toxic(y, n, target),
       step = function(trial) {
         y <- trial$y[trial$dose]
         n <- trial$n[trial$dose]
         move <- (y <= n * edge(0.6 * target, target)) - (y >= n * edge(target, 1.4 * target))
         min(max(trial$dose + move, 1), trial$shut - 1)
       },
       select = function(trial) {
         if (!length(among <- open_doses(trial))) return(0)
         a <- trial$y[among] + 0.05
         b <- trial$n[among] - trial$y[among] + 0.05
         w <- (a + b)^2 * (a + b + 1) / (a * b)
         pooled <- function(j, k) weighted.mean((a / (a + b))[j:k], w[j:k])
         fit <- sapply(seq_along(a), function(i)  # isotonic regression
           max(sapply(1:i, function(j) min(sapply(i:length(a), pooled, j = j)))))
         among[which.min(abs(fit + 1e-10 * among - target))]
       })
}

three_plus_three <- list(
  closes = function(y, n) y >= 2,
  step = function(trial) {
    dose <- trial$dose
    passes <- trial$n[dose] >= 6 || (trial$n[dose] == 3 && trial$y[dose] == 0)
    top <- trial$shut - 1
    if (top == length(trial$n)) return(if (passes && dose == top) 0 else dose + passes)
    if (top == 0 || trial$n[top] >= 6) 0 else top
  },
  select = function(trial) trial$shut - 1)

# How often each dose is selected (none first), in 1,000 simulated trials: expect ± 0.03.
simulate <- function(design, truth, cohorts, size) {
  set.seed(1)
  chosen <- replicate(1000, {
    trial <- fresh(length(truth))
    for (i in seq_len(cohorts)) {
      if ((dose <- design$step(trial)) == 0) break
      trial <- treat(trial, dose, rbinom(1, size, truth[dose]), size, design)
    }
    design$select(trial)
  })
  tabulate(chosen + 1, length(truth) + 1) / 1000
}
"""


def description(analysis: DoseAnalysis) -> Description:
    target = PERCENT.exact(analysis.target)
    plan = f"{counted(analysis.cohorts, 'cohort')} of {analysis.cohort_size}"
    sentence = (
        "Toxicities were modelled as binomial, with the risk at each dose equal to the skeleton's "
        "raised to one unknown power."
    )
    # The rules go with the technique, which a protocol has too, though it has no data.
    technique = (
        "Distributions were computed by deterministic numerical integration. "
        f"The target was {target}, and the trial was planned for {plan}. Under the continual "
        "reassessment method (CRM), with the power model, the next dose had the plug-in estimate "
        "nearest the target, but was at most one higher, and no higher after a cohort at or above "
        "the target. A dose was closed, with those above it, once two or more of its own patients "
        "gave a probability over 95%, under a flat prior, that its risk exceeded the target. The "
        "final choice was the nearest among the doses tried and open. BOIN (with boundaries from "
        "0.6 and 1.4 times the target) and the 3+3 were followed beside it. Operating "
        f"characteristics were summed over every possible trial, or, beyond {MOST_STATES:,} "
        f"states, estimated from {SIMULATED:,} simulated trials."
    )
    classical = "Each dose's confidence interval is Clopper and Pearson's, from its own patients."
    own_r = OwnR(_FUNCTIONS, _data, _posterior)
    return Description(sentence, classical, {}, "", technique=lambda _: technique, own_r=own_r)


def _data(scene: Scene, title: str, file: str) -> str:
    """The totals at each dose, so the script needs no file of data."""
    fit, analysis = fit_of(scene.prior, scene.stop), analysis_of(scene)
    course = fit.course
    lines = [
        f"doses <- {vector(analysis.doses)}",
        f"target <- {number(analysis.target)}",
        f"seen <- list(y = {vector(course.events)}, n = {vector(course.n)})",
    ]
    return "\n".join(lines) + "\n"


def _grid(scene: Scene) -> str:
    """R's `z` and `log_prior`, for a density and any exact values."""
    written = in_r(scene.prior.stated["power"], scene.kind.quantities["power"])
    z, logs = [], []
    if written.density:
        z.append("grid")
        logs.append("log_density(exp(grid)) + grid + log(diff(grid[1:2]))")
    if written.values:
        z.append(f"log({vector(written.values)})")
        logs.append(f"log(c({', '.join(written.masses)}))")
    return (
        f"  log_density <- function(x) {written.density or '-Inf'}\n"
        "  design <- function(points) {\n"
        "    grid <- seq(-25, 15, length.out = points)\n"
        f"    z <- c({', '.join(z)})\n"
        f"    c(crm(skeleton, target, z, c({', '.join(logs)})), list(z = z))\n"
        "  }"
    )


def _posterior(scene: Scene, title: str) -> str:
    fit, analysis = fit_of(scene.prior, scene.stop), analysis_of(scene)
    shown = "exp(fine$z)"
    if scene.name != "power":
        shown = f"skeleton[{fit.dose_of(scene.name) + 1}]^{shown}"
    lines = [
        comment(f"Prior: {scene.prior.prior.name}"),
        "local({",
        f"  skeleton <- {vector(fit.skeleton)}",
        _grid(scene),
        "  fine <- design(200001)",
        f"  {comparison(scene, title, shown, 'fine$logs(seen)')}",
        "  risk <- outer(exp(fine$z), skeleton, function(power, guess) guess^power)",
        "  pairs <- risk[, -1, drop = FALSE] + risk[, -length(doses), drop = FALSE]",
        "  nearest <- 1 + rowSums(pairs < 2 * target)",
        "  w <- fine$weights(seen)",
        "  print(signif(data.frame(dose = doses,",
        f"    estimate = fine$estimate(seen), ours = {vector(fit.plug_in, 6)},",
        f"    above = colSums(w * (risk > target)), ours = {vector(fit.above_target, 6)},",
        "    nearest = colSums(w * outer(nearest, seq_along(doses), `==`)),",
        f"    ours = {vector(fit.nearest, 6)}, check.names = FALSE), 4))",
        "  designs <- list(crm = design(801), boin = boin(target),",
        "                  three_plus_three = three_plus_three)",
    ]
    for key, standing in fit.standings.items():
        if standing:
            trial, rule = standing.trial, "fine" if key == "crm" else f"designs${key}"
            share = trial.share[0] if fit.course.cohorts else 1
            state = f"dose = {trial.dose[0] + 1}, share = {number(share)}, "
            state += f"shut = {standing.ceiling + 1}"
            ours = "stop" if standing.next == NONE else number(analysis.doses[standing.next])
            lines.append(
                f'  cat("Next by {key}:", c("stop", doses)[1 + {rule}$step(c(seen, {state}))],\n'
                f'      "| BayesDesk: {ours}\\n")'
            )
    for truth in analysis.truths if scene.index == analysis.primary else ():
        lines += [
            f"  truth <- {vector(truth)}",
            f"  cat({string('Selected, under')}, truth, '\\n')",
        ]
        rows = []
        for key, found in operating(scene, truth).items():
            is_three = key == "three_plus_three"
            plan = (2 * len(truth), 3) if is_three else (analysis.cohorts, analysis.cohort_size)
            rows.append(f"    {key} = simulate(designs${key}, truth, {plan[0]}, {plan[1]})")
            rows.append(f"    ours = {vector(found.selected.mean.round(3))}")
        lines.append("  print(rbind(\n" + ",\n".join(rows) + "))")
    return "\n".join([*lines, "})\n"])
