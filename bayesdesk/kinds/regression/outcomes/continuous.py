"""A measured outcome: normal linear regression, with effects as differences in its mean."""

import math
from dataclasses import replace

import numpy as np

from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene, rounding_for
from bayesdesk.analysis.sheets import OutcomeType
from bayesdesk.blocks.fields import Column
from bayesdesk.blocks.page import Page
from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.figure import Figure, Rule
from bayesdesk.kinds.common import measurements
from bayesdesk.kinds.regression.outcomes.calibration import error_bars, like_groups, scatter
from bayesdesk.kinds.regression.outcomes.outcome import WIDTH, PointwiseOutcome, workable
from bayesdesk.kinds.regression.stored import GROUP_SDS
from bayesdesk.language.units import (
    Rounding,
    Unit,
    capitalised,
)
from bayesdesk.project.values import Belief
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.models.normal.sample import Sample
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.inverse_cdf import student_quantile
from bayesdesk.stats.numerics.scales import REAL
from bayesdesk.stats.regression.families.gaussian import Gaussian

_GROUP_LOG_SD = 1.25  # the log SD of the belief about a group's SD: worth a third of a patient
_R_FAMILY = """\
list(
  usual = function(rows) with(rows, lm(y ~ 0 + x)),
  weight = function(mean, n) 1,
  mean = identity,
  longest_step = Inf,
  draws = function(rows) 1e5,
  log_likelihood = function(rows, b, s, group, peak) {
    errors <- drop(rows$y - rows$x %*% peak)
    d <- sweep(b, 2, peak)
    rowSums(sapply(seq_len(ncol(s)), function(g) {
      own <- rows$x[group == g, , drop = FALSE]
      e <- errors[group == g]
      squares <- sum(e^2) - 2 * d %*% crossprod(own, e) + rowSums(d %*% crossprod(own) * d)
      -length(e) * log(s[, g]) - drop(squares) / (2 * s[, g]^2)
    }))
  },
  difference = function(b, treated, other, n)
    drop(b %*% colSums(n * (treated - other))) / sum(n))"""


class ContinuousOutcome(PointwiseOutcome):
    has_group_sds = is_additive = True
    choice, example, unnamed = "a measurement", "weight", "the outcome"
    in_sheets = OutcomeType("continuous", "A measurement", "number")
    own_fields, direction_field = (measurements.UNIT_FIELD,), measurements.HIGHER_IS
    effect_noun, interaction_noun = "difference", "extra difference"
    shrunk_noun, mean_noun = "an effect", "mean"
    directions = amounts = difference_amounts = ("lower", "higher")
    model_name, flat_result = "normal linear", "repeats least squares"
    classical_method = "They are least-squares estimates with t intervals"
    width_in_words, shrinkage_in_words = f"{WIDTH} times the outcome's", "half-Cauchy"
    r_family = _R_FAMILY
    mean_scale, difference_name = REAL, "difference"

    def columns(self) -> list[Column]:
        return [self._y_column("The outcome.")]

    def family(self, x: Array, y: Array, n: Array, treated: int | None) -> Gaussian:
        return Gaussian(x, y, treated)

    @property
    def size(self) -> float:
        return self.typical.sd

    @property
    def centre(self) -> float:
        return self.typical.mean

    def shrinkage_belief(self) -> Belief:
        return Belief(family="half_cauchy", scale=workable(self.size or 1))

    def block_beliefs(self, two_sds: bool) -> dict[str, Belief]:
        """The SDs' priors. They are proper, so that there is an answer even for a group of one."""
        if not self.size:
            return dict.fromkeys(GROUP_SDS if two_sds else ["sd"], measurements.VAGUE_SD)
        if not two_sds:
            return {"sd": self.shrinkage_belief()}
        mu = round(math.log(workable(self.size)), 4) + 0.0
        least = workable(self.size / 1000)  # identical values would take any SD to 0
        belief = Belief(family="log_normal", mu=mu, sigma=_GROUP_LOG_SD, lower=least)
        return dict.fromkeys(GROUP_SDS, belief)

    def block_quantities(self) -> dict[str, Quantity]:
        vague = self.block_beliefs(two_sds=False)["sd"]
        return {"sd": replace(measurements.sd(self.analysis), vague=vague)}

    def blocks_in_words(self, two_sds: list[bool]) -> str:
        text = ""
        if any(two_sds):
            text += "; log-normal for each group's SD, about the outcome's with a log SD of "
            text += str(_GROUP_LOG_SD)
        if not all(two_sds):
            text += "; and half-Cauchy for the SD between patients, scaled by the outcome's"
        return text

    @property
    def unit(self) -> Unit:
        return measurements.unit_called(self.analysis.unit)

    effect_unit = intercept_unit = shrinkage_unit = unit

    @property
    def effects_phrase(self) -> str:
        return f"the adjusted difference in {self.name}"

    @property
    def effects_heading(self) -> str:
        return ", ".join(filter(None, ["Difference", self.analysis.unit]))

    def read_back(self, groups: list[tuple[Array, float, str]]) -> str:
        def in_words(y: Array) -> str:
            sample = Sample(len(y), float(y.mean()), float(y.var() * len(y)))
            return measurements.in_words(sample, 0, self.unit)

        return ", and ".join(in_words(y) + arm for y, _, arm in groups)

    @property
    def mean_label(self) -> str:
        return capitalised(self.name)

    def axis(self, label: str, values: Array) -> Axis:
        return number_axis(label, float(values.min()), float(values.max()), self.unit, ticks=5)

    def difference(self) -> Quantity:
        return Quantity("the average difference", REAL, self.unit)

    def arms_page(self, difference: Scene, arms: list[tuple[str, float]]) -> Page:
        assert difference.after is not None
        write = rounding_for(difference.after, difference.quantity)
        said = " and ".join(f"{write(mean)} with {name}" for name, mean in arms)
        return Page(text=f"On average over these patients, {self.name} would be about {said}.")

    def future(self) -> Quantity:
        return Quantity(f"{self.name} in this patient", REAL, self.unit, short="This patient")

    def expectation(self, mean: Summary, quantity: Quantity) -> str:
        return rounding_for(mean, quantity)(mean.median)

    def fit_check(self, predicted: Array, own: Array, y: Array, counts: Array) -> Page:
        """A plot of the residuals, with their root mean square."""
        errors, tail = y - predicted, (1 - self.analysis.level) / 2
        x, middles, ends = [], [], []
        for rows in like_groups(predicted, np.ones(len(y))):
            n = len(rows)
            reach = (
                student_quantile(n - 1, 1 - tail) * errors[rows].std(ddof=1) / n**0.5
                if n > 1
                else 0
            )
            x.append(float(predicted[rows].mean()))
            middles.append(float(errors[rows].mean()))
            ends.append(middles[-1] + np.array([-reach, reach]))
        figure = Figure(
            "Errors against predictions",
            number_axis(
                f"Predicted {self.name}",
                predicted.min(),
                predicted.max(),
                self.unit,
            ),
            self.axis("Seen minus predicted", np.append(errors, ends)),
            curves=(scatter(predicted, errors), *error_bars(x, middles, ends)),
            rules=(Rule(0.0, upright=False),),
        )
        text = (
            f"A prediction is typically out by {self._typical(y - own)}, against "
            f"{self._typical((y - y.mean()) * len(y) / max(len(y) - 1, 1))} with no predictors."
        )
        note = (
            "Each patient is predicted from all the others. The bars are the mean errors of "
            "groups: a bend in them, or a widening scatter, means that the model misses something."
        )
        return Page(figure, text, note=note)

    def held_out(self, predicted: Array, y: Array, n: Array) -> str:
        return f"it is out by {self._typical(y - predicted)}"

    def _typical(self, errors: Array) -> str:
        size = float(np.sqrt(np.mean(errors**2)))  # the root mean square
        return Rounding(self.unit, 0, size / 2)(size)
