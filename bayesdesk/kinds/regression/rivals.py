"""Rival models: how well each predicts rows that it has not seen, and their average."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayesdesk.analysis.scene import Scene
from bayesdesk.kinds.regression.fitting import FittedRegression
from bayesdesk.kinds.regression.posterior import RegressionPosterior
from bayesdesk.kinds.regression.quantities import AVERAGE
from bayesdesk.kinds.regression.stored import Rival
from bayesdesk.output.json import summary_json
from bayesdesk.progress import share
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.regression.cross_validation import stacking_weights

_NO_WEIGHT = 1e-6  # a model with less is left out of the average
_MOST_LOST = 0.05  # of the patients
_TOO_FEW = "It has no reliable score: too many patients cannot be predicted from the others."


@dataclass(frozen=True, eq=False)
class RivalScore:
    model: Rival
    posterior: RegressionPosterior
    scores: Array | None  # the log density of each outcome, predicted from the other patients
    problem: str = ""  # why there are none


@dataclass(frozen=True, eq=False)
class RivalComparison:
    kind: FittedRegression
    entries: list[RivalScore]
    counts: Array  # the patients that each score stands for
    unpredictable: float  # patients that some model cannot predict; they count for none
    weights: Array  # by stacking; 0 for a model without scores

    @property
    def rows(self) -> int:
        return len(self.entries[0].posterior.data.x)

    @property
    def best(self) -> RivalScore:
        return max(
            self.entries, key=lambda e: -np.inf if e.scores is None else e.scores @ self.counts
        )

    def behind(self, entry: RivalScore) -> tuple[float, float] | None:
        """How far its total score is below the best one's, and the SE of that."""
        if entry.scores is None:
            return None
        gaps, n = self.best.scores - entry.scores, self.counts.sum()
        total = gaps @ self.counts
        return float(total), float(np.sqrt((gaps - total / n) ** 2 @ self.counts * n / (n - 1)))

    @quiet
    def averaged(self, name: str) -> Summary | None:
        """The new patient ("predictive"), or the average of such patients, over the models."""
        kind, kept = self.kind, np.flatnonzero(self.weights > _NO_WEIGHT)
        if kind.analysis.future is None or not len(kept):
            return None
        posteriors = [self.entries[i].posterior for i in kept]
        found = [
            kind.distribution(p, name) if name == AVERAGE else kind.predict(p) for p in posteriors
        ]
        parts, weights = tuple(filter(None, found)), self.weights[kept]
        return kind.summarise(Mixture(parts[0].scale, parts, np.log(weights / weights.sum())), name)

    def as_json(self) -> dict[str, Any]:
        models = [
            {
                "name": entry.model.name,
                "elpd": None if entry.scores is None else entry.scores @ self.counts,
                **dict(zip(("behind", "se"), self.behind(entry) or (None, None), strict=True)),
                "weight": weight,
                "problem": entry.problem or None,
            }
            for entry, weight in zip(self.entries, self.weights.tolist(), strict=True)
        ]
        averaged = {
            name: summary_json(self.averaged(name), len(self.kind.thresholds(name)))
            for name in ("predictive", AVERAGE)
        }
        return {"rows": self.rows, "models": models, **averaged}


def compared(kind: FittedRegression, scene: Scene) -> RivalComparison:
    """Every model is fitted to the same rows: those that are complete for all of them."""
    analysis, beliefs = kind.analysis, scene.prior.beliefs
    names = dict.fromkeys(name for rival in analysis.rivals for name in rival.predictors)
    needing = tuple(name for name in names if np.isnan(kind.table.columns[name][kind.usable]).any())
    models, entries = (analysis.main, *analysis.rivals), list[RivalScore]()
    counts = np.zeros(0)
    for index, model in enumerate(models):
        if index:
            posterior = kind.update(kind.beliefs_for(model, beliefs), scene.stop, model, needing)
        else:
            posterior = kind.update(beliefs, scene.stop, None, needing)
        if posterior.problem or not len(posterior.data.x):
            entries.append(
                RivalScore(
                    model,
                    posterior,
                    None,
                    posterior.problem.message if posterior.problem else _TOO_FEW,
                )
            )
            continue
        found = posterior.left_out(
            share(scene.progress, index / len(models), (index + 1) / len(models))
        )
        counts, lost = found.counts, ~np.isfinite(found.log_density)
        if (
            found.doubtful > lost.sum()
            or counts[lost].sum() > _MOST_LOST * counts.sum()
            or counts.sum() < 3
        ):
            entries.append(RivalScore(model, posterior, None, _TOO_FEW))
        else:
            entries.append(RivalScore(model, posterior, found.log_density))
    weights, scored = np.zeros(len(entries)), [i for i, e in enumerate(entries) if not e.problem]
    if not scored:
        return RivalComparison(kind, entries, counts, 0, weights)
    scores = np.array([entries[i].scores for i in scored])
    known = np.isfinite(scores).all(axis=0)
    for index, each in zip(scored, scores, strict=True):
        entries[index] = replace(entries[index], scores=each[known])
    weights[scored] = stacking_weights(scores[:, known], counts[known])
    return RivalComparison(kind, entries, counts[known], counts[~known].sum(), weights)
