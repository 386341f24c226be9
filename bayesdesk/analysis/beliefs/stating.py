"""The ways of stating a belief, and moving between them. The prior editor is built on this.

A *part* is a belief that is not a mixture: the whole belief, or one of its components.
"""

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.beliefs.judgements import study_family, study_fields
from bayesdesk.analysis.beliefs.resolving import Resolved, resolve
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.blocks.fields import Field
from bayesdesk.errors import Incomplete, InputError, Place
from bayesdesk.figures.axes import Axis
from bayesdesk.language.units import PLAIN, Unit
from bayesdesk.project.values import Belief, Prior, Quantile, Study, View
from bayesdesk.stats.distributions.fitting import FAMILIES, SIGNED_FIELDS
from bayesdesk.stats.numerics.scales import REAL, UNIT

Statement = dict[str, float | None]

NO_RANGE: Statement = {"certainty": 0.95, "low": None, "high": None}

WAYS = {
    "exact": ("Known", "One exact value, with no uncertainty."),
    "range": ("Range", "How sure you are that it lies between two values."),
    "guess": ("Best guess", "Your best guess, and how much data that opinion is worth."),
    "moments": ("Mean, SD", "The mean and standard deviation of your opinion."),
    "study": ("Earlier study", "An earlier study's result, counted in part (a power prior)."),
    "parameters": ("Parameters", "The distribution's own parameters."),
}

_PARAMETER_HELP = {
    "a": "Acts like the number of earlier patients who had the event.",
    "b": "Acts like the number of earlier patients who did not.",
    "mu": "The mean of the log odds.",
    "median": "The centre, typed as itself and not as its logarithm.",
    "sigma": "The SD, not the variance, of the log odds (logit-normal) or of the log (log-normal).",
    "shape": "Acts like the number of earlier events.",
    "rate": "Acts like the amount of earlier exposure.",
    "df": "Degrees of freedom: fewer give heavier tails.",
    "location": "The centre.",
    "scale": "The typical size or spread.",
    "mean": "The centre.",
    "sd": "The standard deviation, not the variance.",
    "value": "The one value that this allows. No data can move it.",
}
_VERY_WIDE = 2  # the SD of a log ratio, at which 95% runs from 1/50 to 50
_LABELS = {"mean": "Mean", "sd": "SD", "value": "Exactly", "median": "Median", "sigma": "SD of log"}
# Where a field means something else in one family: its label and help.
_IN_FAMILY = {
    ("logit_normal", "sigma"): ("SD of log odds", _PARAMETER_HELP["sigma"]),
    ("log_student_t", "sigma"): ("Scale of log", "The spread of the log, as a t's scale."),
    ("inverse_gamma", "shape"): ("shape", "A smaller one gives a heavier upper tail."),
}
_OF_LOGS = ("log_normal", "log_student_t")  # a ratio is never typed as its logarithm
_IN_PARAMETER_UNITS = ("median", "location", "scale", "mean", "sd", "value")


def is_very_wide(belief: Belief, parameter: Quantity) -> bool:
    """Whether it gives a ratio a range so wide that its ends would mean nothing to a reader."""
    on_log = belief.sd if parameter.unit.link and belief.family == "normal" else None
    spread = belief.sigma if belief.family == "log_normal" else on_log
    return parameter.unit.shows_ratio and (spread or 0) >= _VERY_WIDE


def parts(belief: Belief, place: Place = ()) -> Iterator[tuple[Place, Belief]]:
    """Every part, with its place in the belief."""
    if not belief.components:
        yield place, belief
    for index, component in enumerate(belief.components or ()):
        yield from parts(component, (*place, "components", index))


@dataclass(frozen=True)
class Part:
    """The part of a prior that is being edited."""

    name: str  # of the parameter
    parameter: Quantity
    place: Place  # within the analysis
    belief: Belief

    @classmethod
    def in_view(
        cls, priors: tuple[Prior, ...], quantities: dict[str, Quantity], view: View
    ) -> "Part":
        index = view.prior_among(priors)
        beliefs = priors[index].beliefs
        # Unless she has chosen, the belief that the plot shows, or else the one that matters most.
        name = next(
            each for each in (view.parameter, view.quantity, *quantities) if each in beliefs
        )
        found = list(parts(beliefs[name]))
        place, belief = found[min(max(view.part, 0), len(found) - 1)]
        return cls(name, quantities[name], ("priors", index, "beliefs", name, *place), belief)

    @property
    def whole_place(self) -> Place:
        return self.place[:4]

    @property
    def _study_family(self) -> str:
        return self.belief.family if self.belief.study else study_family(self.parameter)

    def _uncut(self) -> Resolved:
        """Statements describe the curve before any limits cut it, except for a flat one."""
        bare = replace(self.belief, weight=None)
        if bare.family in FAMILIES:
            bare = replace(bare, lower=None, upper=None)
        return resolve(bare, _unbounded(self.parameter, bare.family))

    # Reading

    def ways(self) -> list[str]:
        family, parameter = self.belief.family, self.parameter
        if family in FAMILIES and len(FAMILIES[family].fields) == 1:
            return ["parameters"]
        if self.belief.study is not None:
            return ["study", "range", "moments"]
        if family == "log_student_t":  # it has no mean or SD
            return ["range", "parameters"]
        if parameter.unit.link:  # a mean and SD would be those of a logarithm
            return (
                ["exact", "range"]
                if family == "point"
                else ["range", "parameters"][: 1 + (family in FAMILIES)]
            )
        ways = ["exact"] if family == "point" or parameter.often_known else []
        ways += ["range", *(["guess"] if parameter.yardstick else [])]
        if family != "point" and (len(ways) < 3 or self.belief.sd is not None):
            ways.append("moments")
        return [*ways, "parameters"] if family in FAMILIES and family != "normal" else ways

    def stated_way(self) -> str:
        belief, ways = self.belief, self.ways()
        if belief.family not in FAMILIES or belief.study is not None:
            way = ways[0]
        elif self.parameter.unit.link:
            way = "range"
        elif belief.worth is not None:
            way = "guess"
        else:  # parameters are one click deeper
            way = "moments" if belief.mean is not None else "range"
        return way if way in ways else ways[-1]

    def fields(self, way: str) -> list[Field]:
        unit, phrase = self.parameter.unit, self.parameter.phrase
        if way == "range":
            sure = "The probability that you give to the range. The rest is split equally outside."
            low, high = (
                f"The {end}er end of your range: you would be surprised if {phrase} were {end}er."
                for end in ("low", "high")
            )
            return [
                Field(("certainty",), "I am", "number", sure, Unit(100, "% sure")),
                Field(("low",), "it is from", "number", low, unit),
                Field(("high",), "up to", "number", high, unit),
            ]
        if way == "study":
            return study_fields(self.parameter, self._study_family)
        if way == "guess":
            worth = "Your opinion will weigh as much as this much data would."
            counted = Unit(suffix=f" {self.parameter.counted_in}")
            return [
                Field(("mean",), "Best guess", "number", "The mean of your opinion.", unit),
                Field(("worth",), "Worth", "number", worth, counted),
            ]
        names = {"moments": ("mean", "sd"), "exact": ("value",)}.get(way) or _own_fields(
            self.belief
        )
        return [self._own_field(name) for name in names]

    def _own_field(self, name: str) -> Field:
        usual, unit = (_LABELS.get(name, name), _PARAMETER_HELP[name]), self.parameter.unit
        label, help = _IN_FAMILY.get((self.belief.family, name), usual)
        if unit.link and name in ("mean", "location"):
            label = "Median"
        if unit.link and name in ("sd", "scale"):
            label, unit = f"{label} of {unit.stored_as}", unit.of_spread
        unit = unit if name in _IN_PARAMETER_UNITS else PLAIN
        return Field((name,), label, "number", help, unit)

    def statement(self, way: str) -> Statement:
        """The part in this way's terms: what she typed, or else what that implies."""
        belief, uncut = self.belief, self._uncut()
        if way == "exact":
            return {"value": belief.value}
        if way == "study":
            keys = [str(field.place[0]) for field in self.fields(way)[:-1]]
            return {key: getattr(belief.study, key, None) for key in keys} | {
                "power": _first(belief.power, 1 if belief.study else 0.5)
            }
        if way == "parameters":
            fields = FAMILIES[belief.family].fields
            found: Statement = {
                k: _first(getattr(belief, k), _tidy(uncut.fitted[k])) for k in fields
            }
            found["median"] = _tidy(math.exp(uncut.fitted.get("mu", 0)), 6)
            return {key: found[key] for key in _own_fields(belief)}
        if belief.family == "point":  # a first suggestion for a spread around it
            low, high = self.span()
            if way == "range":
                return {"certainty": 0.95, "low": low, "high": high}
            return {"mean": belief.value, "sd" if way == "moments" else "worth": None}
        if way == "range":
            typed = sorted((q.p, q.value) for q in belief.quantiles or ())
            if len(typed) == 2 and math.isclose(typed[0][0] + typed[1][0], 1):
                certainty = round(1 - 2 * typed[0][0], 12)
                return {"certainty": certainty, "low": typed[0][1], "high": typed[1][1]}
            if not uncut.distribution.proper:
                return dict(NO_RANGE)
            low, high = uncut.distribution.quantile(np.array([0.025, 0.975])).tolist()
            return {"certainty": 0.95, "low": self._near(low, high), "high": self._near(high, low)}
        mean, sd = uncut.distribution.moments() if uncut.distribution.proper else (None, None)
        if mean is None or sd is None:
            return {"mean": None, "sd" if way == "moments" else "worth": None}
        shown_mean = _first(belief.mean, self._near(mean, mean + 4 * sd))
        if way == "moments":
            return {"mean": shown_mean, "sd": _first(belief.sd, _tidy(sd, 3))}
        assert self.parameter.yardstick
        worth = _tidy(self.parameter.yardstick.worth(mean, sd), 3)
        return {"mean": shown_mean, "worth": _first(belief.worth, worth)}

    def _near(self, value: float, other: float) -> float:
        """`value` with only the digits that matter beside `other` and the ends of the range."""
        scale = self.parameter.scale
        room = min(abs(value - other) / 2, value - scale.lower, scale.upper - value)
        if (link := self.parameter.unit.link) and room > 0 and abs(value) < 25:
            error = min(room / 100, 0.01) * math.exp(link.log_slope(value))
            shown = round(float(link.to_x(value)), -math.floor(math.log10(error or 1e-300)))
            return float(link.to_z(shown)) if link.lower < shown < link.upper else value
        return round(value, 2 - math.floor(math.log10(room))) if 0 < room < math.inf else value

    def slider_axis(self, key: str) -> Axis:
        """A sensible travel for the slider of one field."""
        scale = self.parameter.scale
        if key == "certainty":
            return Axis("", 0.5, 0.99)
        if key == "power":
            return Axis("", 0, 1)
        if key == "mu":
            return Axis("", -6, 6)
        if key not in SIGNED_FIELDS and key not in (
            "low",
            "high",
            "value",
            "median",
            "sd",
            "scale",
        ):
            return Axis(
                "", *{"worth": (1, 1000), "sigma": (0.02, 5)}.get(key, (0.1, 1000)), log=True
            )
        low, high = self.span()
        if key in ("sd", "scale"):
            return Axis("", (high - low) / 100, (high - low) * 1.2, log=True)
        if self.parameter.unit.ratio:
            return Axis("", max(min(low / 2, 0.1), 1e-6), min(max(high * 2, 10), 1e6), log=True)
        if scale is UNIT and high - low > 0.05:
            return Axis("", 0, 1)
        width = high - low
        if link := self.parameter.unit.link:
            return Axis("", low - width / 2, high + width / 2, link=link)
        return Axis("", max(low - 1.5 * width, scale.lower), min(high + 1.5 * width, scale.upper))

    def span(self) -> tuple[float, float]:
        """A range that stands for this part, even if it is one value or flat."""
        if self.belief.family != "point":
            stated = self.statement("range")
            low, high = stated["low"], stated["high"]
            if low is not None and high is not None and low < high:
                return low, high
        scale, value = self.parameter.scale, self.belief.value
        if value is None or not scale.lower < value < scale.upper:
            value = float(scale.to_x(0.0))
        reach = max(abs(value) / 2, 1.0) if scale is REAL else 0.8 if scale.lower >= 0 else 0.3
        low, high = scale.to_x(scale.to_z(value) + np.array([-reach, reach])).tolist()
        return self._near(low, high), self._near(high, low)

    # Changing: each gives the new part

    def restate(self, way: str, values: Statement, family: str | None = None) -> Belief:
        for field in self.fields(way):
            if values[str(field.place[0])] is None:
                raise Incomplete("Now fill in the other value.", *field.place)
        if way == "exact":
            return replace(self._blank("point"), **values)
        if way == "study":
            study = Study(**{key: value for key, value in values.items() if key != "power"})
            return replace(self._blank(self._study_family), study=study, power=values["power"])
        if (median := values.get("median")) is not None:
            if median <= 0:
                raise InputError("The median must be more than 0.", "median")
            values = {k: v for k, v in values.items() if k != "median"} | {"mu": math.log(median)}
        family = family or self.belief.family
        if way != "parameters" and family not in FAMILIES:
            family = self.parameter.families[0]
        blank = self._blank(family)
        if way != "parameters" and family in ("student_t", "log_student_t"):
            blank = replace(blank, df=max(self.belief.df or 4, 3 if way != "range" else 0))
        if way != "range":
            return replace(blank, **values)
        certainty, low, high = (values[key] or 0.0 for key in ("certainty", "low", "high"))
        if not 0.01 <= certainty <= 0.999999:
            raise InputError(
                "Choose a certainty from 1% to 99.9999%. To rule values out, set limits.",
                "certainty",
            )
        tail = round((1 - certainty) / 2, 12)
        return replace(blank, quantiles=(Quantile(tail, low), Quantile(round(1 - tail, 12), high)))

    def _blank(self, family: str) -> Belief:
        old = self.belief
        if family == "point":
            return Belief(family=family, name=old.name, weight=old.weight)
        return Belief(
            family=family, name=old.name, weight=old.weight, lower=old.lower, upper=old.upper
        )

    def as_family(self, family: str) -> Belief:
        """Another shape that says as nearly as it can the same."""
        low, high = self.span()
        scale = self.parameter.scale
        middle = self._near(float(scale.to_x(scale.to_z(np.array([low, high])).mean())), high)
        if family == "point":
            return replace(self._blank(family), value=middle)
        if family not in FAMILIES:
            return self._blank(family)
        if len(FAMILIES[family].fields) == 1:
            return replace(self._blank(family), scale=_tidy(abs(high) / 2, 2))
        way = self.stated_way()
        if way in ("guess", "moments") and family != "log_student_t":
            return self.restate(way, self.statement(way), family)
        certainty = 0.95 if self.belief.family == "point" else self.statement("range")["certainty"]
        return self.restate("range", {"certainty": certainty, "low": low, "high": high}, family)

    def beside(self, exact: bool) -> Belief:
        """A new part to start from, a little above this one."""
        low, high = self.span()
        scale = self.parameter.scale
        z_low, z_high = scale.to_z(np.array([low, high]))
        shift = min((z_high - z_low) / 2, np.inf if scale is REAL else 1.0)
        ends = scale.to_x((z_low + z_high) / 2 + shift * np.array([0.0, 1.0, 2.0])).tolist()
        low, middle, high = (_tidy(end, 2) for end in ends)
        if not scale.lower < low < middle < high < scale.upper:
            low, middle, high = ends
        if exact:
            return Belief(family="point", value=middle)
        stated: Statement = {"certainty": 0.95, "low": low, "high": high}
        return self.restate("range", stated, self.parameter.families[0])

    # Dragging on the plot

    def grips(self) -> dict[str, float]:
        if self.belief.value is not None:
            return {"value": self.belief.value}
        if "range" not in self.ways() or not self._uncut().distribution.proper:
            return {}
        low, high = self.span()
        middle = self._uncut().distribution.quantile(np.array([0.5]))[0]
        return {"low": low, "middle": float(middle), "high": high}

    def dragged(self, grip: str, x: float) -> Belief:
        if grip == "value":
            return replace(self.belief, value=x)
        values = self.statement("range")
        if grip != "middle":
            return self.restate("range", values | {grip: x})
        # Slide on the working scale, so that the range can never leave what is possible.
        scale, grips = self.parameter.scale, self.grips()
        shift = scale.to_z(x) - scale.to_z(grips["middle"])
        low, high = (float(scale.to_x(scale.to_z(grips[end]) + shift)) for end in ("low", "high"))
        return self.restate(
            "range", values | {"low": self._near(low, high), "high": self._near(high, low)}
        )


def _own_fields(belief: Belief) -> tuple[str, ...]:
    renamed = {"mu": "median"} if belief.family in _OF_LOGS else {}
    return tuple(renamed.get(name, name) for name in FAMILIES[belief.family].fields)


def _unbounded(parameter: Quantity, family: str) -> Quantity:
    """The parameter without its own range, where that range would cut this family."""
    if family not in FAMILIES or parameter.scale.covers(FAMILIES[family].scale):
        return parameter
    return dataclasses.replace(parameter, scale=FAMILIES[family].scale)


def _first(typed: float | None, implied: float) -> float:
    return implied if typed is None else typed


def _tidy(value: float, digits: int = 4) -> float:
    return float(f"{value:.{digits}g}")
