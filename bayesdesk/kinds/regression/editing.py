"""Changes to a regression's model. Its priors and thresholds keep their meaning through them."""

import math
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from bayesdesk.errors import InputError
from bayesdesk.figures.axes import round_step, tidy
from bayesdesk.kinds.common.binomial import FLAT
from bayesdesk.kinds.common.measurements import VAGUE_SD
from bayesdesk.kinds.regression import defaults
from bayesdesk.kinds.regression.checking import check_options
from bayesdesk.kinds.regression.outcomes import outcome_of
from bayesdesk.kinds.regression.rescaling import carried, times
from bayesdesk.kinds.regression.stored import (
    GROUP_SDS,
    Cell,
    NewPatient,
    Pair,
    PatientRow,
    Predictor,
    RegressionAnalysis,
    Rival,
    column_names,
    level_name,
    levels_of,
    typical_of,
    typical_outcome,
)
from bayesdesk.kinds.regression.terms import SCORE, ModelForm, arms_of, count_terms, terms_of
from bayesdesk.project.values import Belief, Margins, Prior

_MANY = 20  # effects, beyond which a few patients for each call for shrinkage
_PATIENTS_EACH = 10  # the usual rule of thumb


def with_rows(
    analysis: RegressionAnalysis,
    rows: Sequence[PatientRow],
    offered: Sequence[Predictor] = (),
    **options: Any,
) -> RegressionAnalysis:
    """The analysis with these rows as all its data, and a predictor for each of their columns.

    Unless the predictors are `offered`, text is categories and all else numbers. A predictor that
    was there already keeps its settings, unless it changes between the two.
    """

    def made(name: str) -> Predictor:
        cells = [row.x.get(name) for row in rows]
        return new_predictor(name, cells, any(isinstance(cell, str) for cell in set(cells)))

    known, predictors = analysis.by_name if analysis.data else {}, []
    for fresh in offered or map(made, column_names(rows)):
        old = known.get(fresh.name)
        if old and (bool(old.levels), old.is_text) == (bool(fresh.levels), fresh.is_text):
            added = tuple(level for level in fresh.levels if level not in old.levels)
            fresh = replace(old, levels=old.levels + added)
        predictors.append(fresh)
    after = replace(analysis, data=tuple(rows), predictors=tuple(predictors), **options)
    same = analysis.data and after.outcome_name == analysis.outcome_name
    if not (same and analysis.typical and analysis.typical.sd):
        after = replace(after, typical=typical_outcome(rows))
    size = count_terms(after, after.main) - 1
    patients = sum(row.n or 1 for row in rows)
    starts_crowded = not analysis.data and size >= _MANY and patients < _PATIENTS_EACH * size
    if starts_crowded:
        after = replace(after, predictors=tuple(map(_standardised, predictors)))
    after = in_step(analysis, replace(after, future=after.future or NewPatient()))
    return _shrunk(after) if starts_crowded or (not analysis.data and _is_sparse(after)) else after


def _is_sparse(analysis: RegressionAnalysis) -> bool:
    """Whether the data are so thin that a treatment's effect would be inflated."""
    effects = count_terms(analysis, analysis.main) - 1
    return bool(analysis.treatment) and outcome_of(analysis).is_sparse(effects)


def _shrunk(analysis: RegressionAnalysis) -> RegressionAnalysis:
    """The analysis under shrinkage, if its prior is still the default."""
    is_default = [prior.name for prior in analysis.priors] == [defaults.WEAK]
    return with_form(analysis, shrinks=True, has_score=True) if is_default else analysis


def with_form(analysis: RegressionAnalysis, **change: bool) -> RegressionAnalysis:
    """The analysis with this change to the `ModelForm` of every prior that is not locked."""
    terms, priors = terms_of(analysis), list[Prior]()
    fullest = ModelForm.fullest(analysis, terms)
    for prior in analysis.priors:
        was = ModelForm.of(prior.beliefs, terms)
        now = was._replace(**change).within(fullest)
        if now != was and not prior.lock:
            prior = _following(prior, analysis, analysis, now, carried(terms, terms))
        priors.append(prior)
    return replace(analysis, priors=tuple(priors))


def _standardised(predictor: Predictor) -> Predictor:
    """The predictor per SD, so that many effects can be compared, and from its mean.

    Among correlated predictors, a patient made of round values is like no real one.
    """
    typical = predictor.typical
    if predictor.levels or not typical or typical.sd < 1e-11:
        return predictor
    reference = tidy(typical.mean, typical.sd / 1e5)
    return replace(predictor, per=float(f"{typical.sd:.2g}"), reference=reference)


def new_predictor(name: str, cells: Sequence[Cell], is_category: bool) -> Predictor:
    """A number starts with a round step near its SD, and a round reference near its mean."""
    typical = typical_of(cells)
    if is_category:
        levels = levels_of(cells)
        return Predictor(name=name, levels=levels, reference=next(iter(levels), 0), typical=typical)
    if typical.sd < 1e-11:
        return Predictor(name=name, reference=typical.mean, typical=typical)
    per = 10.0 ** math.floor(math.log10(round_step(typical.sd)))
    return Predictor(
        name=name, per=per, reference=tidy(typical.mean, typical.sd / 10), typical=typical
    )


def treated_as(analysis: RegressionAnalysis, index: int, is_category: bool) -> Predictor:
    old = analysis.predictors[index]
    if is_category == bool(old.levels):
        return old
    fresh = new_predictor(old.name, [row.x.get(old.name) for row in analysis.data], is_category)
    return replace(fresh, used=old.used, unit=old.unit)


def names_in(text: str, predictor: Predictor) -> tuple[str, ...]:
    """The names typed for a predictor's codes: one for each, or none."""
    names = tuple(filter(None, map(str.strip, text.split(";" if ";" in text else ","))))
    if names and len(names) != len(predictor.levels):
        codes = "; ".join(map(level_name, predictor.levels))
        raise InputError(f"Give {len(predictor.levels)} names, in the order of the codes: {codes}.")
    return names


def toggled(pairs: tuple[Pair, ...], pair: Pair) -> tuple[Pair, ...]:
    others = tuple(each for each in pairs if set(each) != set(pair))
    return others if len(others) < len(pairs) else (*pairs, pair)


def ticked(rival: Rival, names: tuple[str, ...], wanted: bool) -> Rival:
    """The rival with or without one predictor; or an interaction, which brings its two along."""
    if wanted or len(names) == 1:
        others = tuple(name for name in rival.predictors if name not in names)
        rival = replace(rival, predictors=others + names * wanted)
    if len(names) == 2:
        pairs = tuple(pair for pair in rival.interactions if set(pair) != set(names))
        rival = replace(rival, interactions=pairs + ((names[0], names[1]),) * wanted)
    return rival


def in_step(before: RegressionAnalysis, after: RegressionAnalysis) -> RegressionAnalysis:
    """`after`, whose predictors have changed, with all that refers to them brought up to date."""
    after = _without_loose_ends(after)
    check_options(after)
    old, new = terms_of(before), terms_of(after)
    origins = carried(old, new) if before.outcome == after.outcome else {}
    priors = tuple(
        _following(prior, before, after, _form_in_step(prior, before, after), origins)
        for prior in after.priors
    )
    after = _marks_in_step(before, replace(after, priors=priors), origins)
    if before.data and not before.treatment and _is_sparse(after):
        after = _shrunk(after)
    return after


def _without_loose_ends(analysis: RegressionAnalysis) -> RegressionAnalysis:
    known = analysis.by_name

    def pruned(model: Rival) -> Rival:
        names = tuple(name for name in known if name in model.predictors)
        pairs = tuple(pair for pair in model.interactions if set(pair) <= set(names))
        return replace(model, predictors=names, interactions=pairs)

    given, future = known.get(analysis.treatment), analysis.future
    if future:
        future = replace(
            future, x={p.name: _fitting(p, future.x.get(p.name)) for p in known.values()}
        )
    return replace(
        analysis,
        interactions=pruned(analysis.main).interactions,
        rivals=tuple(map(pruned, analysis.rivals)),
        treatment=given.name if given and given.used and arms_of(given) else "",
        future=future,
    )


def _fitting(predictor: Predictor, cell: Cell) -> Cell:
    fits = cell in predictor.levels if predictor.levels else isinstance(cell, int | float)
    return cell if fits else predictor.reference


def _form_in_step(prior: Prior, before: RegressionAnalysis, after: RegressionAnalysis) -> ModelForm:
    """What has only now become possible is taken up, unless she has said otherwise."""
    old = terms_of(before)
    had, could = ModelForm.of(prior.beliefs, old), ModelForm.fullest(before, old)
    if not prior.lock:
        default = outcome_of(before).block_beliefs(two_sds=False).get("sd")
        is_unstated = prior.beliefs.get("sd") in (None, VAGUE_SD, default)
        had = had._replace(
            has_score=had.has_score or not could.has_score,
            two_sds=had.two_sds or (is_unstated and not could.two_sds),
        )
    return had.within(ModelForm.fullest(after, terms_of(after)))


def _following(
    prior: Prior,
    before: RegressionAnalysis,
    after: RegressionAnalysis,
    form: ModelForm,
    origins: dict[str, tuple[str, float | None]],
) -> Prior:
    """A default belief becomes the new default. One of her own says the same as it did."""
    old, terms = terms_of(before), terms_of(after)
    had = ModelForm.of(prior.beliefs, old)
    was, now = defaults.presets(before, old, had), defaults.presets(after, terms, form)
    effects = [prior.beliefs[term.key] for term in old if term.key in prior.beliefs]
    flat = all(each == FLAT for each in effects) and len(effects) > 1
    for preset in was:
        if (prior.name, prior.beliefs) == (preset.name, preset.beliefs) and not prior.lock:
            new = now[-1] if form.shrinks else now[preset.name == defaults.CLASSICAL]
            reason = new.reason if prior.reason == preset.reason else prior.reason
            return replace(prior, name=new.name, beliefs=new.beliefs, reason=reason)
    untouched = was[-1].beliefs | was[0].beliefs
    unmoved = ("shrinkage", SCORE, *outcome_of(after).block_quantities())
    origins = _sd_origins(prior, before, after, had, form) | origins
    origins = {name: (name, 1) for name in unmoved} | origins
    beliefs: dict[str, Belief] = {}
    for key, default in (now[-1] if form.shrinks else now[flat]).beliefs.items():
        source, factor = origins.get(key, ("", 1))
        belief = prior.beliefs.get(source)
        if belief is None or (belief == untouched.get(source) and belief != FLAT):
            beliefs[key] = default
        elif moved := belief if belief == FLAT else factor and times(belief, factor):
            beliefs[key] = moved
        else:
            label = next((term.label for term in terms if term.key == key), key)
            raise InputError(
                f"“{prior.name}” has your own belief about “{source}”, which would not mean the "
                f"same for “{label}”. First give it the default, from “Ready-made” "
                "in Analysis → Take This Belief From."
            )
    if prior.name == defaults.SHRINKING and had.shrinks and not form.shrinks:
        prior = replace(prior, name="My prior")
    return replace(prior, beliefs=beliefs)


def _sd_origins(
    prior: Prior,
    before: RegressionAnalysis,
    after: RegressionAnalysis,
    had: ModelForm,
    form: ModelForm,
) -> dict[str, tuple[str, float | None]]:
    """As `carried`, for the SDs. Beliefs that differ between two groups hold for no others."""
    names = GROUP_SDS if form.two_sds else ("sd",)
    if not had.two_sds:
        return dict.fromkeys(names, ("sd", 1))
    if form.two_sds and before.treatment == after.treatment:
        was, now = (each.by_name[each.treatment].reference for each in (before, after))
        sources = GROUP_SDS[:: 1 if was == now else -1]
        return {name: (source, 1) for name, source in zip(names, sources, strict=True)}
    default = outcome_of(before).block_beliefs(two_sds=True)
    own = max(GROUP_SDS, key=lambda name: prior.beliefs[name] != default[name])
    are_alike = len({prior.beliefs[name] for name in GROUP_SDS}) == 1
    return dict.fromkeys(names, (own, 1 if are_alike else None))


def _marks_in_step(
    before: RegressionAnalysis,
    after: RegressionAnalysis,
    origins: dict[str, tuple[str, float | None]],
) -> RegressionAnalysis:
    """Thresholds, margins and a decision follow their quantity, or go when it goes."""
    kept: dict[str, tuple[str, float]] = {k: (s, f) for k, (s, f) in origins.items() if f}
    if before.outcome == after.outcome:
        others = [*outcome_of(after).block_quantities(), "average_patient", "predictive"]
        fullest = ModelForm.fullest(after, terms_of(after))
        others += ["shrinkage"] * fullest.shrinks + [SCORE] * fullest.has_score
        kept |= {name: (name, 1) for name in others}
        if after.treatment and after.treatment == before.treatment:
            same = (
                after.by_name[after.treatment].reference
                == before.by_name[after.treatment].reference
            )
            kept |= {name: (name, 1 if same else -1) for name in ("risk_difference", "difference")}
            sources = zip(GROUP_SDS, GROUP_SDS[:: 1 if same else -1], strict=True)
            kept |= {name: (source, 1) for name, source in sources if fullest.two_sds}
    thresholds, margins, decision = {}, {}, None
    for key, (source, factor) in kept.items():
        if values := before.thresholds.get(source):
            thresholds[key] = tuple(value * factor for value in values)
        if given := before.margins.get(source):
            sizes = {name: getattr(given, name) for name in Margins.__struct_fields__}
            margins[key] = Margins(**{name: size and size * factor for name, size in sizes.items()})
        if before.decision and before.decision.quantity == source and factor > 0:
            actions = tuple(replace(a, slope=a.slope / factor) for a in before.decision.actions)
            cuts = tuple(cut * factor for cut in before.decision.cuts)
            decision = replace(before.decision, quantity=key, cuts=cuts, actions=actions)
    if before.decision and not decision:
        raise InputError(f"The decision is about “{before.decision.quantity}”. Remove it first.")
    return replace(after, thresholds=thresholds, margins=margins, decision=decision)
