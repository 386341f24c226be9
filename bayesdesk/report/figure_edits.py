"""Her own titles, axis names and ranges, put on the figures that leave the program."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page
from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.figure import Curve, Figure, listed_rows
from bayesdesk.project.values import AxisEdit, FigureEdit, View


def figure_key(page: str, quantity: str, part: int = 0) -> str:
    """Where `Analysis.figures` keeps an edit. A range suits only the quantity it was given for."""
    return f"{page}:{quantity}" + f":{part + 1}" * bool(part)


def timeline_page(view: View) -> str:
    """Stands for a page's key. Each way of drawing the timeline has its own axes."""
    return f"timeline/{view.timeline_shows}/{view.timeline_by}"


def edit_of(scene: Scene, page: str, part: int = 0) -> FigureEdit:
    return scene.analysis.figures.get(figure_key(page, scene.name, part), FigureEdit())


def edited_page(
    page: Page, edit_of_part: Callable[[int], FigureEdit], on_axis: Callable[[Axis], Page]
) -> Page:
    """`on_axis` makes the page again, since curves are computed only as far as their axis goes."""
    if page.figure is None:
        return page
    figures = []
    for part, figure in enumerate((page.figure, *page.more_figures)):
        edit = edit_of_part(part)
        axis = _ranged(figure, figure.x_axis, edit.x)
        if axis is not figure.x_axis and (again := on_axis(axis)).figure:
            figure = (again.figure, *again.more_figures)[part]
        figures.append(edited(figure, edit))
    return replace(page, figure=figures[0], more_figures=tuple(figures[1:]))


def edited(figure: Figure, edit: FigureEdit) -> Figure:
    if edit == FigureEdit():
        return figure
    x, y = _ranged(figure, figure.x_axis, edit.x), _ranged(figure, figure.y_axis, edit.y)
    is_list = bool(listed_rows(figure))
    return replace(
        figure,
        description=edit.title or figure.description,
        x_axis=replace(x, label=edit.x.name or x.label),
        y_axis=y if is_list else replace(y, label=edit.y.name or y.label),
        curves=tuple(_cut(each, x) for each in figure.curves) if is_list else figure.curves,
    )


def takes_range(figure: Figure, axis: Axis) -> bool:
    """A heat map fills its axes, whatever they are."""
    return axis.unit is not None and figure.heat is None


def _ranged(figure: Figure, axis: Axis, edit: AxisEdit) -> Axis:
    """The axis with her ends. They are passed over if the data have since moved beyond them."""
    low = axis.low if edit.low is None else edit.low
    high = axis.high if edit.high is None else edit.high
    is_same = (low, high) == (axis.low, axis.high)
    if is_same or not (axis.unit and takes_range(figure, axis) and is_range(axis, low, high)):
        return axis
    slack = 1e-9 * (high - low)
    ticks = number_axis("", low, high, axis.unit).ticks
    within = tuple(tick for tick in ticks if low - slack <= tick[0] <= high + slack)
    return replace(axis, low=low, high=high, ticks=within)


def is_range(axis: Axis, low: float, high: float) -> bool:
    least = 1e-12 if axis.log else -1e150
    return least <= low < high <= 1e150 and high - low > 1e-9 * max(abs(low), abs(high))


def _cut(curve: Curve, axis: Axis) -> Curve:
    """A row's interval ends in an arrowhead where the axis cuts it short."""
    if len(curve.x) != 2 or curve.y[0] != curve.y[1]:
        return curve
    ways = {*curve.arrows, *[-1] * bool(curve.x[0] < axis.low), *[1] * bool(curve.x[1] > axis.high)}
    return replace(curve, x=np.clip(curve.x, axis.low, axis.high), arrows=tuple(sorted(ways)))
