"""The result of an analysis: a pure function of it, computed piece by piece as it is read."""

from collections.abc import Callable
from typing import Any

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.capabilities import OffersModels, Predicts, Previews
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import MAX_COUNT
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.prior_terms import OwnPriors
from bayesdesk.errors import NoAnswer
from bayesdesk.lazy import lazy
from bayesdesk.project.values import Analysis, Belief, Prior, model_of, options_of
from bayesdesk.stats.classical import Classical
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.summary import Summary, Track

# Called between pieces of long work. It may raise to abandon that work.
Checkpoint = Callable[[], None]


def carry_on() -> None:
    """The checkpoint of work that is never abandoned."""


def _classical_model(kind: Kind[Any]) -> dict[str, Belief | None]:
    """The classical result follows the primary prior: what it is about, and its choice of model."""
    beliefs = kind.analysis.primary_prior.beliefs
    return {
        name: each if name in kind.capability(OffersModels).model_beliefs else None
        for name, each in beliefs.items()
    }


class Result:
    def __init__(
        self, kind: Kind[Any], previous: "Result | None" = None, dragging: bool = False
    ) -> None:
        """Whatever `previous` has computed that still holds is reused.

        While she is `dragging`, a kind that `Previews` may approximate. Only further previews reuse
        such a result: the next one that is not carries on from before the drag.
        """
        self.is_preview: bool = dragging and isinstance(kind, Previews)
        kind.capability(Previews).is_preview = self.is_preview
        settled = previous._before_drag if previous and previous.is_preview else previous
        self._before_drag: Result | None = settled if self.is_preview else None
        previous = previous if self.is_preview else settled
        self.kind = kind
        self.analysis: Analysis = kind.analysis
        self.rows = len(self.analysis.data)
        self._classical: dict[int, dict[str, Classical]] = {}
        known: list[PriorResult] = []
        if previous and model_of(previous.analysis) == model_of(self.analysis):
            kind.reuse_data(previous.kind)
            known = previous.priors
            is_same_model = _classical_model(previous.kind) == _classical_model(kind)
            if is_same_model and _questions(previous.analysis) == _questions(self.analysis):
                self._classical = previous._classical
        elif previous and options_of(previous.analysis) == options_of(self.analysis):
            kind.reuse_rows(previous.kind)
        elif (
            previous
            and type(previous.kind) is type(kind)
            and previous.analysis.data is self.analysis.data
        ):
            kind.reuse_table(previous.kind)
        self.priors: list[PriorResult] = [
            PriorResult(kind, prior, next((k for k in known if k.prior.says_as(prior)), None))
            for prior in self.analysis.priors
        ]
        if self.is_preview:
            kind.keep_apart()
            for each in self.priors:
                each.keep_apart()

    def likelihood(
        self, quantity: str, start: int, stop: int, prior: "PriorResult | None" = None
    ) -> Distribution | None:
        """The kind's `data_alone`, under this prior's beliefs about the nuisances."""
        if derived := self.kind.quantities[quantity].derived:
            source = self.likelihood(derived.source, start, stop, prior)
            return source and derived.of(source)
        rows, prior = (quantity, start, stop), prior or self.priors[self.analysis.primary]
        given = prior.nuisances(quantity)
        key = "likelihood", *rows, *((name, prior.stated[name]) for name in given)
        return self.kind.kept(key, lambda: self.kind.data_alone(given, *rows))

    def classical(self, upto: int) -> dict[str, Classical]:
        if upto not in self._classical:
            self._classical[upto] = self.kind.classical(upto)
        return self._classical[upto]

    def problem(self, index: int) -> NoAnswer | None:
        """Why this prior has no answer, placed within the analysis."""
        if self.kind.largest_count() > MAX_COUNT:
            return NoAnswer(f"The counts add up to more than the limit of {MAX_COUNT:,}.", "data")
        if self.analysis.plan and not self.kind.totals(0, self.rows)[0]:
            return None  # before any data, even an improper prior has a protocol to show
        problem = self.priors[index].after(self.rows).problem
        return problem and NoAnswer(problem.message, "priors", index, *problem.place)

    def log_bayes_factor(self, index: int) -> float | None:
        """This prior against the first. An improper prior has no evidence to compare."""
        pair = self.priors[index], self.priors[0]
        if not all(prior.is_proper for prior in pair):
            return None
        if index == 0:
            return 0.0
        return pair[0].after(self.rows).log_evidence - pair[1].after(self.rows).log_evidence


def _questions(analysis: Analysis) -> tuple[Any, ...]:
    asked = (getattr(analysis, name) for name in analysis.asking_options)
    return analysis.level, analysis.thresholds, analysis.future, *asked


class PriorResult:
    """One prior, taken through the data."""

    def __init__(self, kind: Kind[Any], prior: Prior, known: "PriorResult | None") -> None:
        self.kind, self.prior, self.stated = kind, prior, prior.beliefs
        self.rows = len(kind.analysis.data)
        self.resolved = {
            name: resolve(belief, kind.quantities[name]) for name, belief in prior.beliefs.items()
        }
        beliefs = {name: each.distribution for name, each in self.resolved.items()}
        self.beliefs = kind.capability(OwnPriors).with_terms(beliefs, prior)
        # What has been computed, by the number of rows seen.
        self._posteriors: dict[int, Posterior] = known._posteriors if known else {}
        self._summaries: dict[tuple[int, str], Summary | None] = {}
        self._tracks: dict[str, Track] = {}
        if known and _questions(known.kind.analysis) == _questions(kind.analysis):
            self._summaries, self._tracks = known._summaries, known._tracks

    def keep_apart(self) -> None:
        """From now on, what it computes is not shared with the result that it reused."""
        self._posteriors, self._summaries = dict(self._posteriors), dict(self._summaries)
        self._tracks = dict(self._tracks)

    @property
    def is_proper(self) -> bool:
        return all(belief.proper for belief in self.beliefs.values())

    def nuisances(self, quantity: str) -> Beliefs:
        return {n: self.beliefs[n] for n in self.kind.nuisances(quantity) if n in self.beliefs}

    def after(self, upto: int) -> Posterior:
        if upto not in self._posteriors:
            if len(self._posteriors) > 8:  # scrubbing a long timeline must not fill the memory
                self._forget([u for u in self._posteriors if u not in (0, self.rows)][0])
            self._posteriors[upto] = self.kind.update(self.beliefs, upto)
        return self._posteriors[upto]

    def _forget(self, upto: int) -> None:
        del self._posteriors[upto]
        for key in [key for key in self._summaries if key[0] == upto]:
            del self._summaries[key]

    def summary(self, quantity: str, upto: int) -> Summary | None:
        """Of a quantity, or of the future observation if `quantity` is "predictive"."""
        if (upto, quantity) not in self._summaries:
            posterior = self.after(upto)
            if quantity != "predictive":
                distribution = self.kind.reported(posterior, quantity)
            elif self.kind.analysis.future is None or posterior.problem:
                distribution = None
            else:
                distribution = self.kind.capability(Predicts).predict(posterior)
            self._summaries[upto, quantity] = self.kind.summarise(distribution, quantity)
        return self._summaries[upto, quantity]

    @lazy
    def steps(self) -> list[int]:
        return self.kind.steps()

    def track(self, quantity: str, checkpoint: Checkpoint = carry_on) -> Track:
        """The quantity before any data, and then after each of `steps`."""
        if quantity not in self._tracks:
            width = len(self.kind.marks(quantity))
            pieces = [Track.of_step(self.summary(quantity, 0), width)]
            if self.rows > 1:
                tracks = (
                    Kind.tracks
                    if self.kind.quantities[quantity].derived
                    else type(self.kind).tracks
                )
                for piece in tracks(self.kind, self.beliefs, self.steps[:-1], quantity):
                    pieces.append(piece)
                    checkpoint()
            if self.rows:  # the last step is the answer itself, so the two cannot differ
                pieces.append(Track.of_step(self.summary(quantity, self.rows), width))
            self._tracks[quantity] = Track.join(pieces)
        return self._tracks[quantity]
