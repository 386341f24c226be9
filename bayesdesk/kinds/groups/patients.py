"""What the differences amount to: against the standard, the typical group or the control."""

import numpy as np

from bayesdesk.analysis.pages.forest import Estimate
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page, Table
from bayesdesk.kinds.groups import wording
from bayesdesk.kinds.groups.findings import Findings, exact_posterior, findings, ranking
from bayesdesk.kinds.groups.model import GroupsModel
from bayesdesk.kinds.groups.pages import decimals, in_a_column, waiting
from bayesdesk.language.units import PLAIN, Unit, capitalised
from bayesdesk.stats.numerics.arrays import Array


def _against_control(kind: GroupsModel, scene: Scene, found: Findings) -> Array:
    posterior, tail = exact_posterior(scene), (1 - scene.analysis.level) / 2
    control = kind.control_among(kind.groups)
    if control not in found.groups or len(posterior.fitted) > 1:
        return found.quantiles * np.nan
    if (key := ("differences", tail)) not in posterior.found:
        ranked, p = ranking(posterior, control.factor)[1], np.array([tail, 0.5, 1 - tail])
        posterior.found[key] = ranked.differences(found.groups.index(control), p)
    return posterior.found[key]


def _written(unit: Unit, quantiles: Array) -> list[str]:
    estimates: list[Estimate] = [(middle, (low, high)) for low, middle, high in quantiles.tolist()]
    return in_a_column(unit, estimates, decimals(unit, estimates))


def differences_page(kind: GroupsModel, scene: Scene) -> Page:
    if (found := findings(kind, scene)) is None:
        return waiting(kind, scene)
    if kind.sort == "arms":
        gaps = _against_control(kind, scene, found)
        against = wording.name_of(kind.control_among(kind.groups))
    else:
        gaps, against = found.quantiles - found.bars[:, None], wording.bar_in_words(kind, found)
    known = np.flatnonzero(np.isfinite(gaps).all(axis=1))
    if not len(known):
        return Page(text="Once the control and another arm have data, they are compared here.")
    groups, gaps, unit = [found.groups[index] for index in known], gaps[known], kind.margin_unit

    of = f" ({unit.suffix.strip()})" * bool(unit.suffix)
    names = [group.name for group in groups]
    columns = {capitalised(kind.noun): names, f"Difference{of}": _written(unit, gaps)}
    note = f"Medians and {scene.level} credible intervals. Below 0 is lower."
    if kind.sort == "wards" and kind.analysis.measure != "mean":
        excess = gaps * np.array([[group.size] for group in groups])
        columns["Extra events in all"] = _written(PLAIN, excess)
        note += " Extra events are the difference, over all of that group's data."
    table = Table(tuple(columns), tuple(zip(*columns.values(), strict=True)))
    return Page(text=f"How far each {kind.noun} is from {against}.", table=table, note=note)
