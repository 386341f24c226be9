"""The counts by level, taken through a prior on the common odds ratio."""

from bayesdesk.analysis.effect import EffectKind, EffectPosterior
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.kinds.ordinal.question import OrdinalQuestion
from bayesdesk.kinds.ordinal.stored import OrdinalAnalysis
from bayesdesk.stats.classical import Classical
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.models.ordinal.classical import classical_odds_ratio
from bayesdesk.stats.models.ordinal.model import OrdinalModel, model_of
from bayesdesk.stats.numerics.arrays import Array

_QUICK_ROWS = 40  # each step is a fit of about 40 ms


class OrdinalPosterior(EffectPosterior):
    def __init__(self, beliefs: Beliefs, model: OrdinalModel) -> None:
        super().__init__("odds_ratio", beliefs, model.likelihood)
        self.model = model

    def expected_shares(self, good: int) -> Array | None:
        """The posterior mean of each arm's share at each level."""
        ratio = self.distribution("odds_ratio")
        return self.model.shares(good).expected(ratio) if ratio else None


class FittedOrdinal(OrdinalQuestion, EffectKind[OrdinalAnalysis]):
    @property
    def history_on_request(self) -> bool:  # type: ignore[override]
        return len(self.analysis.data) > _QUICK_ROWS

    def model(self, start: int, stop: int) -> OrdinalModel:
        return model_of(tuple(self.totals(start, stop)[3:]))

    def effect_likelihood(
        self, effect: str, nuisances: Beliefs, start: int, stop: int
    ) -> Likelihood | None:
        return self.model(start, stop).likelihood if effect == "odds_ratio" else None

    def posterior(self, beliefs: Beliefs, start: int, stop: int) -> OrdinalPosterior:
        return OrdinalPosterior(beliefs, self.model(start, stop))

    def distribution(self, posterior: Posterior, quantity: str) -> Distribution | None:
        assert isinstance(posterior, OrdinalPosterior)
        ratio = posterior.distribution("odds_ratio")
        if quantity == "odds_ratio" or ratio is None:
            return ratio
        shares = posterior.model.shares(self.analysis.good)
        return shares.contrast(
            int(quantity == "superiority"), ratio, self.quantities[quantity].scale
        )

    def classical(self, upto: int) -> dict[str, Classical]:
        found = classical_odds_ratio(self.model(0, upto).estimate, self.analysis.level)
        return {"odds_ratio": found}
