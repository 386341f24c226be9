"""A plan's predictive probability and error rates in R, for a trial that counts patients.

R sums over a fixed grid of true proportions, where the product uses panels that follow the prior.
"""

import math

import numpy as np

from bayesdesk.analysis.description import Description
from bayesdesk.analysis.r_code import in_r, number, string, vector
from bayesdesk.analysis.scene import Scene
from bayesdesk.errors import NoAnswer
from bayesdesk.planning.monitoring import Monitor
from bayesdesk.planning.planned import Planned
from bayesdesk.project.plan import Criterion, StopRule

_MOST_TRUTHS = 5

FUNCTIONS = """\
# A proportion's prior as masses on a grid, which is finest near 0 and 1, and on any exact values.
on_grid <- function(log_density = NULL, values = NULL, masses = NULL) {
  z <- 1.5 * sinh(seq(-3.85, 3.85, length.out = 2001))
  middle <- if (!is.null(log_density)) (z[-1] + z[-2001]) / 2 else numeric()
  x <- plogis(middle)
  width <- dlogis(middle) * diff(z)
  list(x = c(x, values), width = c(width, 0 * values),
       mass = c(if (length(x)) exp(suppressWarnings(log_density(x))) * width, masses))
}

# `joint` is the prior mass of each (treated, control) value. `stages` has the arms' sizes at each
# look and at the end. A claim's `edge` is the treated value at which it starts to hold.
check_plan <- function(title, treated, control, joint, stages, success, futility, efficacy,
                       now, truths, bayesdesk) {
  last <- nrow(stages)
  final <- stages[last, ]
  tie <- 1e-9
  joint[!is.finite(joint)] <- 0
  binomial <- function(n, p) outer(0:n, p, function(k, p) dbinom(k, n, p))
  # By [treated events, control events]: the final result's chance, with this share of the prior.
  at_end <- function(share) binomial(final[1], treated$x) %*% (joint * share) %*%
    t(binomial(final[2], control$x))
  # The same for the result at an earlier size, which is hypergeometric given the final one.
  thinning <- function(n, N) outer(0:n, 0:N, function(k, K) dhyper(k, K, N - K, n))
  earlier <- function(table, n) thinning(n[1], final[1]) %*% table %*% t(thinning(n[2], final[2]))
  with_table <- function(claim) {
    edge <- rep_len(eval(claim$edge, list(control = control$x)), length(control$x))
    past <- outer(treated$x, edge, `-`) * claim$side / treated$width
    c(claim, list(table = at_end(ifelse(is.nan(past), 0, pmin(pmax(past + 0.5, 0), 1)))))
  }
  total <- at_end(1)
  holds <- function(test) !is.na(test) & test
  wins <- Reduce(`&`, lapply(lapply(success, with_table), function(claim)
    holds(claim$table / total > claim$bar + tie)))
  predictive <- function(n, fate = wins) earlier(total * fate, n) / earlier(total, n)
  futility$claims <- lapply(futility$claims, with_table)
  efficacy$claims <- lapply(efficacy$claims, with_table)
  least <- function(rule, n) Reduce(pmin, lapply(rule$claims, function(claim)
    earlier(claim$table, n) / earlier(total, n)))

  # -1 fails, 0 goes on, and 1 succeeds. Futility prevails.
  verdicts <- lapply(seq_len(last), function(stage) {
    n <- stages[stage, ]
    if (stage == last) return(2 * wins - 1)
    found <- matrix(0, n[1] + 1, n[2] + 1)
    if (!is.null(efficacy$predictive))
      found[holds(predictive(n, !wins) <= (1 - efficacy$predictive) * (1 + tie))] <- 1
    if (!is.null(efficacy$posterior))
      found[holds(least(efficacy, n) > efficacy$posterior + tie)] <- 1
    if (!is.null(futility$predictive))
      found[holds(predictive(n) <= futility$predictive * (1 + tie))] <- -1
    if (!is.null(futility$posterior))
      found[holds(least(futility, n) <= futility$posterior + tie)] <- -1
    found
  })
  rates <- function(truth) {
    step <- function(from, to, p) outer(0:to, 0:from, function(K, k) dbinom(K - k, to - from, p))
    going <- matrix(1)
    before <- c(0, 0)
    found <- c(success = 0, early_stop = 0, expected_n = 0)
    for (stage in seq_len(last)) {
      n <- stages[stage, ]
      going <- step(before[1], n[1], truth[1]) %*% going %*% t(step(before[2], n[2], truth[2]))
      ends <- sum(going[verdicts[[stage]] != 0])
      found <- found + c(sum(going[verdicts[[stage]] == 1]), ends * (stage < last), ends * sum(n))
      going <- going * (verdicts[[stage]] == 0)
      before <- n
    }
    setNames(found, paste(names(found), "at", paste(truth[stages[last, ] > 0], collapse = " v ")))
  }
  found <- c(
    predictive = if (length(now)) predictive(now[1:2])[now[3] + 1, now[4] + 1],
    "results that fail" = sum(unlist(verdicts) == -1),
    "results that succeed" = sum(unlist(verdicts) == 1),
    unlist(lapply(seq_len(nrow(truths)), function(i) rates(truths[i, ]))))
  cat("\\n", title, "\\n", sep = "")
  print(data.frame(R = sprintf("%.6g", found), BayesDesk = sprintf("%.6g", bayesdesk),
                   row.names = make.unique(names(found))))
}
"""


def is_repeated(scene: Scene) -> bool:
    """Whether the script can repeat this plan, and so needs FUNCTIONS."""
    return bool(scene.analysis.plan) and Planned(scene.prior).trial.likelihood == "binomial"


def plan_in_r(scene: Scene, model: Description, title: str) -> str:
    """The R code that repeats the plan, under the scene's prior and today's rules."""
    if not is_repeated(scene):
        return "# The plan's calculations are repeated only for a trial that counts patients.\n"
    planned, prior = Planned(scene.prior), _prior(scene, model)
    if not prior:
        return "# The plan is not repeated: a grid cannot hold an exact value of a contrast.\n"
    if planned.supposes:
        return f"# The plan is not repeated. {planned.supposes}\n"
    try:
        now, truths, ours = _answers(planned, scene)
    except NoAnswer:
        return "# The plan cannot be computed under this prior.\n"
    plan = planned.plan
    claims = ", ".join(_claim(each, model, each.value) for each in plan.success)
    lines = [
        "# The plan, as it stands today" + ", without its toxicity boundary" * bool(plan.toxicity),
        "local({",
        *prior,
        f"  check_plan({string(f'{title} | plan')}, treated, control, joint,",
        f"    stages = matrix({vector(planned.rules.stages)}, ncol = 2, byrow = TRUE),",
        f"    success = list({claims}),",
        f"    futility = {_stop(plan.futility, plan.success, model)},",
        f"    efficacy = {_stop(plan.efficacy, plan.success, model)},",
        f"    now = {vector(now)},  # the arms' sizes, and then their events",
        f"    truths = matrix({vector(truths)}, ncol = 2, byrow = TRUE),",
        f"    bayesdesk = {vector(ours, 6)})",
        "})\n",
    ]
    return "\n".join(lines)


def _answers(planned: Planned, scene: Scene) -> tuple[list[float], list[float], list[float]]:
    """The data, the true values, and what BayesDesk makes of them."""
    now = Monitor(planned, scene.progress).at(scene.stop)
    others = [truth for truth in planned.plan.truths if truth != planned.null]
    truths = planned.pairs([planned.null, *others[-_MOST_TRUTHS:]])
    found = planned.design.operating_characteristics(truths, scene.progress)
    boundaries = [each for stage in planned.design.boundaries() for each in stage]
    ours = [
        sum(high - low + 1 for each in boundaries for low, high in getattr(each, verdict))
        for verdict in ("futile", "success")
    ]
    ours += np.column_stack([found.success, found.early_stop, found.expected_n]).ravel().tolist()
    if math.isnan(now.predictive):
        return [], truths.ravel().tolist(), ours
    return [*now.sizes, *now.seen[:2]], truths.ravel().tolist(), [now.predictive, *ours]


def _prior(scene: Scene, model: Description) -> list[str]:
    """Lines that make `treated`, `control` and `joint`; none if they cannot be made."""
    stated, quantities = scene.prior.stated, scene.kind.quantities

    def on_grid(name: str) -> str:
        written = in_r(stated[name], quantities[name])
        parts = [f"function(x) {written.density} + 0 * x"] if written.density else []
        if written.values:
            parts.append(f"values = {vector(written.values)}")
            parts.append(f"masses = c({', '.join(written.masses)})")
        return f"on_grid({', '.join(parts)})"

    [name] = (name for name in stated if name not in ("control", "baseline"))
    if "baseline" in stated:
        baseline, contrast = (in_r(stated[each], quantities[each]) for each in ("baseline", name))
        if baseline.values or contrast.values:
            return []
        return [
            "  treated <- control <- on_grid(function(x) 0 * x)",
            f"  contrast <- quote({model.formulas[name]})",
            "  joint <- treated$width %o% control$width * outer(treated$x, control$x,",
            "    function(treatment, control) {",
            "      x <- eval(contrast)",
            f"      density <- exp({contrast.density})",
            f"      x <- {model.formulas['baseline']}",
            "      # The Jacobian of (contrast, baseline), by the two risks.",
            "      jacobian <- x * (1 - x) / 2 * (",
            '        eval(D(contrast, "treatment")) / (control * (1 - control)) -',
            '        eval(D(contrast, "control")) / (treatment * (1 - treatment)))',
            f"      density * exp({baseline.density}) * jacobian",
            "    })",
        ]
    control = on_grid("control") if "control" in stated else "on_grid(values = 0, masses = 1)"
    lines = [f"  control <- {control}"]
    if name not in model.links:
        return [*lines, f"  treated <- {on_grid(name)}", "  joint <- treated$mass %o% control$mass"]
    contrast = in_r(stated[name], quantities[name])
    if contrast.values:
        return []
    return [
        *lines,
        "  treated <- on_grid(function(x) 0 * x)",
        f"  contrast <- quote({model.formulas[name]})",
        "  joint <- treated$width %o% control$mass * outer(treated$x, control$x,",
        "    function(treatment, control) {",
        "      x <- eval(contrast)",
        f'      exp({contrast.density}) * eval(D(contrast, "treatment"))',
        "    })",
    ]


def _claim(criterion: Criterion, model: Description, value: float) -> str:
    edge = number(value)
    if criterion.quantity in model.links:
        edge = model.links[criterion.quantity][1].replace(criterion.quantity, f"({edge})")
    side = 1 if criterion.side == "above" else -1
    return f"list(edge = quote({edge}), side = {side}, bar = {number(criterion.probability)})"


def _stop(rule: StopRule | None, success: tuple[Criterion, ...], model: Description) -> str:
    parts = []
    if rule and rule.predictive is not None:
        parts.append(f"predictive = {number(rule.predictive)}")
    if rule and rule.posterior is not None:
        claims = [_claim(each, model, each.value) for each in success]
        claims = claims if rule.value is None else [_claim(success[0], model, rule.value)]
        parts += [f"posterior = {number(rule.posterior)}", f"claims = list({', '.join(claims)})"]
    return f"list({', '.join(parts)})"
