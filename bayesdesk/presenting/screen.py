"""Everything that the window shows of one analysis, made from one result so that it agrees."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from bayesdesk.analyses.scene import Scene
from bayesdesk.analyses.stating import Part
from bayesdesk.display.axes import Axis
from bayesdesk.display.blocks import Answer, Page
from bayesdesk.errors import InputError
from bayesdesk.presenting import benefit, pages, predict, tables
from bayesdesk.presenting.answer import answer, prior_in_words


@dataclass(frozen=True, eq=False)
class Screen:
    answer: Answer
    tabs: tuple[tuple[str, str], ...] = ()  # key and title
    tab: str = ""
    page: Page = Page()
    moment: str = ""  # which step of the timeline this is; empty for all the data
    prior_in_words: str = ""
    problem: InputError | None = None  # why the chosen prior has no answer


def tabs(scene: Scene, held: Axis | None = None) -> dict[str, tuple[str, Callable[[], Page]]]:
    found: dict[str, tuple[str, Callable[[], Page]]] = {
        "update": ("Update", lambda: pages.update_page(scene, held)),
    }
    if compared := benefit.contrast_scene(scene):
        found["benefit"] = "Benefit and harm", lambda: benefit.benefit_page(compared, held)
    found |= scene.kind.pages(scene)
    found["compare"] = "Compare priors", lambda: pages.compare_page(scene, held)
    if scene.kind.future_fields():
        found["predict"] = "Predict", lambda: predict.predict_page(scene, held)
    found["numbers"] = "Numbers", lambda: tables.numbers_page(scene)
    if tables.has_arithmetic(scene):
        found["arithmetic"] = "Arithmetic", lambda: tables.arithmetic_page(scene)
    return found


def screen(scene: Scene, held: Axis | None = None) -> Screen:
    """`held` keeps the x axis of the page's figure still during a drag."""
    problem = scene.result.problem(scene.index)
    if problem and problem.place == ("data",):
        return Screen(Answer(problem.message), problem=problem)
    found = tabs(scene, held)
    tab = scene.view.page if scene.view.page in found else "update"
    part = Part.in_view(scene.analysis.priors, scene.kind.quantities, scene.view)
    return Screen(
        answer(scene),
        tuple((key, title) for key, (title, _) in found.items()),
        tab,
        _page(found[tab][1]),
        _moment(scene),
        prior_in_words(scene, part.name),
        problem if scene.has_data else None,
    )


def _page(make: Callable[[], Page]) -> Page:
    try:
        return make()
    except Exception:  # a plot that fails must leave the answer standing
        logging.getLogger(__name__).exception("A page failed")
        return Page(text="This page could not be drawn. The answer above is not affected.")


def _moment(scene: Scene) -> str:
    if scene.moment is None:
        return ""
    if scene.moment == 0:
        return "Looking back to before any data."
    row = scene.analysis.data[scene.moment - 1]
    names = ", ".join(filter(None, [pages.shortened(row.label), row.date]))
    which = f"row {scene.moment:,} of {scene.result.rows:,}" + (f" ({names})" if names else "")
    data = scene.kind.read_back(scene.start, scene.stop) if row.included else "it is left out"
    return f"Looking back to {which}: {data}."
