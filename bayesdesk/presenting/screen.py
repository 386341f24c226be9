"""Everything that the window shows of one analysis, made from one result so that it agrees."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from bayesdesk.analyses.scene import Scene
from bayesdesk.display.axes import Axis
from bayesdesk.display.blocks import Answer, Page
from bayesdesk.errors import InputError
from bayesdesk.presenting import benefit, pages, predict, tables
from bayesdesk.presenting.answer import answer, prior_in_words
from bayesdesk.presenting.exploring import checks, comparing, decide, tipping_map
from bayesdesk.presenting.planning import plan_pages

_TAB_TITLES = {"compare": "Compare priors"}


@dataclass(frozen=True, eq=False)
class Screen:
    answer: Answer
    tabs: tuple[tuple[str, str], ...] = ()  # key and title
    tab: str = ""
    sections: tuple[tuple[str, str], ...] = ()  # the pages of that tab, if it has several
    key: str = ""
    page: Page = Page()
    moment: str = ""  # which step of the timeline this is; empty for all the data
    prior_in_words: str = ""
    problem: InputError | None = None  # why the chosen prior has no answer


def all_pages(scene: Scene, held: Axis | None = None) -> dict[str, tuple[str, Callable[[], Page]]]:
    """Every page by its key, with its title. Keys that start alike up to a / share a tab."""
    found: dict[str, tuple[str, Callable[[], Page]]] = {
        "update": ("Update", lambda: pages.update_page(scene, held)),
    }
    if compared := benefit.contrast_scene(scene):
        found["benefit"] = "Benefit", lambda: benefit.benefit_page(compared, held)
    found |= scene.kind.pages(scene)
    found |= {
        "compare/curves": ("Curves", lambda: pages.compare_page(scene, held)),
        "compare/forest": ("Forest plot", lambda: comparing.forest_page(scene, held)),
        "compare/tipping": ("Tipping point", lambda: tipping_map.tipping_page(scene)),
        "compare/rivals": ("Bayes factors", lambda: comparing.rivals_page(scene)),
        "check/conflict": ("Conflict", lambda: checks.conflict_page(scene)),
        "check/worth": ("Worth", lambda: checks.worth_page(scene)),
        "check/scales": ("Other scales", lambda: checks.scales_page(scene)),
    }
    if scene.kind.future_fields():
        found["predict"] = "Predict", lambda: predict.predict_page(scene, held)
    found["decide/actions"] = "Actions", lambda: decide.actions_page(scene)
    found["decide/information"] = "Knowing more", lambda: decide.information_page(scene)
    found |= plan_pages(scene, held)
    found["numbers"] = "Numbers", lambda: tables.numbers_page(scene)
    if tables.has_arithmetic(scene):
        found["arithmetic"] = "Arithmetic", lambda: tables.arithmetic_page(scene)
    return found


def screen(scene: Scene, held: Axis | None = None, stand_in: Page | None = None) -> Screen:
    """`held` keeps the x axis of the page's figure still during a drag. With a `stand_in`, the
    page itself is not computed."""
    problem = scene.result.problem(scene.index)
    if problem and problem.place == ("data",):
        return Screen(Answer(problem.message), problem=problem)
    found, wanted = all_pages(scene, held), scene.view.page
    same_tab = (key for key in found if key.partition("/")[0] == wanted.partition("/")[0])
    key = wanted if wanted in found else next(same_tab, "update")
    tabs, tab = {}, key.partition("/")[0]
    for each, (title, _) in found.items():
        group, _, within = each.partition("/")
        tabs[group] = _TAB_TITLES.get(group, group.title()) if within else title
    return Screen(
        answer(scene),
        tuple(tabs.items()),
        tab,
        tuple((each, title) for each, (title, _) in found.items() if each.startswith(f"{tab}/")),
        key,
        stand_in or _page(found[key][1]),
        _moment(scene),
        prior_in_words(scene, scene.part.name),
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
