"""The sections of one analysis's full report, made from the pages that the window shows.

Whatever the summary has shown is not shown again, and whatever says nothing is left out.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from bayesdesk.analysis.scene import is_exact, rounding_for
from bayesdesk.blocks.page import Page
from bayesdesk.blocks.page_to_report import (
    field_facts,
    grid,
    has_result,
    made,
    page_blocks,
    sentences,
)
from bayesdesk.blocks.report import Block, Facts, Grid, Heading, KeyFigures, Paragraph
from bayesdesk.editing import question_fields
from bayesdesk.language.units import counted
from bayesdesk.planning.report import board_blocks, protocol_blocks
from bayesdesk.priors.locking import NOT_A_PROOF, is_locked, lock_in_words, settings_before
from bayesdesk.priors.pages.conflict import conflict_page
from bayesdesk.report.sections import data as rows
from bayesdesk.report.sections import methods
from bayesdesk.report.sections.checklist import CITATION, checklist
from bayesdesk.report.sections.priors import (
    informative,
    plain_priors,
    prior_blocks,
    priors_table,
    under,
)
from bayesdesk.report.sections.source import SIDE_BY_SIDE, Source, how_to_read, unit_note
from bayesdesk.report.sections.summary import Summary

_MOST_QUANTITIES = 20
# Pages that have a place of their own below. Any other goes under "Further results".
_PLACED = {
    "update", "numbers", "benefit", "arithmetic", "predict",
    "compare/curves", "compare/forest", "compare/tipping", "compare/rivals",
    "check/conflict", "check/worth", "check/scales", "decide/actions", "decide/information",
}  # fmt: skip


def _without_figures(page: Page) -> Page:
    return replace(page, figure=None, more_figures=(), icon_arrays=())


class Sections:
    """Each section is a method, named by its key in SECTIONS. One with nothing to say is empty."""

    def __init__(self, source: Source, chosen: Collection[str], summary: Summary | None) -> None:
        self._source, self._chosen, self._page = source, chosen, source.page
        self.scene, self.analysis, self.several = source.scene, source.analysis, source.several
        self._begun, self._drawn = summary.drawn if summary else set(), set[str]()
        self._is_summarised = summary is not None and not summary.setting.cuts
        self.whose = f", under the prior “{self.scene.prior.prior.name}”" * self.several

    def blocks(self, key: str) -> list[Block]:
        section: Callable[[], list[Block]] = getattr(self, key)
        return section()

    def checkpoint(self) -> None:
        self._source.checkpoint()

    def _shown(self, page: Page, title: str, key: str = "", heading: str = "") -> list[Block]:
        if not has_result(page):
            return []
        blocks = page_blocks(page, self.analysis, title, key)
        return [Heading(2, heading), *blocks] if heading else blocks

    def _once(self, key: str) -> list[Block]:
        """A page that is mainly a figure, unless it has been drawn already."""
        if key in self._drawn:
            return []
        self._drawn.add(key)
        if key in self._begun:
            return [*self._source.pictures(key)[1:]]
        page = self._page(key)
        title = self._source.page_title(key) if page.table else ""
        return self._shown(page, title, how_to_read(self.scene, key, page))

    def _table_left_out(self, key: str) -> list[Block]:
        """That of a page whose figure alone is in the summary."""
        page = self._page(key)
        if not (page.table and key in self._begun):
            return []
        return self._shown(Page(text=page.text, table=page.table), self._source.page_title(key))

    def question(self) -> list[Block]:
        kind = self.scene.kind
        facts = field_facts(question_fields(kind), self.analysis)
        if len(kind.quantities) > 1:
            facts = (("Reported", self.scene.quantity.label), *facts)
        return [Paragraph(kind.question)] * (not self._is_summarised) + [Facts(facts)]

    def answer(self) -> list[Block]:
        if self._is_summarised:
            return []
        source, found = self._source, self._source.answer
        blocks: list[Block] = [Paragraph(found.in_full, "lead")]
        if found.figures:
            blocks.append(KeyFigures(found.figures))
        # Among several priors, the answer names its own.
        main = f"This is under the prior “{self.scene.prior.prior.name}”." * (not self.several)
        detail = found.detail if self.analysis.data else ""
        blocks.append(Paragraph(sentences(main, detail, source.assumed)))
        blocks += [Paragraph(caution, "caution") for caution in source.cautions]
        blocks += [
            Paragraph(each.text, "lead") for each in source.further_answers if not each.warns
        ]
        return blocks + self._once("update")

    def notes(self) -> list[Block]:
        return [Paragraph(line) for line in self.analysis.notes.splitlines() if line.strip()]

    def priors(self) -> list[Block]:
        blocks: list[Block] = []
        scene, tabled = self.scene, plain_priors(self.scene)
        for index, prior in enumerate(self.analysis.priors):
            self.checkpoint()
            if index not in tabled:
                main = " (the primary prior)" * (self.several and index == scene.index)
                blocks.append(Heading(2, prior.name + main))
                blocks += prior_blocks(under(scene, index), scene.prior)
        if tabled:
            blocks += [Heading(2, "The other priors"), priors_table(scene, tabled)]
        if lock := self.analysis.lock:
            said = "thresholds, model, plan and choice of primary prior"
            whole = "Whole analysis", f"Its {said}. {lock_in_words(lock)}"
            blocks.append(Facts((whole, *settings_before(lock))))
        if is_locked(self.analysis):
            blocks.append(Paragraph(f"A lock notes when a prior was fixed. {NOT_A_PROOF}", "note"))
        worth = self._page("check/worth")
        worth = worth if self.scene.has_data or worth.warns else replace(worth, text="")
        is_blank = worth.table and all(c == "–" for row in worth.table.rows for c in row[1:])
        if is_blank or not any(map(informative, self.scene.result.priors)):
            return blocks
        return blocks + self._shown(worth, "Each prior, as an amount of data", heading="Worth")

    def data(self) -> list[Block]:
        if self._is_summarised and not self.analysis.data:
            return []
        return rows.data_blocks(self.scene, self._source.listed)

    def posterior(self) -> list[Block]:
        scene = self.scene
        blocks = self._once("update") if scene.has_data else []
        blocks += self._table_left_out("update")
        if not scene.has_data:
            blocks.append(
                Paragraph("Until there are data, the posterior is the prior.", leads=True)
            )
        if scene.has_data or not (scene.after and is_exact(scene.after)):
            numbers = replace(self._page("numbers"), side_table=None, note="")
            title = f"Summaries of {scene.quantity.phrase}{unit_note(scene.quantity)}{self.whose}"
            blocks += self._shown(numbers, title)
        # A kind with a great many has a table of its own for them.
        most = _MOST_QUANTITIES if "more" in self._chosen else math.inf
        if 1 < len(scene.kind.main_quantities) <= most:
            blocks.append(self._every_quantity())
        title = f"The probability of each conclusion{self.whose}"
        margins = (
            m for e in self.analysis.margins.values() for m in (e.matters, e.non_inferiority)
        )
        if any(margin is not None for margin in margins):  # or it is the answer over again
            heading = "Size and direction of effect"
            blocks += self._shown(self._page("benefit"), title, heading=heading)
        title = "Bayes' rule, part by part"
        return blocks + self._shown(self._page("arithmetic"), title, heading="Arithmetic")

    def _every_quantity(self) -> Grid:
        lines = []
        for name, quantity in self.scene.kind.main_quantities.items():
            self.checkpoint()
            if summary := self.scene.about(name).after:
                write, label = rounding_for(summary, quantity), quantity.label + unit_note(quantity)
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
        caption = f"The usual analysis of {quantity.phrase}{unit_note(quantity)}"
        return [grid(page.side_table, caption, page.note)]

    def more(self) -> list[Block]:
        blocks: list[Block] = []
        for key, (title, *_) in self._source.pages.items():
            page = Page() if key in _PLACED or key.partition("/")[0] == "plan" else self._page(key)
            if key in self._begun and key not in _PLACED:
                blocks += self._once(key)
                page = replace(_without_figures(page), text="")
            asks = page.fields or page.buttons
            if has_result(page) or (page.text and not asks):
                caption = self._source.page_title(key)
                blocks += [Heading(2, title), *page_blocks(page, self.analysis, caption)]
        return blocks

    def timeline(self) -> list[Block]:
        if len(self.analysis.data) < 2:  # one step is the prior and the answer over again
            return []
        return rows.timeline_blocks(self.scene, self._source.listed, self.checkpoint)

    def sensitivity(self) -> list[Block]:
        scene, source = self.scene, self._source
        blocks = self._once(SIDE_BY_SIDE) if self.several else []
        blocks += self._table_left_out(SIDE_BY_SIDE) if self.several else []
        if self.several and not self._is_summarised:
            title = f"{scene.quantity.label}{unit_note(scene.quantity)} under each prior"
            blocks += self._shown(Page(table=source.priors_table, note=source.priors_note), title)
        blocks += self._shown(self._page("compare/tipping"), "", heading="Tipping point")
        title = "The priors as rival models"
        return blocks + self._shown(self._page("compare/rivals"), title, heading="Bayes factors")

    def conflict(self) -> list[Block]:
        """Each belief that says something is checked. Only a surprise is drawn or listed."""
        scene = self.scene
        if not scene.has_data:
            return []
        page = self._page("check/conflict")
        key = how_to_read(scene, "check/conflict", page)
        blocks = page_blocks(
            page if page.warns else _without_figures(page), self.analysis, "Seen and expected", key
        )
        lines, checked = [], 0
        for index, prior in enumerate(scene.result.priors):
            for name in informative(prior):
                if prior.beliefs[name].proper and (index, name) != (scene.index, scene.part.name):
                    self.checkpoint()
                    page = made(partial(conflict_page, under(scene, index, name)))
                    checked += has_result(page)
                    if page.warns:
                        lines.append((prior.prior.name, page.text))
        if checked:
            found = "Those that the data surprise are below" if lines else "The data surprise none"
            said = sentences(f"We checked {counted(checked, 'other belief')} alike", found)
            blocks.append(Paragraph(said, leads=bool(lines)))
        others = Grid("Other beliefs that the data surprise.", ("Prior", "Finding"), tuple(lines))
        return [*blocks, others] if lines else blocks

    def prediction(self) -> list[Block]:
        """One that she has left as it came is given in words alone."""
        page, analysis = self._page("predict"), self.analysis
        is_hers = analysis.future != self.scene.kind.new().future or analysis.view.page == "predict"
        if page.figure and not (is_hers or analysis.thresholds.get("predictive")):
            return [Paragraph(page.text)]
        return self._shown(page, "", how_to_read(self.scene, "predict", page))

    def decision(self) -> list[Block]:
        actions = self._shown(self._page("decide/actions"), "The gain of each action")
        title, heading = "The best action under each prior", "The value of knowing more"
        return actions + self._shown(self._page("decide/information"), title, heading=heading)

    def protocol(self) -> list[Block]:
        return protocol_blocks(self.scene, self.checkpoint) if self.analysis.plan else []

    def board(self) -> list[Block]:
        monitored = self.analysis.plan and self.scene.has_data
        return board_blocks(self.scene, self.checkpoint, self._source.listed) if monitored else []

    def methods(self) -> list[Block]:
        return [Paragraph(methods.methods_paragraph(self.scene, self._chosen))]

    def checklist(self) -> list[Block]:
        items = checklist(self.scene.kind, self._chosen)
        lines = tuple(
            (item.name, "✓ Met" if item.met else "✗ Missing", item.detail) for item in items
        )
        caption = f"The ROBUST items: {sum(item.met for item in items)} of {len(items)} are met."
        return [Grid(caption, ("Item", "Status", "Detail"), lines, note=CITATION)]

    def record(self) -> list[Block]:
        return methods.record_blocks(methods.checksum(self.analysis))
