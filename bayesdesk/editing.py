"""Editing an analysis as a whole: its question's fields, an entry in any field, and its check."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import MAX_THRESHOLDS
from bayesdesk.analysis.quantity import Quantity, same_comparison
from bayesdesk.analysis.scene import shown_quantity
from bayesdesk.analysis.tallied import A
from bayesdesk.analysis.validation import check_model
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.bedside.baseline import HasBaseline
from bayesdesk.bedside.frequencies import ForThePatient
from bayesdesk.blocks.fields import Field
from bayesdesk.decisions.table import check_decision, with_cuts
from bayesdesk.errors import InputError, Place, within
from bayesdesk.language.units import PERCENT
from bayesdesk.project import paths
from bayesdesk.project.values import Analysis

_LONGEST_LABEL = 12  # letters, beside a field


def check(kind: Kind[Any], before: Analysis | None = None) -> None:
    """Raise InputError for the first fault. Files and edits pass through this same check."""
    analysis = kind.analysis
    kind.capability(HasBaseline).check_patient()
    check_model(kind, before)
    if analysis.decision:
        with within("decision"):
            check_decision(analysis.decision, kind.quantities)
    if analysis.plan:
        from bayesdesk.planning.validation import check_plan  # not needed at start-up

        with within("plan"):
            check_plan(analysis.plan, kind)


def question_in_words(kind: Kind[Any]) -> list[str]:
    """The question, and then a sentence for the thresholds of each quantity that has any."""
    name = shown_quantity(kind.quantities, kind.analysis.view)
    quantity = kind.quantities[name]
    if contrast := quantity.contrast:
        usual = contrast.question or f"Is it true that {contrast.claims[quantity.watched_side]}?"
    else:
        usual = f"What is {quantity.phrase}?"
    return [
        kind.capability(OwnWording).question_in_words() or usual,
        *(
            sentence
            for each in same_comparison(kind.quantities, name)
            for sentence in _thresholds_in_words(kind.quantities[each], kind.thresholds(each))
        ),
    ]


def _thresholds_in_words(quantity: Quantity, thresholds: tuple[float, ...]) -> list[str]:
    """A benefit matters from 5 fewer per 100 patients."""
    by_lead: dict[str, list[str]] = {}
    for value in thresholds:
        lead, said = "It matters whether it is", quantity.threshold_in_words(value)
        if quantity.contrast and value != quantity.contrast.neutral:
            effect = "A benefit" if quantity.as_benefit(value) == value else "A harm"
            lead = f"{effect if quantity.higher_is else 'A difference'} matters from"
            said = quantity.in_words(value, brief=len(thresholds) > 1)
            if quantity.unit.shows_ratio:
                said += f" ({quantity.label.lower()} {quantity.unit.number(value, 4)})"
        by_lead.setdefault(lead, []).append(said)
    return [f"{lead} {', or '.join(said)}." for lead, said in by_lead.items()]


def threshold_fields(kind: Kind[Any]) -> list[Field]:
    """A line for each threshold and one to add another, on the quantity that she is looking at
    and on any difference that measures the same comparison."""
    shown, fields = shown_quantity(kind.quantities, kind.analysis.view), []
    for name in same_comparison(kind.quantities, shown):
        quantity = kind.quantities[name]
        label, help = "Threshold", f"A value of {quantity.phrase} that matters."
        if quantity.contrast and quantity.unit.shows_ratio:
            label = quantity.label if len(quantity.label) <= _LONGEST_LABEL else "Ratio"
            help += " Type the ratio, such as 0.8, or a change, such as 20%."
        elif quantity.contrast:
            label = "At least"
        takes_more = name == shown or not quantity.unit.shows_ratio
        count = min(len(kind.thresholds(name)) + takes_more, MAX_THRESHOLDS)
        help += " Each threshold gets its probability."
        fields += [
            quantity.field(
                ("thresholds", name, index),
                label,
                help,
                optional=True,
                placeholder="another" * bool(index),
            )
            for index in range(count)
        ]
    return fields


def question_fields(kind: Kind[Any]) -> list[Field]:
    return [
        *kind.fields(),
        *threshold_fields(kind),
        Field(
            ("level",), "Interval", "number", "The probability that the interval holds.", PERCENT
        ),
        Field(
            ("interval",),
            "",
            "choice",
            "Equal tails leaves out as much on each side. Highest density is the shortest region.",
            choices=(("equal_tails", "equal tails"), ("hpd", "highest density")),
            placeholder="kind of interval",
            beside=True,
        ),
    ]


def with_entry(kind: Kind[Any], place: Place, value: Any) -> Analysis:
    """The analysis after any one field is typed in."""
    if place[0] == "plan":
        from bayesdesk.planning.editing import with_plan_entry  # not needed at start-up

        return with_plan_entry(kind, place, value)
    if place == ("decision", "cuts"):
        return with_cuts(kind.analysis, value or ())
    changed = kind.with_field(place, value)
    return _following_patient(kind, changed, place) if isinstance(kind, ForThePatient) else changed


def _following_patient(kind: Kind[Any], changed: Analysis, place: Place) -> Analysis:
    """A patient comes to the front as she is described. What was about her goes when she does."""
    if place[0] in changed.asking_options:
        changed = paths.put(changed, ("view", "quantity"), "")
    before, after = (each.capability(HasBaseline) for each in (kind, type(kind)(changed)))
    if len(after.patient_ratios) < len(before.patient_ratios):
        changed = paths.put(changed, ("baseline_by",), "")
    if place[0] == "baseline_risk":
        after.check_patient()
    if before.patient is None or (after.patient and after.patient.name == before.patient.name):
        return changed
    gone = without_quantities(
        replace(changed, plan=None), [before.patient.name], "There would be no patient", place
    )
    return replace(gone, plan=changed.plan)


def without_quantities(analysis: A, names: Sequence[str], why: str, place: Place) -> A:
    """For an option that ends these quantities. Their thresholds go with them. A prior, a plan or a
    decision is too much work to drop, so the change is refused until she has dealt with it."""
    for prior in analysis.priors:
        if set(names) & set(prior.beliefs):
            raise InputError(f"{why}, so first change what “{prior.name}” is about.", *place)
    if analysis.plan or (analysis.decision and analysis.decision.quantity in names):
        raise InputError(
            f"{why}, so first remove the {'plan' if analysis.plan else 'decision'}.", *place
        )
    thresholds = {name: each for name, each in analysis.thresholds.items() if name not in names}
    margins = {name: each for name, each in analysis.margins.items() if name not in names}
    return replace(analysis, thresholds=thresholds, margins=margins)
