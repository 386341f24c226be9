"""A script in base R that finds the headline numbers again, without BayesDesk.

It weighs a million evenly scattered points by prior × likelihood. That is one method for every
prior, and it shares nothing with the product's own integration.
"""

import math
from collections.abc import Sequence

import numpy as np

from bayesdesk import __version__
from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.description import Description
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.r_code import comment, comparison, in_r, number, vector
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.bedside.baseline import BASELINE, HasBaseline
from bayesdesk.bedside.figures_given import as_belief
from bayesdesk.language.printable import one_line
from bayesdesk.planning import r_script
from bayesdesk.progress import Progress, share
from bayesdesk.project.values import Belief
from bayesdesk.report.sections.methods import checksum
from bayesdesk.report.sections.priors import under
from bayesdesk.report.sections.source import final_scene, title_of
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT

_PREAMBLE = f"""\
# Written by BayesDesk {__version__}. It needs only base R: run it with Rscript, or source() it.
# It finds each posterior again by importance sampling, and prints its answers beside BayesDesk's.
# Expect about three digits to agree; or two for a regression, whose points are random.
# Values are as the project file stores them: proportions from 0 to 1, and rates per 1.

N <- 1e6

# Points for the k-th parameter, each with its prior weight. `near` and `spread` (on the logit,
# log or plain scale) say only where to look hardest: the points reach over the whole range.
belief <- function(k, log_density = NULL, scale = "plain", near = 0, spread = 1,
                   values = NULL, masses = NULL) {{
  prime <- Filter(function(n) all(n %% seq_len(n - 1)[-1] > 0), 2:200)[k]
  u <- (seq_len(N) * sqrt(prime)) %% 1
  share <- if (is.null(log_density)) 1 else if (length(values)) 0.5 else 0  # for exact values
  x <- log_weight <- numeric(N)
  exact <- u < share
  if (any(exact)) {{
    i <- floor(u[exact] / share * length(values)) + 1
    x[exact] <- values[i]
    log_weight[exact] <- log(masses[i] * length(values) / share)
  }}
  if (!is.null(log_density)) {{
    t <- qt((u[!exact] - share) / (1 - share), df = 2)
    z <- near + spread * t
    y <- switch(scale, logit = plogis(z), log = exp(z), plain = z)
    slope <- switch(scale, logit = dlogis(z), log = y, plain = 1)
    x[!exact] <- y
    proposed <- (1 - share) * dt(t, df = 2) / (spread * slope)
    log_weight[!exact] <- suppressWarnings(log_density(y)) - log(proposed)
  }}
  list(x = x, log_weight = log_weight)
}}

log_sum <- function(...) {{
  top <- pmax(..., -1e300)
  top + log(Reduce(`+`, lapply(list(...), function(term) exp(term - top))))
}}

# The median, the equal-tailed interval, and the probability of each claim.
compare <- function(title, x, log_weight, level, claims, bayesdesk) {{
  kept <- is.finite(log_weight) & !is.na(x)
  w <- exp(log_weight[kept] - max(log_weight[kept]))
  w <- w / sum(w)
  x <- x[kept]
  sorted <- order(x)
  at <- findInterval(c(0.5, (1 - level) / 2, (1 + level) / 2), cumsum(w[sorted])) + 1
  found <- c(x[sorted][at], vapply(claims, function(claim) sum(w[eval(str2lang(claim))]), 0))
  cat("\\n", title, " (", round(1 / sum(w^2)), " effective points)\\n", sep = "")
  rows <- c("median", "lower", "upper", sprintf("P(%s)", claims))
  print(data.frame(R = signif(found, 6), BayesDesk = bayesdesk, row.names = rows))
}}
"""
_SCALES = {UNIT: "logit", POSITIVE: "log"}


def script(results: Sequence[Result], progress: Progress) -> str:
    functions, parts = {_PREAMBLE: None}, []
    for done, result in enumerate(results):
        scene, title = final_scene(result), one_line(title_of(result))
        model = result.kind.describe(scene.prior.prior)
        result.kind.progress = share(progress, done / len(results), done / len(results))
        parts.append(comment(f"---- {title} ----"))
        parts.append(f"# SHA-256 of the inputs: {checksum(result.analysis)}\n")
        if model.own_r:
            functions[model.own_r.functions] = None
            file = f"data-{done + 1}.csv" if len(results) > 1 else "data.csv"
            parts.append(model.own_r.data(scene.underlying, title, file))
        else:
            functions |= {r_script.FUNCTIONS: None} if r_script.is_repeated(scene) else {}
        written = None
        for index, prior in enumerate(result.analysis.priors):
            progress((done + index / len(result.priors)) / len(results))
            each, named = under(scene, index), f"{title} | {one_line(prior.name)}"
            if model.own_r:
                parts.append(model.own_r.posterior(each.underlying, named))
            else:
                model = result.kind.describe(prior)
                if model != written and not model.not_in_r:
                    parts += [f"{name} <- {vector(value)}" for name, value in model.data.items()]
                    parts.append(f"log_likelihood <- quote(\n  {model.log_likelihood})\n")
                    written = model
                parts.append(_one_prior(each, model, named))
            parts += (
                [r_script.plan_in_r(each.underlying, model, named)] if result.analysis.plan else []
            )
    return "\n".join([*functions, *parts])


def _one_prior(scene: Scene, model: Description, title: str) -> str:
    scene = scene.about(model.common[0]) if model.common else scene
    prior, quantities = scene.prior, scene.kind.quantities
    heading, why = comment(f"Prior: {prior.prior.name}"), model.not_in_r
    if not set(model.common) <= set(prior.stated):
        why = "within strata, it can only under a prior on the effect that they share"
    if why:
        return f'{heading}\ncat("The script cannot repeat one answer: {why}.\\n")\n'
    if scene.after is None:
        return f"{heading}. It is improper, and has no answer yet.\n"
    # A belief about the dispersion plays no part until there are counts that could show it.
    used = model.common or [
        name for name in prior.stated if name != "dispersion" or name == scene.name
    ]
    beliefs = [f"  {name} = {_belief(scene, name, k)}" for k, name in enumerate(used, 1)]
    patient, inputs = scene.kind.capability(HasBaseline).patient, dict(model.inputs)
    patient = patient if scene.quantity.derived else None
    if patient:
        inputs["baseline_risk"] = as_belief(patient.risk), BASELINE
    for k, (name, (stated, of)) in enumerate(inputs.items(), len(used) + 1):
        beliefs.append(f"  {name} = {_points(stated, of, resolve(stated, of).distribution, k)}")
    lines = [
        heading,
        "prior <- list(\n" + ",\n".join(beliefs) + ")",
        'with(lapply(prior, `[[`, "x"), {',
        '  log_weight <- Reduce(`+`, lapply(prior, `[[`, "log_weight"))',
    ]
    known = {*prior.stated, *model.data}
    for name, formula in (link for about, link in model.links.items() if about in used):
        lines.append(f"  {name} <- {formula}")
        known.add(name)
        low, high = quantities[name].scale.lower, quantities[name].scale.upper
        if math.isfinite(low):
            lines.append(f"  log_weight[{name} < {number(low)} | {name} > {number(high)}] <- -Inf")
    shown = f"rep({scene.name}, N)" if scene.name in model.data else scene.name
    name = scene.underlying.name
    if name not in known and name not in model.formulas:
        return f"{heading}. It is not about {scene.quantity.phrase}.\n"
    if name not in known:
        lines.append(f"  {name} <- {model.formulas[name]}")
    if patient:
        lines.append(f"  {scene.name} <- {patient.in_r}")
    lines += [
        "  log_weight <- log_weight + suppressWarnings(eval(log_likelihood))",
        f"  {comparison(scene, title, shown, 'log_weight')}",
        "})\n",
    ]
    return "\n".join(lines)


def _belief(scene: Scene, name: str, k: int) -> str:
    prior, summary = scene.prior, scene.prior.summary(name, scene.stop)
    near = (summary and summary.distribution.split()[1]) or prior.beliefs[name]
    return _points(prior.stated[name], scene.kind.quantities[name], near, k)


def _points(stated: Belief, quantity: Quantity, around: Distribution, k: int) -> str:
    written, arguments = in_r(stated, quantity), [str(k)]
    if written.density:
        curve = around.split()[1]
        assert curve is not None
        scale = quantity.scale if quantity.scale in _SCALES else REAL
        low, high = np.clip(scale.to_z(curve.quantile(np.array([0.025, 0.975]))), -1e15, 1e15)
        if scale is not REAL:  # a quantile may have been rounded to an end of the range
            low, high = max(low, -700), min(high, 36 if scale is UNIT else 700)
        near, spread = (low + high) / 2, (high - low) / 4
        digits = 3 + max(math.ceil(math.log10(abs(near) / spread + 1e-9)), 0)
        density = written.density
        if quantity.scale is not scale:
            ends = number(quantity.scale.lower), number(quantity.scale.upper)
            density = f"ifelse(x > {ends[0]} & x < {ends[1]}, {density}, -Inf)"
        arguments += [
            f"function(x) {density}",
            f'\n    scale = "{_SCALES.get(scale, "plain")}"',
            f"near = {number(near, digits)}, spread = {number(spread, 2)}",
        ]
    if written.values:
        arguments.append(f"\n    values = {vector(written.values)}")
        arguments.append(f"masses = c({', '.join(written.masses)})")
    return f"belief({', '.join(arguments)})".replace(", \n", ",\n")
