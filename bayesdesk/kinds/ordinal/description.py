"""The model, in words for a report and in R for a statistician."""

from bayesdesk.analysis.description import EXACT, Description
from bayesdesk.kinds.common.descriptions import LEFT_OUT
from bayesdesk.kinds.ordinal.fitting import FittedOrdinal
from bayesdesk.stats.models.ordinal.classical import rough_estimate

_TECHNIQUE = (
    "The posterior of the odds ratio was computed by deterministic numerical integration over the "
    "cut points. The difference in good outcomes and the chance of doing better used fixed "
    "quasi-Monte Carlo points, whose error is a few hundredths of a posterior SD."
)
# It shares nothing with the product's chain of integrals.
_IN_R = """local({
    # On a grid of log odds ratios, the cut points are integrated out by importance sampling.
    set.seed(1)
    k <- length(treated) - 1
    half <- matrix(rnorm(2e4 * k), ncol = k) / sqrt(rchisq(2e4, 6) / 6)
    u <- rbind(half, -half)
    log_joint <- function(y, theta) {  # y holds the logs of the midway shares, over the last's
      p <- cbind(exp(y), 1) / (rowSums(exp(y)) + 1)
      below <- p %*% upper.tri(diag(k + 1), diag = TRUE)[, 1:k, drop = FALSE]
      arm <- function(counts, shift) log(p) %*% counts + shift * sum(counts[-(k + 1)]) -
        log1p(below * expm1(shift)) %*% (counts[-1] + counts[-(k + 1)])
      drop(arm(treated, theta / 2) + arm(controls, -theta / 2)) + rowSums(log(p))
    }
    grid <- estimate + se * sinh(seq(-1, 1, length.out = 31) * asinh(min(40, 20 / se)))
    sizes <- treated + controls + 1
    logs <- vapply(grid, function(theta) {
      fit <- optim(log(sizes[1:k] / sizes[k + 1]), function(y) -log_joint(t(y), theta),
                   method = "BFGS", hessian = TRUE, control = list(reltol = 1e-13, maxit = 1000))
      root <- chol(solve(fit$hessian))
      w <- log_joint(sweep(u %*% root, 2, fit$par, `+`), theta) + fit$value +
        (6 + k) / 2 * log1p(rowSums(u^2) / 6)
      log(sum(exp(w), na.rm = TRUE)) + sum(log(diag(root))) - fit$value
    }, 0)
    splinefun(grid, logs, method = "natural")(log(odds_ratio))
  })"""


def describe(kind: FittedOrdinal) -> Description:
    rows, scale = len(kind.analysis.data), kind.scale
    model, missing = kind.model(0, rows), any(kind.totals(0, rows)[1:3])
    named = f"the {scale.title}" if scale.meanings else f"a scale of {kind.size} levels"
    estimate, se = rough_estimate(model.table)
    data = dict(zip(("treated", "controls"), model.table.tolist(), strict=True))
    return Description(
        f"The outcome, on {named}, was modelled by proportional odds, with no normal "
        "approximation. An odds ratio over 1 favours treatment. Midway between the groups' log "
        "odds, the levels' probabilities had a flat Dirichlet prior. A good outcome was "
        f"{kind.good_levels}, and in the chance of doing better a tie counted as half. "
        f"Proportionality was checked by comparing the odds ratios at every cut."
        + f" {LEFT_OUT}"
        * missing,
        "The classical odds ratio is by maximum likelihood, with Wald's interval and test.",
        data | {"estimate": round(estimate, 6), "se": float(f"{se:.3g}")},
        _IN_R if model.has_both_arms else "0",
        technique=lambda posterior: _TECHNIQUE if model.has_both_arms else EXACT,
        common=("odds_ratio",),
    )
