"""The pages of operating characteristics: over the true value, and as the control drifts."""

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page, Table
from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.figure import Curve, Figure, Label, Role, Rule
from bayesdesk.language.units import PERCENT, PLAIN, capitalised
from bayesdesk.planning.pages import words
from bayesdesk.planning.planned import Planned
from bayesdesk.project.plan import Arms, StopRule
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.sequential.design import OperatingCharacteristics

_POINTS = 49  # true values along a curve
_MOST_MARKS = 4  # of her true values, on a figure
_QUICK_CELLS = 50_000  # a rule that she did not ask for is tried only if that costs little


def chance_axis(label: str, top: float = 1) -> Axis:
    """An axis of probability, with room above for labels."""
    axis = number_axis(label, 0, top, PERCENT, (0, 1), ticks=5)
    return Axis(axis.label, -0.02 * axis.high, 1.2 * axis.high, axis.ticks)


def _truth_axis(planned: Planned, label: str, span: tuple[float, float]) -> Axis:
    truth = planned.trial.truth
    return number_axis(label, *span, truth.unit, (truth.scale.lower, truth.scale.upper), ticks=7)


def _listed(planned: Planned, x: Array, highest: float) -> Array:
    """These true values, held within the rates for which enough Poisson counts are listed."""
    return np.minimum(x, highest) if planned.trial.likelihood == "poisson" else x


def _along(planned: Planned, axis: Axis) -> Array:
    x = axis.value(np.linspace(0, 1, _POINTS))
    return np.unique(_listed(planned, x, planned.highest))


class _Curves:
    """The operating characteristics along an axis of true values."""

    def __init__(self, scene: Scene, planned: Planned) -> None:
        self.planned, truth = planned, planned.trial.truth
        self.axis = scene.held or _truth_axis(
            planned, f"True value: {truth.label[0].lower()}{truth.label[1:]}", planned.span
        )
        self.x = _along(planned, self.axis)
        self.found: OperatingCharacteristics = planned.operating(self.x.tolist(), scene.progress)

    def _marks(self) -> tuple[Rule, ...]:
        """Lines to drag, at the null and her true values. With two arms, the null is fixed."""
        planned, unit = self.planned, self.planned.trial.truth.unit
        grip = "" if planned.trial.arms else f"plan/success/0/{planned.plan.success[0].side}"
        marks = [Rule(planned.null, "Null", grip=grip)]
        for index, truth in list(enumerate(planned.plan.truths))[-_MOST_MARKS:]:
            if not isinstance(truth, Arms) and truth != planned.null:
                name = "Hoped for" if truth == planned.hoped else unit.number(truth) + unit.symbol
                marks.append(Rule(truth, name, grip=f"plan/truths/{index}"))
        return tuple(marks)

    def _label(self, role: Role, text: str, y: Array, at_right: bool) -> Label:
        """A label at one end of the curve: under it if it is high there, and else over it."""
        end = -1 if at_right else 0
        height = y[end] - 0.17 * (y[end] > 0.5)
        return Label(role, text, self.x[end], height, "left" if at_right else "right")

    def chances(self, with_stops: bool) -> Figure:
        x, found = self.x, self.found
        curves, labels = (
            [Curve("posterior", x, found.success)],
            [self._label("posterior", "Success", found.success, self.planned.rises)],
        )
        if with_stops and found.early_stop.max() > 0:
            curves.append(Curve("neutral", x, found.early_stop))
            labels.append(
                self._label("neutral", "Stops early", found.early_stop, not self.planned.rises)
            )

        def read_out(at: float) -> str:
            i = int(np.abs(x - at).argmin())
            where = self.planned.trial.truth.unit.exact(x[i], 3)
            return f"At {where}: success {words.rate(found.success[i])}"

        return Figure(
            "The chance of success"
            + " and of stopping early" * (len(curves) > 1)
            + ", over the true value",
            self.axis,
            chance_axis("Chance"),
            curves=tuple(curves),
            labels=tuple(labels),
            rules=self._marks(),
            read_out=read_out,
        )

    def expected_size(self) -> Figure:
        trial = self.planned.trial
        axis = number_axis(
            f"Expected {trial.noun}", 0, sum(self.planned.plan.sizes), PLAIN, ticks=5
        )
        return Figure(
            "The expected size of the trial, over the true value",
            self.axis,
            Axis(axis.label, -0.02 * axis.high, 1.2 * axis.high, axis.ticks),
            curves=(Curve("posterior", self.x, self.found.expected_n),),
            rules=self._marks(),
        )


def rates_in_words(scene: Scene, planned: Planned) -> str:
    hoped = planned.hoped
    found = planned.operating(
        [planned.null, planned.null if hoped is None else hoped], scene.progress
    )
    text = f"The false-positive rate is {words.rate(found.success[0])}"
    if hoped is None:
        return f"{text}."
    power = words.rate(found.success[1])
    return f"{text}, and the power {words.at_hoped(planned)} is {power}."


def success_page(scene: Scene, planned: Planned) -> Page:
    figure = _Curves(scene, planned).chances(with_stops=False)
    if not planned.design.can_succeed():
        return Page(figure, words.never_succeeds(planned), warns=True)
    [end, *others], needs = planned.design.boundaries()[-1], ""
    if not others:
        result = words.ranges_in_words(planned, end.success, end.possible) or "out of reach"
        sd = f", with {words.sds_in_words(planned)}" if planned.with_unknown_sds else ""
        if mean := words.control_mean_in_words(planned):
            sd += f" and {mean}"
        needs = f"At the end, {planned.trial.result.phrase} must be {result}{sd}. "
        if end.success == (end.possible,):
            return Page(figure, "This plan cannot fail: the prior alone decides it.", warns=True)
    caution = words.direction_caution(planned)
    text = f"{caution} {needs}{rates_in_words(scene, planned)}".strip()
    hint = "Null is the true value at which success would be false. Drag Hoped for to try another."
    if planned.trial.arms and not scene.kind.quantities[planned.trial.quantities[0]].higher_is:
        hint = f"Success here is a {'higher' if planned.rises else 'lower'} result. {hint}"
    if looks := len(planned.plan.looks):
        hint = f"The plan has {looks:,} interim look{'s' * (looks > 1)}: see Stopping. {hint}"
    return Page(figure, text, hint=hint, warns=bool(caution))


def _other_ways(scene: Scene, planned: Planned) -> str:
    """What the looks do to the false-positive rate."""
    plan = planned.plan
    if not plan.looks:
        return ""

    def false_positives(**changes: object) -> str:
        other = Planned(planned.prior, replace(plan, **changes))
        return words.rate(other.operating([planned.null], scene.progress).success[0])

    text = f"With no looks, the false-positive rate would be {false_positives(looks=())}."
    bars = {each.probability for each in plan.success}
    quick = (
        len(plan.looks) * np.prod(np.add(plan.sizes, 1)) < _QUICK_CELLS or not planned.trial.counts
    )
    if plan.efficacy is None and len(bars) == 1 and quick:
        rate = false_positives(efficacy=StopRule(posterior=bars.pop()))
        text += f" Claiming success at any look that meets the criteria would make it {rate}."
    return text


def errors_page(scene: Scene, planned: Planned) -> Page:
    plan, trial, curves = planned.plan, planned.trial, _Curves(scene, planned)
    truths = [planned.null, *(truth for truth in plan.truths if truth != planned.null)]
    found, unit, rows = planned.operating(truths, scene.progress), trial.truth.unit, []
    for i, truth in enumerate(truths):
        values = (truth.treatment, truth.control) if isinstance(truth, Arms) else (truth,)
        name = " v ".join(unit.number(value, 5) + unit.symbol for value in values)
        rates = words.rate(found.success[i]), words.rate(found.early_stop[i])
        rows.append((name + " (null)" * (i == 0), *rates, f"{found.expected_n[i]:,.1f}"))
    notes = ["Success at the null is a false positive.", _other_ways(scene, planned)]
    if trial.arms:
        notes.insert(
            0, f"The true control is {words.truth_in_words(planned, planned.control_truth)}."
        )
    if planned.with_unknown_sds:
        notes.append(f"Patients truly vary with {words.sds_in_words(planned)}.")
    if plan.toxicity:
        rate = plan.toxicity.truth
        notes.append(
            "The toxicity boundary is left out."
            if rate is None
            else f"Toxicity is taken to strike {PERCENT.exact(rate)}, independently of the outcome."
        )
    possible = planned.design.can_succeed()
    return Page(
        curves.chances(with_stops=True),
        "" if possible else words.never_succeeds(planned),
        Table(("If truly", "Success", "Stops early", "Mean size"), tuple(rows)),
        note=" ".join(filter(None, notes)),
        warns=not possible,
    )


def expected_page(scene: Scene, planned: Planned) -> Page:
    truths = [planned.null, *([] if planned.hoped is None else [planned.hoped])]
    sizes = planned.operating(truths, scene.progress).expected_n
    each = (
        f"{n:,.1f} at {words.truth_in_words(planned, x)}"
        for x, n in zip(truths, sizes, strict=True)
    )
    most = f"{words.amount(sum(planned.plan.sizes))} {planned.trial.noun}"
    text = f"Of at most {most}, the trial would on average use {', and '.join(each)}."
    return Page(_Curves(scene, planned).expected_size(), text)


def drift_page(scene: Scene, planned: Planned) -> Page:
    trial, expected = planned.trial, planned.control_truth
    assert trial.arms is not None
    axis = scene.held or _truth_axis(
        planned, f"True value with {trial.arms[1]}", planned.drift_span
    )
    x = axis.value(np.linspace(0, 1, _POINTS))
    x = np.unique(np.append(_listed(planned, x, planned.drift_span[1]), expected))
    truths = [Arms(planned.null_at(control), control) for control in x.tolist()]
    rates = planned.operating(truths, scene.progress).success
    worst, here = int(rates.argmax()), rates[x.searchsorted(expected)]
    text = (
        f"The false-positive rate is {words.rate(here)} if the true value with {trial.arms[1]} is "
        f"{words.truth_in_words(planned, expected)}. Over the range shown it "
    )
    if words.rate(rates[worst]) == words.rate(here):
        text += "is never higher."
    else:
        where = trial.truth.unit.exact(x[worst], 3)
        text += f"rises to {words.rate(rates[worst])}, when that value is {where}."
    figure = Figure(
        "The false-positive rate, as the true control value drifts",
        axis,
        chance_axis("False positives", max(rates.max(), 0.01)),
        curves=(Curve("posterior", x, rates),),
        rules=(Rule(expected, "Expected", grip="plan/control_truth"),),
        read_out=lambda at: capitalised(f"false positives: {words.rate(np.interp(at, x, rates))}"),
    )
    note = (
        "A prior that borrows from earlier controls saves patients if it is right, and can "
        "mislead if today's controls differ."
    )
    return Page(figure, text, note=note)
