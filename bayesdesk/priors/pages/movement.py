"""Whose opinion the data moved, and how far: the members of a consensus, before and after."""

from typing import NamedTuple

import numpy as np

from bayesdesk.analysis.pages.forest import Lines
from bayesdesk.analysis.pages.update import threshold_rules
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.result import PriorResult
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page
from bayesdesk.figures.figure import Curve, Heading
from bayesdesk.figures.palettes import prior_ink
from bayesdesk.language.units import PERCENT, Rounding, capitalised, probabilities
from bayesdesk.stats.distributions.summary import Summary


class _Move(NamedTuple):
    place: int  # in the list of priors
    prior: PriorResult
    before: Summary
    after: Summary


def movement_page(scene: Scene) -> Page:
    pooling = [each for each in (scene.prior, *scene.result.priors) if each.prior.pool]
    consensus, quantity = pooling[0], scene.quantity
    assert consensus.prior.pool
    names = {member.name for member in consensus.prior.pool.members}
    moves = [
        _Move(index, each, before, after)
        for index, each in enumerate(scene.result.priors)
        if (each.prior.name in names or each is consensus)
        and (before := each.summary(scene.name, 0))
        and (after := each.summary(scene.name, scene.stop))
    ]
    members = [move for move in moves if move.prior is not consensus]
    if not scene.has_data or not members:
        return Page(text="Once there are data, this shows how far they move each opinion.")
    members.sort(key=lambda move: -_distance(move, quantity))
    moves = members + [move for move in moves if move.prior is consensus]
    medians = [each.median for move in moves for each in (move.before, move.after)]
    spans = [(min(medians), max(medians)), *(move.after.interval for move in moves)]
    write = quantity.rounding(*moves[-1].after.interval)
    headings, columns = _columns(scene, moves, consensus, write)
    lines = Lines(quantity, spans, list(threshold_rules(scene, scene.name)))
    for move, cells in zip(moves, zip(*columns, strict=True), strict=True):
        lines.start(move.prior.prior.name, *cells)
        ink, ends = prior_ink(move.place), np.array([move.before.median, move.after.median])
        lines.notes[-1] = lines.notes[-1]._replace(ink=ink, chosen=move.prior is consensus)
        way, y = (1 if ends[1] > ends[0] else -1,), np.full(2, lines.y)
        lines.curves.append(Curve("posterior", np.sort(ends), y, arrows=way, ink=ink))
        lines.curves.append(Curve("prior", ends[:1], y[:1], dots=True, ink=ink))
    note = "Each arrow runs from a best guess (the median) before the data to that after them."
    if len(headings) > 2 and headings[-1].title == _SAY:
        note += " Those who predicted the data best gain a larger say in the consensus."
    figure = lines.figure("How far the data moved each opinion", *headings)
    return Page(figure, text=_finding(members, write), note=note)


_SAY = "Say in the consensus"


def _distance(move: _Move, quantity: Quantity) -> float:
    """As the axis shows it: on the log scale for a ratio."""
    ends = np.array([move.before.median, move.after.median])
    return float(np.ptp(np.log(np.maximum(ends, 1e-300)) if quantity.unit.ratio else ends))


def _columns(
    scene: Scene, moves: list[_Move], consensus: PriorResult, write: Rounding
) -> tuple[list[Heading], list[list[str]]]:
    """Each heading has two columns: before, and after."""
    pairs = {
        "Best guess": [
            [write.short(move.before.median) for move in moves],
            [write.short(move.after.median) for move in moves],
        ]
    }
    priors = [move.prior for move in moves]
    for claim in scene.claims[:1]:
        pairs[capitalised(claim.caption)] = [scene.chances(claim, priors, n) for n in (0, None)]
    if says := _says(consensus, scene.stop):
        pairs[_SAY] = [[say.get(each.prior.name, "") for each in priors] for say in says]
    headings = [Heading(title, "before → after", ("muted", "inked")) for title in pairs]
    columns = []
    for before, after in pairs.values():
        columns += [[text and f"{text} →" for text in before], after]
    return headings, columns


def _says(consensus: PriorResult, upto: int) -> list[dict[str, str]]:
    """Each member's weight before and after the data, in a linear pool of one belief."""
    pooled = [name for name, belief in consensus.stated.items() if belief.family == "mixture"]
    if len(pooled) != 1:
        return []
    parts, after = consensus.stated[pooled[0]].components, consensus.after(upto).weights(pooled[0])
    if not parts or after is None or len(after) != len(parts):
        return []
    names = [part.name or "" for part in parts]
    before = [PERCENT.exact(part.weight or 0, 2) for part in parts]
    written = probabilities(after.tolist(), [False] * len(names), [])
    return [dict(zip(names, each, strict=True)) for each in (before, written)]


def _finding(members: list[_Move], write: Rounding) -> str:
    def moved(move: _Move) -> str:
        return f"from {write.span(move.before.median, move.after.median)}"

    most, least = members[0], members[-1]
    if most is least:
        return f"The data moved {most.prior.prior.name} {moved(most)}."
    before, after = (
        [each.median for each in ends] for ends in list(zip(*members, strict=True))[2:]
    )
    return (
        f"The data moved {most.prior.prior.name} most, {moved(most)}, and "
        f"{least.prior.prior.name} least. Best guesses ran from "
        f"{write.span(min(before), max(before))}, and now run from "
        f"{write.span(min(after), max(after))}."
    )
