"""The pages about a regression's effects."""

from dataclasses import replace

from bayesdesk.analysis.pages.forest import Lines, written
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page, Table
from bayesdesk.figures.figure import Heading, Rule
from bayesdesk.kinds.regression.description import method_in_words
from bayesdesk.kinds.regression.fitting import FittedRegression
from bayesdesk.kinds.regression.quantities import arm_names
from bayesdesk.kinds.regression.terms import Term
from bayesdesk.language import units
from bayesdesk.stats.distributions.summary import Summary

_NO_EFFECTS = Page(text="The model has no predictors. Tick some under Predictors.")


def _effects(kind: FittedRegression, scene: Scene) -> list[tuple[Term, Scene, Summary]]:
    found = []
    for done, term in enumerate(kind.effects):
        scene.progress(done / len(kind.terms))
        about = scene.about(term.key)
        assert about.after is not None
        found.append((term, about, about.after))
    return found


def _chance(about: Scene) -> str:
    claim = about.claims[0]
    return f"{claim.caption}: {about.chance(claim)}"


def _method(kind: FittedRegression, scene: Scene) -> str:
    fit = kind.posterior(scene).fit
    return method_in_words(fit.method) if fit else ""


def forest_page(kind: FittedRegression, scene: Scene) -> Page:
    effects = _effects(kind, scene)
    if not effects:
        return _NO_EFFECTS
    measure = replace(effects[0][1].quantity, phrase=kind.outcome.effects_phrase)
    lines = Lines(
        measure,
        [summary.interval for _, _, summary in effects],
        [Rule(0.0, sides=kind.outcome.directions)],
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
    heading = Heading(kind.outcome.effects_heading, f"({scene.level} interval)")
    figure = lines.figure(f"{measure.label} for each predictor", heading)
    return Page(figure, note=note, hint="Click a line to ask about it.", pick=pick)


def table_page(kind: FittedRegression, scene: Scene) -> Page:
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
    measure = kind.outcome.effects_heading
    headings = "Predictor", f"{measure} ({scene.level})", "Probability", "Without a prior", "Test"
    chosen = next((i for i, (term, _, _) in enumerate(effects) if term.key == scene.name), None)
    note = f"Medians and credible intervals, beside the usual regression. {_method(kind, scene)}"
    if not all(classical[term.key].interval for term, _, _ in effects):
        note += " “None”: the data alone do not fix that effect, as when a category has no events."
    return Page(table=Table(headings, tuple(rows), chosen=chosen), note=note)


def treatment_page(kind: FittedRegression, scene: Scene) -> Page:
    """The effect with and without adjustment, and what it means for 100 patients."""
    analysis, posterior = kind.analysis, kind.posterior(scene)
    key = next(term.key for term in kind.terms if term.names == (analysis.treatment,))
    difference, rows = scene.about(kind.pointwise.difference_name), list[tuple[str, ...]]()
    shown = [(difference.name, "Difference" + f" {difference.quantity.unit.brief}".rstrip())]
    if not (kind.pointwise.is_additive or analysis.main.partners_of(analysis.treatment)):
        shown.append((key, kind.outcome.effects_heading))
    for name, label in shown:
        pair = kind.unadjusted(scene, name), scene.about(name).after
        cells = (written(kind.quantities[name], (s.median, s.interval)) if s else "–" for s in pair)
        rows += zip((f"{label}, unadjusted", f"{label}, adjusted"), cells, strict=True)
    table = Table(("", f"Median ({scene.level} interval)"), tuple(rows), chosen=1)
    note = (
        "The adjusted difference compares these same patients all treated with none treated. It "
        "allows only for the predictors in the model."
    )
    assert posterior.fit is not None
    treated, other, sizes = kind.arms(kind.terms, scene.stop)
    means = [float(posterior.fit.expected(arm) @ sizes / sizes.sum()) for arm in (treated, other)]
    arms = list(zip(arm_names(kind.by_name[analysis.treatment]), means, strict=True))
    return replace(kind.pointwise.arms_page(difference, arms), table=table, note=note)
