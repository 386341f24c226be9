"""A diagnostic test in words and pictures."""

import math
from dataclasses import replace

import numpy as np

from bayesdesk.analysis.scene import Scene, is_exact, rounding_for
from bayesdesk.analysis.wording import OwnWording, lies
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Headline, Page, Table
from bayesdesk.figures.axes import number_axis
from bayesdesk.figures.figure import Area, Curve, Figure, IconArray, Label, People, Role, Rule
from bayesdesk.kinds.diagnostic.patient import Patient
from bayesdesk.kinds.diagnostic.stored import SHARES
from bayesdesk.kinds.diagnostic.work_up_pages import OPEN_WORK_UP
from bayesdesk.language.grammar import about
from bayesdesk.language.units import PERCENT, a_or_an, count, probability
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.arrays import Array, quiet

_PRE_TEST = np.concatenate(
    [[1e-9, 1e-3, 3e-3], np.linspace(0.006, 0.994, 125), [0.997, 0.999, 1 - 1e-9]]
)
_MEANINGS = {
    "sensitivity": "Of those who have the condition, the share who test positive.",
    "specificity": "Of those who do not have it, the share who test negative.",
    "prevalence": "Of those who are tested, the share who have it: 0.1, or 1 in 1000.",
}


def known_field(prior: int, name: str) -> Field:
    place = "priors", prior, "beliefs", name, "value"
    return Field(place, name.title(), "number", _MEANINGS[name], PERCENT, optional=True)


def answer(scene: Scene, condition: str, hers: str) -> str | None:
    summary = scene.after
    leads = {
        "ppv": f"Of those who test positive, {{}} have {condition}",
        "npv": f"Of those who test negative, {{}} are free of {condition}",
    }
    if summary is None or scene.name not in leads:
        return None
    write = rounding_for(summary, scene.quantity)
    before, _, after = leads[scene.name].partition("{}")
    if is_exact(summary):
        return f"{before}{write(summary.median)}{after} ({scene.quantity.phrase}).{hers}"
    claims = [
        f"{scene.held_by_interval(summary)} probability that this share "
        f"{lies(scene, summary, write)}"
    ]
    claims += [f"{a_or_an(scene.chance(c))} probability that {c.words}" for c in scene.claims]
    return f"{before}{about(write(summary.median))}{after}. There is {', and '.join(claims)}.{hers}"


def headline(scene: Scene, condition: str, hers: str) -> Headline | None:
    """A predictive value leads as a share of patients, unless she has given a threshold."""
    said, summary = answer(scene, condition, hers), scene.after
    if said is None or summary is None or scene.claims:
        return None
    whose = {"ppv": "positive have", "npv": "negative are free of"}[scene.name]
    words, rest = f"of those who test {whose} {condition}", said.partition(condition)[2]
    rest = f"This is {scene.quantity.phrase}.{rest.partition('.')[2]}"
    return Headline(rounding_for(summary, scene.quantity)(summary.median), words, rest)


def _cells(scene: Scene, summary: Summary | None, name: str) -> tuple[str, str]:
    if summary is None:
        return "none", ""
    write = rounding_for(summary, scene.kind.quantities[name])
    return write.short(summary.median), "" if is_exact(summary) else scene.interval(
        summary, write, brief=True
    )


def _table(scene: Scene, first: str, rows: list[tuple[str, str, str]]) -> Table:
    if not any(row[2] for row in rows):  # all exact
        return Table((first, "Value"), tuple(row[:2] for row in rows))
    return Table((first, "Median", f"{scene.level} interval"), tuple(rows))


def thousand_people(scene: Scene, condition: str, fields: tuple[Field, ...]) -> Page:
    if scene.kind.capability(OwnWording).waiting_for(scene.about("ppv")):
        text = (
            "With the sensitivity, specificity and prevalence, 1,000 people are drawn here. "
            "If one is uncertain, give it a range under Priors."
        )
        return Page(text=text, fields=fields)
    found = {
        name: scene.about(name).after
        for name in scene.kind.quantities
        if not name.startswith("post_test")
    }
    means = [
        summary.moments[0] or 0.0
        for name in ("sensitivity", "specificity", "prevalence")
        if (summary := found[name])
    ]
    if len(means) < 3:
        return Page(text="There is no answer yet.", fields=fields)
    sensitivity, specificity, prevalence = means
    # The three are independent, so the expected share in each cell is a product of their means.
    shares = np.array([sensitivity, 1 - sensitivity, 1 - specificity, specificity])
    shares *= [prevalence, prevalence, 1 - prevalence, 1 - prevalence]
    counts = _whole_numbers(shares, 1000)
    kinds = (
        ("marked", "have it, test positive"),
        ("outlined", "have it, test negative"),
        ("dark", "do not, test positive"),
        ("faint", "do not, test negative"),
    )
    groups = tuple(
        People(n, look, f"{words.capitalize()}: {'under 1' if n == 0 < share else count(n)}")  # type: ignore[arg-type]
        for n, share, (look, words) in zip(counts, shares, kinds, strict=True)
    )
    people = 10 ** min(max(3, math.ceil(-math.log10(max(shares[0], 1e-9)) - 0.1)), 9)
    tp, fn, fp, _ = _whole_numbers(shares, people)
    text = (
        f"Of {count(people)} people tested, about {count(tp + fn)} would have {condition}. "
        f"{count(tp + fp)} would test positive, and {count(tp)} of those would have it."
    )
    quantities, typed = scene.kind.quantities, [field.place[-2] for field in fields]
    found = {name: summary for name, summary in found.items() if name not in typed}
    rows = [
        (quantities[n].short or quantities[n].label, *_cells(scene, s, n)) for n, s in found.items()
    ]
    help = tuple(quantities[name].label for name in found)
    table = _table(scene, "", rows)
    page = Page(
        text=text, icon_arrays=(IconArray("Of 1,000 people tested", 50, groups),), fields=fields
    )
    if len(fields) < 3:
        return replace(page, table=Table(table.headings, table.rows, help))
    # Three fields leave no room for a table, and exact values need none.
    return replace(page, note=f"{', '.join(f'{name} {value}' for name, value in table.rows)}.")


def _whole_numbers(shares: Array, total: int) -> list[int]:
    """Rounded so that they add up: the largest remainders are rounded up."""
    counts = np.floor(shares * total + 1e-9).astype(int)
    counts[np.argsort(counts - shares * total, kind="stable")[: total - counts.sum()]] += 1
    return counts.tolist()


def any_pre_test(scene: Scene, patient: Patient) -> Page:
    if set(SHARES) & set(patient.unknown):
        text = "With a sensitivity and specificity, this shows what a result means from any start."
        return Page(text=text, buttons=(OPEN_WORK_UP,))
    if not (scene.about("lr_positive").after or scene.about("lr_negative").after):
        return Page(text="There is no answer yet.")
    return Page(_post_against_pre(scene, patient.steps[0].medians[0] if patient.steps else 0.5))


@quiet
def _post_test(pre_test: Array | float, ratio: float) -> Array:
    """Post-test odds = pre-test odds × the likelihood ratio."""
    return np.asarray(1 / (1 + (1 - np.asarray(pre_test)) / (np.asarray(pre_test) * ratio)))


def _post_against_pre(scene: Scene, pre_test: float) -> Figure:
    role: Role = "posterior"
    curves, areas = [Curve("neutral", _PRE_TEST[[0, -1]], _PRE_TEST[[0, -1]], faint=True)], []
    labels, ratios = [], {}
    for name, result, at in (("lr_positive", "positive", 0.3), ("lr_negative", "negative", 0.62)):
        if ratio := scene.about(name).after:
            ratios[result] = ratio.median
            low, high = (_post_test(_PRE_TEST, end) for end in ratio.interval)
            areas.append(
                Area(
                    role,
                    np.append(_PRE_TEST, _PRE_TEST[::-1]),
                    np.append(low, high[::-1]),
                    0.2,
                )
            )
            curves.append(Curve(role, _PRE_TEST, _post_test(_PRE_TEST, ratio.median)))
            curves.append(
                Curve(
                    role,
                    np.array([pre_test]),
                    _post_test(np.array([pre_test]), ratio.median),
                    dots=True,
                )
            )
            labels.append(
                Label(role, f"If {result}", at, float(_post_test(at, ratio.median)), "left")
            )

    def read_out(x: float) -> str:
        x = min(max(round(x, 2), 0.01), 0.99)
        return f"From {x:.0%}: " + ", ".join(
            f"{probability(float(_post_test(x, r)))} if {name}" for name, r in ratios.items()
        )

    x_axis = number_axis("Probability before one test", 0, 1, PERCENT)
    y_axis = number_axis("After it", 0, 1, PERCENT, ticks=5)
    y_axis = replace(y_axis, high=1.12)
    marks = tuple(areas), tuple(curves), tuple(labels), (Rule(pre_test),)
    return Figure("Post-test against pre-test probability", x_axis, y_axis, *marks, (), read_out)
