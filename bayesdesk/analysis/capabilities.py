"""Optional capabilities of a kind's model and table. Ask for one with `Kind.capability`."""

from typing import Any

from bayesdesk.analysis.posterior import Posterior
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.blocks.fields import Field, QuickAdd
from bayesdesk.errors import Place
from bayesdesk.project import paths
from bayesdesk.project.values import Analysis, Prior, Row
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.numerics.arrays import Array


class Predicts:
    """A posterior predictive distribution, of the observation in `analysis.future`."""

    def future_fields(self) -> list[Field]:
        """What describes the observation to predict. Without any, there is no prediction."""
        return []

    def future_quantity(self) -> Quantity:
        raise NotImplementedError

    def predicted_around(self) -> tuple[str, str] | None:
        """The quantity that a measurement scatters around, and a label that tells them apart."""
        return None

    def predict(self, posterior: Posterior) -> Distribution | None:
        """The distribution of `analysis.future`, which is not None."""
        raise NotImplementedError


class EditsRows:
    """A table whose cells depend on each other, or on the options."""

    def cell(self, row: Any, place: Place) -> Any:
        """What the table shows for a cell that is empty, if the rest of the row implies it."""
        return None

    def with_cell(self, row: Any, place: Place, value: Any) -> Row:
        return paths.put(row, place, value)

    def quick_adds(self) -> list[QuickAdd]:
        return []

    def with_rows_changed(self, changed: Any) -> Analysis:
        """`changed` is this analysis with other rows. A default may have to follow them."""
        return changed

    def with_questions_moved(self, changed: Any) -> Analysis:
        """Likewise, before it is checked: a threshold on one row must follow that row."""
        return changed

    def row_rules(self) -> object:
        """All that `check_row` depends on, if that is less than all the options."""
        return None


class OffersModels:
    """A choice between models, which a prior makes by what it has beliefs about."""

    model_beliefs: frozenset[str] = frozenset()  # a prior chooses a model by having these or not

    def belief_set_title(self, names: tuple[str, ...], usual: str) -> str:
        return usual

    def special_priors(self, base: Prior) -> list[Prior]:
        """Further ready-made priors, which do say something. Each is a variation on `base`."""
        return []

    def with_model_fixed(self) -> Analysis | None:
        """For a lock: the analysis with any choice of model that the data have made now stated."""
        return None


class ExactData:
    """Likelihoods in closed form, which make a prior's worth and its conflict exact."""

    shows_arithmetic = False  # it has `component_log_likelihoods`

    def direct_data(self, quantity: str, start: int, stop: int) -> Likelihood | None:
        """The exact likelihood of these rows, where it is one of this quantity alone."""
        return None

    def is_one_sided(self, quantity: str, start: int, stop: int) -> bool:
        """Whether these rows set no limit on one side. `data_alone` then owes something to a prior:
        it serves to place a map or a check, and is never shown as the data alone."""
        return False

    def component_log_likelihoods(self, before: Posterior, start: int, stop: int) -> Array:
        """The log probability of these rows under each component of a mixture."""
        raise NotImplementedError


class Previews:
    """A quick approximation to follow a drag with, such as by reweighting earlier draws.

    Nothing that is computed during the drag outlasts it, so no answer depends on how she got there.
    """

    is_preview = False  # `Result` sets it while she drags; `update` may then approximate
