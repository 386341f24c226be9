"""The figures that are on screen, each with the words that let it stand alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page
from bayesdesk.blocks.page_to_report import made, sentences
from bayesdesk.blocks.report import panels_of
from bayesdesk.document.document import Document
from bayesdesk.figures.figure import Figure, Panel
from bayesdesk.kinds import kind_of
from bayesdesk.output.screen import Screen, all_pages
from bayesdesk.progress import Progress, unwatched
from bayesdesk.project.values import FigureEdit
from bayesdesk.report.figure_edits import edit_of, edited, edited_page, figure_key, timeline_page
from bayesdesk.report.figures import Legend
from bayesdesk.report.sections.source import how_to_read, page_on_axis

TIMELINE = "Timeline"


@dataclass(frozen=True)
class Offered:
    key: str  # in `Analysis.figures`
    first: Panel  # as it is on screen; her axis names and ranges are for this one
    title: str
    caption: str
    panels: Callable[[FigureEdit], Sequence[Panel]]  # it may compute the page again

    def legend(self, edit: FigureEdit) -> Legend:
        return Legend(edit.title or self.title, self.caption)


def offered(document: Document, progress: Progress) -> dict[str, Offered]:
    """By the name that she chooses it by."""
    screen, analysis, found = document.screen, document.analysis, {}
    assert screen is not None
    # A result of its own, so that nothing is shared with the window's worker.
    scene = Scene(Result(kind_of(analysis)), analysis.view)
    key, scene.kind.progress = screen.key, progress
    # It is made again, as the window's may hold controls that are only for the mouse.
    page = made(all_pages(scene)[key].make) if panels_of(screen.page) else Page()
    screen, scene.kind.progress = replace(screen, page=page), unwatched

    def with_edit(edit: FigureEdit, edited_part: int = 0) -> list[Panel]:
        def of_part(part: int) -> FigureEdit:
            return edit if part == edited_part else edit_of(scene, key, part)

        return panels_of(edited_page(page, of_part, partial(page_on_axis, scene, key)))

    def only(part: int, edit: FigureEdit) -> list[Panel]:
        return with_edit(edit, part)[part : part + 1]

    if panels := panels_of(page):
        title = page.figure.description if page.figure else screen.title
        finding, shading = _about_page(scene, screen), how_to_read(scene, key, page)
        caption = sentences(screen.moment, shading, *finding)
        whole = Offered(figure_key(key, scene.name), panels[0], title, caption, with_edit)
        found[screen.title] = whole
        for part, panel in enumerate(panels if len(panels) > 1 else ()):
            title = panel.description if isinstance(panel, Figure) else screen.title
            alone = partial(only, part)
            caption = sentences(screen.moment, shading * (panel is panels[-1]), *finding)
            each = Offered(figure_key(key, scene.name, part), panel, title, caption, alone)
            found[f"{screen.title}, part {part + 1}"] = each
    if figure := document.timeline and document.timeline.figure:
        band = f"The band is the {scene.level} interval" * bool(figure.areas)
        caption = sentences(band, screen.moment, screen.answer.in_full)
        place = figure_key(timeline_page(analysis.view), scene.name)
        found[TIMELINE] = Offered(
            place, figure, figure.description, caption, partial(_alone, figure)
        )
    return found


def _alone(figure: Figure, edit: FigureEdit) -> list[Panel]:
    return [edited(figure, edit)]


def _about_page(scene: Scene, screen: Screen) -> list[str]:
    """Its note and its finding; or the answer, for a page that has none of its own."""
    page = screen.page
    said = ["Each icon is one patient"] * bool(page.icon_arrays)
    if not page.text:
        return [*said, page.note * (page.table is None), screen.answer.in_full]
    is_named = len(scene.analysis.priors) == 1 or screen.tab == "next"
    whose = "" if is_named else f"This is under the prior “{scene.prior.prior.name}”"
    return [*said, page.text, page.note * (page.table is None), whose]
