"""The risk at each dose: under one prior, and under all of them as rivals."""

from dataclasses import replace

import numpy as np

from bayesdesk.analysis.result import PriorResult
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page, Table
from bayesdesk.figures.figure import Area, Curve, Figure, Handle, Label, Note, Role, Tally
from bayesdesk.figures.palettes import prior_ink
from bayesdesk.kinds.dose_finding.editing import guess_of, is_usual_band
from bayesdesk.kinds.dose_finding.marks import (
    Shares,
    dose_axis,
    percent_axis,
    target_rule,
    whole_percent,
)
from bayesdesk.kinds.dose_finding.model import Standing, analysis_of, fit_of
from bayesdesk.kinds.dose_finding.stored import skeleton_of
from bayesdesk.kinds.dose_finding.wording import in_brief, says
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import capitalised, probabilities, probability
from bayesdesk.priors.bayes_factors import rivals
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.models.dose_finding.designs import Crm
from bayesdesk.stats.numerics.arrays import Array


def _summaries(prior: PriorResult, upto: int) -> list[Summary]:
    doses = range(1, len(prior.kind.analysis.doses) + 1)
    return list(filter(None, (prior.summary(f"dose_{dose}", upto) for dose in doses)))


def _band(prior: PriorResult, upto: int) -> Array:
    """The lower and upper end of each dose's interval."""
    is_hpd = prior.kind.analysis.interval == "hpd"
    pieces = (each.hpd if is_hpd else [each.interval] for each in _summaries(prior, upto))
    return np.array([(each[0][0], each[-1][1]) for each in pieces])


def _shaded(band: Array, role: Role) -> Area:
    x = np.arange(len(band))
    return Area(role, np.append(x, x[::-1]), np.append(band[:, 0], band[::-1, 1]), 0.1)


def _line(
    role: Role, risks: Array, faint: bool = False, dots: bool = False, ink: str = ""
) -> Curve:
    return Curve(role, np.arange(len(risks), dtype=float), risks, faint, dots=dots, ink=ink)


def prior_figure(prior: PriorResult, index: int) -> Figure:
    """The skeleton and its band, with the handles that drag them."""
    analysis, skeleton, band = prior.kind.analysis, skeleton_of(prior.prior), _band(prior, 0)
    help = "Drag your guess at the risk at this dose"
    handles = [
        Handle(f"priors/{index}/skeleton/{dose}", dose, help, risk, upright=True)
        for dose, risk in enumerate(skeleton)
    ]
    if is_usual_band(prior.stated["power"]) and analysis.interval != "hpd":
        dose, help = guess_of(skeleton, analysis.target), "Drag the band: how sure you are"
        handles.append(
            Handle(f"priors/{index}/band/{dose}", dose, help, band[dose, 1], upright=True)
        )
    return Figure(
        "The risk of toxicity at each dose",
        dose_axis(analysis),
        percent_axis("Risk of toxicity"),
        (_shaded(band, "prior"),),
        (_line("prior", np.array(skeleton), dots=True),),
        (Label("prior", "Prior", len(skeleton) - 1.5, float(np.mean(skeleton[-2:]))),),
        (target_rule(analysis),),
        tuple(handles),
        ink=prior_ink(index),
    )


def risk_page(scene: Scene) -> Page:
    analysis, fit = analysis_of(scene), fit_of(scene.prior, scene.stop)
    figure, course = prior_figure(scene.prior, scene.index), fit.course
    band = _band(scene.prior, scene.stop)
    if scene.has_data:
        tried = np.flatnonzero(course.n)
        seen = [f"{k}/{n}" if n else "–" for k, n in zip(course.events, course.n, strict=True)]
        shares = course.events[tried] / course.n[tried]
        label = Label("posterior", "After the data", course.doses - 1.5, fit.plug_in[-2:].mean())
        figure = replace(
            figure,
            areas=(_shaded(band, "posterior"),),
            curves=(*figure.curves, _line("posterior", fit.plug_in, dots=True)),
            labels=(*figure.labels, label),
            handles=figure.handles[: course.doses],
            more_marks=(Shares(tried, shares),),
            tallies=(Tally("Toxicities", tuple(seen), "text"),),
        )
    names = [capitalised(analysis.name_of(dose)) for dose in range(course.doses)]
    columns = (
        [name + " (closed)" * (dose >= fit.crm.ceiling) for dose, name in enumerate(names)],
        [
            f"{whole_percent(risk)}% ({whole_percent(low)} to {whole_percent(high)}%)"
            for risk, (low, high) in zip(fit.plug_in, band, strict=True)
        ],
        [f"{whole_percent(chance)}%" for chance in fit.above_target],
        [f"{whole_percent(chance)}%" for chance in fit.nearest],
    )
    headings = "Dose", f"Risk ({scene.level} interval)", "Chance above target", "Chance nearest"
    chosen = fit.verdict(fit.crm)
    table = Table(
        headings, tuple(zip(*columns, strict=True)), chosen=chosen if chosen >= 0 else None
    )
    note = f"The risk is the CRM's estimate, with its {scene.level} band."
    note += " Crosses are the shares seen." * scene.has_data
    return Page(figure, table=table, note=note, hint="Drag the rings.")


def averaged(scene: Scene) -> tuple[Array, Array, Standing] | None:
    """Each prior's probability, the estimates averaged by those, and the CRM's rule on that."""
    if (found := rivals(scene.result, scene.stop)) is None:
        return None
    fits, weights = (
        [fit_of(each, scene.stop) for each in scene.result.priors],
        np.exp(found.log_after),
    )
    risks, course = weights @ np.array([fit.plug_in for fit in fits]), fits[0].course
    design = Crm(course.doses, analysis_of(scene).target, lambda events, n: risks[None])
    return weights, risks, Standing.of(design, course.cohorts)


def rivals_page(scene: Scene) -> Page:
    priors, figure = scene.result.priors, prior_figure(scene.prior, scene.index)
    fits, average = [fit_of(prior, scene.stop) for prior in priors], averaged(scene)
    curves, notes = [*figure.curves], []
    for index, (prior, fit) in enumerate(zip(priors, fits, strict=True)):
        faint, ink, name = index != scene.index, prior_ink(index), shortened(prior.prior.name)
        role: Role = "posterior" if scene.has_data else "prior"
        risks = fit.plug_in if scene.has_data else np.array(fit.skeleton)
        curves.insert(0 if faint else len(curves), _line(role, risks, faint=faint, ink=ink))
        notes.append(Note(float(risks[-1]), ("", name), ink, not faint))
    weights = probabilities(average[0].tolist()) if average else ["–"] * len(priors)
    rows = [
        (prior.prior.name, weight, in_brief(fit, fit.crm))
        for prior, weight, fit in zip(priors, weights, fits, strict=True)
    ]
    text, hint = "", "Add a rival curve, to see how much the CRM's answer depends on yours."
    if average:
        _, risks, standing = average
        rows.append(("Averaged", "", in_brief(fits[0], standing)))
        curves.append(_line("posterior", risks, dots=True, ink="text"))
        notes.append(Note(float(risks[-1]), ("", "Averaged"), "text"))
        best = int(average[0].argmax())
        text = f"Averaged over your curves, the CRM's rule says {says(fits[0], standing)}."
        if scene.has_data:
            name, chance = shortened(priors[best].prior.name), probability(average[0][best])
            text += f" The likeliest curve is “{name}” ({chance})."
        hint = "Drag the rings to change the chosen prior."
    solid = " Solid: after the data." * scene.has_data
    figure = replace(
        figure,
        description="The risk of toxicity at each dose, under each prior",
        curves=tuple(curves),
        labels=(),
        key=f"Dashed and shaded: the prior “{shortened(scene.prior.prior.name)}”.{solid}",
        line_notes=tuple(notes),
        fewer_notes=tuple(note for note in notes if note.chosen or note.ink == "text"),
    )
    table = Table(("Prior", "Probability", "CRM says"), tuple(rows), chosen=scene.index)
    return Page(figure, text, table, hint=hint)
