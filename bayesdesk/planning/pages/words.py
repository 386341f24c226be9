"""A plan's rules, sizes and boundaries in words."""

import math
import re

from bayesdesk.language import units
from bayesdesk.language.grammar import unit_after
from bayesdesk.language.units import PERCENT, PLAIN, Rounding
from bayesdesk.planning.planned import Planned
from bayesdesk.project.plan import Criterion, Plan, StopRule
from bayesdesk.stats.sequential.design import NO_DATA, Range, Seen
from bayesdesk.stats.sequential.rules import Sizes


def amount(size: float) -> str:
    return units.count(size) if size >= 100 or size == int(size) else PLAIN.number(size, 3)


def size_in_words(planned: Planned, sizes: Sizes, noun: bool = True) -> str:
    """40 patients; or 40 + 20 patients, treatment first."""
    shown = sizes if sizes[1] or planned.plan.sizes[1] else sizes[:1]
    return unit_after(" + ".join(map(amount, shown)), f" {planned.trial.noun}" * noun)


def rate(p: float) -> str:
    """An error rate with a decimal, as 10.2% is on the wrong side of 10%."""
    return "0%" if p == 0 else f"{p:.1%}" if 0.001 <= p <= 0.999 else units.probability(p)


def truth_in_words(planned: Planned, value: float) -> str:
    return planned.trial.truth.unit.exact(value, 5)


def at_hoped(planned: Planned) -> str:
    """Where power is judged: "at 55% against 30% with placebo"."""
    text = f"at {truth_in_words(planned, planned.hoped or 0)}"
    if arms := planned.trial.arms:
        text += f" against {truth_in_words(planned, planned.control_truth)} with {arms[1]}"
    return text


def sds_in_words(planned: Planned, seen: Seen = NO_DATA) -> str:
    """As seen so far, or else as assumed: "an SD of 12"; "SDs of 12 with drug and 8 with none"."""
    model, trial = planned.with_unknown_sds, planned.trial
    assert model is not None
    sds = model.nuisance(seen)[: len(model.sd_beliefs)]
    first, *others = (trial.sd_unit.exact(sd, 3) for sd in sds)
    if not (others and trial.arms and planned.plan.sizes[1]):
        return f"an SD of {first}"
    if others == [first]:
        return f"an SD of {first} in each group"
    return f"SDs of {first} with {trial.arms[0]} and {others[0]} with {trial.arms[1]}"


def control_mean_in_words(planned: Planned, seen: Seen = NO_DATA) -> str:
    """The control mean, as seen or assumed, if the boundaries depend on it."""
    model, truth = planned.with_unknown_sds, planned.trial.truth
    if not (model and model.borrows):
        return ""
    centre = "mean" if model is planned.model else "geometric mean"
    level = float(truth.scale.to_x(model.nuisance(seen)[2]))
    return f"a control {centre} of {truth.unit.exact(level, 4)}"


def claim(planned: Planned, criterion: Criterion, value: float | None = None) -> str:
    quantity = planned.kind.quantities[criterion.quantity]
    limit, side = criterion.value if value is None else value, int(criterion.side == "above")
    return f"{quantity.phrase} is {quantity.threshold_in_words(limit, side=side)}"


def success_rule(planned: Planned) -> str:
    return ", and ".join(
        f"the probability that {claim(planned, each)} exceeds {PERCENT.exact(each.probability)}"
        for each in planned.plan.success
    )


def stop_rule(planned: Planned, rule: StopRule, futile: bool) -> str:
    parts, criteria = [], planned.plan.success
    if rule.predictive is not None:
        limit = f"at {'most' if futile else 'least'} {PERCENT.exact(rule.predictive)}"
        parts.append(f"the predictive probability of success is {limit}")
    if rule.posterior is not None:
        claims = [
            claim(planned, each, rule.value)
            for each in criteria[: 1 if rule.value is not None else None]
        ]
        limit = f"{'is at most' if futile else 'exceeds'} {PERCENT.exact(rule.posterior)}"
        joint = ", or " if futile else ", and "
        parts.append(joint.join(f"the probability that {each} {limit}" for each in claims))
    return "; or if ".join(parts)


def protocol(planned: Planned) -> list[tuple[str, str]]:
    """The rules in full, each with its label."""
    plan, trial = planned.plan, planned.trial
    size = f"At most {size_in_words(planned, plan.sizes)}"
    if trial.arms:
        arms = (f"{amount(n)} with {name}" for n, name in zip(plan.sizes, trial.arms, strict=True))
        size = f"At most {amount(sum(plan.sizes))} {trial.noun}: {' and '.join(arms)}"
        size += "" if plan.sizes[1] else ". The control group is known only by its prior"
    lines = [("Size", size), ("Success", f"At the end, if {success_rule(planned)}")]
    lines += trial.assumption_lines(plan)
    looks = re.sub(r"(\d+)–(\d+)", r"every size from \1 to \2", plan.looks_text)
    both = ", in both groups together" * bool(plan.sizes[1])
    lines.append(("Looks", f"At {looks} {trial.noun}{both}" if plan.looks else "None"))
    for label, rule in (("Futility", plan.futility), ("Efficacy", plan.efficacy)):
        if rule:
            lines.append(
                (label, f"Stop at a look if {stop_rule(planned, rule, label == 'Futility')}")
            )
    if toxicity := plan.toxicity:
        text = (
            f"Stop if the probability that its rate is above {PERCENT.exact(toxicity.above)} "
            f"exceeds {PERCENT.exact(toxicity.probability)}, under a "
            f"Beta({toxicity.a:g}, {toxicity.b:g}) prior"
        )
        lines.append(("Toxicity", text))
    return [(label, f"{text}.") for label, text in lines]


def changes(planned: Planned, old: Plan | None, new: Plan | None) -> str:
    """What an amendment did."""
    if old is None or new is None:
        return "The plan was removed." if old else "A plan was made." if new else "No change."
    if any(each.quantity not in planned.trial.quantities for each in old.success + new.success):
        return "The plan was replaced."
    before, after = (dict(protocol(Planned(planned.prior, plan))) for plan in (old, new))
    lines = [
        f"{label} was: {before.get(label, 'none.')}"
        for label in before | after
        if before.get(label) != after.get(label)
    ]
    return " ".join(lines) or "The rules were changed, and changed back."


def result_in_words(planned: Planned, value: float) -> str:
    if planned.trial.counts:
        return units.count(value)
    return Rounding(planned.trial.result.unit, *planned.span, extra=1).short(value)


def ranges_in_words(planned: Planned, ranges: tuple[Range, ...], possible: Range) -> str:
    """13 or fewer; 28 or more; 5 to 9. Empty if there are none."""
    less = "fewer" if planned.trial.counts else "less"

    def one(low: float, high: float) -> str:
        if (low, high) == possible:
            return "any result"
        first, last = (
            result_in_words(planned, end) if math.isfinite(end) else "" for end in (low, high)
        )
        if low == high:
            return first
        if low == possible[0]:
            return f"{last} or {less}"
        return f"{first} or more" if high == possible[1] else f"{first} to {last}"

    return ", or ".join(one(*each) for each in ranges)


def never_succeeds(planned: Planned) -> str:
    remedy = "Make the trial larger, lower the probability, or widen the prior."
    if len(planned.plan.success) > 1:
        remedy = f"The criteria may contradict each other. If not: {remedy[0].lower()}{remedy[1:]}"
    size = size_in_words(planned, planned.plan.sizes)
    return f"This plan can never succeed: with {size}, no result would meet its criteria. {remedy}"


def direction_caution(planned: Planned) -> str:
    """A warning, if success would be a result that she has called bad."""
    quantities = planned.kind.quantities
    harmful = {"better": "below", "worse": "above"}
    criteria = planned.plan.success
    if any(harmful.get(quantities[each.quantity].higher_is) != each.side for each in criteria):
        return ""
    return (
        f"This plan succeeds if {claim(planned, criteria[0])}, which by your Question is the worse "
        "side. Check both."
    )
