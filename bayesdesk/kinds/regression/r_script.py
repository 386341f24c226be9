"""A regression in R. The script holds no patient's values, but reads the exported data."""

from bayesdesk.analysis.r_code import comment, comparison, in_r, number, string
from bayesdesk.analysis.scene import Scene
from bayesdesk.kinds.regression.fitting import FittedRegression
from bayesdesk.kinds.regression.terms import Regressor, treatment_column
from bayesdesk.language.reading import not_a_formula
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.outlines import outline
from bayesdesk.stats.numerics.scales import REAL

FUNCTIONS = """\
# The rows that a regression uses. `terms` makes its matrix from their columns, which are text.
read_patients <- function(file, terms, patients, outcomes) {
  if (!file.exists(file)) stop("This script holds no patients' values. In BayesDesk, choose ",
    "File > Export Data, and save it as ", file, " in ", getwd(), call. = FALSE)
  data <- read.csv(file, colClasses = "character", na.strings = "", check.names = FALSE,
                   encoding = "UTF-8")
  y <- as.numeric(data[["y"]])
  n <- rep(1, nrow(data))
  grouped <- !is.na(data[["n"]])
  y[grouped] <- as.numeric(data[["events"]][grouped])
  n[grouped] <- as.numeric(data[["n"]][grouped])
  used <- data[["included"]] == "yes" & !is.na(y) & n > 0 & complete.cases(terms(data))
  if ("time" %in% names(data)) used <- used & !is.na(data[["time"]])
  if (sum(n[used]) != patients || abs(sum(y[used]) - outcomes) > 1e-8 * sum(abs(y[used])))
    stop(file, " does not hold the data that this script was written for.", call. = FALSE)
  data <- data[used, ]
  list(data = data, x = terms(data), y = y[used], n = n[used])
}

usual_regression <- function(title, rows, family, bayesdesk) {
  fit <- family$usual(rows)
  cat("\\n", title, "\\n", sep = "")
  print(data.frame(R = signif(unname(coef(fit)), 6), BayesDesk = bayesdesk,
                   row.names = colnames(rows$x)))
}

# Weighted draws of the coefficients, and then of each log SD of a linear model. They come from a t
# distribution, which starts from Laplace's approximation and is then moved to fit the first draws.
# `group` says which of the `sds` each row has.
# A belief is an exact `value`; or a `log_density`, with a normal outline that guides the draws.
draw_posterior <- function(rows, family, beliefs, sds = list(), group = rep(1, length(rows$y))) {
  set.seed(1)
  x <- rows$x
  y <- rows$y
  field <- function(name) vapply(beliefs, function(belief) c(belief[[name]], NA)[1], 0)
  free <- is.na(field("value"))
  beta <- ifelse(free, 0, field("value"))
  moving <- x[, free, drop = FALSE]
  near <- field("near")[free]
  precision <- diag(field("spread")[free]^-2, sum(free))
  sigmas <- vapply(sds, function(sd) c(sd$value, sd$near)[1], 0)
  sigma <- if (length(sds)) sigmas[group] else 1
  for (step in 1:50) {  # Newton's method
    here <- if (is.null(family$expand)) {
      mean <- rows$n * family$mean(drop(x %*% beta))
      list(slope = crossprod(x, (y - mean) / sigma^2),
           curvature = crossprod(x * sqrt(family$weight(mean, rows$n) / sigma^2)))
    } else family$expand(rows, beta)
    curvature <- here$curvature[free, free, drop = FALSE] + precision
    slope <- here$slope[free] - precision %*% (beta[free] - near)
    move <- drop(chol2inv(chol(curvature)) %*% slope)
    beta[free] <- beta[free] + move / max(1, abs(moving %*% move) / family$longest_step)
    if (sum(move * slope) < 1e-10) break
  }
  centre <- beta[free]
  root <- chol(chol2inv(chol(curvature)))
  free_sds <- which(vapply(sds, function(sd) is.null(sd$value), TRUE))
  for (g in free_sds) {
    root <- rbind(cbind(root, 0), c(0 * centre, sds[[g]]$spread))
    centre <- c(centre, log(sigmas[g]))
  }
  for (count in round(family$draws(rows) * c(0.2, 1))) {
    k <- length(centre)
    df <- 4 + k / 2
    u <- matrix(rnorm(count * k), count) / sqrt(rchisq(count, df) / df)
    z <- sweep(u %*% root, 2, centre, `+`)
    b <- matrix(beta, count, length(beta), byrow = TRUE)
    b[, free] <- z[, seq_len(sum(free))]
    s <- matrix(sigmas, count, length(sigmas), byrow = TRUE)
    s[, free_sds] <- exp(z[, -seq_len(sum(free))])
    logs <- family$log_likelihood(rows, b, s, group, beta) +
      (df + k) / 2 * log1p(rowSums(u^2) / df)
    for (j in which(free)) logs <- logs + suppressWarnings(beliefs[[j]]$log_density(b[, j]))
    for (g in free_sds) logs <- logs + suppressWarnings(sds[[g]]$log_density(s[, g])) + log(s[, g])
    w <- exp(logs - max(logs, na.rm = TRUE))
    w[is.na(w)] <- 0
    if (sum(w)^2 / sum(w^2) > 20 * k) {
      moments <- cov.wt(z, w)
      centre <- moments$center
      root <- chol(moments$cov)
    }
  }
  list(beta = b, sd = s, log_weight = logs)
}
"""


def data_in_r(kind: FittedRegression, scene: Scene, title: str, file: str) -> str:
    """R that reads the rows, and fits the usual regression."""
    if not scene.has_data:
        return "# There are no data yet, so there is nothing to check.\n"

    def written(factor: Regressor) -> str:
        is_treatment = factor.predictor.name == kind.analysis.treatment
        text = _factor(factor)
        return f"(if (is.null(treat)) {text} else treat)" if is_treatment else text

    columns = ",\n".join(
        f"  {' * '.join(map(written, term.factors)) or 'rep(1, nrow(data))'}" for term in kind.terms
    )
    found = scene.result.classical(scene.stop)
    names = [term.key for term in kind.terms]
    usual = [found[name].estimate for name in names]
    patients, outcomes = scene.kind.totals(0, scene.stop)
    lines = [
        f"family <- {kind.outcome.r_family}",
        "# `treat` puts every patient in the treated group, or with 0 in the other.",
        f"terms <- function(data, treat = NULL) `colnames<-`(cbind(\n{columns}),",
        f"  c({', '.join(map(string, names))}))",
        f"rows <- read_patients({string(file)}, terms, {number(patients)}, {number(outcomes)})",
        f"usual_regression({string(f'{title} | without a prior')}, rows, family,",
        f"  bayesdesk = c({', '.join('NA' if x is None else number(x, 6) for x in usual)}))\n",
    ]
    return "\n".join(lines)


def _factor(factor: Regressor) -> str:
    predictor = factor.predictor
    column = f"data[[{string(f'x.{predictor.name}')}]]"
    if isinstance(factor.level, str):
        return f"({column} == {string(not_a_formula(factor.level))})"
    if factor.level is not None:
        return f"(as.numeric({column}) == {factor.level!r})"
    return f"((as.numeric({column}) - {predictor.origin!r}) / {predictor.per!r})"


def posterior_in_r(kind: FittedRegression, scene: Scene, title: str) -> str:
    prior, names = scene.prior, [term.key for term in kind.terms]
    heading = comment(f"Prior: {prior.prior.name}")
    if not scene.has_data:
        return ""
    if not set(names) <= set(prior.beliefs):
        return f"{heading}. It is not repeated: these draws cannot follow a shrinkage prior.\n"
    if any(each.split()[0] and not _is_exact(each) for each in prior.beliefs.values()):
        return f"{heading}. It is not repeated: these draws cannot follow a mix of exact values.\n"
    if all(_is_exact(prior.beliefs[name]) for name in names):
        return f"{heading}. It is not repeated: it fixes every coefficient.\n"
    drawn = {name: f"draws$beta[, {j}]" for j, name in enumerate(names, 1)}
    sds = sorted(set(prior.beliefs) - set(names))  # one; or the controls', and then the treated's
    drawn |= {name: f"draws$sd[, {g}]" for g, name in enumerate(sds, 1)}
    treated = treatment_column(kind.analysis, kind.terms)
    if treated is not None and kind.is_pointwise:
        arms = "terms(rows$data, 1), terms(rows$data, 0)"
        drawn[kind.pointwise.difference_name] = f"family$difference(draws$beta, {arms}, rows$n)"
    if scene.name not in drawn:
        scene = scene.about(next(name for name in scene.kind.quantities if name in drawn))
    beliefs = ",\n".join(f"  {_belief(scene, name)}" for name in names)
    sd = ",\n".join(f"  {_belief(scene, name)}" for name in sds)
    sd = sd and f",\n  sds = list(\n{sd})"
    if treated is not None and len(sds) == 2:
        sd += f",\n  group = 1 + rows$x[, {treated + 1}]"
    return (
        f"{heading}\ndraws <- draw_posterior(rows, family, list(\n{beliefs}){sd})\n"
        f"{comparison(scene, title, drawn[scene.name], 'draws$log_weight')}\n"
    )


def _is_exact(belief: Distribution) -> bool:
    return belief.exact_value is not None


def _belief(scene: Scene, name: str) -> str:
    """A belief in R. Its outline is a coefficient's prior, or an SD's posterior."""
    written = in_r(scene.prior.stated[name], scene.kind.quantities[name])
    if written.values:
        return f"list(value = {number(written.values[0])})"
    if scene.kind.quantities[name].scale is not REAL:
        summary = scene.prior.summary(name, scene.stop)
        assert summary is not None
        low, high = summary.quartiles
        near, spread = summary.median, (high - low) / summary.median / 1.35
    else:
        near, spread = outline(scene.prior.beliefs[name], REAL) or (0.0, float("inf"))
    guide = f"near = {number(near, 10)}, spread = {number(spread, 3)}"
    return f"list(log_density = function(x) {written.density}, {guide})"
