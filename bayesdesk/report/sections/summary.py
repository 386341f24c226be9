"""The summary: question, answer, priors side by side, data and methods, on at most two pages.

It is set as roomily as will fit. What it has to cut, the full report gives after it.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

from bayesdesk.analysis.prior_terms import OwnPriors
from bayesdesk.blocks.page import Table
from bayesdesk.blocks.page_to_report import pictures, sentences
from bayesdesk.blocks.report import Block, Grid, Heading, KeyFigures, Paragraph, Picture
from bayesdesk.editing import question_in_words
from bayesdesk.figures.figure import Figure, listed_rows
from bayesdesk.language.units import counted
from bayesdesk.output.answer import prior_in_words
from bayesdesk.report.choices import SUMMARY
from bayesdesk.report.sections.data import data_in_brief
from bayesdesk.report.sections.methods import methods_in_brief
from bayesdesk.report.sections.priors import informative
from bayesdesk.report.sections.source import SIDE_BY_SIDE, Source, unit_note

_MOST_PAGES = 2
_ANY = 10**9
_TALL = 1.25  # the main figure, beside those of the full report
_MOST_CAUTIONS, _MOST_PRIORS, _MOST_COLUMNS = 3, 12, 7  # once text is being cut


class Setting(NamedTuple):
    scale: float  # of the figures' heights
    main_rows: int  # the most that the main figure may list; below 0, it is left out
    prior_rows: int  # the same, for the priors' curves
    longest: int = _ANY  # letters of a paragraph
    priors_after: int = 2  # sections; many priors need the data and methods to go on the first page

    @property
    def cuts(self) -> bool:
        return self.longest < _ANY


# From roomy to tight. Pictures give way before words do.
_WHOLE = tuple(
    Setting(scale, 30, 13, priors_after=after) for scale in (1.0, 0.85, 0.72) for after in (2, 3, 4)
)
_REDUCED = (
    Setting(0.85, 30, 0),
    Setting(0.72, 0, 0),
    Setting(0.72, 0, 0, 700),
    Setting(0.72, -1, 0, 400),
    Setting(0.72, -1, 0, 200),
)


class Summary:
    """Each section is a method, named by its key in SUMMARY."""

    def __init__(self, source: Source, sections: Collection[str], setting: Setting) -> None:
        self._source, self._scene, self.setting = source, source.scene, setting
        self.drawn: set[str] = set()  # the pages whose first figures it has
        self.blocks: list[Block] = []
        order = [key for key in SUMMARY if key != "sensitivity"]
        order.insert(setting.priors_after, "sensitivity")
        for key in order:
            if key in sections:
                title = "Prior" if key == "sensitivity" and not source.several else SUMMARY[key]
                self.blocks += [Heading(1, title), *getattr(self, key)()]

    def _text(self, *texts: str) -> str:
        text, longest = " ".join(sentences(*texts).split()), self.setting.longest
        return text if len(text) <= longest else f"{text[:longest].rpartition(' ')[0]} …"

    def _scaled(self, found: list[Picture]) -> list[Block]:
        scale = self.setting.scale
        return [replace(b, scale=scale * (1 if listed_rows(b.panels[0]) else _TALL)) for b in found]

    def question(self) -> list[Block]:
        asked, *terms = question_in_words(self._scene.kind)
        return [Paragraph(self._text(asked, *terms))]

    def answer(self) -> list[Block]:
        source, found = self._source, self._source.answer
        blocks: list[Block] = [Paragraph(self._text(found.in_full), "lead")]
        if found.figures:
            blocks.append(KeyFigures(found.figures))
        further = [page.text for page in source.further_answers if not page.warns]
        if detail := self._text(*further, found.classical, source.assumed):
            blocks.append(Paragraph(detail))
        cautions = source.cautions[: _MOST_CAUTIONS if self.setting.cuts else None]
        blocks += [Paragraph(self._text(caution), "caution") for caution in cautions]
        if more := len(source.cautions) - len(cautions):
            said = f"The full report has {counted(more, 'further caution')}."
            blocks.append(Paragraph(said, "caution"))
        if self.setting.main_rows < 0:
            return blocks
        key = source.main_page(self.setting.main_rows)
        self.drawn.add(key)
        finding = self._text(source.page(key).text) * (key != "update")
        return blocks + self._scaled(source.pictures(key, finding)[:1])

    def sensitivity(self) -> list[Block]:
        source, scene = self._source, self._scene
        if not source.several:
            return [Paragraph(self._text(*only_prior(source)))]
        blocks: list[Block] = []
        figure = source.page(SIDE_BY_SIDE).figure
        if figure and listed_rows(figure) <= self.setting.prior_rows:
            self.drawn.add(SIDE_BY_SIDE)
            blocks += self._scaled(pictures([with_two_headings(figure)], figure.description))
        if table := source.priors_table:
            shown = self._within_limits(table) if self.setting.cuts else table
            is_whole = (len(shown.rows), shown.headings) == (len(table.rows), table.headings)
            note = source.priors_note + " The full report has the rest." * (not is_whole)
            caption = f"{scene.quantity.label}{unit_note(scene.quantity)} under each prior."
            blocks.append(Grid(caption, shown.headings, shown.rows, shown.chosen, note))
        return blocks

    def _within_limits(self, table: Table) -> Table:
        """The first rows and columns, with the primary prior's row among them."""
        first = sorted(range(len(table.rows)), key=lambda index: index != table.chosen)
        kept, longest = sorted(first[:_MOST_PRIORS]), self.setting.longest // 10

        def line(cells: tuple[str, ...]) -> tuple[str, ...]:
            name = cells[0] if len(cells[0]) <= longest else f"{cells[0][:longest]}…"
            return name, *cells[1:_MOST_COLUMNS]

        rows = tuple(line(table.rows[index]) for index in kept)
        return Table(line(table.headings), rows, chosen=kept.index(table.chosen or 0))

    def data(self) -> list[Block]:
        return [Paragraph(self._text(*data_in_brief(self._scene)))]

    def methods(self) -> list[Block]:
        return [Paragraph(self._text(methods_in_brief(self._scene)))]


def fitted(
    source: Source, sections: Collection[str], pages: Callable[[list[Block]], int]
) -> Summary:
    """On one page, if smaller figures are all that it takes; or else on two."""
    whole = [Summary(source, sections, setting) for setting in _WHOLE]
    summary = min(whole, key=lambda each: pages(each.blocks))
    for setting in _REDUCED:
        if pages(summary.blocks) <= _MOST_PAGES:
            break
        summary = Summary(source, sections, setting)
    return summary


def only_prior(source: Source) -> list[str]:
    """What the one prior says, in sentences."""
    scene = source.scene
    names, quantities = informative(scene.prior), scene.kind.quantities
    said = [f"{quantities[name].label}: {prior_in_words(scene, name)}" for name in names[:3]]
    terms = scene.kind.capability(OwnPriors).terms_in_words(scene.prior.prior.terms)
    said = [*map(": ".join, terms.items()), *said]
    says = "" if names else ", which says almost nothing"
    lead = f"This is under the prior “{scene.prior.prior.name}”{says}"
    return [lead, *said, "No other prior was compared with it"]


def with_two_headings(figure: Figure) -> Figure:
    """The table that follows has every column, so the curves can have the room."""
    if not listed_rows(figure):
        return figure
    headings = figure.headings[:2]
    columns = sum(len(heading.looks) for heading in headings)
    notes = tuple(note._replace(cells=note.cells[:columns]) for note in figure.line_notes)
    return replace(figure, headings=headings, line_notes=notes)
