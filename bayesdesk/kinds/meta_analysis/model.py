"""A meta-analysis's studies, taken through the random-effects model.

Each study's true effect ~ Normal(effect, tau), on the log scale for a ratio and the logit scale
for a proportion. The integration is imported on first use: the start page does not need it.
"""

from abc import ABC
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from bayesdesk.analysis.effect import EffectLikelihood
from bayesdesk.analysis.posterior import Beliefs, Posterior, no_answer
from bayesdesk.errors import NoAnswer
from bayesdesk.kinds.common.reported_estimate import skewed_curve
from bayesdesk.kinds.meta_analysis.question import MetaQuestion
from bayesdesk.kinds.meta_analysis.studies import Study, StudyRow, likelihoods, means_of, table_of
from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.classical import Classical, classical_estimate
from bayesdesk.stats.distributions.computed import ComputedLikelihood
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.families import Improper
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.distributions.summary import Summary, Track
from bayesdesk.stats.models.hierarchical.classical import Pooled, dersimonian_laird, mantel_haenszel
from bayesdesk.stats.models.hierarchical.two_by_two import smoothed_risks
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import UNIT

if TYPE_CHECKING:
    from bayesdesk.stats.models.hierarchical.posterior import RandomEffects

MAX_PARTS = 60  # pairs of a part of each belief; each pair is a fit of its own
_STEPS_AT_ONCE = 32
_FEW = 3
_FEW_EVENTS = 5  # in a cell; the usual rule for a normal approximation to a table


class MetaPosterior(Posterior):
    def __init__(self, model: "RandomEffects", studies: list[Study]) -> None:
        self.model = model
        self._places = {f"study_{study.row + 1}": index for index, study in enumerate(studies)}

    def distribution(self, quantity: str) -> Distribution | None:
        if self.refusal:
            return None
        if quantity.startswith("study_"):  # a study without data is a new study
            return self.model.distribution(self._places.get(quantity, "new_study"))
        return self.model.distribution(quantity)

    @lazy
    def refusal(self) -> str:
        if self.model.part_count > MAX_PARTS:
            return (
                "These mixtures have too many parts: the number in one belief times the number in "
                f"the other can be at most {MAX_PARTS}."
            )
        if self.model.at_an_end:
            return "The overall value cannot be exactly 0, or 100%: no study could differ from it."
        return ""

    @lazy
    def problem(self) -> NoAnswer | None:
        if self.refusal:
            return NoAnswer(self.refusal, "beliefs")
        return no_answer(self.log_evidence, "beliefs")

    @property
    def log_evidence(self) -> float:
        return -np.inf if self.refusal else self.model.log_evidence

    def weights(self, parameter: str) -> Array | None:
        return None if self.refusal else self.model.weights(parameter)


class MetaModel(MetaQuestion, EffectLikelihood, ABC):
    _last_summary: Summary | None = None
    # The histories of the three quantities share their grids, which are too large to keep many.
    _last_steps: "tuple[tuple[Any, RandomEffects], ...]" = ()

    def tally(self, row: StudyRow) -> tuple[float, ...]:
        """One study, and its estimate and SE."""
        found = self.estimate_of(row)
        return (1, *found) if found else (0, 0, 0)

    @lazy
    def _listed(self) -> list[Study]:
        data, measure = self.analysis.data, self.analysis.measure
        rows = np.flatnonzero(self.tallies[:, 0])
        _, estimates, errors = self.tallies[rows].T
        if self.of_risks and len(rows):
            risks = smoothed_risks(self.tables)
            errors = np.sqrt((risks * (1 - risks) / self.tables[:, 1::2]).sum(axis=1))
        return [
            Study(
                i, data[i].label or f"Study {i + 1}", measure, table_of(data[i]), means_of(data[i]),
                y, se, skewed_curve(data[i], measure.endswith("ratio")),
            )
            for i, y, se in zip(rows.tolist(), estimates.tolist(), errors.tolist(), strict=True)
        ]  # fmt: skip

    @lazy
    def _studies(self) -> list[Study]:
        return [study for study in self._listed if not study.silent]

    @lazy
    def _rows(self) -> Array:
        return np.array([study.row for study in self._studies], int)

    def listed(self, start: int, stop: int) -> list[Study]:
        """The studies in these rows."""
        return self._listed[int(self.running[start, 0]) : int(self.running[stop, 0])]

    def studies(self, start: int, stop: int) -> list[Study]:
        """Those of them that say something about the measure."""
        return self._studies[slice(*self._rows.searchsorted([start, stop]))]

    def fitted(
        self, beliefs: Beliefs, studies: list[Study], chosen: Array | None = None
    ) -> "RandomEffects":
        from bayesdesk.stats.models.hierarchical.posterior import RandomEffects

        return RandomEffects(
            likelihoods(studies), beliefs["effect"], beliefs["tau"], self.plain.scale, chosen
        )

    def update(self, beliefs: Beliefs, upto: int) -> Posterior:
        studies = self.studies(0, upto)
        return MetaPosterior(self.fitted(beliefs, studies), studies)

    def summarise(self, distribution: Distribution | None, quantity: str) -> Summary | None:
        """Studies without data of their own all have the one distribution."""
        if not quantity.startswith("study_") or self.thresholds(quantity):
            return super().summarise(distribution, quantity)
        last = self._last_summary
        if last is None or last.distribution is not distribution:
            last = self._last_summary = super().summarise(distribution, quantity)
        return last

    def tracks(self, beliefs: Beliefs, steps: list[int], quantity: str) -> Iterator[Track]:
        counts = self._rows.searchsorted(steps)
        refused = MetaPosterior(self.fitted(beliefs, []), []).refusal
        empty = len(steps) if refused else int((counts == 0).sum())
        if empty:
            yield from [next(super().tracks(beliefs, [0], quantity))] * empty
        # The first few studies leave so much open that they need a far wider grid than the rest.
        early = max(int((counts <= _FEW).sum()) * any(s.exact for s in self._studies), empty)
        cuts = sorted(
            {*range(empty, early, _STEPS_AT_ONCE), *range(early, len(steps), _STEPS_AT_ONCE)}
        )
        for some in np.split(counts, cuts)[1:]:
            key = beliefs["effect"], beliefs["tau"], *some.tolist()
            model = next((model for known, model in self._last_steps if known == key), None)
            if model is None:
                chosen = 1.0 * (np.arange(some[-1]) < some[:, None])
                model = self.fitted(beliefs, self._studies[: some[-1]], chosen)
                self._last_steps = (*self._last_steps[-1:], (key, model))
            yield model.track(quantity, self.analysis.level, self.marks(quantity))

    def leaving_out(self, beliefs: Beliefs, upto: int, progress: Progress = unwatched) -> Track:
        """The overall effect without each study in turn. There must be two or more."""
        studies, pieces = self.studies(0, upto), []
        others = 1 - np.eye(len(studies))
        for start in range(0, len(studies), _STEPS_AT_ONCE):
            progress(start / len(studies))
            model = self.fitted(beliefs, studies, others[start : start + _STEPS_AT_ONCE])
            pieces.append(model.track("effect", self.analysis.level, self.marks("effect")))
        return Track.join(pieces)

    def nuisances(self, quantity: str) -> tuple[str, ...]:
        return ("tau",) if quantity in ("effect", "new_study") else ()

    def data_alone(
        self, nuisances: Beliefs, quantity: str, start: int, stop: int
    ) -> Distribution | None:
        """The posterior with no belief about the effect. That of tau levels off, so it has none."""
        flat = self._under_flat_prior(nuisances, start, stop) if self.nuisances(quantity) else None
        return flat.distribution(quantity) if flat else None

    def effect_likelihood(
        self, effect: str, nuisances: Beliefs, start: int, stop: int
    ) -> Likelihood | None:
        """For the tipping map; it holds as far out as the fit under a flat prior is tabulated.

        `update` does not use it. The answer needs tau and a new study too, so it needs the grid;
        and as each study's integrals are kept, another prior's grid takes only about 2 ms.
        """
        flat = self._under_flat_prior(nuisances, start, stop) if effect == "effect" else None
        found = flat.distribution(effect) if flat else None
        if flat is None or found is None or (curve := found.split()[1]) is None:
            return None
        return ComputedLikelihood(
            curve.scale, curve.log_density_z, curve.landmarks(), log_factor=flat.log_evidence
        )

    def _under_flat_prior(self, nuisances: Beliefs, start: int, stop: int) -> MetaPosterior | None:
        if not (studies := self.studies(start, stop)):
            return None
        beliefs = {"effect": Improper(self.plain.scale), "tau": nuisances["tau"]}
        key = "flat", start, stop, beliefs["tau"]
        return self.kept(key, lambda: MetaPosterior(self.fitted(beliefs, studies), studies))

    def pooled(self, upto: int) -> Pooled | None:
        _, estimates, errors = self.tallies[self._rows[self._rows < upto]].T
        return dersimonian_laird(estimates, errors) if len(estimates) else None

    def _by_z(self, found: tuple[float, float] | None, method: str) -> Classical:
        if found is None:
            return Classical(None, None, None, None)
        scale = self.plain.scale
        z = classical_estimate(*found, self.analysis.level, self.null("effect"), scale)
        return replace(z, exact=None, se_of="log odds" if scale is UNIT else "", method=method)

    def mantel_haenszel(self, upto: int) -> Classical | None:
        """None unless every study counted events in two arms."""
        tables = [study.table for study in self.listed(0, upto)]
        if {*map(len, tables)} != {4}:
            return None
        found = mantel_haenszel(self.analysis.measure, np.array(tables, float))
        return self._by_z(
            found, "Mantel and Haenszel's common effect. It adds nothing to any cell."
        )

    @lazy
    def is_sparse(self) -> bool:
        """Whether most of the weight lies with tables too sparse for a normal approximation."""
        if {len(study.table) for study in self._listed} != {4}:
            return False
        a, n, c, m = self.tables.T
        sparse = np.min([a, n - a, c, m - c], axis=0) < _FEW_EVENTS
        weights = np.array([study.se**-2 * (not study.silent) for study in self._listed])
        return bool(2 * weights @ sparse >= weights.sum())

    def classical(self, upto: int) -> dict[str, Classical]:
        pooled = self.pooled(upto)
        effect = (self.is_sparse and self.mantel_haenszel(upto)) or self._by_z(
            (pooled.estimate, pooled.se) if pooled else None,
            "DerSimonian and Laird's average of the studies, each weighed by its precision.",
        )
        tau = pooled.tau if pooled and pooled.p_value is not None else None
        return {"effect": effect, "tau": Classical(tau, None, None, None)}
