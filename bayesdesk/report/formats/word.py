"""The report as a Word document, with Word's own headings, captions, tables and page numbers."""

import datetime
import io
from collections.abc import Sequence
from html import escape
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Pt, RGBColor

from bayesdesk import __version__
from bayesdesk.blocks.report import (
    Block,
    Facts,
    Grid,
    Heading,
    KeyFigures,
    Paragraph,
    Picture,
    Report,
)
from bayesdesk.language.printable import marked_runs, one_line
from bayesdesk.progress import Progress
from bayesdesk.report import look
from bayesdesk.report.devices import as_image, encoded
from bayesdesk.report.drawing import draw_picture
from bayesdesk.report.formats.columns import (
    LABEL_SHARE,
    LEFT,
    PADDING,
    SHORT_TABLE,
    Side,
    cell_style,
    column_sides,
    column_widths,
    stays_whole,
)

_DPI = 300
_NAMES = {name: name.title() for name in look.STYLES} | {"body": "Normal", "cell": "Table Text"}
_W = nsdecls("w")


def write(report: Report, progress: Progress) -> bytes:
    document, room = docx.Document(), report.paper[0] - 2 * look.MARGIN
    _set_styles(document)
    _set_page(document, report)
    _paragraph(document, one_line(report.title), "title")
    _paragraph(document, report.subtitle, "subtitle")
    for done, block in enumerate(report.blocks):
        progress(done / len(report.blocks))
        _add(document, block, room)
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def _set_styles(document: Document) -> None:
    styles: Any = document.styles
    for key, name in _NAMES.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        style, ours = styles[name], look.STYLES[key]
        for unwanted in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:tabs"):
            unwanted.getparent().remove(unwanted)  # the template's own fonts and ornaments
        font, spacing = style.font, style.paragraph_format
        font.name, font.size, font.bold = look.FAMILIES[0], Pt(ours.size), ours.bold
        font.color.rgb = RGBColor.from_string(ours.colour[1:].upper())
        # Arabic, Hebrew and the scripts of India have a size and weight of their own.
        font.cs_bold, halves = ours.bold, round(2 * ours.size)
        style.element.rPr.append(parse_xml(f'<w:szCs {_W} w:val="{halves}"/>'))
        spacing.space_before, spacing.space_after = Pt(ours.before), Pt(ours.after)
        spacing.line_spacing = 1.0 if key in ("cell", "dense", "title", "value") else 1.15
        spacing.widow_control = True
    # The schema wants a border or shading before the spacing.
    sides = ("top", "left", "bottom", "right")
    padding = "".join(_border(side, look.CAUTION_TINT, 4, 4) for side in sides)
    for key, ornament in (
        ("caution", f"<w:pBdr {_W}>{padding}</w:pBdr>"),
        ("caution", f'<w:shd {_W} w:val="clear" w:fill="{look.CAUTION_TINT[1:]}"/>'),
        ("subtitle", f"<w:pBdr {_W}>{_border('bottom', look.ACCENT, 10, 6)}</w:pBdr>"),
    ):
        styles[_NAMES[key]].element.pPr.find(qn("w:spacing")).addprevious(parse_xml(ornament))
    for language in styles.element.xpath(".//w:lang"):
        language.set(qn("w:val"), "en-GB")
    for setting in document.settings.element.xpath(
        ".//w:compatSetting[@w:name='compatibilityMode']"
    ):
        setting.set(qn("w:val"), "15")  # or Word opens it in Compatibility Mode


def _set_page(document: Document, report: Report) -> None:
    section, (width, height) = document.sections[0], report.paper
    section.page_width, section.page_height = Pt(width), Pt(height)
    section.left_margin = section.right_margin = section.bottom_margin = Pt(look.MARGIN)
    section.top_margin = Pt(look.TOP_MARGIN)
    footer = section.footer.paragraphs[0]
    footer.paragraph_format.tab_stops.add_tab_stop(
        Pt(width - 2 * look.MARGIN), WD_TAB_ALIGNMENT.RIGHT
    )
    _add_text(footer, report.footer.replace("\n", " "))
    footer.add_run("\tPage ")
    _add_field(footer, "PAGE", "1")
    footer.add_run(" of ")
    _add_field(footer, "NUMPAGES", "1")
    about = document.core_properties
    about.title, about.comments = one_line(report.title)[:255], ""
    about.author = about.last_modified_by = f"BayesDesk {__version__}"
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    for key, related in list(document.part.package.rels.items()):
        if related.reltype.endswith("/thumbnail"):  # a picture of the empty template
            del document.part.package.rels[key]


def _xml(paragraph: Any) -> Any:
    """A paragraph's `w:p` element, for what python-docx has no method for."""
    return paragraph.paragraph_format.element


def _add_field(paragraph: Any, instruction: str, shown: str, bold: bool = False) -> None:
    """Add a field, which Word keeps up to date: a page's or a figure's number."""
    for part in (
        '<w:fldChar w:fldCharType="begin"/>',
        f'<w:instrText xml:space="preserve"> {instruction} </w:instrText>',
        '<w:fldChar w:fldCharType="separate"/>',
        f"<w:t>{shown}</w:t>",
        '<w:fldChar w:fldCharType="end"/>',
    ):
        _xml(paragraph).append(parse_xml(f"<w:r {_W}>{_lettering(bold)}{part}</w:r>"))


def _add_text(paragraph: Any, text: str) -> None:
    for piece, leftwards in marked_runs(text):
        run = paragraph.add_run(piece)
        if leftwards:
            run.font.rtl = True


def _paragraph(document: Document, text: str, style: str) -> Any:
    paragraph = document.add_paragraph()
    _add_text(paragraph, text)
    _xml(paragraph).style = _style_id(style)  # by its name, python-docx would search every style
    return paragraph


def _style_id(style: str) -> str:
    return _NAMES[style].replace(" ", "")


def _add(document: Document, block: Block, room: float) -> None:
    match block:
        case Heading():
            heading = _paragraph(document, one_line(block.text), f"heading {block.level}")
            heading.paragraph_format.page_break_before = block.new_page or None
        case Paragraph():
            paragraph = _paragraph(document, block.text, block.style)
            paragraph.paragraph_format.keep_with_next = block.leads or None
        case KeyFigures():
            bars = _border("left", look.EDGE, 8) + _border("insideV", look.EDGE, 8)
            values = [_cell(f.value, "value", keep=True) for f in block.figures]
            captions = [_cell(f.caption, "cell") for f in block.figures]
            _add_table(document, [values, captions], [room / 3] * len(values), bars)
        case Facts():
            rows = [
                [
                    _cell(text, "cell", keep=block.leads or _stays(index, len(block.rows)))
                    for text in row
                ]
                for index, row in enumerate(block.rows)
            ]
            lines = "".join(_border(side, look.LINE, 4) for side in ("top", "bottom", "insideH"))
            widths = [room * LABEL_SHARE, room * (1 - LABEL_SHARE)]
            _add_table(document, rows, widths, lines).keep_with_next = block.leads or None
        case Grid():
            _add_grid(document, block, room)
        case Picture():
            image = encoded(as_image(draw_picture(block, room), _DPI), "png")
            paragraph = _paragraph(document, "", "body")
            paragraph.paragraph_format.keep_with_next = True
            paragraph.paragraph_format.space_before = Pt(5)
            paragraph.paragraph_format.space_after = Pt(0)
            paragraph.add_run().add_picture(io.BytesIO(image), Pt(room))
            (inline,) = _xml(paragraph).xpath(".//wp:inline")
            inline.attrib.update({"distL": "0", "distR": "0"})
            inline.docPr.set("descr", one_line(block.alternative))
            _add_caption(document, block).paragraph_format.space_after = Pt(10)


def _add_caption(document: Document, block: Grid | Picture) -> Any:
    paragraph, (word, number) = _paragraph(document, "", "caption"), block.number[:-1].split()
    paragraph.add_run(f"{word} ").bold = True
    _add_field(paragraph, f"SEQ {word} \\* ARABIC", number, bold=True)
    paragraph.add_run(". ").bold = True
    _add_text(paragraph, block.caption)
    return paragraph


# Tables are written as XML: cell by cell, python-docx takes seconds over a long one.


def _lettering(bold: bool, leftwards: bool = False) -> str:
    return f"<w:rPr>{'<w:b/><w:bCs/>' * bold}{'<w:rtl/>' * leftwards}</w:rPr>"


def _border(side: str, colour: str, eighths: int, space: int = 0) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="{space}" w:color="{colour[1:]}"/>'


def _stays(row: int, rows: int, whole: bool = True) -> bool:
    """Whether a row stays on one page with the next."""
    return row < rows - 1 and ((whole and rows <= SHORT_TABLE) or row < 2)


def _cell(text: str, style: str, keep: bool = False, side: Side = LEFT, bold: bool = False) -> str:
    runs = ""
    for piece, leftwards in marked_runs(text):
        lines = (f'<w:t xml:space="preserve">{escape(t)}</w:t>' for t in piece.split("\n"))
        runs += f"<w:r>{_lettering(bold, leftwards)}{'<w:br/>'.join(lines)}</w:r>"
    layout = "<w:keepNext/>" * keep + f'<w:ind w:left="{side.indent * 20:.0f}"/>' * bool(
        side.indent
    )
    layout += '<w:jc w:val="right"/>' * side.right
    return f'<w:p><w:pPr><w:pStyle w:val="{_style_id(style)}"/>{layout}</w:pPr>{runs}</w:p>'


def _add_grid(document: Document, grid: Grid, room: float) -> None:
    _add_caption(document, grid).paragraph_format.keep_with_next = True
    sides, rows, style, whole = column_sides(grid), [], cell_style(grid), stays_whole(grid)
    for index, row in enumerate((grid.headings, *grid.rows), -1):
        is_last = index == len(grid.rows) - 1
        keep = _stays(index, len(grid.rows), whole) or (is_last and bool(grid.note))
        bold, cells = index in (-1, grid.chosen), zip(row, sides, strict=True)
        rows.append([_cell(text, style, keep, side, bold) for text, side in cells])
    rules = _border("top", look.TEXT, 6) + _border("bottom", look.TEXT, 6)
    rules += _border("insideH", look.LINE, 4)
    _add_table(document, rows, column_widths(grid, room), rules, grid.note, header=True)


def _add_table(
    document: Document,
    rows: Sequence[Sequence[str]],
    widths: Sequence[float],
    borders: str,
    note: str = "",
    header: bool = False,
) -> Any:
    """Add a table, and return the format of the paragraph that follows it."""
    twips = [round(width * 20) for width in widths]
    lines = []
    for index, row in enumerate(rows):
        heads = header and index == 0
        under = f"<w:tcBorders>{_border('bottom', look.TEXT, 4)}</w:tcBorders>" * heads
        cells = "".join(
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{under}</w:tcPr>{cell}</w:tc>'
            for cell, width in zip(row, twips, strict=True)
        )
        whole = "<w:cantSplit/>" * (
            len(cells) < 4000
        )  # Word would cut off a row taller than a page
        lines.append(f"<w:tr><w:trPr>{whole}{'<w:tblHeader/>' * heads}</w:trPr>{cells}</w:tr>")
    margins = "".join(
        f'<w:{side} w:w="{points * 20:.0f}" w:type="dxa"/>'
        for side, points in (("top", 3), ("left", PADDING), ("bottom", 3), ("right", PADDING))
    )
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in twips)
    table = (
        f'<w:tbl {_W}><w:tblPr><w:tblW w:w="{sum(twips)}" w:type="dxa"/>'
        f'<w:tblBorders>{borders}</w:tblBorders><w:tblLayout w:type="fixed"/>'
        f'<w:tblCellMar>{margins}</w:tblCellMar><w:tblLook w:firstRow="{header:d}"/></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>{''.join(lines)}</w:tbl>"
    )
    # Word joins two tables that have no paragraph between them.
    after = _paragraph(document, note, "note")
    if note:
        after.paragraph_format.space_before = Pt(4)
    else:
        after.paragraph_format.line_spacing, after.paragraph_format.space_after = Pt(7), Pt(0)
    _xml(after).addprevious(parse_xml(table))
    return after.paragraph_format
