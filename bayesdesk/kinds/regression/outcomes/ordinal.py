"""An ordered outcome: proportional odds, with effects as odds ratios for a better level."""

import numpy as np

from bayesdesk.analysis.sheets import OutcomeType
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.blocks.page import Assumption
from bayesdesk.errors import InputError
from bayesdesk.kinds.regression.outcomes.binary import BinaryOutcome
from bayesdesk.kinds.regression.outcomes.outcome import OutcomeModel
from bayesdesk.kinds.regression.stored import PatientRow, RegressionAnalysis
from bayesdesk.language.units import LOG_RATIO, PLAIN, counted, listed
from bayesdesk.project.values import Belief
from bayesdesk.stats.classical import Classical
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.regression.families.family import OutcomeFamily

_LARGEST = 50  # each level that is reached is one more parameter

# The cut points are profiled out to find the mode, and drawn once beside each draw of the effects.
_R_FAMILY = """\
local({
  parts <- function(rows) {
    rank <- match(SIGN * rows$y, sort(unique(SIGN * rows$y)))
    k <- max(rank) - 1
    x <- scale(rows$x, scale = FALSE)
    z <- rbind(cbind(x, outer(rank, 1:k, "=="))[rank <= k, , drop = FALSE],
               -cbind(x, outer(rank - 1, 1:k, "=="))[rank > 1, , drop = FALSE])
    cuts <- cbind(matrix(0, k, ncol(x)), diag(k))
    list(z = z, cuts = cuts, gaps = cuts[-1, , drop = FALSE] - cuts[-k, , drop = FALSE],
         between = tabulate(rank)[-c(1, k + 1)], own = ncol(x) + 1:k,
         start = qlogis(cumsum(tabulate(rank))[1:k] / length(rank)))
  }
  # Newton's method in the `free` parameters. Each cut has a logistic prior if z includes it.
  newton <- function(p, z, theta, free) {
    for (step in 1:60) {
      miss <- plogis(-drop(z %*% theta))
      odds <- 1 / expm1(drop(p$gaps %*% theta))
      slope <- drop(crossprod(z, miss) + crossprod(p$gaps, p$between * odds))
      curvature <- crossprod(z * sqrt(miss * (1 - miss))) +
        crossprod(p$gaps * sqrt(p$between * odds * (1 + odds)))
      move <- replace(0 * theta, free, solve(curvature[free, free], slope[free]))
      if (sum(move * slope) < 1e-14) break
      move <- move / max(1, abs(z %*% move) / 2)
      while (any(p$gaps %*% (theta + move) <= 0)) move <- move / 2
      theta <- theta + move
    }
    list(theta = theta, slope = slope, curvature = curvature)
  }
  profile <- function(p, beta) {
    at <- newton(p, rbind(p$z, p$cuts, -p$cuts), c(beta, p$start), p$own)
    h <- at$curvature
    follow <- -solve(h[p$own, p$own], h[p$own, -p$own, drop = FALSE])
    list(slope = at$slope[-p$own], cuts = at$theta[p$own], follow = follow,
         curvature = h[-p$own, -p$own, drop = FALSE] + h[-p$own, p$own, drop = FALSE] %*% follow,
         root = chol(solve(h[p$own, p$own])))
  }
  list(
    usual = function(rows) {
      p <- parts(rows)
      start <- c(numeric(ncol(rows$x)), p$start)
      found <- tryCatch(newton(p, p$z, start, seq_along(start))$theta,
                        error = function(e) NA * start)
      list(coefficients = found[-p$own])
    },
    expand = function(rows, beta) profile(parts(rows), beta),
    longest_step = 4,
    draws = function(rows) min(max(3e7 / length(rows$y), 4000), 1e5),
    log_likelihood = function(rows, b, s, group, peak) {
      p <- parts(rows)
      at <- profile(p, peak)
      u <- matrix(rnorm(nrow(b) * length(p$own)), nrow(b)) / sqrt(rchisq(nrow(b), 8) / 8)
      theta <- rbind(t(b), at$cuts + at$follow %*% (t(b) - peak) + t(u %*% at$root))
      z <- rbind(p$z, p$cuts, -p$cuts)
      unlist(lapply(split(seq_len(nrow(b)), seq_len(nrow(b)) %/% 200), function(i) {
        some <- theta[, i, drop = FALSE]
        colSums(plogis(z %*% some, log.p = TRUE)) +
          colSums(p$between * log(-expm1(-pmax(p$gaps %*% some, 0))))
      })) + (8 + length(p$own)) / 2 * log1p(rowSums(u^2) / 8)
    })
})"""


class OrdinalOutcome(OutcomeModel):
    has_intercept = False
    choice, example, unnamed = "an ordered scale", "mRS", "the outcome"
    in_sheets = OutcomeType("ordinal", "An ordered scale", "category")
    own_fields = (
        Field(
            ("best",), "Best is", "choice", "An odds ratio over 1 is a shift towards this end.",
            choices=(("lowest", "the lowest"), ("highest", "the highest")),
        ),
    )  # fmt: skip
    direction_field = None
    effect_noun, interaction_noun = "common odds ratio", BinaryOutcome.interaction_noun
    shrunk_noun, directions = BinaryOutcome.shrunk_noun, ("lower", "higher")
    model_name = "proportional-odds"
    classical_method = BinaryOutcome.classical_method
    width_in_words, shrinkage_in_words = (
        BinaryOutcome.width_in_words,
        BinaryOutcome.shrinkage_in_words,
    )
    size, unscaled_sd = 1.0, BinaryOutcome.unscaled_sd
    effect_unit, shrinkage_unit = LOG_RATIO, PLAIN

    def __init__(self, analysis: RegressionAnalysis) -> None:
        super().__init__(analysis)
        self._sign = 1 if analysis.best == "lowest" else -1  # times y, it rises towards the worst

    @property
    def r_family(self) -> str:  # type: ignore[override]
        return _R_FAMILY.replace("SIGN * ", "-" * (self._sign < 0))

    @property
    def higher_is(self) -> str:
        return "better"

    @property
    def affected(self) -> str:
        return f"the chance of a better {self.name.removeprefix('the ')}"

    def _called(self, y: float) -> str:
        names = self.analysis.level_names
        return names[int(y) - 1] if 1 <= y <= len(names) else PLAIN.number(y)

    def columns(self) -> list[Column]:
        named = ", ".join(f"{y} is {name}" for y, name in enumerate(self.analysis.level_names, 1))
        return [self._y_column(f"The patient's level{f': {named}' * bool(named)}.")]

    def check_row(self, row: PatientRow) -> None:
        if row.events is not None or row.n is not None:
            raise InputError("An ordered outcome needs a row for each patient.", "events")
        if row.y is not None and not (abs(row.y) <= _LARGEST and row.y == int(row.y)):
            raise InputError(f"A level is a whole number, of at most {_LARGEST}.", "y")

    def family(self, x: Array, y: Array, n: Array, treated: int | None) -> OutcomeFamily:
        from bayesdesk.stats.regression.families.proportional_odds import ProportionalOdds

        return ProportionalOdds(x, self._sign * y, n)

    def shrinkage_belief(self) -> Belief:
        return Belief(family="half_normal", scale=1.0)

    def blocks_in_words(self, two_sds: list[bool]) -> str:
        return "; and a flat Dirichlet on the average patient's probabilities of the levels reached"

    def read_back(self, groups: list[tuple[Array, float, str]]) -> str:
        def middle(y: Array) -> str:
            return self._called(self._sign * np.sort(self._sign * y)[(len(y) - 1) // 2])

        ranked = self._sign * np.concatenate([y for y, _, _ in groups])
        best, worst = (self._called(self._sign * end) for end in (ranked.min(), ranked.max()))
        said = (f"{middle(y)} in {counted(int(n), 'patient')}{arm}" for y, n, arm in groups)
        return f"{self.name} from {best} (best) to {worst}, with a median of {', and '.join(said)}"

    def assumptions(self, data: OutcomeFamily, usual: dict[str, Classical]) -> list[Assumption]:
        """Each effect with two groups is checked on its own table, without adjustment."""
        from bayesdesk.stats.models.ordinal.classical import CutRatios
        from bayesdesk.stats.regression.families.proportional_odds import ProportionalOdds

        assert isinstance(data, ProportionalOdds)
        levels = np.unique(data.y, return_inverse=True)[1]
        tables = {
            name: np.array([np.bincount(levels, column == side) for side in (1, 0)])
            for name, column in zip(usual, data.x.T, strict=True)
            if set(np.unique(column)) == {0, 1}
        }
        unlike = [name for name, table in tables.items() if CutRatios.of(table).unlike(len(tables))]
        text = "Each odds ratio is taken to hold at every cut of the scale"
        if not unlike:
            return [Assumption(f"{text}.")]
        text += f", but the cuts differ for {listed(unlike, 3)}. Read it as an average."
        return [Assumption(text, doubted=True)]
