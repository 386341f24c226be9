"""The fields and buttons of each page. Making them computes nothing."""

from collections.abc import Callable
from dataclasses import replace as changed
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Button, Page
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PERCENT, PLAIN, Unit, capitalised
from bayesdesk.planning import editing
from bayesdesk.planning.planned import Planned
from bayesdesk.planning.validation import MAX_CRITERIA
from bayesdesk.project import paths
from bayesdesk.project.plan import Plan, Search, Sizing, Toxicity
from bayesdesk.project.values import Analysis

_SHORT_UNIT = 2  # characters; a longer one would leave no room for the value beside a choice
_SURE = changed(PERCENT, brief="% sure")
_SIDES = (("above", "above"), ("below", "below"))
_STOPS = ((None, "never"), ("predictive", "predictive"), ("posterior", "posterior"))
_AIMS = (("power", "power"), ("assurance", "assurance"), ("width", "interval width"))


def button(label: str, change: Callable[[Plan], Plan | None]) -> Button:
    def edit(analysis: Analysis) -> Analysis:
        return editing.with_plan(analysis, analysis.plan and change(analysis.plan))

    return Button(label, edit)


def _setting(label: str, name: str, value: Any) -> Button:
    return button(label, lambda plan: paths.put(plan, (name,), value))


def _percent(label: str, help: str, *place: str | int, **more: Any) -> Field:
    return Field(("plan", *place), label, "number", help, PERCENT, **more)


def invitation(scene: Scene) -> Page:
    first = editing.first_plan(scene.prior)
    page = "plan/monitor" if scene.has_data else "plan/success"

    def start(analysis: Analysis) -> Analysis:
        view = replace(analysis.view, page=page, timeline_shows="success")
        return replace(editing.with_plan(analysis, first), view=view)

    return Page(
        text=(
            "Say how large the trial is, what will count as success, and when it may stop. "
            "BayesDesk works out the chance of success as the data come in, a stopping table, "
            "the error rates, and the size that you need."
        ),
        buttons=(Button("Plan a trial", start),),
    )


def monitor(scene: Scene, planned: Planned) -> Page:
    if scene.analysis.plan_lock:  # removing the plan would take its record out of sight
        return Page()
    lock = Button("Lock plan", lambda each: editing.with_lock(each, scene.index))
    buttons = [lock, button("Remove plan", lambda _: None)]
    looked = editing.with_look_now(planned)
    if looked and scene.moment is None:
        buttons.insert(0, _setting("Look now", "looks", looked.looks))
    # With no looks to list there is room for all that the chance of success rests on.
    is_simple = not planned.plan.looks and len(planned.plan.success) == 1
    return Page(fields=success(scene, planned).fields * is_simple, buttons=tuple(buttons))


def _sizes(planned: Planned) -> list[Field]:
    trial = planned.trial
    form: Any = "count" if trial.whole else "number"
    label = shortened(capitalised(trial.noun))
    if not trial.arms:
        return [Field(("plan", "n"), label, form, "The most that the trial will have.")]
    treated, control = (Unit(suffix=f" {name}") for name in ("treated", "controls"))
    help = f"The most with {trial.arms[1]}. With 0, the comparison is with its prior alone."
    return [
        Field(("plan", "n", "treatment"), label, form, f"The most with {trial.arms[0]}.", treated),
        Field(("plan", "n", "control"), "", form, help, control, beside=True),
    ]


def _sides(quantity: Quantity, value: float) -> tuple[tuple[str, str], ...]:
    """Each side of the value, in words that lead into its field: "at least" 5 fewer."""
    own = quantity.side_of(value)
    if own is None or quantity.unit.shows_ratio:
        return _SIDES
    return ("above", "at least" if own else "at most"), ("below", "at most" if own else "at least")


def success(scene: Scene, planned: Planned) -> Page:
    plan, trial, quantities = planned.plan, planned.trial, scene.kind.quantities
    fields = _sizes(planned) + trial.assumption_fields(plan, scene.prior.beliefs)
    for index, criterion in enumerate(plan.success):
        place, label = ("plan", "success", index), "and over" if index else "Success if over"
        quantity, several = quantities[criterion.quantity], len(trial.quantities) > 1
        sure = "At the end, the posterior probability must exceed this."
        fields.append(Field((*place, "probability"), label, "number", sure, _SURE))
        if several:
            choices = tuple((name, quantities[name].label) for name in trial.quantities)
            help = "What this criterion is about."
            fields.append(Field((*place, "quantity"), "that the", "choice", help, choices=choices))
        short_unit = len(quantity.unit.brief or quantity.unit.suffix) <= _SHORT_UNIT
        short_unit = short_unit and not quantity.contrast
        sides = _sides(quantity, criterion.value)
        verb = "is" if several else "that it is"
        value = f"The value that {quantity.phrase} must pass."
        fields += [
            Field((*place, "side"), verb, "choice", "Which side of the value.", choices=sides),
            quantity.field((*place, criterion.side), "", value, beside=short_unit),
        ]
    buttons = []
    if len(plan.success) < MAX_CRITERIA:
        buttons.append(button("Add criterion", editing.with_criterion_added))
    if len(plan.success) > 1:
        buttons.append(
            button("Remove last", lambda p: replace(p, success=p.success[:-1] or p.success))
        )
    return Page(fields=tuple(fields), buttons=tuple(buttons))


def stopping(scene: Scene, planned: Planned) -> Page:
    plan, trial = planned.plan, planned.trial
    both = ", in both groups together" if trial.arms else ""
    help = f"The {trial.noun} at each look{both}: 10; 20; 30. Type 10–39 for every one of those."
    fields = [
        Field(
            ("plan", "looks_text"), "Looks at", "text", help, placeholder="such as 10; 20 or 10–39"
        )
    ]
    how = (
        "Predictive: stop by the chance of succeeding at the end. "
        "Posterior: stop by the probability, at the look, of what the success criteria ask."
    )
    for name, words in (("futility", ("≤", "≤")), ("efficacy", ("≥", ">"))):
        rule = getattr(plan, name)
        fields.append(Field(("plan", name, "by"), name.title(), "choice", how, choices=_STOPS))
        for key, word in zip(("predictive", "posterior"), words, strict=True):
            if rule and getattr(rule, key) is not None:
                first = key == rule.by
                label, help = (
                    word if first else f"or posterior {word}",
                    f"The threshold for {name}.",
                )
                fields.append(_percent(label, help, name, key, beside=first))
        if rule and rule.posterior is not None:
            criterion = plan.success[0]
            help = "Another value to judge by at a look. Left empty, it is the success criteria's."
            quantity = scene.kind.quantities[criterion.quantity]
            value = criterion.value if rule.value is None else rule.value
            fields.append(
                quantity.field(
                    ("plan", name, "value"),
                    f"of being {dict(_sides(quantity, value))[criterion.side]}",
                    help,
                    optional=True,
                    placeholder="the same value ",
                )
            )
    return Page(fields=tuple(fields))


def toxicity(scene: Scene, planned: Planned) -> Page:
    if planned.plan.toxicity is None:
        first = Toxicity(above=0.3, probability=0.9)
        return Page(buttons=(_setting("Add a toxicity boundary", "toxicity", first),))
    place = "plan", "toxicity"
    prior = "The toxicity rate's prior counts as this many patients {} toxicity: Beta({})."
    seen = "Which treated patients have had toxicity, by their order in the trial: 3; 7; 12."
    truth = "Give a true rate, and the trial's error rates allow for this boundary."
    fields = (
        _percent("Stop if above", "The highest acceptable rate of toxicity.", "toxicity", "above"),
        Field((*place, "probability"), "when over", "number", "How sure you must be.", _SURE),
        Field(
            (*place, "a"),
            "Prior counts as",
            "number",
            prior.format("with", "this, b"),
            Unit(suffix=" with"),
        ),
        Field(
            (*place, "b"),
            "",
            "number",
            prior.format("without", "a, this"),
            Unit(suffix=" without"),
            beside=True,
        ),
        _percent("True rate", truth, "toxicity", "truth", optional=True),
        Field(
            (*place, "patients"),
            "Seen in patients",
            "numbers",
            seen,
            optional=True,
            placeholder="such as: 3; 7",
        ),
    )
    return Page(fields=fields, buttons=(_setting("Remove boundary", "toxicity", None),))


def _truths(planned: Planned) -> tuple[Field, ...]:
    truth = planned.trial.truth
    help = f"True values of {truth.phrase} to judge the plan at. The last good one is hoped for."
    fields = [
        Field(("plan", "treated_truths"), "True values", "numbers", help, truth.unit, optional=True)
    ]
    return (*fields, *_control_truth(planned))


def _control_truth(planned: Planned) -> tuple[Field, ...]:
    if not planned.trial.arms:
        return ()
    help = f"The true value with {planned.trial.arms[1]}. Left empty, it is the prior's median."
    unit = planned.trial.truth.unit
    usual = unit.number(planned.control_truth) if planned.plan.control_truth is None else ""
    return (
        Field(
            ("plan", "control_truth"),
            "True control",
            "number",
            help,
            unit,
            optional=True,
            placeholder=usual,
        ),
    )


def errors(scene: Scene, planned: Planned) -> Page:
    return Page(fields=_truths(planned))


def drift(scene: Scene, planned: Planned) -> Page:
    return Page(fields=_control_truth(planned))


def size(scene: Scene, planned: Planned) -> Page:
    sizing = planned.plan.sizing
    if sizing is None:
        return Page(buttons=(_setting("Find the size", "sizing", Sizing()),))
    help = (
        "Power is the chance of success at the true value that you hope for. "
        "Assurance averages it over a prior."
    )
    fields = [Field(("plan", "sizing", "aim"), "Aim for", "choice", help, choices=_AIMS)]
    if sizing.aim == "width":
        unit = scene.kind.quantities[planned.plan.success[0].quantity].unit
        help = "The upper end over the lower." if unit.ratio else "From one end to the other."
        unit = changed(PLAIN, suffix="-fold") if unit.ratio else unit
        fields.append(
            Field(
                ("plan", "sizing", "width"), "of", "number", help, unit, optional=True, beside=True
            )
        )
    else:
        fields.append(_percent("of", "The least that will do.", "sizing", "chance", beside=True))
    if sizing.aim == "assurance":
        names = dict.fromkeys(prior.name for prior in scene.analysis.priors)
        choices = ((None, "the analysis's own"), *((name, name) for name in names))
        if sizing.design_prior and sizing.design_prior not in names:
            choices = (*choices, (sizing.design_prior, f"{sizing.design_prior} (gone)"))
        help = "What you really expect. The trial itself is still analysed under the chosen prior."
        fields.append(
            Field(
                ("plan", "sizing", "design_prior"), "Design prior", "choice", help, choices=choices
            )
        )
    else:
        fields += _truths(planned)
    return Page(fields=tuple(fields), buttons=(_setting("Clear", "sizing", None),))


def search(scene: Scene, planned: Planned) -> Page:
    if planned.plan.search is None:
        return Page(buttons=(_setting("Search", "search", Search()),))
    fields = (
        _percent("False positives", "The most that you accept.", "search", "false_positive"),
        _percent("Power", "The least that you accept, at the hoped-for value.", "search", "power"),
        *_truths(planned),
    )
    return Page(fields=fields, buttons=(_setting("Clear", "search", None),))
