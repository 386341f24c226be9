"""A yes-or-no outcome: logistic regression, with effects as odds ratios."""

import math

import numpy as np

from bayesdesk.analysis.limits import require_counts
from bayesdesk.analysis.needed_to_treat import number_needed_to_treat
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.sheets import OutcomeType
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.blocks.page import Page
from bayesdesk.errors import Incomplete, InputError
from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.figure import Curve, Figure
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.regression.outcomes.calibration import error_bars, like_groups
from bayesdesk.kinds.regression.outcomes.outcome import WIDTH, PointwiseOutcome
from bayesdesk.kinds.regression.stored import PatientRow
from bayesdesk.kinds.two_proportions.icon_arrays import hundred_patients
from bayesdesk.language.units import (
    LOG_ODDS,
    LOG_RATIO,
    PER_100,
    PERCENT,
    PLAIN,
    Rounding,
    count,
    probability,
)
from bayesdesk.project.values import Belief
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.inverse_cdf import beta_quantile
from bayesdesk.stats.numerics.scales import DIFFERENCE, POSITIVE, UNIT
from bayesdesk.stats.regression.families.logistic import Logistic

# With 10 to 22 effects, fewer than ten events for each, and weak priors, simulated 95% intervals
# held a treatment's odds ratio only 82 to 91 times in 100.
_MANY_EFFECTS, _EVENTS_EACH = 10, 10
_R_FAMILY = """\
list(
  usual = function(rows) with(rows, glm(cbind(y, n - y) ~ 0 + x, binomial)),
  weight = function(mean, n) mean * (1 - mean / n),
  mean = plogis,
  longest_step = 4,
  draws = function(rows) min(max(5e7 / length(rows$y), 4000), 1e5),
  log_likelihood = function(rows, b, s, group, peak) {
    unlist(lapply(split(seq_len(nrow(b)), seq_len(nrow(b)) %/% 200), function(i) {
      eta <- tcrossprod(rows$x, b[i, , drop = FALSE])
      colSums(rows$y * eta + rows$n * plogis(-eta, log.p = TRUE))
    }))
  },
  difference = function(b, treated, other, n)
    apply(b, 1, function(b) sum(n * (plogis(treated %*% b) - plogis(other %*% b)))) / sum(n))"""


class BinaryOutcome(PointwiseOutcome):
    choice, example, unnamed = "yes or no (1 or 0)", "death", "the event"
    in_sheets = OutcomeType("binary", "Yes or no", "event")
    direction_field = Field(
        ("higher_is",),
        "The event is",
        "choice",
        binomial.EVENT_IS.help,
        choices=(("unstated", "not said yet"), ("better", "good"), ("worse", "bad")),
    )
    effect_noun, interaction_noun = "odds ratio", "ratio of odds ratios"
    shrunk_noun, mean_noun = "a log odds ratio", "risk"
    directions, difference_amounts = ("less likely", "more likely"), ("fewer", "more")
    model_name = "logistic"
    classical_method = "They are maximum-likelihood estimates with Wald intervals"
    width_in_words, shrinkage_in_words = f"{WIDTH} log odds", "half-normal, with a scale of 1,"
    r_family = _R_FAMILY
    size, unscaled_sd = 1.0, WIDTH
    unit, effect_unit, intercept_unit, shrinkage_unit = PERCENT, LOG_RATIO, LOG_ODDS, PLAIN
    mean_scale, difference_name, most_future = UNIT, "risk_difference", 1000
    own_future_fields = (
        Field(
            ("future", "n"),
            "Patients",
            "count",
            "Optional: to predict how many of several such patients will have the event.",
        ),
    )

    def columns(self) -> list[Column]:
        grouped = any(row.n is not None for row in self._end_rows())
        return [self._y_column("1 if the event happened, and 0 if not.")] + [
            Column((key,), label, "count", help, optional=True, usual=grouped, shown=grouped)
            for key, label, help in (
                ("events", "Events", "How many of this row's patients had the event."),
                ("n", "Out of", "The patients who share this row's values."),
            )
        ]

    def check_row(self, row: PatientRow) -> None:
        if row.events is None and row.n is None:
            if row.y not in (None, 0, 1):
                raise InputError("The outcome is 1 for the event, and 0 for none.", "y")
            return
        if row.y is not None:
            raise InputError("A row holds either one outcome, or events and n; not both.", "y")
        if row.n is None:
            raise Incomplete("The number of patients is needed.", "n")
        if row.events is None and row.n:
            raise Incomplete("The number of events is needed.", "events")
        require_counts(events=row.events or 0, n=row.n)
        if (row.events or 0) > row.n:
            message = f"There cannot be {row.events:,} events in {row.n:,} patients."
            raise InputError(message, "events")

    def family(self, x: Array, y: Array, n: Array, treated: int | None) -> Logistic:
        return Logistic(x, y, n)

    @property
    def centre(self) -> float:
        """The table's own log odds.

        Centred on 50%, a rare event's intercept would favour the others over the reference group.
        """
        risk = self.typical.mean
        return round(math.log(risk / (1 - risk)), 2) + 0.0 if 0 < risk < 1 else 0.0

    def shrinkage_belief(self) -> Belief:
        """Half-normal: predictors that separate the outcomes set no upper limit, so it must."""
        return Belief(family="half_normal", scale=1.0)

    def is_sparse(self, effects: int) -> bool:
        if effects < _MANY_EFFECTS:
            return False
        events = sum(row.events or row.y or 0 for row in self.analysis.data)
        patients = sum(row.n or row.y is not None for row in self.analysis.data)
        return min(events, patients - events) < _EVENTS_EACH * effects

    def read_back(self, groups: list[tuple[Array, float, str]]) -> str:
        percent = Rounding(PERCENT, 0, 0.3)
        said = (
            f"{count(y.sum())} of {count(n)} ({percent(y.sum() / n)}){arm}" for y, n, arm in groups
        )
        return f"{self.name} in {', and '.join(said)}"

    @property
    def mean_label(self) -> str:
        return f"Risk of {self.name}"

    def axis(self, label: str, values: Array) -> Axis:
        return number_axis(label, 0, float(values.max()), PERCENT, (0, 1), ticks=5)

    def difference(self) -> Quantity:
        return Quantity("the adjusted risk difference", DIFFERENCE, PER_100)

    def arms_page(self, difference: Scene, arms: list[tuple[str, float]]) -> Page:
        summary, higher_is = difference.after, difference.quantity.higher_is
        assert summary is not None
        icon_arrays = tuple(hundred_patients(name, risk, "have the event") for name, risk in arms)
        return Page(
            text=number_needed_to_treat(summary, higher_is, difference.level),
            icon_arrays=icon_arrays,
        )

    def future(self) -> Quantity:
        n = self.analysis.future.n if self.analysis.future else 1
        phrase = f"the number with {self.name} among {count(n)} such patients"
        return Quantity(phrase, POSITIVE, PLAIN)

    @property
    def is_one_chance(self) -> bool:
        return self.analysis.future is not None and self.analysis.future.n == 1

    def expectation(self, mean: Summary, quantity: Quantity) -> str:
        """One patient's chance of the event is the mean of the risk."""
        risk = mean.moments[0] or 0.0
        return PERCENT.exact(risk, 2) if 1e-8 < risk < 0.01 else probability(risk)

    def fit_check(self, predicted: Array, own: Array, y: Array, counts: Array) -> Page:
        """A calibration plot, with the area under the ROC curve."""
        events = y * counts
        x, seen, ends, tail = [], [], [], (1 - self.analysis.level) / 2
        for rows in like_groups(predicted, counts):
            k, n = events[rows].sum(), counts[rows].sum()
            x.append(float(predicted[rows] @ counts[rows] / n))
            seen.append(k / n)
            # Jeffreys' interval, stretched to hold the share itself.
            ends.append(beta_quantile(k + 0.5, n - k + 0.5, np.array([tail, 1 - tail])))
            ends[-1] = np.array([min(ends[-1][0], k / n), max(ends[-1][1], k / n)])
        y_axis = self.axis("Seen", np.array([*x, *(end[1] for end in ends)]))
        x_axis = self.axis("Predicted risk", np.array(x) * 1.05)
        diagonal = np.array([0, min(x_axis.high, y_axis.high)])
        curves = Curve("neutral", diagonal, diagonal, faint=True), *error_bars(x, seen, ends)
        figure = Figure("Risks seen against risks predicted", x_axis, y_axis, curves=curves)
        agree = sum(low <= at <= high for at, (low, high) in zip(x, ends, strict=True))
        text = (
            f"What was seen agrees with the predicted risk in {agree} of {len(x)} groups of "
            "patients."
        )
        if len(x) == 1:
            text = "There are too few different patients to compare groups of them."
        area = concordance(predicted, events, counts)
        if area is not None and area <= 0.5:  # leaving one out puts a useless model below it
            text += " The predictions tell patients apart no better than chance."
        elif area is not None:
            text += (
                " Of one patient with the event and one without, the first gets the higher risk "
                f"{probability(area)} of the time (the AUC)."
            )
        note = (
            "Each patient is predicted from all the others. Dots near the diagonal mean that "
            "risks can be taken at face value."
        )
        return Page(figure, text, note=note)

    def held_out(self, predicted: Array, y: Array, n: Array) -> str:
        return f"it expects {predicted @ n:,.1f} events, and {count(y.sum())} were seen"


def concordance(predicted: Array, events: Array, sizes: Array) -> float | None:
    """The area under the ROC curve. Ties count a half."""
    _, rank = np.unique(predicted, return_inverse=True)
    with_event, without = np.bincount(rank, events), np.bincount(rank, sizes - events)
    pairs = with_event.sum() * without.sum()
    return float(with_event @ (without.cumsum() - without / 2) / pairs) if pairs else None
