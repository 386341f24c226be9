"""The pages of a meta-analysis that have a line for each study."""

import numpy as np

from bayesdesk.analysis.pages.forest import Estimate, Lines, written
from bayesdesk.analysis.pages.update import neutral_rule
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page, Table
from bayesdesk.figures.figure import Area, Curve, Heading, Rule
from bayesdesk.kinds.meta_analysis.model import MetaModel
from bayesdesk.kinds.meta_analysis.studies import Study
from bayesdesk.language.units import PLAIN, capitalised, count, probabilities
from bayesdesk.stats.distributions.hpd import Piece

_NO_STUDIES = Page(text="Enter your studies in the table, and each will have a line here.")
_NO_ANSWER = Page(text="There is no answer yet to show the studies against.")
_COMMON = "Mantel–Haenszel"
_ABOUT_COMMON = f"{_COMMON} is the classical result if the studies share one effect."


def _lines(scene: Scene, spans: list[Piece], measure: Quantity, name: str, *cells: str) -> Lines:
    """A forest plot that starts with the overall estimate, as a diamond."""
    lines, (middle, (low, high)) = Lines(measure, spans, neutral_rule(scene)), _estimate(scene)
    lines.start(name, *cells)
    x, y = np.array([low, middle, high, middle]), lines.y + np.array([0, 0.4, 0, -0.4])
    lines.areas.append(Area("posterior", x, y, 1.0))
    return lines


def _bar(lines: Lines, estimate: Estimate) -> None:
    x, y = np.repeat(lines.within(estimate[1]), 2), lines.y + np.array([-1, 1, 1, -1]) * 0.27
    lines.areas.append(Area("posterior", x, y, 0.4))
    lines.curves.append(Curve("posterior", np.array(estimate[:1]), y[:1] + 0.27, dots=True))


def _divide(lines: Lines, band: Piece, count: int) -> None:
    """`band` is shaded behind so many lines that are to follow."""
    lines.rules.append(Rule(lines.y - 0.6, upright=False))
    lines.shade(band, lines.y - 0.6, lines.y - count - 0.9)
    lines.y -= 0.2


def _estimate(scene: Scene, name: str = "effect") -> Estimate:
    summary = scene.prior.summary(name, scene.stop)
    assert summary is not None
    return summary.median, summary.interval


def _both(scene: Scene, studies: list[Study]) -> list[tuple[Estimate, Estimate]]:
    """Each study's own result, and its true effect in the light of the others."""
    found = []
    for done, study in enumerate(studies):
        scene.progress(done / len(studies))
        shrunken = _estimate(scene, f"study_{study.row + 1}")
        found.append((study.own_result(scene.analysis.level), shrunken))
    return found


def _common(kind: MetaModel, scene: Scene) -> Estimate | None:
    """Mantel and Haenszel's result, where there is one."""
    found = kind.mantel_haenszel(scene.stop)
    return (found.estimate, found.wald) if found and found.wald else None


def forest_page(kind: MetaModel, scene: Scene) -> Page:
    scene, studies = scene.about("effect"), kind.listed(0, scene.stop)
    if not studies or scene.after is None:
        return _NO_ANSWER if studies else _NO_STUDIES
    overall, new = _estimate(scene), _estimate(scene, "new_study")
    both, quantity = _both(scene, studies), scene.quantity
    # The axis holds every true effect and most results. A tiny study's interval may run off it.
    ends = quantity.scale.to_z(np.array([own[1] for own, _ in both]))
    spans = [overall[1], new[1], *(shrunken[1] for _, shrunken in both)]
    spans += [(x, x) for (x, _), _ in both if x is not None and np.isfinite(quantity.scale.to_z(x))]
    for side in ends.T:
        if np.isfinite(side).any():
            spans.append((float(quantity.scale.to_x(np.median(side[np.isfinite(side)]))),) * 2)
    lines = _lines(scene, spans, kind.plain, "Overall", "", written(quantity, overall))
    lines.start("A new study", "", written(quantity, new))
    _bar(lines, new)
    if common := _common(kind, scene):
        lines.start(_COMMON, written(quantity, common))
        lines.interval("data", common)
    _divide(lines, overall[1], len(studies))
    for study, (own, shrunken) in zip(studies, both, strict=True):
        if study.silent:
            lines.start(study.name, "all had the event" if study.table[0] else "no events")
            continue
        lines.start(study.name, written(quantity, own), written(quantity, shrunken))
        lines.interval("data", own, 0.16)
        lines.interval("posterior", shrunken, -0.16)
    headings = Heading("Alone"), Heading("With the others", "", ("inked",))
    figure = lines.figure(f"{kind.plain.label} in each study", *headings)
    note = f"Dotted: a study alone. Solid: shrunken towards the others. {scene.level} intervals."
    return Page(figure, note=note + f" {_ABOUT_COMMON}" * bool(common))


def _arms_in_words(study: Study) -> str:
    counted, measured = np.reshape(study.table, (-1, 2)), np.reshape(study.means, (-1, 3))
    arms = [f"{count(k)}/{count(n)}" for k, n in counted.tolist()]
    arms += [
        f"{PLAIN.number(m)} ({PLAIN.number(sd)}), {count(n)}" for n, m, sd in measured.tolist()
    ]
    return " v ".join(arms)


def table_page(kind: MetaModel, scene: Scene) -> Page:
    scene, studies = scene.about("effect"), kind.listed(0, scene.stop)
    if not studies or scene.after is None:
        return _NO_ANSWER if studies else _NO_STUDIES
    counted, quantity = any(study.patients for study in studies), scene.quantity
    rows = []
    for study, (own, shrunken) in zip(studies, _both(scene, studies), strict=True):
        data = [_arms_in_words(study)] * counted
        rows.append((study.name, *data, written(quantity, own), written(quantity, shrunken)))
    for title, name in (("Overall", "effect"), ("A new study", "new_study")):
        rows.append((title, *[""] * (1 + counted), written(quantity, _estimate(scene, name))))
    if common := _common(kind, scene):
        rows.append((_COMMON, "", written(quantity, common), ""))
    alone, together = f"Alone ({scene.level} CI)", f"Shrunken ({scene.level} credible)"
    note = (
        "A shrunken estimate is the study's true value in the light of the others: the smaller the "
        "study, the further it moves. Intervals have equal tails."
    ) + f" {_ABOUT_COMMON}" * bool(common)
    given = "Mean (SD), n" if any(study.means for study in studies) else "Events"
    headings = "Study", *[given] * counted, alone, together
    return Page(table=Table(headings, tuple(rows), chosen=len(studies)), note=note)


def without_page(kind: MetaModel, scene: Scene) -> Page:
    scene, studies = scene.about("effect"), kind.studies(0, scene.stop)
    if len(studies) < 2 or scene.after is None:
        return Page(text="With an answer from two studies or more, each is left out in turn here.")
    quantity, overall = scene.quantity, _estimate(scene)
    track = kind.leaving_out(scene.prior.beliefs, scene.stop, scene.progress)
    known = np.isfinite(track.quantiles[:, 1])
    chances, chance = [""] * len(studies), ""
    headings = [Heading("Median", f"({scene.level} interval)"), Heading()]
    for claim in scene.claims[:1]:
        columns = [kind.marks("effect").index(end) for end in claim.ends]
        found = claim.probability(track.below[:, columns], track.above[:, columns])
        chances = probabilities(found.tolist())
        chance, headings[1] = scene.chance(claim), Heading(capitalised(claim.caption))
    spans = [overall[1], *map(tuple, track.quantiles[known][:, ::2])]
    lines = _lines(scene, spans, kind.plain, "All studies", written(quantity, overall), chance)
    _divide(lines, overall[1], len(studies))
    estimates: list[Estimate] = [(m, (low, high)) for low, m, high in track.quantiles.tolist()]
    for study, estimate, has_answer, p in zip(studies, estimates, known, chances, strict=True):
        lines.start(study.name, written(quantity, estimate) if has_answer else "no answer", p)
        if has_answer:
            lines.interval("posterior", estimate)
    text = "Without any one of these studies, this prior has no answer."
    if known.any():
        z = quantity.scale.to_z(np.append(track.quantiles[:, 1], scene.after.median)).clip(
            -1e300, 1e300
        )
        most = int(np.nanargmax(np.abs(z[:-1] - z[-1])))
        text = (
            f"{capitalised(quantity.phrase)} moves most without “{studies[most].name}”: from "
            f"{written(quantity, overall)} to {written(quantity, estimates[most])}."
        )
    figure = lines.figure(f"{quantity.label} without each study", *headings)
    return Page(figure, text, note="Each line leaves one study out.")
