"""What a report or slides are made from: the window's pages, as she may share them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import msgspec

from bayesdesk.analysis.limits import FEWEST_LISTED
from bayesdesk.analysis.pages import Pages
from bayesdesk.analysis.prior_terms import OwnPriors
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.result import Checkpoint, PriorResult, Result
from bayesdesk.analysis.scene import Scene, is_exact, rounding_for
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.blocks.page import Answer, Page, Table
from bayesdesk.blocks.page_to_report import (
    has_result,
    made,
    page_blocks,
    sentences,
    shading,
    without_patients,
)
from bayesdesk.blocks.report import Picture, panels_of
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import listed_rows
from bayesdesk.language.units import capitalised
from bayesdesk.lazy import lazy
from bayesdesk.output.answer import answer
from bayesdesk.output.prior_list import prior_answers
from bayesdesk.output.screen import all_pages
from bayesdesk.planning.report import standing
from bayesdesk.priors.locking import beliefs_in_words, lock_in_words, settings_before
from bayesdesk.priors.pages.side_by_side import side_by_side_table
from bayesdesk.project import paths
from bayesdesk.report.figure_edits import edit_of, edited_page
from bayesdesk.report.sections.data import may_show_patients
from bayesdesk.report.sections.priors import informative, under

SIDE_BY_SIDE = "compare/forest"
_MANY_PRIORS = 6
_MOST_IN_A_CELL = 2  # beliefs


def final_scene(result: Result) -> Scene:
    """The primary prior and the quantity on show, with all the data even if she is looking back.

    The belief that is checked and weighed is one that says something, if any does.
    """
    view = msgspec.structs.replace(
        result.analysis.view, prior=result.analysis.primary, moment=None, parameter="", part=0
    )
    scene = Scene(result, view)
    stated, quantities = scene.prior.stated, result.kind.quantities
    own = [name for name, belief in stated.items() if belief != quantities[name].vague]
    if scene.part.name in own or not own:
        return scene
    return under(scene, scene.index, own[0])


def shareable(result: Result, patient_rows: bool) -> Result:
    kind = result.kind
    unnamed = None if patient_rows else kind.capability(OwnWording).without_names(FEWEST_LISTED)
    return Result(type(kind)(unnamed)) if unnamed else result


def title_of(result: Result) -> str:
    """An analysis's title. A default one is led by the outcome, if she has named one."""
    kind, title = result.kind, result.analysis.title.strip()
    place = (result.analysis.subject_option,)
    is_asked = any(each.place == place for each in kind.fields())
    subject = paths.get(result.analysis, place).strip() if is_asked else ""
    if subject and title == kind.new().title:
        return f"{capitalised(subject)}: {title.lower()}"
    return title or kind.question


def unit_note(quantity: Quantity) -> str:
    """A note of the unit, if it is words, which the window's tables leave to the plot."""
    unit = quantity.unit
    return f" ({unit.suffix.strip()})" if unit.suffix != unit.symbol else ""


def page_on_axis(scene: Scene, key: str, axis: Axis) -> Page:
    return made(all_pages(Scene(scene.result, scene.view, held=axis))[key].make)


def how_to_read(scene: Scene, key: str, page: Page) -> str:
    """What the shading of a page's figure means, where the figure does not say."""
    interval = f"the {scene.level} interval ({scene.interval_name})"
    if key == "update" and scene.quantity.contrast and scene.has_data:
        return shading(page, f"the probability that {scene.claims[0].words}. The bar is {interval}")
    if key == "compare/curves":
        return "Dashed lines are priors, and solid ones posteriors."
    meanings = {
        "update": interval,
        "predict": f"its {scene.level} interval",
        "check/conflict": f"the {scene.level} of results that it most expected",
    }
    return shading(page, meanings[key]) if key in meanings else ""


class Source:
    def __init__(self, result: Result, patient_rows: bool, checkpoint: Checkpoint) -> None:
        self.scene, self.analysis = final_scene(shareable(result, patient_rows)), result.analysis
        self._patient_rows, self.checkpoint = patient_rows, checkpoint
        self.scene.kind.progress = lambda _: self.checkpoint()
        self.pages: Pages = all_pages(self.scene)
        self._made: dict[str, Page] = {}
        self.title, self.several = title_of(result), len(result.priors) > 1

    @lazy
    def listed(self) -> bool:
        """Whether the rows may be shown one by one."""
        return self._patient_rows or not may_show_patients(self.scene.kind)

    def page(self, key: str) -> Page:
        """With her edits to its figure. One that this analysis does not have is empty."""
        self.checkpoint()
        if key in self.pages and key not in self._made:
            self._made[key] = edited_page(
                made(self._zoomed if self._is_crowded(key) else self.pages[key].make),
                partial(edit_of, self.scene, key),
                partial(page_on_axis, self.scene, key),
            )
        page = self._made.get(key, Page())
        if page.shows_rows and not self.listed:
            return Page()
        return page if self._patient_rows else without_patients(page)

    def _is_crowded(self, key: str) -> bool:
        return key == SIDE_BY_SIDE and len(self.analysis.priors) > _MANY_PRIORS

    def _zoomed(self) -> Page:
        """On paper no handle need be in reach, so the axis fits the answers."""
        view = msgspec.structs.replace(self.scene.view, zoom=True)
        return all_pages(Scene(self.scene.result, view))[SIDE_BY_SIDE].make()

    def pictures(self, key: str, legend: str = "") -> list[Picture]:
        """A page's figures alone, with their captions."""
        page = replace(self.page(key), table=None, side_table=None)
        legend = sentences(how_to_read(self.scene, key, page), legend)
        blocks = page_blocks(page, self.analysis, self.page_title(key), legend)
        return [block for block in blocks if isinstance(block, Picture)]

    def own_title(self, key: str) -> str:
        return edit_of(self.scene, key).title

    def page_title(self, key: str) -> str:
        return self.own_title(key) or self.pages[key].title

    def main_page(self, most_rows: int) -> str:
        """The first of the Answer tab that has a figure, and lists no more than so many rows.

        What it means for patients leads, if she has given one or there is no curve to draw.
        """
        is_hers = self.scene.quantity.leads or (self.scene.after and is_exact(self.scene.after))
        tab = "patients" if is_hers else "answer"
        for key, each in self.pages.items():
            panels = panels_of(self.page(key)) if each.tab == tab and not each.expert else []
            if panels and max(map(listed_rows, panels)) <= most_rows:
                return key
        return "update"

    @lazy
    def answer(self) -> Answer:
        return answer(self.scene)

    @lazy
    def further_answers(self) -> list[Page]:
        """Whether a trial should go on, and what earlier single arms are worth to a new one."""
        scene, pages = self.scene, []
        if self.analysis.plan and scene.has_data:
            pages.append(made(partial(standing, scene)))
        if not any(quantity.contrast for quantity in scene.kind.quantities.values()):
            pages += filter(has_result, [self.page("as_prior")])
        return [page for page in pages if page.text]

    @property
    def assumed(self) -> str:
        return sentences(*(each.text for each in self.answer.assumptions if not each.doubted))

    @lazy
    def cautions(self) -> list[str]:
        """All that a reader must know before relying on the answer."""
        return [
            *(each.text for each in self.answer.assumptions if each.doubted),
            *self.answer.cautions,
            *(page.text for page in self.further_answers if page.warns),
            *self._amendments(),
        ]

    def _amendments(self) -> Iterator[str]:
        """The primary prior's come first."""
        analysis = self.analysis
        for prior in sorted(analysis.priors, key=lambda each: each is not analysis.primary_prior):
            if prior.lock and prior.lock.amendments:
                first = prior.lock.amendments[0]
                was = beliefs_in_words(self.scene.kind, first.was, first.terms)
                changed = f"The prior “{prior.name}” was changed after it was locked"
                yield sentences(changed, lock_in_words(prior.lock), was and f"When locked: {was}")
        if (lock := analysis.lock) and lock.amendments:
            before = (f"{label}: {was}" for label, was in settings_before(lock))
            changed = "The analysis was changed after it was locked"
            yield sentences(changed, lock_in_words(lock), *before)
        if (lock := analysis.plan_lock) and lock.amendments:
            yield sentences("The plan was changed after it was locked", lock_in_words(lock))

    @lazy
    def priors_table(self) -> Table | None:
        """What each prior says, and all that it concludes."""
        table = made(lambda: Page(table=side_by_side_table(self.scene, "\n"))).table
        if table is None:
            return None
        priors, quantities = self.scene.result.priors, self.scene.kind.quantities
        if scene_terms := self.scene.prior.prior.terms:  # they say more than a belief's range does
            in_words = self.scene.kind.capability(OwnPriors).terms_in_words
            cells = (in_words(prior.prior.terms).values() for prior in priors)
            caption, answers = prior_answers(self.scene)
            each = zip(table.rows, cells, answers, strict=True)
            lines = ((row[0], *own, *row[1:], said) for row, own, said in each)
            name, estimate, *rest = table.headings
            estimate = estimate.replace("Median", self.scene.quantity.label)
            titles = name, *in_words(scene_terms), estimate, *rest, capitalised(caption)
            return replace(table, headings=titles, rows=tuple(lines))
        about = {name for prior in priors for name in self._telling(prior)}
        heading = f"Its {self.scene.level} range"
        if len(about) == 1 and about != {self.scene.name}:
            heading += f" for {quantities[next(iter(about))].phrase}"
        ranges = [self._range(prior, named=len(about) > 1) for prior in priors]
        rows = ((row[0], said, *row[1:]) for row, said in zip(table.rows, ranges, strict=True))
        headings = table.headings[0], heading, *table.headings[1:]
        return replace(table, headings=headings, rows=tuple(rows))

    def _telling(self, prior: PriorResult) -> list[str]:
        """Its informative beliefs, less those about other things that every prior shares."""
        others = self.scene.result.priors
        found = [
            name
            for name in informative(prior)
            if name == self.scene.name
            or any(each.stated.get(name) != prior.stated[name] for each in others)
        ]
        is_ready_made = any(map(prior.prior.says_as, self.scene.kind.presets()))
        return found if found or is_ready_made else informative(prior)

    def _range(self, prior: PriorResult, named: bool) -> str:
        scene, names, said = self.scene, self._telling(prior), []
        for name in sorted(names, key=lambda name: name != scene.name)[:_MOST_IN_A_CELL]:
            quantity, belief = scene.kind.quantities[name], prior.beliefs[name]
            summary = scene.kind.summarise(belief, name) if belief.proper else None
            span = "open"
            if summary:
                span = scene.interval(summary, rounding_for(summary, quantity), brief=True)
            said.append(f"{quantity.short or quantity.label} " * named + span)
        more = len(names) - len(said)
        return "; ".join(said + [f"{more} more"] * bool(more)) or "vague"

    @property
    def priors_note(self) -> str:
        scene = self.scene
        return (
            f"Medians, credible intervals ({scene.interval_name})"
            f"{' and probabilities' * bool(scene.claims)}. The primary prior is in bold."
        )
