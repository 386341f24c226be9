"""A time to an event: Cox regression, with effects as hazard ratios."""

from dataclasses import replace

import numpy as np

from bayesdesk.analysis.beliefs.resolving import LARGEST
from bayesdesk.analysis.sheets import OutcomeType
from bayesdesk.blocks.fields import Column
from bayesdesk.blocks.page import Assumption
from bayesdesk.errors import InputError
from bayesdesk.kinds.regression.outcomes.binary import BinaryOutcome
from bayesdesk.kinds.regression.outcomes.outcome import WIDTH, OutcomeModel
from bayesdesk.kinds.regression.stored import PatientRow
from bayesdesk.language.units import LOG_RATIO, PLAIN, count, listed, p_value
from bayesdesk.project.values import Belief
from bayesdesk.stats.classical import Classical
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.regression.families.cox import Cox
from bayesdesk.stats.regression.families.family import OutcomeFamily

# As for a yes or no, where fewer events than this left intervals too narrow.
_MANY_EFFECTS, _EVENTS_EACH = 10, 10
_SURPRISING = 0.05  # a p-value, shared among the effects by Bonferroni's rule
_TIME = Column(
    ("time",), "Time", "number", "Until the event, or until the patient was last seen without it.",
    optional=True, usual=True, headers=("futime", "follow up", "survival", "survival time"),
)  # fmt: skip

_R_FAMILY = """\
local({
  # Efron's risk sets: a sum over each, for every column of w.
  over_risk_sets <- function(rows, w) {
    time <- as.numeric(rows$data[["time"]])
    sorted <- order(-time, rows$y)
    sums <- rbind(0, apply(w[sorted, , drop = FALSE], 2, cumsum))
    at <- which(rows$y[sorted] == 1)
    start <- ave(at, match(time[sorted][at], time), FUN = min)
    end <- ave(at, start, FUN = max) + 1
    left <- (at + 1 - start) / (end - start)
    left * sums[end, , drop = FALSE] + (1 - left) * sums[start, , drop = FALSE]
  }
  expand <- function(rows, beta) {
    x <- scale(rows$x, scale = FALSE)
    w <- exp(x %*% beta)
    total <- drop(over_risk_sets(rows, w))
    means <- over_risk_sets(rows, x * drop(w)) / total
    squares <- apply(x, 2, function(v) colSums(over_risk_sets(rows, x * drop(w) * v) / total))
    list(slope = colSums(x * rows$y) - colSums(means), curvature = squares - crossprod(means))
  }
  list(
    usual = function(rows) {
      beta <- numeric(ncol(rows$x))
      for (step in 1:30) {
        move <- with(expand(rows, beta), tryCatch(solve(curvature, slope), error = function(e) NA))
        beta <- beta + move / max(1, sd(rows$x %*% (move + 0 * beta)))
      }
      list(coefficients = beta)
    },
    expand = expand,
    longest_step = 4,
    draws = function(rows) min(max(2e7 / length(rows$y), 4000), 5e4),
    log_likelihood = function(rows, b, s, group, peak) {
      unlist(lapply(split(seq_len(nrow(b)), seq_len(nrow(b)) %/% 1000), function(i) {
        eta <- tcrossprod(scale(rows$x, scale = FALSE), b[i, , drop = FALSE])
        colSums(rows$y * eta) - colSums(log(over_risk_sets(rows, exp(eta))))
      }))
    })
})"""


class SurvivalOutcome(OutcomeModel):
    has_intercept, has_time = False, True
    choice, example, unnamed = "a time to an event", "death", "the event"
    in_sheets = OutcomeType("survival", "A time to an event", "event", (_TIME,))
    direction_field = BinaryOutcome.direction_field
    effect_noun, interaction_noun = "hazard ratio", "ratio of hazard ratios"
    shrunk_noun, directions = "a log hazard ratio", ("less likely", "more likely")
    model_name = "Cox proportional-hazards"
    classical_method = "They maximise the partial likelihood (Efron's ties), with Wald intervals"
    width_in_words = f"{WIDTH} on the log hazard"
    shrinkage_in_words = BinaryOutcome.shrinkage_in_words
    r_family = _R_FAMILY
    size, unscaled_sd = 1.0, WIDTH
    effect_unit, shrinkage_unit = LOG_RATIO, PLAIN

    def columns(self) -> list[Column]:
        event = self._y_column("1 if the event happened at that time, and 0 if not (censored).")
        return [_TIME, replace(event, label=self.analysis.outcome_name or "Event")]

    def check_row(self, row: PatientRow) -> None:
        if row.events is not None or row.n is not None:
            raise InputError("A time to an event needs a row for each patient.", "events")
        if row.y not in (None, 0, 1):
            raise InputError("The outcome is 1 for the event, and 0 for censored.", "y")
        if not 0 <= (row.time or 0) <= LARGEST:
            problem = "cannot be negative" if (row.time or 0) < 0 else f"is at most {LARGEST:g}"
            raise InputError(f"A time {problem}.", "time")

    def family(self, x: Array, y: Array, n: Array, treated: int | None) -> Cox:
        """`y` has two columns: whether there was an event, and the time."""
        return Cox(x, y[:, 0], y[:, 1])

    def shrinkage_belief(self) -> Belief:
        return Belief(family="half_normal", scale=1.0)

    def is_sparse(self, effects: int) -> bool:
        events = (row.y or 0 for row in self.analysis.data)
        return effects >= _MANY_EFFECTS and sum(events) < _EVENTS_EACH * effects

    def read_back(self, groups: list[tuple[Array, float, str]]) -> str:
        said = (f"{count(y.sum())} of {count(n)}{arm}" for y, n, arm in groups)
        return f"{self.name} in {', and '.join(said)} during follow-up"

    def assumptions(self, data: OutcomeFamily, usual: dict[str, Classical]) -> list[Assumption]:
        assert isinstance(data, Cox)
        text = "Each hazard ratio is taken as constant over time"
        estimates = np.array([each.estimate for each in usual.values()], dtype=float)
        if not len(estimates) or np.isnan(estimates).any():
            return [Assumption(f"{text}.")]
        tests = zip(usual, data.proportionality(estimates).tolist(), strict=True)
        changing = [f"{name} ({p_value(p)})" for name, p in tests if p < _SURPRISING / len(usual)]
        if not changing:
            return [Assumption(f"{text}.")]
        text += f", but the data show a change for {listed(changing, 3)}. Read it as an average."
        return [Assumption(text, doubted=True)]
