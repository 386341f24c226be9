"""The priors side by side: a row for each, with its curves and all that it concludes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from bayesdesk.analysis.beliefs.stating import Part
from bayesdesk.analysis.needed_to_treat import is_risk_difference, number_in_brief
from bayesdesk.analysis.pages.density_plot import Layer, axis_for, extent, sketch
from bayesdesk.analysis.pages.update import (
    handles_of,
    only_implied,
    shaded_pieces,
    threshold_rules,
    width_of,
)
from bayesdesk.analysis.quantity import Claim, same_comparison, threshold_claim
from bayesdesk.analysis.scene import Scene, rounding_for
from bayesdesk.blocks.page import Page, Table
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import BASELINE, Figure, Handle, Heading, Inset, Note, Role, Rule
from bayesdesk.figures.palettes import prior_ink
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import capitalised, together
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.hpd import Piece
from bayesdesk.stats.numerics.scales import UNIT

_ROW_HEIGHT = 1.5  # lines at least, so that twelve priors and the data fit a laptop's screen
_Drawn = tuple[Role, Distribution, tuple[Piece, ...]]  # a curve, and what is shaded under it


class _Columns(NamedTuple):
    """What is under one heading: one or two columns, each with a cell for every prior."""

    heading: Heading
    cells: tuple[list[str], ...]


def side_by_side_page(scene: Scene) -> Page:
    priors, count = scene.analysis.priors, len(scene.analysis.priors)
    drawn = [_curves(scene, index) for index in range(count)]
    if not any(drawn):
        return Page(text="Each prior will have a row here, with what it concludes.")
    handles = [_handles(_part(scene, index), scene.name) for index in range(count)]
    names = [shortened(prior.name, 40) for prior in priors]
    names[scene.analysis.primary] += " (primary)" * (count > 1)
    groups = _conclusions(scene)
    columns = [cells for group in groups for cells in group.cells]
    notes = [
        Note(-index, cells, prior_ink(index), index == scene.index)
        for index, cells in enumerate(zip(*columns, strict=True))
    ]
    first = Scene(scene.result, msgspec.structs.replace(scene.view, prior=0))  # whichever is chosen
    if scene.has_data and (likelihood := first.data_alone(0)):
        drawn.append((("data", likelihood, ()),))
        names.append("Data alone")
        notes.append(Note(-count, ("",) * len(columns), "data"))
    axis = scene.held or _axis(scene, drawn, handles)
    rows = [_row(curves, axis) for curves in drawn]
    figure = Figure(
        f"{scene.quantity.label} under each prior",
        axis,
        Axis("", 0.5 - len(names), 0.5, tuple((-row, name) for row, name in enumerate(names))),
        rules=_rules(scene),
        handles=tuple(
            replace(handle, y=BASELINE - index, ink=prior_ink(index), faint=index != scene.index)
            for index, own in enumerate(handles)
            for handle in own
            if axis.low <= handle.x <= axis.high
        ),
        line_notes=tuple(notes),
        headings=tuple(group.heading for group in groups),
        more_marks=tuple(Inset(row, -index, prior_ink(index)) for index, row in enumerate(rows)),
        row_height=_ROW_HEIGHT,
        key=_key(scene, any(row.areas for row in rows)),
    )

    def pick(_: Any, __: float, y: float) -> dict[str, Any]:
        return _choosing(scene, round(-y)) if 0 <= round(-y) < count else {}

    return Page(figure, hint=_hint(scene, handles), pick=pick)


def side_by_side_table(scene: Scene, between: str = " ") -> Table:
    """The figures of the same rows, for a reader without the picture.

    `between` goes between the two lines of a heading.
    """
    groups = _conclusions(scene)
    headings = (between.join(filter(None, group.heading[:2])) for group in groups)
    columns = (
        [" ".join(cells).strip() for cells in zip(*group.cells, strict=True)] for group in groups
    )
    rows = zip((prior.name for prior in scene.analysis.priors), *columns, strict=True)
    return Table(("Prior", *headings), tuple(rows), chosen=scene.index)


def _rules(scene: Scene) -> tuple[Rule, ...]:
    """Their names are short, or left to the headings, so as not to cover the first row."""
    is_named = len(scene.kind.thresholds(scene.name)) <= 2
    return tuple(
        replace(rule, text=rule.text.removeprefix("Threshold ") * is_named)
        for rule in threshold_rules(scene, scene.name)
    )


def _key(scene: Scene, is_shaded: bool) -> str:
    shaded = scene.claims[0].caption if scene.quantity.contrast else f"{scene.level} interval"
    solid = " Solid: after the data." * scene.has_data
    return f"Dashed: the prior.{solid}" + f" Shaded: {shaded}." * is_shaded


def _hint(scene: Scene, handles: list[tuple[Handle, ...]]) -> str:
    if len(handles) == 1:
        return "Add a second prior, such as a sceptic's, to see how much the answer depends on it."
    return "Click a row to choose that prior" + (", or drag its handles." if any(handles) else ".")


# The curves


def _curves(scene: Scene, index: int) -> tuple[_Drawn, ...]:
    prior = scene.result.priors[index]
    before, after = prior.summary(scene.name, 0), prior.summary(scene.name, scene.stop)
    found: list[_Drawn] = []
    if before and scene.has_data and not only_implied(scene, prior):
        found.append(("prior", before.distribution, ()))
    if after:
        role: Role = "posterior" if scene.has_data else "prior"
        found.append((role, after.distribution, tuple(shaded_pieces(scene, after))))
    return tuple(found)


@lru_cache(maxsize=64)  # during a drag, only one row is new
def _row(curves: tuple[_Drawn, ...], axis: Axis) -> Figure:
    return sketch("", axis, [Layer(role, "", curve, shaded) for role, curve, shaded in curves])


def _choosing(scene: Scene, index: int) -> dict[str, Any]:
    """The change of view that puts a row's belief in the editor."""
    is_same = index == scene.index and scene.part.name == scene.name
    stated = scene.name in scene.analysis.priors[index].beliefs
    parameter = scene.name if stated else scene.view.parameter
    return {"prior": index, "parameter": parameter, "part": scene.view.part * is_same}


def _part(scene: Scene, index: int) -> Part:
    view = msgspec.structs.replace(scene.view, **_choosing(scene, index))
    return Part.in_view(scene.analysis.priors, scene.kind.quantities, view)


@lru_cache(maxsize=64)
def _handles(part: Part, shown: str) -> tuple[Handle, ...]:
    return tuple(handles_of(part)) if part.name == shown else ()


def _axis(
    scene: Scene, drawn: list[tuple[_Drawn, ...]], handles: Sequence[Sequence[Handle]]
) -> Axis:
    """It holds every answer, and the priors' ranges unless they would leave the answers spikes.
    It is the same whichever prior is chosen, so a row stays still as it is grabbed."""
    quantity = scene.quantity
    pieces = [extent(curves[-1][1], quantity) for curves in drawn[: len(handles)] if curves]
    if not scene.view.zoom:
        ranges = [(own[0].x, own[-1].x) for own in handles if own]
        ranges += [extent(curves[0][1], quantity) for curves in drawn[len(handles) :]]
        answers = min(low for low, _ in pieces), max(high for _, high in pieces)
        most = width_of(answers, quantity) * (12 if quantity.scale is UNIT else 4)
        pieces += [piece for piece in ranges if width_of(piece, quantity) <= most or not most]
        pieces += [(rule.value, rule.value) for rule in threshold_rules(scene, scene.name)]
    return axis_for(quantity, pieces)


# The figures


def _conclusions(scene: Scene) -> tuple[_Columns, ...]:
    priors, alike = scene.result.priors, same_comparison(scene.kind.quantities, scene.name)
    found = [_estimates(scene)]
    for number, (about, claim) in enumerate(_claims(scene)):
        title, after = capitalised(claim.caption), about.chances(claim, priors)
        # Unnamed, "at least 20% lower" would be read as being about the quantity on show.
        if about is not scene and not (is_risk_difference(about.quantity) and about.name in alike):
            title = f"{about.quantity.short or about.quantity.label} {claim.caption}"
        if number or about is not scene:
            found.append(_Columns(Heading(title), (after,)))
        elif scene.has_data:
            before = [f"{p} →" * (p != "–") for p in about.chances(claim, priors, 0)]
            heading = Heading(title, "before → after", ("muted", "inked"))
            found.append(_Columns(heading, (before, after)))
        else:
            found.append(_Columns(Heading(title, "", ("inked",)), (after,)))
    return (*found, *_needed_to_treat(scene))


def _estimates(scene: Scene) -> _Columns:
    quantity = scene.quantity
    summaries = [prior.summary(scene.name, scene.stop) for prior in scene.result.priors]
    roundings = iter(together([rounding_for(each, quantity) for each in summaries if each]))
    cells = []
    for summary in summaries:
        if summary is None:
            cells.append("no answer")
            continue
        write = next(roundings)
        middle, interval = write.short(summary.median), scene.interval(summary, write, brief=True)
        cells.append(middle if interval == middle else f"{middle} ({interval})")
    title = quantity.label if len(quantity.label) <= 18 else "Median"
    return _Columns(Heading(title, f"({scene.level} interval)"), (cells,))


def _claims(scene: Scene) -> Iterator[tuple[Scene, Claim]]:
    """The headline, and then each of her thresholds, on whichever quantity she gave it."""
    yield from ((scene, claim) for claim in scene.claims)
    for name, quantity in scene.kind.quantities.items():
        if name != scene.name and (thresholds := scene.kind.thresholds(name)):
            about, neutral = scene.about(name), quantity.contrast and quantity.contrast.neutral
            values = (value for value in dict.fromkeys(thresholds) if value != neutral)
            yield from ((about, threshold_claim(quantity, value)) for value in values)


def _needed_to_treat(scene: Scene) -> Iterator[_Columns]:
    quantities = {scene.name: scene.quantity} | scene.kind.main_quantities
    name = next((name for name, each in quantities.items() if is_risk_difference(each)), None)
    if name and scene.has_data and name in same_comparison(scene.kind.quantities, scene.name):
        differences = (prior.summary(name, scene.stop) for prior in scene.result.priors)
        cells = [number_in_brief(each, quantities[name]) for each in differences]
        yield _Columns(Heading("Number needed to treat"), (cells,))
