"""The model of a trial whose results are counts, in one arm or two."""

from dataclasses import dataclass, field, replace

import numpy as np

from bayesdesk.errors import NoAnswer
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.models.two_arm.contours import Link
from bayesdesk.stats.models.two_arm.posterior import LinkName, compare_groups, contour_of
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.sequential.counts.outcome_table import OutcomeTable, TwoArmTables, one_arm
from bayesdesk.stats.sequential.counts.sampling import PoissonSampling, Sampling
from bayesdesk.stats.sequential.design import TrialModel, Truth
from bayesdesk.stats.sequential.rules import Rules, Sizes, Target

# The most events that are listed over an arm's exposure. Tables grow as the square of these.
_MOST_EVENTS, _MOST_EVENTS_IN_TWO = 3000, 1000
_KEPT_CELLS = 2_000_000  # it only bounds memory


@dataclass(frozen=True)
class CountModel(TrialModel):
    """A prior for one arm; or for the control arm, and for the treated arm or a contrast."""

    sampling: Sampling
    belief: Distribution  # about `link`
    control: Distribution | None = None
    link: LinkName = "treatment"
    midway: bool = False  # `control` is about the baseline between the arms
    _tables: dict[tuple[Sizes, tuple[Target, ...]], OutcomeTable] = field(
        default_factory=dict, compare=False, init=False
    )

    def reaching(self, highest: float, rules: Rules) -> TrialModel:
        return (
            _listing_enough(self, rules, highest)
            if isinstance(self.sampling, PoissonSampling)
            else self
        )

    def table(self, sizes: Sizes, targets: tuple[Target, ...], progress: Progress) -> OutcomeTable:
        """The table of every count. It is kept, as moving a threshold does not change it."""
        found = self._tables.get((sizes, targets))
        if found is None:
            counts = self.sampling.counts(sizes[0]), self.sampling.counts(sizes[1])
            found = self.outcomes(counts, sizes, targets, progress)
            if len(self._tables) * found.log_chance.size > _KEPT_CELLS:
                self._tables.clear()
            self._tables[sizes, targets] = found
        return found

    def outcomes(
        self,
        counts: tuple[Array, Array],
        sizes: Sizes,
        targets: tuple[Target, ...] = (),
        progress: Progress = unwatched,
    ) -> OutcomeTable:
        """The table of these counts alone."""
        if self.control is None:
            return one_arm(self.sampling, self.belief, counts[0], sizes[0], targets)
        arms = TwoArmTables(self.sampling, self.control, counts, sizes, targets, self.midway)
        if self.link == "treatment":
            return arms.independent(self.belief)
        if not (self.control.proper or sizes[1]) or not (self.belief.proper or sizes[0]):
            nothing = np.full((len(counts[0]), len(counts[1])), np.nan)
            return OutcomeTable(np.full(nothing.shape, np.inf), dict.fromkeys(targets, nothing))
        return arms.linked(self.link, self.belief, progress)

    def truth_at(self, target: Target, control: float) -> float:
        scale = self.sampling.scale
        contour = contour_of(target.quantity, scale) if self.control else None
        if not isinstance(contour, Link):
            return target.value
        with np.errstate(all="ignore"):
            z = contour.treatment(scale.to_z(control), contour.scale.to_z(target.value))
        return float(f"{scale.to_x(z):.12g}")

    def shifted(self, truth: float, sizes: Sizes, errors: float) -> float:
        return self.sampling.shifted(truth, errors * sum(1 / n for n in sizes if n) ** 0.5)

    def typical_posterior(self, quantity: str, sizes: Sizes, truth: Truth) -> Distribution | None:
        treated, controls = (
            self.sampling.likelihood(round(value * size), size) if size else None
            for value, size in zip(truth, sizes, strict=True)
        )
        if self.control is None:
            assert treated is not None
            updated = update(self.belief, treated)
            return updated.distribution if np.isfinite(updated.log_evidence) else None
        scale = self.sampling.scale
        beliefs = self.control, self.link, self.belief
        return compare_groups(*beliefs, controls, treated, scale, self.midway).distribution(
            quantity
        )


def _listing_enough(model: CountModel, rules: Rules, highest_rate: float) -> CountModel:
    """The model, listing as many events as these rules need at true rates up to the highest."""
    final = rules.stages[-1]
    limit, expected = _MOST_EVENTS_IN_TWO if final[1] else _MOST_EVENTS, highest_rate * max(final)
    most = expected + 7 * expected**0.5 + 12
    if final[1] and most <= limit:
        # A prediction from an early look spreads more widely than the final count does.
        early = min(sum(rules.stages[0]) / sum(final), 0.25)
        most = min(expected + 7 * (expected / early) ** 0.5 + 12 / early, limit)
    elif most <= limit:
        # All unlisted counts must share the verdict of the last one that is listed.
        tried = np.append(np.geomspace(most, limit, 8).round(), 10 * limit)
        found = model.outcomes((tried, np.zeros(1)), final, rules.final_targets).posterior
        met = np.array([found[target][:, 0] > bar for target, bar in rules.success])
        most = tried[(met == met[:, -1:]).all(axis=0).argmax()]
    if most > limit:
        raise NoAnswer(
            f"This plan could see more than {limit:,} events in a group, which is the most that "
            "BayesDesk lists. Plan it as a published result, by its number of events.",
            "plan",
            "n",
        )
    return replace(model, sampling=PoissonSampling(int(most)))
