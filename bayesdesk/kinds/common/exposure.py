"""What the kinds that count events over time at risk have in common."""

from functools import partial
from typing import Any

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.capabilities import EditsRows, OffersModels
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import require_counts, require_size
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.series import Charted
from bayesdesk.analysis.tallied import A
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.blocks.page import Assumption
from bayesdesk.errors import InputError, Place, within
from bayesdesk.kinds.common import binomial, dispersion
from bayesdesk.language.grammar import singular
from bayesdesk.language.units import PLAIN, Unit, capitalised, count
from bayesdesk.lazy import lazy
from bayesdesk.priors.conflict import OwnChecks
from bayesdesk.project import paths
from bayesdesk.project.values import Belief, Prior, Row
from bayesdesk.stats.distributions.distribution import Distribution, point
from bayesdesk.stats.distributions.prediction import predict_events
from bayesdesk.stats.models.negative_binomial import (
    Cells,
    CountSample,
    NegativeBinomial,
    likeliest_rate,
    negative_binomial,
    predict_clustered,
)
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import POSITIVE
from bayesdesk.stats.priors.effective_sample_size import PoissonEss

JEFFREYS = Belief(family="gamma", shape=0.5, rate=0)
FLAT_REASON = "Every rate, however high, is taken as equally likely."

_YARDSTICK = PoissonEss()
# Fewer totals than this in each group are taken as Poisson's, if a test's p-value is above that.
_FEW_TOTALS, _NO_SIGN = 8, 0.2


class Exposure:
    """The user's unit of time at risk, and how many of them a rate is quoted per."""

    def __init__(self, analysis: Any) -> None:
        self.analysis, self.per = analysis, analysis.per
        self.noun: str = analysis.exposure_unit or "patient-years"

    @property
    def unit(self) -> Unit:
        amount = PLAIN.number(self.per) if self.per < 1000 else count(self.per)
        if self.per == 1:
            return Unit(1, f" per {singular(self.noun)}", ends=(0,), brief="per 1")
        return Unit(self.per, f" per {amount} {self.noun}", ends=(0,), brief=f"/{amount}")

    def rate(self, phrase: str, **more: Any) -> Quantity:
        families = ("gamma", "log_normal", "half_normal", "uniform", "log_uniform", "point")
        return Quantity(
            phrase, POSITIVE, self.unit,
            families=families, vague=JEFFREYS, yardstick=_YARDSTICK, counted_in=self.noun, **more,
        )  # fmt: skip

    def fields(self) -> list[Field]:
        per = "Rates are typed and shown per this much exposure."
        unit = "What exposure is measured in, such as catheter-days."
        return [
            Field(("per",), "Rates are per", "count", per),
            Field(("exposure_unit",), "", "text", unit, placeholder="patient-years", beside=True),
        ]

    def columns(self, place: Place = (), group: str = "") -> list[Column]:
        exposure = ("time", "days", "years", "person-years", "patient-years", self.noun.lower())
        return [
            Column(
                (*place, "events"), "Events", "count", "How many events there were in this row.",
                group=group, adds_up=True, required=True,
                headers=binomial.EVENT_HEADERS, says="{} events in",
            ),
            Column(
                (*place, "exposure"), "Exposure", "number", f"{capitalised(self.noun)} at risk.",
                group=group, adds_up=True, required=True, headers=exposure,
                says=f"{{}} {self.noun}",
            ),
            *(
                Column(
                    (*place, key), label, "numbers", help, optional=True, group=group, shown=False
                )
                for key, label, help in (
                    ("patient_events", "Each patient's events", "They add up to the row's."),
                    ("patient_exposures", "Each patient's exposure", "In the same order."),
                )
            ),
        ]  # fmt: skip

    def check_options(self) -> None:
        require_size(self.per, "per", "This")
        if self.analysis.future is not None:
            with within("future"):
                require_size(self.analysis.future.exposure, "exposure", "The exposure")

    def in_words(self, exposure: float, events: float, with_unit: bool = True) -> str:
        if not exposure:
            return "no exposure yet"
        noun, rate = "event" if events == 1 else "events", events / exposure
        shown = self.unit.exact(rate, 3) if with_unit else self.unit.number(rate, 3)
        amount = count(exposure) if exposure >= 1000 else PLAIN.number(exposure)
        return f"{count(events)} {noun} in {amount} {self.noun} ({shown})"

    def future_field(self) -> Field:
        help = "How much more exposure to predict the number of events for."
        unit = Unit(suffix=f" {self.noun}")
        return Field(("future", "exposure"), "Next", "number", help, unit, optional=True)

    def future_count(self, where: str = "") -> Quantity:
        future = self.analysis.future
        amount = f" {PLAIN.number(future.exposure)}" if future else ""
        return Quantity(
            f"the number of events in the next{amount} {self.noun}{where}", POSITIVE, PLAIN
        )


class ExposureKind(Kind[A], EditsRows, OffersModels, OwnWording, OwnChecks, Charted):
    model_beliefs = frozenset({"dispersion"})
    # For each group, by its key in a row: where its exposure, events and listed patients are among
    # the tallies. A kind with one group has the key "".
    group_columns: dict[str, list[int]]

    @lazy
    def _exposure(self) -> Exposure:
        return Exposure(self.analysis)

    @property
    def size_label(self) -> str:  # type: ignore[override]
        return capitalised(self._exposure.noun)

    def check_options(self) -> None:
        self._exposure.check_options()

    def with_cell(self, row: Any, place: Place, value: Any) -> Row:
        """A total that she corrects is no longer the sum of the patients who were imported."""
        if place[-1] in ("events", "exposure") and value != paths.get(row, place):
            for key in ("patient_events", "patient_exposures"):
                row = paths.put(row, (*place[:-1], key), None)
        return paths.put(row, place, value)

    def chart_columns(self) -> dict[str, list[int]]:
        return {group or "rate": columns for group, columns in self.group_columns.items()}

    def units(self, group: str) -> tuple[Array, Array]:
        """The row of each of a group's counts; and its events, exposure and patients."""

        def of_row(index: int) -> Any:
            return paths.get(self.analysis.data[index], (group,) if group else ())

        tallies = self.tallies[:, self.group_columns[group]]
        return self.kept(("units", group), lambda: dispersion.units_of(tallies, of_row))

    def group_counts(self, group: str, start: int, stop: int) -> CountSample:
        rows, units = self.units(group)
        first, last = rows.searchsorted([start, stop]).tolist()
        return self.kept(("counts", group, first, last), lambda: CountSample(units[first:last]))

    def poisson_p_value(self, upto: int) -> float:
        return self.kept(("Poisson's p", upto), partial(self._poisson_p_value, upto))

    def _poisson_p_value(self, upto: int) -> float:
        groups = (self.group_counts(group, 0, upto) for group in self.group_columns)
        return Cells([[(counts, 0.0)] for counts in groups if counts.events]).poisson_p_value(0.0)

    def _lists_patients(self, upto: int) -> bool:
        return any(self.running[upto, columns[2]] for columns in self.group_columns.values())

    def _few_totals_agree(self, upto: int) -> bool:
        """So few cannot measure a dispersion. Its prior would only give the rate tails so heavy
        that no number of events could move a sceptic."""
        counts = (len(self.group_counts(group, 0, upto).units) for group in self.group_columns)
        are_few = max(counts) < _FEW_TOTALS and not self._lists_patients(upto)
        return are_few and self.may_cluster(upto) and self.poisson_p_value(upto) > _NO_SIGN

    def dispersion_belief(self, beliefs: Beliefs, upto: int) -> Distribution | None:
        """None where the counts are taken as Poisson's, which the belief must allow."""
        belief = beliefs.get("dispersion")
        if belief is None or not belief.proper:
            return None
        return None if dispersion.may_be_none(belief) and self._few_totals_agree(upto) else belief

    def is_clustered(self, prior: Prior, upto: int) -> bool:
        if "dispersion" not in prior.beliefs or not self.may_cluster(upto):
            return False
        belief = resolve(prior.beliefs["dispersion"], dispersion.QUANTITY).distribution
        return self.dispersion_belief({"dispersion": belief}, upto) is not None

    def clustered(
        self, group: str, beliefs: Beliefs, start: int, stop: int
    ) -> NegativeBinomial | None:
        """None unless the prior allows for clustering, and there are counts that could show it."""
        if (belief := self.dispersion_belief(beliefs, stop)) is None:
            return None
        if not (counts := self.group_counts(group, start, stop)).show_dispersion:
            return None
        return self.kept(("clustered", counts, belief), lambda: negative_binomial(counts, belief))

    def may_cluster(self, upto: int) -> bool:
        return any(self.group_counts(each, 0, upto).show_dispersion for each in self.group_columns)

    def nuisances(self, quantity: str) -> tuple[str, ...]:
        return ("dispersion",) if self.may_cluster(len(self.analysis.data)) else ()

    def dispersions(self, beliefs: Beliefs, upto: int) -> dict[str, Distribution]:
        """By group. One whose counts cannot show it is left out, unless they all are."""
        each = {group: self.clustered(group, beliefs, 0, upto) for group in self.group_columns}
        found = {group: x.dispersion.estimate.distribution for group, x in each.items() if x}
        return found or {"none": beliefs.get("dispersion") or point(POSITIVE, 0)}

    def predict_group(self, posterior: Posterior, name: str, group: str) -> Distribution | None:
        """The events in the future exposure, of patients or rows like those so far."""
        assert isinstance(posterior, dispersion.WithDispersion)
        rate, exposure = posterior.distribution(name), self.analysis.future.exposure
        if rate is None or group not in posterior.groups:
            return rate and predict_events(rate, exposure)
        _, so_far, patients = self.units(group)[1].sum(axis=0)
        patients = max(exposure * patients / so_far, 1)
        return predict_clustered(rate, posterior.groups[group], exposure, patients)

    def likeliest_rate(self, group: str, upto: int) -> tuple[float, float] | None:
        """The log rate and its SE, if the primary prior allows for clustering and there is some."""
        counts = self.group_counts(group, 0, upto)
        wanted = counts.show_dispersion and self.is_clustered(self.analysis.primary_prior, upto)
        return likeliest_rate(counts) if wanted else None

    def shared_by_rows(self, scene: Scene) -> str | None:
        return None if scene.prior.nuisances(scene.name) else super().shared_by_rows(scene)

    def assumptions(self, scene: Scene) -> list[Assumption]:
        found, stop = super().assumptions(scene), scene.stop
        if not self.may_cluster(stop):
            return found
        if "dispersion" in scene.prior.stated and not self.is_clustered(scene.prior.prior, stop):
            return [*found, Assumption("These few totals show no sign that events cluster.")]
        p_value = partial(self.poisson_p_value, stop)
        return [*found, dispersion.assumption(scene, self._lists_patients(stop), p_value)]


def check_events(row: Any) -> None:
    require_counts(events=row.events)
    if row.events and row.exposure == 0:
        raise InputError("There cannot be events without any exposure.", "exposure")
    require_size(row.exposure or None, "exposure", "The exposure")
    dispersion.check_patients(row)
