"""The tabs that are tables: every figure, and the arithmetic of a discrete prior or a mixture."""

from collections.abc import Callable

import numpy as np

from bayesdesk.analysis.beliefs.mixing import describe
from bayesdesk.analysis.capabilities import ExactData
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene, is_exact, rounding_for, write_pieces
from bayesdesk.analysis.wording import EXACT_HELP, INTERVAL_HELP, MEDIAN_HELP
from bayesdesk.blocks.page import Page, Table
from bayesdesk.language import units
from bayesdesk.language.units import PLAIN, Rounding, precise_probability
from bayesdesk.stats.distributions.summary import Summary

_NONE = "–"
# At or below an effect, and above it: for an effect below no effect, and for one above.
_EITHER_SIDE = ("At least", "Not as much as"), ("At most", "Over")


def numbers_page(scene: Scene) -> Page:
    classical = _classical(scene)
    note = (
        "A confidence interval describes the method: over many studies, "
        f"{scene.level} of such intervals contain the truth. A credible interval describes this "
        "result, given the prior. A p-value is not the probability that a claim is true."
    )
    return Page(table=numbers_table(scene), side_table=classical, note=note if classical else "")


def numbers_table(scene: Scene) -> Table:
    likelihood = scene.data_alone(scene.start)
    columns = {f"Before row {scene.stop:,}" if scene.start else "Prior": scene.before}
    if scene.has_data:
        columns["Data alone"] = scene.kind.summarise(likelihood, scene.name)
        columns["Posterior"] = scene.after
    lines = _lines(scene, all(each and is_exact(each) for each in columns.values()))
    cells = [
        [cell(summary, rounding_for(summary, scene.quantity, 1)) for _, _, cell in lines]
        if summary
        else [_NONE] * len(lines)
        for summary in columns.values()
    ]
    rows = zip([label for label, _, _ in lines], *cells, strict=True)
    return Table((scene.quantity.label, *columns), tuple(rows), tuple(h for _, h, _ in lines))


def _lines(scene: Scene, exact: bool) -> list[tuple[str, str, Callable[[Summary, Rounding], str]]]:
    """Each line of the table: its label, what it means, and how to write it."""
    quantity, level = scene.quantity, scene.level
    stored = quantity.unit.stored_as
    of_stored, on_stored = (f" of the {stored}", f" ({stored} scale)") if stored else ("", "")
    lines: list[tuple[str, str, Callable[[Summary, Rounding], str]]] = [
        ("Median", MEDIAN_HELP, lambda s, write: write.short(s.median)),
        (
            f"{level} interval, equal tails",
            INTERVAL_HELP["equal tails"],
            lambda s, write: write.short_span(*s.interval),
        ),
        (
            f"{level} interval, highest density{on_stored}",
            INTERVAL_HELP["highest density"],
            lambda s, write: write_pieces(s.hpd, write, brief=True),
        ),
        (
            "Quartiles",
            "It is as likely to be inside these as outside.",
            lambda s, write: write.short_span(*s.quartiles),
        ),
        (
            f"Mean and SD{of_stored}",
            "A dash means that it does not exist, or is set by the far tail alone.",
            lambda s, _: _moments(s, quantity),
        ),
        (f"Mode{on_stored}", "The peak: the single most plausible value.", _modes),
    ]
    if exact:  # every summary would repeat it
        lines = [("Value", EXACT_HELP, lambda s, write: write.short(s.median))]
    thresholds = scene.kind.thresholds(scene.name)
    names = [quantity.in_words(value, brief=True) for value in thresholds]

    def chance(tail: Callable[[Summary], float], *at: float) -> Callable[[Summary, Rounding], str]:
        def write(summary: Summary, _: Rounding) -> str:
            from_prior = summary is scene.before or summary is scene.after
            p = tail(summary)
            if getattr(summary.distribution, "sampled", False):  # draws earn fewer digits
                return units.probability(p)
            return precise_probability(p, from_prior and scene.is_certain(p, at))

        return write

    help = "The probability of that side of the threshold."
    for i, (value, name) in enumerate(zip(thresholds, names, strict=True)):
        below, above = f"{name} or below", f"Above {name}"
        if (side := quantity.side_of(value)) is not None:
            said = quantity.in_words(value, brief=True)
            below, above = (f"{lead} {said}" for lead in _EITHER_SIDE[side])
        lines.append((above, help, chance(lambda s, i=i: s.above[i], value)))  # type: ignore[misc]
        lines.append((below, help, chance(lambda s, i=i: s.below[i], value)))  # type: ignore[misc]
    if len(thresholds) > 1:
        between = chance(lambda s: s.between(0, 1), *thresholds[:2])
        lines.append(
            (f"Between {names[0]} and {names[1]}", "The probability between the two.", between)
        )
    return lines


def _moments(summary: Summary, quantity: Quantity) -> str:
    mean, sd = summary.moments
    if quantity.unit.ratio:  # a vague ratio's moments are set by values that nobody believes
        reach = 3 * summary.interval[1]
        mean, sd = (None if x is None or x > reach else x for x in (mean, sd))
    if mean is None:
        return _NONE
    unit, write = quantity.unit.of_spread, rounding_for(summary, quantity, 1)
    spread = _NONE if sd is None else unit.number(sd, 3) + unit.symbol
    return f"{Rounding(unit, write.low, write.high, write.extra).short(mean)}, SD {spread}"


def _modes(summary: Summary, write: Rounding) -> str:
    modes = summary.modes
    if len(modes) > 4:
        return f"{len(modes):,} tied values"
    return " and ".join(map(write.short, modes)) or "none (flat)"


def _classical(scene: Scene) -> Table | None:
    found = scene.result.classical(scene.stop).get(scene.name)
    interval = found and found.interval
    if not found or found.estimate is None or not interval:
        return None
    unit = scene.quantity.unit
    write = Rounding(unit, *interval, 1)
    method = found.method or "The value that makes the data likeliest."
    lines = [("Estimate", write.short(found.estimate), method)]
    if found.se:
        of = found.se_of or ("log" if unit.ratio else unit.stored_as)
        label, spread = f"SE of the {of}" if of else "Standard error", PLAIN if of else unit
        lines.append(
            (label, spread.number(found.se, 3) + spread.symbol, "How far estimates would vary.")
        )
    if found.exact:
        help = "The confidence interval that needs no normal approximation."
        lines.append((f"{scene.level} exact interval", write.short_span(*found.exact), help))
    if found.score:
        help = "Newcombe's confidence interval, which holds its level even with few events."
        lines.append((f"{scene.level} score interval", write.short_span(*found.score), help))
    if found.wald and found.se:
        help = "The estimate ± a multiple of its standard error. Poor with few data."
        lines.append(
            (
                f"{scene.level} Wald interval",
                write.short_span(*scene.quantity.possible(found.wald)),
                help,
            )
        )
    if found.p_value is not None and found.null is not None:
        help = "Two-sided: how often data this far out would be seen if that were the true value."
        against = unit.number(found.null) + unit.symbol
        lines.append((f"Test against {against}", units.p_value(found.p_value), help))
    rows = tuple((label, value) for label, value, _ in lines)
    return Table(("Classical, without a prior", ""), rows, tuple(help for _, _, help in lines))


def has_arithmetic(scene: Scene) -> bool:
    belief = scene.prior.stated.get(scene.name)
    plain = scene.kind.capability(ExactData).shows_arithmetic and not scene.prior.nuisances(
        scene.name
    )
    return bool(belief and belief.family == "mixture") and plain


def arithmetic_page(scene: Scene) -> Page:
    """Bayes' rule as a sum that can be checked by hand."""
    before = scene.prior.after(scene.start).weights(scene.name)
    after = scene.prior.after(scene.stop).weights(scene.name)
    if before is None or after is None or scene.after is None:
        return Page(text="There is no answer to show the arithmetic of.")
    components = scene.prior.stated[scene.name].components or ()
    logs = scene.kind.capability(ExactData).component_log_likelihoods(
        scene.prior.after(scene.start), scene.start, scene.stop
    )
    with np.errstate(divide="ignore"):
        products = np.log(before) + logs
    rows = [
        (
            describe(part, scene.quantity),
            precise_probability(before[i], certain=True),
            _from_log(logs[i]),
            _from_log(products[i]),
            precise_probability(
                after[i],
                certain=bool(np.isinf(np.delete(products, i)).all() or np.isinf(products[i])),
            ),
        )
        for i, part in enumerate(components)
    ]
    rows.append(("Total", "100%", "", _from_log(np.logaddexp.reduce(products)), "100%"))
    headings = (scene.quantity.label, "Prior", "× Likelihood", "= Product", "Posterior")
    data = "the data" if scene.moment is None else "this row"
    note = (
        f"The likelihood is the chance of {data} if that line were the truth. "
        "Each posterior is that line's product divided by the total of the products."
    )
    return Page(table=Table(headings, tuple(rows), chosen=len(rows) - 1), note=note)


def _from_log(log: float) -> str:
    """A probability that may be too small for a float."""
    if log == -np.inf:
        return "0"
    if log > -9:
        return PLAIN.number(np.exp(log), 4)
    exponent, fraction = divmod(log / np.log(10), 1)
    return f"{10**fraction:.3f}e{exponent:.0f}"
