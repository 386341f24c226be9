"""The meta-analysis model, in words for a report and in R for a statistician."""

from bayesdesk.analysis.description import Description
from bayesdesk.kinds.common.reported_estimate import SKEWED_IN_WORDS
from bayesdesk.kinds.meta_analysis.studies import Study
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT, Scale

_NORMAL = """Reduce(`+`, lapply(seq_along(estimate), function(i)
    dnorm(estimate[i], {mu}, sqrt(se[i]^2 + tau^2), log = TRUE)))"""
_SKEWED = """Reduce(`+`, lapply(seq_along(location), function(i) {{
    spread <- sqrt(width[i]^2 + tau^2); x <- ({mu} - location[i]) / spread
    slant <- shape[i] * width[i] / sqrt(spread^2 + (shape[i] * tau)^2)
    dnorm(x, log = TRUE) - log(spread) + pnorm(slant * x, log.p = TRUE)
  }}))"""

# Each gives study i's log likelihood as a function of its true effect.
_ONE_ARM = """own <- function(i) function(theta)
      events[i] * plogis(theta, log.p = TRUE) + (n[i] - events[i]) * plogis(-theta, log.p = TRUE)"""
_ODDS_RATIO = """own <- function(i) {
      k <- c(events_treatment[i], events_control[i]); n <- c(n_treatment[i], n_control[i])
      se <- sqrt(sum(1 / (k + 0.5) + 1 / (n - k + 0.5)))
      theta <- -diff(qlogis((k + 0.5) / (n + 1))) + se * sinh(seq(-7, 7, 0.02))
      reach <- round(100 + 40 / se)  # tables further from this one do not matter
      j <- max(0, sum(k) - n[2], k[1] - reach):min(n[1], sum(k), k[1] + reach)
      chances <- dhyper(j, n[1], n[2], sum(k), log = TRUE)
      splinefun(theta, method = "natural", vapply(theta, function(t) {
        logs <- chances + t * (j - k[1])
        -max(logs) - log(sum(exp(logs - max(logs))))
      }, 0))
    }"""
_RISK_RATIO = """own <- function(i) function(theta) {
      k <- c(events_treatment[i], events_control[i]); n <- c(n_treatment[i], n_control[i])
      ratio <- exp(pmin(pmax(theta, -200), 200))
      u <- ratio * (n[1] + k[2]); v <- n[2] + k[1]
      risk <- 2 * sum(k) / (u + v + sqrt((u - v)^2 + 4 * ratio * prod(n - k)))  # the likeliest
      dbinom(k[1], n[1], pmin(ratio * risk, 1), log = TRUE) +
        dbinom(k[2], n[2], pmin(risk, 1), log = TRUE)
    }"""
_COUNTED = """local({{
    {own}
    # The true effects are integrated out on a grid, which is then read linearly.
    mu <- pmin(pmax({mu}, -40), 40); spread <- log(pmin(tau, 40) + 1e-12)
    knots <- function(x, count) {{
      at <- unique(quantile(x, c(0, plogis(seq(-7, 7, length = count)), 1), names = FALSE))
      c(at, max(at) + 1)
    }}
    a <- knots(mu, 120); b <- knots(spread, 150); e <- seq(-7, 7, 0.04)
    theta <- rep(a, length(b)) + outer(rep(exp(b), each = length(a)), e)
    grid <- matrix(nrow = length(a), Reduce(`+`, lapply(seq_along({first}), function(i) {{
      logs <- matrix(own(i)(theta), nrow(theta)) + rep(dnorm(e, log = TRUE), each = nrow(theta))
      top <- logs[cbind(seq_len(nrow(logs)), max.col(logs, "first"))]
      top + log(rowSums(exp(logs - top)))
    }})))
    i <- findInterval(mu, a, all.inside = TRUE); j <- findInterval(spread, b, all.inside = TRUE)
    s <- (mu - a[i]) / diff(a)[i]; t <- (spread - b[j]) / diff(b)[j]
    (1 - t) * ((1 - s) * grid[cbind(i, j)] + s * grid[cbind(i + 1, j)]) +
      t * ((1 - s) * grid[cbind(i, j + 1)] + s * grid[cbind(i + 1, j + 1)])
  }})"""

FROM_COUNTS = {
    "proportion": (_ONE_ARM, "Counts had the exact binomial likelihood"),
    "odds_ratio": (
        _ODDS_RATIO,
        "Counts had the exact likelihood given each study's total events (noncentral "
        "hypergeometric)",
    ),
    "risk_ratio": (
        _RISK_RATIO,
        "Counts had the exact binomial likelihood in each group, profiled over each study's own "
        "baseline risk",
    ),
}
_FROM_MEANS = {
    "difference": "Where a study gave means, its estimate was their difference, and its standard "
    "error came from each group's own SD.",
    "standardised_difference": "Where a study gave means, its estimate was Hedges' g: their "
    "difference in pooled SDs, corrected for the bias of small samples.",
}


def _classical(studies: list[Study], sparse: bool) -> str:
    if sparse:
        return (
            "Events were few, so the classical result is Mantel and Haenszel's, for a common "
            "effect, with no continuity correction."
        )
    said = "The classical result is DerSimonian and Laird's, by a normal approximation"
    if any(study.table for study in studies):
        said += "; from counts, 0.5 was added to each cell of a table that had an empty one"
    if any(study.skewed for study in studies):
        said += "; it cannot follow a lopsided interval, and uses only its width"
    if {len(study.table) for study in studies} == {4}:
        said += ". Mantel and Haenszel's common effect is given beside it"
    return f"{said}."


def described(listed: list[Study], scale: Scale, sparse: bool) -> Description:
    studies = [study for study in listed if not study.silent]
    mu, back, on = {
        POSITIVE: ("log(effect)", "exp", " on the log scale"),
        UNIT: ("qlogis(effect)", "plogis", " on the logit scale"),
    }.get(scale, ("effect", "", ""))
    said = [
        f"The studies' true values were modelled as normal{on}, around an overall value with a "
        "between-study SD, tau."
    ]
    data: dict[str, list[float]] = {}
    terms = []
    if tables := [study.table for study in studies if study.exact]:
        arms = ("",) if scale is UNIT else ("_treatment", "_control")
        names = [key + arm for arm in arms for key in ("events", "n")]
        data |= {name: [table[i] for table in tables] for i, name in enumerate(names)}
        own, words = FROM_COUNTS[studies[0].measure]
        terms.append(_COUNTED.format(own=own, mu=mu, first=names[0]))
        said.append(f"{words}, with no continuity correction.")
    if silent := len(listed) - len(studies):
        said.append(
            f"In {silent:,} of the studies that ratio's likelihood was flat, as it is with no "
            "events, so they did not affect the result."
        )
    if curves := [study.skewed for study in studies if study.skewed]:
        data |= {key: [getattr(c, key) for c in curves] for key in ("location", "width", "shape")}
        terms.append(_SKEWED.format(mu=mu))
        said.append(SKEWED_IN_WORDS.format(on=on))
    if normal := [study for study in studies if not (study.exact or study.skewed)]:
        data |= {"estimate": [s.estimate for s in normal], "se": [s.se for s in normal]}
        terms.append(_NORMAL.format(mu=mu))
        which = "Other estimates" if curves else "Estimates"
        said.append(f"{which} were taken as normal{on}, with known standard errors.")
        if measured := [study for study in normal if study.means]:
            said.append(_FROM_MEANS[measured[0].measure])
        if any(study.table for study in normal):
            said.append(
                "They were the differences in risk. For their standard errors, each group's risk "
                "was drawn towards that in all the studies, by a beta-binomial model."
            )
    return Description(
        " ".join(said),
        _classical(listed, sparse),
        data,
        " +\n  ".join(terms) or "0",
        formulas={"new_study": f"{back}({mu} + tau * qnorm((seq_len(N) * sqrt(7)) %% 1))"},
    )
