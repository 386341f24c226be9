"""The pages about a regression's effects."""

from dataclasses import replace
from typing import TYPE_CHECKING

from bayesdesk.analysis.pages.forest import Lines, written
from bayesdesk.analysis.scene import Scene, rounding_for
from bayesdesk.blocks.page import Page, Table
from bayesdesk.figures.figure import Rule
from bayesdesk.kinds.regression.quantities import (
    arm_names,
    difference_name,
    directions_of,
    outcome_of,
)
from bayesdesk.kinds.regression.terms import Term
from bayesdesk.kinds.regression.wording import method_in_words
from bayesdesk.kinds.two_proportions.icon_arrays import hundred_patients, number_needed_to_treat
from bayesdesk.language import units
from bayesdesk.stats.distributions.summary import Summary

if TYPE_CHECKING:
    from bayesdesk.kinds.regression.kind import Regression

_NO_EFFECTS = Page(text="The model has no predictors. Tick some under Predictors.")


def _effects(kind: "Regression", scene: Scene) -> list[tuple[Term, Scene, Summary]]:
    found = []
    for done, term in enumerate(kind.terms[1:]):
        scene.progress(done / len(kind.terms))
        about = scene.about(term.key)
        assert about.after is not None
        found.append((term, about, about.after))
    return found


def _chance(about: Scene) -> str:
    claim = about.claims[0]
    return f"{claim.caption}: {about.chance(claim)}"


def _method(kind: "Regression", scene: Scene) -> str:
    fit = kind.posterior(scene).fit
    return method_in_words(fit.method) if fit else ""


def forest_page(kind: "Regression", scene: Scene) -> Page:
    effects, analysis = _effects(kind, scene), kind.analysis
    if not effects:
        return _NO_EFFECTS
    phrase = (
        "the adjusted odds ratio"
        if analysis.is_binary
        else f"the adjusted difference in {outcome_of(analysis)}"
    )
    measure = replace(effects[0][1].quantity, phrase=phrase)
    lines = Lines(
        measure,
        [summary.interval for _, _, summary in effects],
        [Rule(0.0, sides=directions_of(analysis))],
    )
    for term, _, summary in effects:
        estimate = summary.median, summary.interval
        lines.start(term.label, written(measure, estimate), longest=40)
        if term.key == scene.name:
            lines.stress()
        lines.interval("posterior", estimate)

    def pick(_: object, __: float, y: float) -> dict[str, object]:
        term = effects[min(max(round(-y), 1), len(effects)) - 1][0]
        return {"quantity": term.key, "parameter": "", "part": 0}

    note = f"Medians and {scene.level} intervals, each with the other predictors held the same."
    figure = lines.figure(f"{measure.label} for each predictor")
    return Page(figure, note=note, hint="Click a line to ask about it.", pick=pick)


def table_page(kind: "Regression", scene: Scene) -> Page:
    effects, classical = _effects(kind, scene), scene.result.classical(scene.stop)
    if not effects:
        return _NO_EFFECTS
    rows = []
    for term, about, summary in effects:
        usual = classical[term.key]
        rows.append((
            term.label,
            written(about.quantity, (summary.median, summary.interval)),
            _chance(about),
            written(about.quantity, (usual.estimate, usual.interval)) if usual.interval else "none",
            "" if usual.p_value is None else units.p_value(usual.p_value),
        ))  # fmt: skip
    unit = kind.analysis.unit
    measure = "Odds ratio" if kind.analysis.is_binary else f"Difference{f', {unit}' * bool(unit)}"
    headings = "Predictor", f"{measure} ({scene.level})", "Probability", "Without a prior", "Test"
    chosen = next((i for i, (term, _, _) in enumerate(effects) if term.key == scene.name), None)
    note = f"Medians and credible intervals, beside the usual regression. {_method(kind, scene)}"
    if not all(classical[term.key].interval for term, _, _ in effects):
        note += " “None”: the data alone do not fix that effect, as when a category has no events."
    return Page(table=Table(headings, tuple(rows), chosen=chosen), note=note)


def treatment_page(kind: "Regression", scene: Scene) -> Page:
    """The effect with and without adjustment, and what it means for 100 patients."""
    analysis, posterior = kind.analysis, kind.posterior(scene)
    key = next(term.key for term in kind.terms if term.names == (analysis.treatment,))
    difference, rows = scene.about(difference_name(analysis)), list[tuple[str, ...]]()
    shown = [(difference.name, "Difference" + f" {difference.quantity.unit.brief}".rstrip())]
    if analysis.is_binary and not analysis.main.partners_of(analysis.treatment):
        shown.append((key, "Odds ratio"))
    for name, label in shown:
        pair = kind.unadjusted(scene, name), scene.about(name).after
        cells = (written(kind.quantities[name], (s.median, s.interval)) if s else "–" for s in pair)
        rows += zip((f"{label}, unadjusted", f"{label}, adjusted"), cells, strict=True)
    table = Table(("", f"Median ({scene.level} interval)"), tuple(rows), chosen=1)
    note = (
        "The adjusted difference compares these same patients all treated with none treated. It "
        "allows only for the predictors in the model."
    )
    summary = difference.after
    assert summary is not None and posterior.fit is not None
    treated, other, sizes = kind.arms(kind.terms, scene.stop)
    means = [float(posterior.fit.expected(arm) @ sizes / sizes.sum()) for arm in (treated, other)]
    arms = list(zip(arm_names(kind.by_name[analysis.treatment]), means, strict=True))
    if not analysis.is_binary:
        write = rounding_for(summary, difference.quantity)
        said = " and ".join(f"{write(mean)} with {name}" for name, mean in arms)
        text = f"On average over these patients, {outcome_of(analysis)} would be about {said}."
        return Page(text=text, table=table, note=note)
    icon_arrays = tuple(hundred_patients(name, risk, "have the event") for name, risk in arms)
    text = number_needed_to_treat(summary, difference.quantity.higher_is, scene.level)
    return Page(text=text, table=table, icon_arrays=icon_arrays, note=note)
