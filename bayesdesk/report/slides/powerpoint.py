"""Slides as a .pptx file, with PowerPoint's own titles, text and tables."""

import datetime
import io
from collections.abc import Sequence
from typing import Any

import pptx
from pptx.dml.color import RGBColor
from pptx.enum.lang import MSO_LANGUAGE_ID
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from bayesdesk import __version__
from bayesdesk.figures.shapes import Box
from bayesdesk.language.printable import marked_runs, one_line, printable, runs_leftwards
from bayesdesk.progress import Progress
from bayesdesk.report import look
from bayesdesk.report.devices import as_image, encoded
from bayesdesk.report.formats.columns import PADDING
from bayesdesk.report.look import TextStyle
from bayesdesk.report.slides import layout
from bayesdesk.report.slides.layout import Cells, Image, Placed, Words

_DPI = 192  # 2,560 pixels across a slide
_WITH_TEXT, _TITLE_ONLY = "Title and Content", "Title Only"  # layouts of python-pptx's template
_PLAIN_TABLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's "No Style, No Grid"
_A = nsdecls("a")


def write(slides: Sequence[Placed], title: str, progress: Progress) -> bytes:
    deck = _blank_deck(title)
    for done, placed in enumerate(slides):
        progress(done / len(slides))
        name = _WITH_TEXT if placed.body.paragraphs else _TITLE_ONLY
        _fill(deck.slides.add_slide(deck.slide_layouts.get_by_name(name)), placed)
    out = io.BytesIO()
    deck.save(out)
    return out.getvalue()


def _blank_deck(title: str) -> Any:
    """The template is 4:3. It is widened, so that a slide that she adds is like ours."""
    deck: Any = pptx.Presentation()
    wider = Pt(layout.WIDTH) / deck.slide_width
    deck.slide_width, deck.slide_height = Pt(layout.WIDTH), Pt(layout.HEIGHT)
    deck.element.sldSz.attrib.pop("type", None)
    for unused in [e for e in deck.slide_layouts if e.name not in (_WITH_TEXT, _TITLE_ONLY)]:
        deck.slide_layouts.remove(unused)
    heading, body, *footers = deck.slide_master.placeholders
    _move(heading, layout.TITLE)
    _move(body, layout.BODY)
    for shape in footers:
        shape.left, shape.width = round(shape.left * wider), round(shape.width * wider)
    (style,) = deck.slide_master.element.xpath(".//p:titleStyle/a:lvl1pPr")
    style.set("algn", "l")
    style.find("{*}defRPr").attrib.update({"sz": "2800", "b": "1"})
    about = deck.core_properties
    about.title, about.comments = one_line(title)[:255], ""
    about.author = about.last_modified_by = f"BayesDesk {__version__}"
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    return deck


def _place(box: Box) -> list[Any]:
    return [Pt(length) for length in (box.left, box.top, box.width, box.height)]


def _move(shape: Any, box: Box) -> None:
    shape.left, shape.top, shape.width, shape.height = _place(box)


def _colour(name: str) -> Any:
    return RGBColor.from_string(name[1:].upper())  # type: ignore[no-untyped-call]


def _fill(slide: Any, placed: Placed) -> None:
    """In the order in which a screen reader should take them."""
    shapes, shown = slide.shapes, placed.shown
    _write(shapes.title, placed.title, MSO_ANCHOR.MIDDLE)
    if placed.body.paragraphs:
        _write(slide.placeholders[1], placed.body)
    if isinstance(shown, Image):
        content = io.BytesIO(encoded(as_image(shown.drawing, _DPI), "png"))
        _describe(shapes.add_picture(content, *_place(shown.box)), "Figure", shown.alternative)
    elif shown:
        _add_table(shapes, shown)
    for name, words in (("Key", placed.note), ("Footer", placed.footer)):
        if words.paragraphs:
            box = shapes.add_textbox(*_place(words.box))
            box.name = name
            _write(box, words)
    if placed.spoken:
        slide.notes_slide.notes_text_frame.text = printable(placed.spoken)


def _describe(shape: Any, name: str, alternative: str) -> None:
    shape.name = name
    shape.element.xpath(".//p:cNvPr")[0].set("descr", one_line(alternative))


def _write(shape: Any, words: Words, anchor: MSO_ANCHOR = MSO_ANCHOR.TOP) -> None:
    _move(shape, words.box)
    frame = shape.text_frame
    frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, anchor
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    for index, (text, style) in enumerate(words.paragraphs):
        paragraph = frame.add_paragraph() if index else frame.paragraphs[0]
        _set_text(paragraph, text, style)
    for settings in shape.element.xpath(".//a:pPr"):  # the template has bullets
        settings.attrib.update({"marL": "0", "indent": "0"})
        settings.append(parse_xml(f"<a:buNone {_A}/>"))


def _set_text(paragraph: Any, text: str, style: TextStyle, right: bool = False) -> None:
    paragraph.alignment = PP_ALIGN.RIGHT if right else PP_ALIGN.LEFT
    paragraph.space_before, paragraph.space_after = Pt(0), Pt(style.after)
    for index, line in enumerate(text.splitlines()):
        if index:
            paragraph.add_line_break()
        run, mark = paragraph.add_run(), "\u200f" * runs_leftwards(line)  # keeps its full stop last
        run.text = mark + "".join(piece for piece, _ in marked_runs(line)) + mark
        font = run.font
        font.name, font.size, font.bold = look.FAMILIES[0], Pt(style.size), style.bold
        font.color.rgb, font.language_id = _colour(style.colour), MSO_LANGUAGE_ID.ENGLISH_UK


def _add_table(shapes: Any, cells: Cells) -> None:
    grid = cells.grid
    shape = shapes.add_table(len(cells.heights), len(cells.widths), *_place(cells.box))
    _describe(shape, "Table", f"{grid.caption}: {'; '.join(grid.headings)}")
    shape.element.xpath(".//a:tableStyleId")[0].text = _PLAIN_TABLE
    table = shape.table
    table.horz_banding = False
    for column, width in zip(table.columns, cells.widths, strict=True):
        column.width = Pt(width)
    lines = zip(table.rows, (grid.headings, *grid.rows), cells.heights, strict=True)
    for index, (row, texts, height) in enumerate(lines):
        row.height, is_chosen = Pt(height), index > 0 and index - 1 == grid.chosen
        style = TextStyle(cells.size, bold=is_chosen or not index)
        for cell, text, side in zip(row.cells, texts, cells.sides, strict=True):
            cell.margin_left, cell.margin_right = Pt(PADDING + side.indent), Pt(PADDING)
            cell.margin_top, cell.margin_bottom, cell.vertical_anchor = 0, 0, MSO_ANCHOR.MIDDLE
            _set_text(cell.text_frame.paragraphs[0], text or " ", style, side.right)
            if is_chosen:
                cell.fill.solid()
                cell.fill.fore_color.rgb = _colour(layout.CHOSEN_TINT)
    for index, row in enumerate(shape.element.xpath(".//a:tr")):  # python-pptx has no borders
        fill = f'<a:solidFill><a:srgbClr val="{(look.LINE if index else look.TEXT)[1:]}"/>'
        for settings in row.iterfind(".//{*}tcPr"):
            settings.insert(0, parse_xml(f'<a:lnB {_A} w="{Pt(1)}">{fill}</a:solidFill></a:lnB>'))
