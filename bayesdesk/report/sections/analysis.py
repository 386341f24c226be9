"""The sections of one analysis's report, made from the pages that the window shows."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import msgspec

from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.result import Checkpoint, Result
from bayesdesk.analysis.scene import Scene, is_exact, rounding_for
from bayesdesk.blocks.page import Page
from bayesdesk.blocks.page_to_report import (
    field_facts,
    grid,
    has_result,
    made,
    page_blocks,
    sentences,
    shading,
    without_patients,
)
from bayesdesk.blocks.report import Block, Facts, Grid, Heading, KeyFigures, Paragraph
from bayesdesk.editing import question_fields, question_in_words
from bayesdesk.lazy import lazy
from bayesdesk.output.answer import answer
from bayesdesk.output.screen import all_pages
from bayesdesk.planning.report import board_blocks, protocol_blocks, standing
from bayesdesk.priors.locking import NOT_A_PROOF, is_locked, lock_in_words, settings_before
from bayesdesk.priors.pages.conflict import conflict_page
from bayesdesk.priors.pages.side_by_side import side_by_side_table
from bayesdesk.report.choices import ReportChoices
from bayesdesk.report.sections import data as rows
from bayesdesk.report.sections import methods
from bayesdesk.report.sections.checklist import CITATION, checklist
from bayesdesk.report.sections.priors import prior_blocks, under

_MOST_QUANTITIES = 20
# Pages that have a place of their own below. Any other goes under "Further results".
_PLACED = {
    "update", "numbers", "benefit", "arithmetic", "predict",
    "compare/curves", "compare/forest", "compare/tipping", "compare/rivals",
    "check/conflict", "check/worth", "check/scales", "decide/actions", "decide/information",
}  # fmt: skip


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


def _unit(quantity: Quantity) -> str:
    """A note of the unit, if it is words, which the window's tables leave to the plot."""
    unit = quantity.unit
    return f" ({unit.suffix.strip()})" if unit.suffix != unit.symbol else ""


class Sections:
    """Each section is a method, named by its key in SECTIONS. One with nothing to say is empty."""

    def __init__(self, result: Result, choices: ReportChoices, checkpoint: Checkpoint) -> None:
        self.scene, self.analysis = final_scene(result), result.analysis
        self.choices, self.checkpoint = choices, checkpoint
        result.kind.progress = lambda _: self.checkpoint()
        self.pages = all_pages(self.scene)
        self._made: dict[str, Page] = {}
        self.several = len(result.priors) > 1
        self.whose = f", under the prior “{self.scene.prior.prior.name}”" * self.several

    def blocks(self, key: str) -> list[Block]:
        section: Callable[[], list[Block]] = getattr(self, key)
        return section()

    @lazy
    def digest(self) -> str:
        return methods.checksum(self.analysis)

    @lazy
    def _listed(self) -> bool:
        return self.choices.patient_rows or not rows.may_show_patients(self.scene.kind)

    def _page(self, key: str) -> Page:
        self.checkpoint()
        if key in self.pages and key not in self._made:
            self._made[key] = made(self.pages[key][1])
        page = self._made.get(key, Page())
        return page if self.choices.patient_rows else without_patients(page)

    def _shown(self, page: Page, title: str, key: str = "", heading: str = "") -> list[Block]:
        if not has_result(page):
            return []
        blocks = page_blocks(page, self.analysis, title, key)
        return [Heading(2, heading), *blocks] if heading else blocks

    def question(self) -> list[Block]:
        kind = self.scene.kind
        facts = field_facts(question_fields(kind), self.analysis)
        if len(kind.quantities) > 1:
            facts = (("Reported", self.scene.quantity.label), *facts)
        return [Paragraph(question_in_words(kind)[0]), Facts(facts)]

    def answer(self) -> list[Block]:
        found = answer(self.scene)
        blocks: list[Block] = [Paragraph(found.in_full, "lead")]
        if found.figures:
            blocks.append(KeyFigures(found.figures))
        alone = len(self.analysis.priors) == 1  # among several, the answer names its own
        main = f"This is under the prior “{self.scene.prior.prior.name}”." if alone else ""
        held = [each.text for each in found.assumptions if not each.doubted]
        doubted = [each.text for each in found.assumptions if each.doubted]
        blocks.append(Paragraph(sentences(main, found.detail if self.analysis.data else "", *held)))
        blocks += [Paragraph(caution, "caution") for caution in (*doubted, *found.cautions)]
        further = (page for page in self._further_answers() if page.text)
        blocks += [Paragraph(page.text, "caution" if page.warns else "lead") for page in further]
        return blocks + self._update()

    def _further_answers(self) -> Iterator[Page]:
        """Whether a trial should go on, and what earlier single arms are worth to a new one."""
        scene = self.scene
        if self.analysis.plan and scene.has_data:
            yield made(partial(standing, scene))
        if not any(quantity.contrast for quantity in scene.kind.quantities.values()):
            yield from filter(has_result, [self._page("as_prior")])

    def _update(self) -> list[Block]:
        """Prior, data and posterior. It goes with the answer, or else with the posterior."""
        scene, page = self.scene, self._page("update")
        interval = f"the {scene.level} interval ({scene.interval_name})"
        if scene.quantity.contrast:
            interval = f"the probability that {scene.claims[0].words}. The bar is {interval}"
        key = shading(page, interval)
        return self._shown(page, "", key) if scene.has_data else []

    def notes(self) -> list[Block]:
        return [Paragraph(line) for line in self.analysis.notes.splitlines() if line.strip()]

    def priors(self) -> list[Block]:
        blocks: list[Block] = []
        for index, prior in enumerate(self.analysis.priors):
            self.checkpoint()
            main = " (the primary prior)" * (self.several and index == self.scene.index)
            blocks.append(Heading(2, prior.name + main))
            blocks += prior_blocks(under(self.scene, index), self.scene.prior)
        if lock := self.analysis.lock:
            said = "thresholds, model, plan and choice of primary prior"
            whole = "Whole analysis", f"Its {said}. {lock_in_words(lock)}"
            blocks.append(Facts((whole, *settings_before(lock))))
        if is_locked(self.analysis):
            blocks.append(Paragraph(f"A lock notes when a prior was fixed. {NOT_A_PROOF}", "note"))
        worth = self._page("check/worth")
        worth = worth if self.scene.has_data or worth.warns else replace(worth, text="")
        if worth.table and all(cell == "–" for row in worth.table.rows for cell in row[1:]):
            return blocks
        return blocks + self._shown(worth, "Each prior, as an amount of data", heading="Worth")

    def data(self) -> list[Block]:
        return rows.data_blocks(self.scene, self._listed)

    def posterior(self) -> list[Block]:
        scene = self.scene
        blocks = [] if "answer" in self.choices.sections else self._update()
        if not scene.has_data:
            blocks.append(
                Paragraph("Until there are data, the posterior is the prior.", leads=True)
            )
        if scene.has_data or not (scene.after and is_exact(scene.after)):
            numbers = replace(self._page("numbers"), side_table=None, note="")
            title = f"Summaries of {scene.quantity.phrase}{_unit(scene.quantity)}{self.whose}"
            blocks += self._shown(numbers, title)
        # A kind with a great many has a table of its own for them.
        most = _MOST_QUANTITIES if "more" in self.choices.sections else math.inf
        if 1 < len(scene.kind.main_quantities) <= most:
            blocks.append(self._every_quantity())
        title = f"The probability of each conclusion{self.whose}"
        blocks += self._shown(self._page("benefit"), title, heading="Size and direction of effect")
        title = "Bayes' rule, part by part"
        return blocks + self._shown(self._page("arithmetic"), title, heading="Arithmetic")

    def _every_quantity(self) -> Grid:
        lines = []
        for name, quantity in self.scene.kind.main_quantities.items():
            self.checkpoint()
            if summary := self.scene.about(name).after:
                write, label = rounding_for(summary, quantity), quantity.label + _unit(quantity)
                interval = self.scene.interval(summary, write, brief=True)
                interval = "–" if is_exact(summary) else interval
                lines.append((label, write.short(summary.median), interval))
        headings = "Quantity", "Median", f"{self.scene.level} interval"
        caption = f"Every quantity{self.whose}."
        if all(interval == "–" for _, _, interval in lines):
            return Grid(caption, ("Quantity", "Value"), tuple(line[:2] for line in lines))
        return Grid(caption, headings, tuple(lines))

    def classical(self) -> list[Block]:
        page, quantity = self._page("numbers"), self.scene.quantity
        if page.side_table is None:
            return []
        caption = f"The usual analysis of {quantity.phrase}{_unit(quantity)}"
        return [grid(page.side_table, caption, page.note)]

    def more(self) -> list[Block]:
        blocks: list[Block] = []
        for key, (title, *_) in self.pages.items():
            page = Page() if key in _PLACED or key.partition("/")[0] == "plan" else self._page(key)
            asks = page.fields or page.buttons
            if has_result(page) or (page.text and not asks):
                blocks += [Heading(2, title), *page_blocks(page, self.analysis, title)]
        return blocks

    def timeline(self) -> list[Block]:
        return rows.timeline_blocks(self.scene, self._listed, self.checkpoint)

    def sensitivity(self) -> list[Block]:
        blocks: list[Block] = []
        if self.several:
            blocks += self._shown(self._page("compare/forest"), "")
            title = f"{self.scene.quantity.label}{_unit(self.scene.quantity)} under each prior"
            table = made(lambda: Page(table=side_by_side_table(self.scene)))
            note = f"Medians, credible intervals ({self.scene.interval_name}) and probabilities."
            blocks += self._shown(replace(table, note=note), title)
            key = (
                "Dashed lines are priors, and solid ones posteriors. The primary prior is heavier."
            )
            blocks += self._shown(Page(self._page("compare/curves").figure), "", key)
        blocks += self._shown(self._page("compare/tipping"), "", heading="Tipping point")
        title = "The priors as rival models"
        return blocks + self._shown(self._page("compare/rivals"), title, heading="Bayes factors")

    def conflict(self) -> list[Block]:
        """The primary prior's check is drawn. Every other proper belief is checked in words."""
        scene = self.scene
        if not scene.has_data:
            return []
        page = self._page("check/conflict")
        key = shading(page, f"the {scene.level} of results that it most expected")
        blocks = page_blocks(page, self.analysis, "", key)
        lines = []
        for index, prior in enumerate(scene.result.priors):
            for name, belief in prior.beliefs.items():
                vague = prior.stated[name] == scene.kind.quantities[name].vague
                if belief.proper and not vague and (index, name) != (scene.index, scene.part.name):
                    self.checkpoint()
                    page = made(partial(conflict_page, under(scene, index, name)))
                    if has_result(page):
                        lines.append((prior.prior.name, page.text))
        others = Grid("The other beliefs, checked alike.", ("Prior", "Finding"), tuple(lines))
        return [*blocks, others] if lines else blocks

    def prediction(self) -> list[Block]:
        page = self._page("predict")
        return self._shown(page, "", shading(page, f"its {self.scene.level} interval"))

    def decision(self) -> list[Block]:
        actions = self._shown(self._page("decide/actions"), "The gain of each action")
        title, heading = "The best action under each prior", "The value of knowing more"
        return actions + self._shown(self._page("decide/information"), title, heading=heading)

    def protocol(self) -> list[Block]:
        return protocol_blocks(self.scene, self.checkpoint) if self.analysis.plan else []

    def board(self) -> list[Block]:
        monitored = self.analysis.plan and self.scene.has_data
        return board_blocks(self.scene, self.checkpoint, self._listed) if monitored else []

    def methods(self) -> list[Block]:
        return [Paragraph(methods.methods_paragraph(self.scene, self.choices.sections))]

    def checklist(self) -> list[Block]:
        items = checklist(self.scene.kind, self.choices.sections)
        lines = tuple(
            (item.name, "✓ Met" if item.met else "✗ Missing", item.detail) for item in items
        )
        caption = f"The ROBUST items: {sum(item.met for item in items)} of {len(items)} are met."
        return [Grid(caption, ("Item", "Status", "Detail"), lines, note=CITATION)]

    def record(self) -> list[Block]:
        return methods.record_blocks(self.digest)
