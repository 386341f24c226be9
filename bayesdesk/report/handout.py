"""The page for the patient: one sheet in large type; or the same words to edit, in Word or HTML."""

from collections.abc import Iterator, Sequence

from bayesdesk.analysis.result import Result
from bayesdesk.bedside.frequencies import DOUBTED, ForThePatient
from bayesdesk.blocks.handout import Handout
from bayesdesk.blocks.page_to_report import today
from bayesdesk.blocks.report import Block, Heading, Paragraph, Picture, Report
from bayesdesk.errors import InputError
from bayesdesk.figures.figure import IconArray, in_words
from bayesdesk.figures.frame import Style
from bayesdesk.figures.layout import side_by_side
from bayesdesk.figures.painter import paint
from bayesdesk.figures.palettes import LIGHT
from bayesdesk.figures.shapes import Box, Polyline, Shape, Text
from bayesdesk.language.printable import one_line
from bayesdesk.output.answer import answer
from bayesdesk.progress import unwatched
from bayesdesk.report import look
from bayesdesk.report.choices import PAPERS
from bayesdesk.report.devices import PdfPages, painter_on, start_fonts
from bayesdesk.report.formats import pdf_tags
from bayesdesk.report.formats.typesetting import Tag
from bayesdesk.report.look import TYPEFACE
from bayesdesk.report.sections.source import final_scene

_MARGIN = 54.0
_SIZES = (13.0, 12.0, 11.0, 10.0, 9.0, 8.0)  # of the text, in points: the largest that fits
_RULED = 2.1  # sizes, between the lines that she can write on
_QUESTIONS = "Your questions"

_Piece = tuple[Tag | None, float, list[Shape]]  # its tag, its foot, and its shapes


def handout_of(result: Result) -> Handout:
    """Under the primary prior, with all the data. Raises InputError if something is missing."""
    if problem := result.problem(result.analysis.primary):
        raise InputError(problem.message)
    scene = final_scene(result)
    hers = (name for name, quantity in result.kind.quantities.items() if quantity.leads)
    scene = scene.about(next(hers, scene.name))  # whatever is on show
    handout = result.kind.capability(ForThePatient).handout(scene)
    found = answer(scene)
    cautions = *(each.text for each in found.assumptions if each.doubted), *found.cautions
    if not cautions:
        return handout
    return Handout(handout.title, (DOUBTED, *handout.passages), cautions)


def handout_file(handout: Handout, suffix: str, paper: str) -> bytes:
    start_fonts()
    if suffix == ".pdf":
        return _sheet(handout, *PAPERS[paper])
    if suffix == ".docx":
        from bayesdesk.report.formats.word import write
    else:
        from bayesdesk.report.formats.html import write
    blocks: list[Block] = []
    for passage in handout.passages:
        blocks += [Heading(1, passage.heading)] * bool(passage.heading)
        blocks.append(Paragraph(passage.text, "lead"))
        if arrays := passage.icon_arrays:
            blocks.append(
                Picture(
                    "Each icon is one person.", arrays, _alternative(arrays), number="Figure 1."
                )
            )
    return write(Report(handout.title, today(), "", PAPERS[paper], tuple(blocks)), unwatched)


def _alternative(arrays: Sequence[IconArray]) -> str:
    return " ".join(map(in_words, arrays))


def _sheet(handout: Handout, width: float, height: float) -> bytes:
    box = Box(_MARGIN, _MARGIN, width - _MARGIN, height - _MARGIN)
    for size in _SIZES:
        pieces = list(_typeset(handout, box, size))
        if pieces[-1][1] <= box.bottom:
            break
    else:
        raise InputError("The names are too long for one sheet. Shorten them.")
    top = pieces[-1][1] + 1.2 * size
    if lines := max(int((box.bottom - top) / size / _RULED) - 1, 0):
        pieces += _lines(_QUESTIONS, "H2", box, top, 1.15 * size, look.ACCENT)
        for y in (top + (1.2 + _RULED * n) * size for n in range(1, lines + 1)):
            pieces.append((None, y, [Polyline((box.left, box.right), (y, y), look.EDGE, 0.6)]))
    pieces.append((None, height, [Text(today(), box.left, box.bottom + 22, 9, look.MUTED)]))
    pdf, marks = PdfPages((width, height), one_line(handout.title)), []
    with painter_on(pdf.writer, 1) as painter:
        for tag, foot, shapes in pieces:
            marks.append(pdf_tags.mark(painter, tag, foot, shapes))
            paint(painter, shapes, TYPEFACE)
    return pdf_tags.tagged(pdf.content(), [marks], unwatched)


def _typeset(handout: Handout, box: Box, size: float) -> Iterator[_Piece]:
    pieces = _lines(handout.title, "H1", box, box.top, 1.8 * size, look.TEXT)
    top = pieces[-1][1] + size / 3
    yield from pieces
    yield None, top, [Polyline((box.left, box.right), (top, top), look.ACCENT, 1.5)]
    for passage in handout.passages:
        top += size
        if passage.heading:
            pieces = _lines(passage.heading, "H2", box, top, 1.15 * size, look.ACCENT)
            top = pieces[-1][1]
            yield from pieces
        pieces = _lines(passage.text, "P", box, top, size, look.TEXT)
        top = pieces[-1][1]
        yield from pieces
        if arrays := passage.icon_arrays:
            each, legends = box.width / len(arrays), max(len(array.groups) for array in arrays)
            small = min(0.92 * size, each / 16)
            shape = (
                0.88 if arrays[0].columns == 10 else 0.66
            )  # of the grid: its height by its width
            grid = shape * each * size / _SIZES[0]
            room = Box(
                box.left, top + size, box.right, top + size + grid + (legends + 1.5) * 1.56 * small
            )
            top, style = room.bottom, Style(LIGHT, TYPEFACE, small, 1.3 * small)
            yield Tag("Figure", text=_alternative(arrays)), top, side_by_side(arrays, room, style)


def _lines(text: str, kind: str, box: Box, top: float, size: float, colour: str) -> list[_Piece]:
    tag, bold, leading = Tag(kind), kind != "P", 1.42 * size
    wrapped = TYPEFACE.wrapped(one_line(text), size, bold, box.width)
    feet = (top + leading * number for number in range(1, len(wrapped) + 1))
    return [
        (tag, foot, [Text(line, box.left, foot - 0.36 * size, size, colour, bold=bold)])
        for line, foot in zip(wrapped, feet, strict=True)
    ]
