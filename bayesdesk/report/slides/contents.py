"""What the slides of an analysis say: question and data, the priors, the answer, the timeline."""

from collections.abc import Iterator
from dataclasses import dataclass

from bayesdesk.analysis.wording import OwnWording
from bayesdesk.blocks.page_to_report import grid, pictures, sentences
from bayesdesk.blocks.report import Grid, Paragraph, Picture
from bayesdesk.editing import question_in_words
from bayesdesk.figures.figure import listed_rows
from bayesdesk.language.units import capitalised
from bayesdesk.report.sections.data import data_in_brief, listing, timeline_figure
from bayesdesk.report.sections.methods import methods_in_brief
from bayesdesk.report.sections.source import SIDE_BY_SIDE, Source
from bayesdesk.report.sections.summary import only_prior, with_two_headings

# What a room can still read on one slide; found by looking at them.
_MOST_DRAWN_ROWS, _MOST_ROWS, _MOST_COLUMNS, _MOST_DATA_ROWS = 22, 12, 7, 6
_MOST_CAUTIONS, _SHORT_CAUTIONS = 3, 240  # on a slide of their own; letters, beside the answer


@dataclass(frozen=True)
class Slide:
    title: str
    paragraphs: tuple[Paragraph, ...] = ()
    shown: Grid | Picture | None = None
    note: str = ""  # small, under what is shown
    spoken: str = ""  # the speaker's notes


def slides_of(source: Source) -> list[Slide]:
    return [
        _question(source),
        *_priors(source),
        *_answer(source),
        *_timeline(source),
        *_further(source),
    ]


def _question(source: Source) -> Slide:
    scene = source.scene
    asked, *terms = question_in_words(scene.kind)
    totals, lacking = data_in_brief(scene)
    said = [Paragraph(totals, "lead")]
    said += [Paragraph(text) for text in (_classical(source), sentences(*terms)) if text]
    rows = listing(scene.kind) if source.listed and 1 < scene.stop <= _MOST_DATA_ROWS else None
    rows = rows if rows and len(rows.headings) <= _MOST_COLUMNS + 2 else None
    return Slide(asked, tuple(said), rows, lacking, methods_in_brief(scene))


def _classical(source: Source) -> str:
    """Here it comes before the answer, so a bare interval has to say what it is of."""
    scene, text = source.scene, source.answer.classical
    if not text or scene.kind.capability(OwnWording).classical_in_words(scene):
        return text
    return f"{capitalised(scene.quantity.phrase)}: {text[0].lower()}{text[1:]}"


def _priors(source: Source) -> Iterator[Slide]:
    if not source.several:
        yield Slide("The prior", tuple(Paragraph(sentences(text)) for text in only_prior(source)))
        return
    figure, spread = source.page(SIDE_BY_SIDE).figure, source.answer.spread
    if figure and listed_rows(figure) <= _MOST_DRAWN_ROWS:
        (picture, *_) = pictures([with_two_headings(figure)], figure.description, spread)
        title = source.own_title(SIDE_BY_SIDE) or "The priors side by side"
        yield Slide(title, (), picture, spread)
    if (table := source.priors_table) is None:
        return
    reasons = "\n".join(f"{p.name}: {p.reason}" for p in source.analysis.priors if p.reason.strip())
    for row in range(0, len(table.rows), _MOST_ROWS):
        for column in range(1, len(table.headings), _MOST_COLUMNS):
            headings, *rows = (
                (line[0], *line[column : column + _MOST_COLUMNS])
                for line in (table.headings, *table.rows[row : row + _MOST_ROWS])
            )
            title = "What each prior concludes" + " (continued)" * (row > 0 or column > 1)
            part = Grid(title, headings, tuple(rows), (table.chosen or 0) - row)
            yield Slide(title, (), part, source.priors_note, reasons)


def _answer(source: Source) -> Iterator[Slide]:
    found, cautions = source.answer, source.cautions
    title, said = "The answer", [found.sentence]
    if headline := found.headline:
        title = f"{headline.figure} {headline.words}".strip().removesuffix(".")
        said = [headline.estimate, headline.further]
    said += [page.text for page in source.further_answers if not page.warns]
    paragraphs = [Paragraph(sentences(*said))] if any(said) else []
    are_short = sum(map(len, cautions)) <= _SHORT_CAUTIONS
    if cautions:
        later = "Before you rely on this, see the next slide."
        paragraphs.append(Paragraph(sentences(*cautions) if are_short else later, "caution"))
    drawn = source.pictures(source.main_page(_MOST_DRAWN_ROWS))
    picture = next(iter(drawn), None)
    spoken = sentences(found.in_full, found.detail, source.assumed, *cautions)
    yield Slide(title, tuple(paragraphs), picture, picture.caption if picture else "", spoken)
    for start in range(0, 0 if are_short else len(cautions), _MOST_CAUTIONS):
        some = cautions[start : start + _MOST_CAUTIONS]
        yield Slide("Cautions", tuple(map(Paragraph, some)), spoken="\n".join(some))
    for each in drawn[1:]:
        heading, _, key = each.caption.partition(". ")
        yield Slide(heading.removesuffix("."), (), each, key)


def _timeline(source: Source) -> Iterator[Slide]:
    """As the window has it, or else the estimate."""
    scene = source.scene
    for shows in dict.fromkeys([scene.view.timeline_shows, "estimate"]):
        if figure := timeline_figure(scene, source.listed, source.checkpoint, shows):
            whose = f" under “{scene.prior.prior.name}”" * source.several
            band = f"The band is the {scene.level} interval{whose}" * bool(figure.areas)
            (picture,) = pictures([figure], sentences(figure.description, band))
            title = "How the answer moved" + " with the data" * scene.has_data
            yield Slide(title, (), picture, picture.caption)
            return


def _further(source: Source) -> Iterator[Slide]:
    """The pages that a kind asks for: their figures, and then their table."""
    for key in (key for key, each in source.pages.items() if each.on_slides):
        page, title = source.page(key), source.page_title(key)
        said = (Paragraph(page.text),) * bool(page.text)
        for picture in source.pictures(key):
            yield Slide(title, said, picture, picture.caption)
        if page.table:
            yield Slide(title, said, grid(page.table, title), page.note)
