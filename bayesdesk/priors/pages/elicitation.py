"""What elicited judgements amount to: each family against them, in words, and as expected data."""

from typing import Any

import numpy as np

from bayesdesk.analysis.beliefs.judgements import judged_points
from bayesdesk.analysis.beliefs.misfit import misfit_in_words
from bayesdesk.analysis.beliefs.resolving import FAMILY_LABELS
from bayesdesk.analysis.capabilities import Predicts
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.pages.density_plot import Layer, axis_for, extent, sketch
from bayesdesk.analysis.pages.predict import prediction_in_words
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Curve, Figure, Label
from bayesdesk.language.units import PERCENT, Rounding
from bayesdesk.priors.elicitation import Fit
from bayesdesk.stats.priors.mixture_approximation import GOOD_ENOUGH

_CUMULATIVE = Axis(
    "Chance of less", -0.03, 1.03, tuple((p, PERCENT.exact(p)) for p in (0, 0.25, 0.5, 0.75, 1))
)


def fit_figures(fits: list[Fit], chosen: Fit, parameter: Quantity) -> tuple[Figure, Figure]:
    """The densities, and the cumulative curves with her judgements as dots."""
    judged = judged_points(chosen.belief, parameter)
    x, p = np.array([q.value for q in judged]), np.array([q.p for q in judged])
    axis = axis_for(parameter, [extent(chosen.distribution, parameter), (x.min(), x.max())])
    ordered = sorted(fits, key=lambda fit: fit is chosen)
    layers = [
        Layer("prior", FAMILY_LABELS[f.belief.family], f.distribution, faint=f is not chosen)
        for f in ordered
    ]
    grid = axis.value(np.linspace(0, 1, 121))
    curves = [
        Curve("prior", grid, fit.distribution.cdf(grid), fit is not chosen) for fit in ordered
    ]
    curves += [Curve("data", x[i : i + 1], p[i : i + 1], dots=True) for i in range(len(x))]
    label = Label("data", "Your judgements", x[len(x) // 2], p[len(x) // 2], "left")
    cumulative = Figure(
        "Each fit against your judgements", axis, _CUMULATIVE, (), tuple(curves), (label,)
    )
    return sketch("The fitted priors", axis, layers), cumulative


def fit_choice(fit: Fit, best: bool) -> str:
    miss = (
        "meets them" if fit.worst < GOOD_ENOUGH else f"misses by up to {100 * fit.worst:.1f} points"
    )
    return f"{FAMILY_LABELS[fit.belief.family]}{' (best)' * best}: {miss}"


def fit_in_words(fit: Fit, parameter: Quantity) -> str:
    low, middle, high = fit.distribution.quantile(np.array([0.05, 0.5, 0.95])).tolist()
    write = Rounding(parameter.unit, low, high)
    return (
        f"You are saying that there is a 5% chance that {parameter.phrase} is above {write(high)}, "
        f"a 5% chance that it is below {write(low)}, and an even chance either side of "
        f"{write(middle)}. {misfit_in_words(fit.belief, parameter)}"
    ).strip()


def expected_data(kind: Kind[Any]) -> str:
    """What the prior on show, before any data, expects of the observation to predict."""
    scene = Scene(Result(kind), kind.analysis.view)
    summary = (
        scene.prior.summary("predictive", 0) if kind.capability(Predicts).future_fields() else None
    )
    if summary is None:
        return (
            ""
            if not kind.capability(Predicts).future_fields()
            else "The other beliefs are too vague for this prior to predict any data."
        )
    return f"If so: {prediction_in_words(scene, summary, with_average=False)}"
