"""Everything that the window shows of one analysis, made from one result so that it agrees."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

from bayesdesk.analysis.capabilities import Predicts
from bayesdesk.analysis.pages import OwnPages, Pages, benefit, numbers, predict, update
from bayesdesk.analysis.pages.timeline import Timeline, posterior_timeline, timeline_axis
from bayesdesk.analysis.result import Checkpoint
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Answer, Page
from bayesdesk.decisions import pages as decisions
from bayesdesk.errors import InputError
from bayesdesk.language.printable import shortened
from bayesdesk.output.answer import answer, prior_in_words
from bayesdesk.planning.pages import plan_pages
from bayesdesk.priors.pages import comparison, conflict, tipping_map, worth
from bayesdesk.progress import Cancelled

_TAB_TITLES = {"compare": "Compare priors"}
STOPPED = Page(text="You stopped this calculation. Nothing has changed.", cancelled=True)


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
    make_page: Callable[[], Page] = Page


def all_pages(scene: Scene) -> Pages:
    """Every page by its key, with its title. Keys that start alike up to a / share a tab."""
    found: Pages = {
        "update": ("Update", lambda: update.update_page(scene)),
    }
    if compared := benefit.contrast_scene(scene):
        found["benefit"] = "Benefit", lambda: benefit.benefit_page(compared)
    found |= scene.kind.capability(OwnPages).pages(scene)
    found |= {
        "compare/curves": ("Curves", lambda: comparison.compare_page(scene)),
        "compare/forest": ("Forest plot", lambda: comparison.forest_page(scene)),
        "compare/tipping": ("Tipping point", lambda: tipping_map.tipping_page(scene)),
        "compare/rivals": ("Bayes factors", lambda: comparison.rivals_page(scene)),
        "check/conflict": ("Conflict", lambda: conflict.conflict_page(scene)),
        "check/worth": ("Worth", lambda: worth.worth_page(scene)),
        "check/scales": ("Other scales", lambda: worth.scales_page(scene)),
    }
    if scene.kind.capability(
        Predicts
    ).future_fields():  # a kind may have its own, which then goes here
        found["predict"] = found.pop("predict", ("Predict", lambda: predict.predict_page(scene)))
    found["decide/actions"] = "Actions", lambda: decisions.actions_page(scene)
    found["decide/information"] = "Knowing more", lambda: decisions.information_page(scene)
    found |= plan_pages(scene)
    found["numbers"] = "Numbers", lambda: numbers.numbers_page(scene)
    if numbers.has_arithmetic(scene):
        found["arithmetic"] = "Arithmetic", lambda: numbers.arithmetic_page(scene)
    return found


def outline(scene: Scene, said: Answer) -> Screen:
    """The tabs, with no page yet. Nothing is computed."""
    found, wanted = all_pages(scene), scene.view.page
    same_tab = (key for key in found if key.partition("/")[0] == wanted.partition("/")[0])
    key = wanted if wanted in found else next(same_tab, "update")
    tabs, tab = {}, key.partition("/")[0]
    for each, (title, _) in found.items():
        group, _, within = each.partition("/")
        tabs[group] = _TAB_TITLES.get(group, group.title()) if within else title
    sections = tuple(
        (each, title) for each, (title, _) in found.items() if each.startswith(f"{tab}/")
    )
    return Screen(said, tuple(tabs.items()), tab, sections, key, make_page=found[key][1])


def answered(scene: Scene) -> Screen:
    """All but the page, which may be slower."""
    problem = scene.result.problem(scene.index)
    if problem and problem.place == ("data",):
        return Screen(Answer(problem.message), problem=problem)
    return replace(
        outline(scene, answer(scene)),
        moment=_moment(scene),
        prior_in_words=prior_in_words(scene, scene.part.name),
        problem=problem if scene.has_data else None,
    )


def with_page(screen: Screen) -> Screen:
    try:
        page = screen.make_page()
    except Cancelled:
        page = STOPPED
    except Exception:  # a plot that fails must leave the answer standing
        logging.getLogger(__name__).exception("A page failed")
        page = Page(text="This page could not be drawn. The answer above is not affected.")
    return replace(screen, page=page)


def timeline(scene: Scene, checkpoint: Checkpoint) -> Timeline:
    analysis = scene.analysis
    if not (scene.view.timeline_shows == "success" and analysis.plan and analysis.data):
        return posterior_timeline(scene, checkpoint)
    from bayesdesk.planning.pages.monitor_figures import success_figure  # not needed at start-up

    x_axis, positions, note = timeline_axis(scene)
    found = success_figure(scene, x_axis, positions, checkpoint)
    return Timeline(None, found) if isinstance(found, str) else Timeline(found, note, positions)


def _moment(scene: Scene) -> str:
    if scene.moment is None:
        return ""
    if scene.moment == 0:
        return "Looking back to before any data."
    row = scene.analysis.data[scene.moment - 1]
    names = ", ".join(filter(None, [shortened(row.label), row.date]))
    which = f"row {scene.moment:,} of {scene.result.rows:,}" + (f" ({names})" if names else "")
    data = scene.kind.read_back(scene.start, scene.stop) if row.included else "it is left out"
    return f"Looking back to {which}: {data}."
