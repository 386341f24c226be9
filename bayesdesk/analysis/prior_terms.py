"""Priors that say more than their beliefs do, such as a curve of which a belief is the power."""

from bayesdesk.analysis.beliefs.sentences import Sentence
from bayesdesk.analysis.posterior import Beliefs
from bayesdesk.figures.figure import Figure
from bayesdesk.project.values import Prior, Terms


class OwnPriors:
    """The capability of storing a subclass of `Prior`, whose further fields are its `terms`."""

    def with_terms(self, beliefs: Beliefs, prior: Prior) -> Beliefs:
        """What `Kind.update` is given for this prior."""
        return beliefs

    def terms_in_words(self, terms: Terms) -> dict[str, str]:
        """By a label for each. They may be from before an amendment."""
        return {}

    def prior_sentence(self, index: int) -> Sentence | None:
        """In place of that of a belief. Each field's place is ("priors", index, a key of its
        `values`), and what is typed there goes to `Kind.with_field`."""
        return None

    def prior_figure(self, prior: Prior, index: int) -> Figure | None:
        """In place of those of its beliefs, and in the ink of the place `index`."""
        return None
