"""Everything that the window shows of one analysis, made from one result so that it agrees."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from bayesdesk.analysis.capabilities import Predicts
from bayesdesk.analysis.pages import Listed, OwnPages, Pages, Tab, benefit, numbers, predict, update
from bayesdesk.analysis.pages.control_chart import control_chart_page
from bayesdesk.analysis.pages.timeline import (
    OwnTimeline,
    Timeline,
    posterior_timeline,
    timeline_axis,
)
from bayesdesk.analysis.result import Checkpoint
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.series import Charted
from bayesdesk.bedside.treatment_pages import patient_pages
from bayesdesk.blocks.page import Answer, Page
from bayesdesk.decisions import pages as decisions
from bayesdesk.errors import InputError
from bayesdesk.language.printable import shortened
from bayesdesk.output.answer import answer, prior_in_words
from bayesdesk.output.prior_list import prior_answers, prior_in_brief
from bayesdesk.planning.pages import plan_pages
from bayesdesk.priors.pages import comparison, conflict, movement, tipping_map, worth
from bayesdesk.priors.pages.side_by_side import side_by_side_page
from bayesdesk.progress import Cancelled

STOPPED = Page(text="You stopped this calculation. Nothing has changed.", cancelled=True)
# These need only a distribution. The others are about the model, so not about a derived quantity.
_OF_ANY_QUANTITY = (
    update.update_page, side_by_side_page, comparison.compare_page, numbers.numbers_page,
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Screen:
    answer: Answer
    pages: Pages = field(default_factory=dict)
    key: str = ""
    page: Page = Page()
    moment: str = ""  # which step of the timeline this is; empty for all the data
    data_in_words: str = ""  # all the rows, read back
    prior_in_words: str = ""
    prior_in_brief: str = ""
    prior_answers: tuple[str, tuple[str, ...]] = ("", ())  # a caption, and one for each prior
    problem: InputError | None = None  # why the chosen prior has no answer

    @property
    def tab(self) -> Tab:
        return self.pages[self.key].tab if self.pages else "answer"

    @property
    def title(self) -> str:
        return self.pages[self.key].title if self.pages else ""


def all_pages(scene: Scene) -> Pages:
    """Every page. The first of each tab is the one that it opens at."""

    def listed(title: str, make: Callable[[Scene], Page], tab: Tab, expert: bool = False) -> Listed:
        shown = scene if make in _OF_ANY_QUANTITY else scene.underlying
        return Listed(title, partial(make, shown), tab, expert)

    found = {"update": listed("Prior and posterior", update.update_page, "answer")}
    if compared := benefit.contrast_scene(scene):
        found["benefit"] = Listed(
            "Benefit and harm", partial(benefit.benefit_page, compared), "patients"
        )
    if scene.kind.capability(Predicts).future_fields():
        found["predict"] = listed("Predict", predict.predict_page, "patients")
    found |= {
        "compare/forest": listed("Side by side", side_by_side_page, "priors"),
        "compare/tipping": listed("Tipping point", tipping_map.tipping_page, "priors"),
        "compare/curves": listed("Overlaid curves", comparison.compare_page, "priors", True),
        "compare/rivals": listed("Bayes factors", comparison.rivals_page, "priors", True),
        "check/conflict": listed("Conflict", conflict.conflict_page, "check"),
        "check/worth": listed("Worth", worth.worth_page, "priors", True),
        "check/scales": listed("Other scales", worth.scales_page, "priors", True),
        "numbers": listed("Numbers", numbers.numbers_page, "answer", True),
    }
    if scene.kind.capability(Charted).chart_columns():
        found["check/rows"] = listed("Row by row", control_chart_page, "check")
    if any(prior.pool for prior in scene.analysis.priors):
        found["compare/moved"] = listed("Who moved", movement.movement_page, "priors")
    if numbers.has_arithmetic(scene.underlying):
        found["arithmetic"] = listed("Arithmetic", numbers.arithmetic_page, "answer", True)
    primary = scene.under_primary
    deciding = {
        "decide/actions": Listed("Decide", partial(decisions.actions_page, primary), "next"),
        "decide/information": Listed(
            "Knowing more", partial(decisions.information_page, primary), "next", True
        ),
    }
    planning = plan_pages(primary.underlying)
    for key, each in (planning | deciding if scene.analysis.plan else deciding | planning).items():
        found[key] = (
            each if primary is scene else each._replace(make=partial(_named, each, primary))
        )
    own = scene.kind.capability(OwnPages).pages(scene.underlying)
    unsuited = scene.kind.capability(OwnPages).unsuited_pages
    found = {key: page for key, page in found.items() if key not in unsuited}
    found = own | found | own  # a kind's own come first, and replace any of the same key
    found |= patient_pages(scene)
    found = {key: page for key, page in found.items() if page.leads} | found
    return {key: page.in_ink(scene.ink) for key, page in found.items()}


def _named(listed: Listed, primary: Scene) -> Page:
    """A plan or a decision, while she is looking at another prior than the one that leads it."""
    page, name = listed.make(), shortened(primary.prior.prior.name, 60)
    has_result = page.text and (page.figure or page.table)
    return (
        replace(page, text=f"Under the primary prior, “{name}”: {page.text}")
        if has_result
        else page
    )


def outline(scene: Scene, said: Answer) -> Screen:
    """The list of pages, with none made yet. Nothing is computed."""
    found, wanted = all_pages(scene), scene.view.page
    alike = (key for key in found if key.partition("/")[0] == wanted.partition("/")[0])
    return Screen(said, found, wanted if wanted in found else next(alike, "update"))


def answered(scene: Scene) -> Screen:
    """All but the page, which may be slower."""
    problem = scene.result.problem(scene.index)
    if problem and problem.place == ("data",):
        return Screen(Answer(problem.message), problem=problem)
    in_words = prior_in_words(scene, scene.part.name)
    return replace(
        outline(scene, answer(scene)),
        moment=_moment(scene),
        data_in_words=scene.kind.read_back(0, scene.result.rows) if scene.result.rows else "",
        prior_in_words=in_words,
        prior_in_brief=prior_in_brief(scene, in_words),
        prior_answers=prior_answers(scene),
        problem=problem if scene.has_data else None,
    )


def with_page(screen: Screen) -> Screen:
    try:
        page = screen.pages[screen.key].make() if screen.pages else Page()
    except Cancelled:
        page = STOPPED
    except Exception:  # a plot that fails must leave the answer standing
        logging.getLogger(__name__).exception("A page failed")
        page = Page(text="This page could not be drawn. The answer above is not affected.")
    return replace(screen, page=page)


def timeline(scene: Scene, checkpoint: Checkpoint) -> Timeline:
    analysis, own = scene.analysis, scene.kind.capability(OwnTimeline)
    if own.shows_own(analysis, scene.view):
        return own.timeline(scene)
    if not (scene.view.timeline_shows == "success" and analysis.plan and analysis.data):
        return posterior_timeline(scene, checkpoint)
    from bayesdesk.planning.pages.monitor_figures import success_figure  # not needed at start-up

    x_axis, positions, note = timeline_axis(scene, named=True)
    found = success_figure(scene.underlying, x_axis, positions, checkpoint)
    return Timeline(None, found) if isinstance(found, str) else Timeline(found, note, positions)


def _moment(scene: Scene) -> str:
    if scene.moment is None:
        return ""
    if scene.moment == 0:
        return "Looking back to before any data."
    if scene.clock:
        return f"Looking back to {scene.step_name(scene.moment)}, with the follow-up known by then."
    row = scene.analysis.data[scene.moment - 1]
    names = ", ".join(filter(None, [shortened(row.label), row.date]))
    which = f"row {scene.moment:,} of {scene.result.rows:,}" + (f" ({names})" if names else "")
    data = scene.kind.read_back(scene.start, scene.stop) if row.included else "it is left out"
    return f"Looking back to {which}: {data}."
