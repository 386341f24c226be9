"""What the user states about several groups: their sort, the measure and the priors."""

import dataclasses
from abc import ABC
from functools import partial
from typing import Any, TypeVar, get_args

from msgspec.structs import replace

from bayesdesk.analysis.capabilities import OffersModels
from bayesdesk.analysis.quantity import Claim, Quantity, claims_about
from bayesdesk.blocks.fields import Field
from bayesdesk.errors import InputError, Place
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.common.exposure import Exposure
from bayesdesk.kinds.common.measurements import HIGHER_IS, UNIT_FIELD
from bayesdesk.kinds.groups.defaults import default_prior
from bayesdesk.kinds.groups.rows import Group, by_factor
from bayesdesk.kinds.groups.stored import (
    MAX_GROUPS,
    SINGLE,
    GroupsAnalysis,
    Measure,
    Sort,
)
from bayesdesk.kinds.groups.table import GroupsTable
from bayesdesk.kinds.meta_analysis.question import spread_in_words
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PER_100, PERCENT, PLAIN, Unit
from bayesdesk.priors.editing import with_belief
from bayesdesk.project.values import Belief, Prior
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT

_SORTS: dict[Sort, str] = {
    "wards": "wards or surgeons",
    "subgroups": "a trial's subgroups",
    "baskets": "a trial's baskets",
    "arms": "three or more arms",
}
_FAMILIES = {
    UNIT: ("logit_normal", "beta", "uniform"),
    POSITIVE: ("log_normal", "gamma"),
    REAL: ("normal", "student_t"),
}
_MOST_LISTED = 12  # groups that are in the list of quantities

T = TypeVar("T")


class GroupsQuestion(GroupsTable, OffersModels, ABC):
    # The quantities

    @property
    def margin_unit(self) -> Unit:
        unit = self.plain.unit
        return PER_100 if self.plain.scale is UNIT else PLAIN if unit.ratio else unit

    def describe_quantities(self) -> dict[str, Quantity]:
        return self.once("quantities", self._quantities)

    def _quantities(self) -> dict[str, Quantity]:
        plain, noun, usual = self.plain, self.noun, self.presets()[0].beliefs
        families = _FAMILIES[plain.scale]
        plain = dataclasses.replace(plain, measure=plain.phrase, families=families)
        each, found = self._of_groups(plain), dict[str, Quantity]()
        if self.sort != "wards" and self.informative:  # their average is not her question
            leading = self._standing_out().quantity
            found[leading] = dataclasses.replace(each[leading], detail=False)
        alone = dataclasses.replace(
            plain, phrase=f"{plain.phrase} in any {noun} that stands apart", short="Alone",
            contrast=None, vague=usual["alone"], detail=True,
        )  # fmt: skip
        if self.sort == "arms":  # it is all that their default prior uses
            found["alone"] = dataclasses.replace(alone, phrase=f"{plain.phrase} in any one arm")
        found["overall"] = dataclasses.replace(
            plain, phrase=f"the overall {plain.phrase.removeprefix('the ')}", short="Overall",
            vague=usual["overall"],
        )  # fmt: skip
        found["tau"] = Quantity(
            f"the spread between {noun}s (tau)",
            POSITIVE,
            dataclasses.replace(plain.unit if plain.scale is REAL else PLAIN, ends=(0,)),
            short="Spread",
            families=("half_normal", "half_cauchy", "log_normal", "point"),
            vague=usual["tau"],
            meaning=partial(spread_in_words, self.plain, nouns=(noun, f"{noun}s")),
        )
        found["alike"] = Quantity(
            f"each {noun}'s chance of being like the rest", UNIT, PERCENT, short="Alike",
            families=("point",), vague=usual["alike"], often_known=True, detail=True,
            meaning=lambda _: f"It sets how much the {noun}s borrow from each other.",
        )  # fmt: skip
        return found | {"alone": alone} | each | found

    def _standing_out(self) -> Group:
        """By the data alone, so that it stays the same under every prior."""
        groups, sign = self.informative, -1 if self.higher_is() == "worse" else 1
        if self.sort == "subgroups":
            groups = by_factor(groups)[self.factor]
            centre = sum(g.estimate / g.se**2 for g in groups) / sum(g.se**-2 for g in groups)
            return max(groups, key=lambda group: abs(group.estimate - centre) / group.se)
        if self.standard is None:
            return max(groups, key=lambda group: sign * group.estimate)
        bar = self.plain.scale.to_z(self.standard)
        return max(groups, key=lambda group: sign * (group.estimate - bar) / group.se)

    def _of_groups(self, plain: Quantity) -> dict[str, Quantity]:
        data, found = self.analysis.data[:MAX_GROUPS], {}
        for number, row in enumerate(data, 1):
            name = shortened(full_name(row.label or f"{self.noun} {number}", row.factor), 40)
            if contrast := plain.contrast:
                low, high = (f"{claim} in {name}" for claim in contrast.claims)
                contrast = dataclasses.replace(contrast, claims=(low, high))
            found[f"group_{number}"] = Quantity(
                f"{plain.phrase} in {name}", plain.scale, plain.unit, plain.higher_is, contrast,
                short=name, measure=plain.measure, detail=len(data) > _MOST_LISTED,
            )  # fmt: skip
        return found

    @property
    def standard(self) -> float | None:
        """What every ward or basket is judged against, if there is such a value."""
        if self.sort in ("arms", "subgroups"):
            return None
        usual = 1.0 if self.analysis.measure == "observed_expected" else None
        return usual if self.analysis.standard is None else self.analysis.standard

    def claims(self, quantity: str, side: int | None = None) -> list[Claim]:
        if self.standard is None or self.thresholds(quantity) or quantity[:6] != "group_":
            return super().claims(quantity, side)
        return claims_about(self.quantities[quantity], (self.standard,), side)

    def null(self, quantity: str) -> float | None:
        return None if quantity == "tau" else super().null(quantity)

    # The priors

    def belief_sets(self) -> list[tuple[str, ...]]:
        return [("overall", "tau", "alike", "alone")]

    def presets(self) -> list[Prior]:
        return [self.once("default", self._default_prior)]

    def _default_prior(self) -> Prior:
        tau = self.studies.presets()[0].beliefs["tau"] if self.sort == "subgroups" else None
        return default_prior(self.analysis, self.sort, self.plain.scale, self.informative, tau)

    def special_priors(self, base: Prior) -> list[Prior]:
        noun = self.noun
        return [
            Prior(name=name, beliefs=base.beliefs | {"alike": alike}, reason=reason)
            for name, value, reason in (
                ("No borrowing", 0.0, f"Each {noun} is judged by its own patients alone."),
                ("Full borrowing", 1.0, f"Every {noun} is taken to be like the rest."),
            )
            if (alike := Belief(family="point", value=value)) != base.beliefs["alike"]
        ]

    def with_rows_changed(self, changed: GroupsAnalysis) -> GroupsAnalysis:
        return type(self)(replace(changed, data=self.analysis.data))._following(changed)

    def with_questions_moved(self, changed: GroupsAnalysis) -> GroupsAnalysis:
        """A group's quantity is named by its row, so what she asked of it must follow that row."""
        old, new = self.analysis.data, changed.data
        by_identity = {id(row): index for index, row in enumerate(new)}
        by_name = {(row.factor, row.label): index for index, row in enumerate(new) if row.label}
        names: dict[str, str] = {}
        for index, row in enumerate(old):
            in_place = index if len(new) == len(old) else None  # it was typed in
            place = by_identity.get(id(row), by_name.get((row.factor, row.label), in_place))
            names[f"group_{index + 1}"] = "" if place is None else f"group_{place + 1}"

        def moved(asked: dict[str, T]) -> dict[str, T]:
            return {to: each for name, each in asked.items() if (to := names.get(name, name))}

        decision, shown = changed.decision, changed.view.quantity
        if decision and not names.get(decision.quantity, True):
            raise InputError("The decision is about this row, so first remove that.", "decision")
        if decision:
            decision = replace(decision, quantity=names.get(decision.quantity, decision.quantity))
        return replace(
            changed,
            thresholds=moved(changed.thresholds),
            margins=moved(changed.margins),
            decision=decision,
            view=replace(changed.view, quantity=names.get(shown, shown)),
        )

    def _following(self, changed: GroupsAnalysis) -> GroupsAnalysis:
        """Each default belief follows the groups, until she touches or locks it."""
        before, after = self.presets()[0], type(self)(changed).presets()[0]

        def followed(prior: Prior) -> Prior:
            untouched = [name for name, b in prior.beliefs.items() if b == before.beliefs[name]]
            if (prior.name, prior.beliefs) == (before.name, before.beliefs):
                return replace(prior, name=after.name, beliefs=after.beliefs, reason=after.reason)
            new = {name: after.beliefs[name] for name in untouched if name != "alike"}
            return replace(prior, beliefs=prior.beliefs | new)

        priors = tuple(prior if prior.lock else followed(prior) for prior in changed.priors)
        return changed if before == after else replace(changed, priors=priors)

    # The question's fields

    def fields(self) -> list[Field]:
        analysis, sort, plain = self.analysis, self.sort, self.plain
        help = "This sets the question, and how much they borrow. Hospitals count as wards."
        names = {name: SINGLE.get(name, name.replace("_", " ")) for name in get_args(Measure)}
        fields = [
            Field(("groups_are",), "They are", "choice", help, choices=(*_SORTS.items(),)),
            Field(
                ("measure",), "Measure", "choice", "What is compared.", choices=(*names.items(),)
            ),
        ]
        if sort == "subgroups":
            others = [
                f for f in self.studies.fields() if f.place[0] not in ("measure", "higher_is")
            ]
            fields += sorted(others, key=lambda field: field.place != ("unit",))
        else:
            fields += [UNIT_FIELD] * (analysis.measure == "mean")
            fields += Exposure(analysis).fields() * (analysis.measure == "rate")
            help = "What is counted or measured."
            fields.append(
                Field(("outcome",), "Outcome", "text", help, placeholder="such as: falls")
            )
        is_measured = plain.scale is REAL and not (self.is_like_studies and self.studies.of_risks)
        fields.append(HIGHER_IS if is_measured else binomial.EVENT_IS)
        if sort == "arms":
            help = "The label of the arm that the others are compared with."
            usual = self.control_among(self.groups).name if self.groups else "the first arm"
            fields.append(Field(("control_name",), "Control", "text", help, placeholder=usual))
            help = "The least by which an arm must beat the control to matter."
            margin = Field(("margin",), "Margin", "number", help, self.margin_unit, optional=True)
            return [*fields, margin]
        if sort == "subgroups":
            factors = tuple((name, name) for name in dict.fromkeys(g.factor for g in self.groups))
            help = "The factor that the answer, the overall effect and the spread are about."
            choices = (("", "the one that differs most"), *(each for each in factors if each[0]))
            factor = Field(("factor",), "Factor", "choice", help, choices=choices)
            return fields + [factor] * (len(factors) > 1)
        label = "Must beat" if sort == "baskets" else "Standard"
        help = f"The value that every {self.noun} is judged against. Without it, the typical one."
        return [*fields, Field(("standard",), label, "number", help, plain.unit, optional=True)]

    @property
    def _units(self) -> object:
        """What decides whether a belief about one measure would mean the same for another."""
        unit = self.plain.unit
        return self.plain.scale, self.sort == "subgroups", unit.ratio, unit is PER_100

    def with_field(self, place: Place, value: Any) -> GroupsAnalysis:
        if place[0] == "priors":  # the slider
            changed = with_belief(self, place, value)
            assert isinstance(changed, GroupsAnalysis)
            return changed
        if place == ("entry",) and value is None:
            return self.analysis
        changed = super().with_field(place, value)
        if place == ("groups_are",) and (value == "subgroups") == (changed.measure in SINGLE):
            measure: Measure = "odds_ratio" if value == "subgroups" else "proportion"
            changed = replace(changed, groups_are=value, measure=measure, entry=None)
        if place in (("event_is",), ("higher_is",)):  # they say the same, for different measures
            other: dict[str, Any] = {"event_is": "unstated", "higher_is": "unstated"}
            changed = replace(changed, **(other | {str(place[0]): value}))
        kind = type(self)(changed := replace(changed, groups_are=type(self)(changed).sort))
        if kind._units == self._units:
            return self._following(changed)
        # Beliefs and thresholds on one scale mean nothing on another.
        cleared = replace(changed, thresholds={}, margins={}, decision=None)
        return type(self)(replace(cleared, standard=None, margin=None)).with_default_prior()


def full_name(label: str, factor: str) -> str:
    """“Yes” means nothing without “Diabetes”."""
    return label if factor.casefold() in label.casefold() else f"{factor}: {label}"
