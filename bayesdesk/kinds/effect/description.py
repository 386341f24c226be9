"""The model, in words for a report and in R for a statistician."""

from typing import TYPE_CHECKING

from bayesdesk.analysis.description import Description
from bayesdesk.kinds.common.reported_estimate import SKEWED_IN_WORDS
from bayesdesk.stats.distributions.skew_normal import SkewedEstimates
from bayesdesk.stats.numerics.scales import POSITIVE

if TYPE_CHECKING:
    pass


def effect(reports: float, weight: float, weighted: float, ratio: bool) -> Description:
    """The totals are of 1 / SE² and of estimate / SE²."""
    scale, effect, name = (
        (" on the log scale", "log(effect)", "log_estimate")
        if ratio
        else ("", "effect", "estimate")
    )
    pooled = " The reports were taken to share one true effect, and pooled by inverse variance."
    return Description(
        f"The reported estimate was modelled as normal{scale}, centred on the true effect, with "
        "its standard error taken as known (a normal approximation)." + pooled * (reports > 1),
        "The confidence interval and p-value use the same normal approximation.",
        {name: weighted / weight, "se": weight**-0.5} if reports else {},
        f"dnorm({name}, {effect}, se, log = TRUE)" if reports else "0",
    )


def skewed_effect(data: SkewedEstimates) -> Description:
    on, effect = (" on the log scale", "log(effect)") if data.scale is POSITIVE else ("", "effect")
    return Description(
        SKEWED_IN_WORDS.format(on=on)
        + " Any other estimate was taken as normal, and all as sharing one true effect."
        * (len(data.curves) > 1),
        "The confidence interval and p-value come from that likelihood, scaled to an area of 1.",
        dict(zip(("location", "width", "shape"), data.curves.T.tolist(), strict=True)),
        f"""Reduce(`+`, lapply(seq_along(location), function(i) {{
    x <- ({effect} - location[i]) / width[i]
    dnorm(x, log = TRUE) + pnorm(shape[i] * x, log.p = TRUE)
  }}))""",
    )
