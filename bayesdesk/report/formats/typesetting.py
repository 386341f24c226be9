"""Sets a report's blocks as strips, each one line or figure high, and breaks them into pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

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
from bayesdesk.figures.shapes import Anchor, Box, Polyline, Rectangle, Shape, Text
from bayesdesk.language.printable import one_line
from bayesdesk.progress import Progress, unwatched
from bayesdesk.report import look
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
from bayesdesk.report.look import STYLES, TYPEFACE, TextStyle


@dataclass(frozen=True, eq=False)
class Tag:
    """What some ink is to a screen reader. `kind` is one of PDF's structure types."""

    kind: str
    parent: "Tag | None" = None
    text: str = ""  # a figure's alternative text, or a heading's bookmark


@dataclass(eq=False)
class Strip:
    height: float
    # Shapes from the strip's own top left. Without a tag, they are decoration.
    ink: list[tuple[Tag | None, Sequence[Shape]]] = field(default_factory=list)
    keep: bool = False  # on one page with the next strip
    new_page: bool = False
    header: Sequence["Strip"] = ()  # goes above it, if it starts a page


@dataclass(frozen=True)
class _Cell:
    text: str
    width: float
    style: TextStyle
    tag: Tag
    side: Side = LEFT


def pages_of(
    report: Report, progress: Progress = unwatched, filled: float = 1
) -> list[list[Strip]]:
    """The strips of each page, which is filled to at most this share of its height."""
    width, height = report.paper
    strips = _title_strips(report, width - 2 * look.MARGIN)
    for done, block in enumerate(report.blocks):
        progress(done / len(report.blocks))
        strips += _strips_of(block, width - 2 * look.MARGIN)
    return _paged(strips, filled * (height - look.TOP_MARGIN - look.MARGIN))


def _title_strips(report: Report, room: float) -> list[Strip]:
    return [
        *_text(one_line(report.title), STYLES["title"], Tag("H1"), room),
        *_text(report.subtitle, STYLES["subtitle"], Tag("P"), room),
        _rule(room, look.ACCENT, 1.2),
    ]


def _strips_of(block: Block, room: float) -> list[Strip]:
    match block:
        case Heading():
            text, style = one_line(block.text), STYLES[f"heading {block.level}"]
            strips = _kept(_text(text, style, Tag(f"H{block.level + 1}", text=text), room))
            strips[0].new_page = block.new_page
            return strips
        case Paragraph():
            caution = block.style == "caution"
            strips = _text(block.text, STYLES[block.style], Tag("P"), room, 8 * caution)
            strips = _tinted(strips, room) if caution else strips
            return _kept(strips) if block.leads else strips
        case KeyFigures():
            return _key_figures(block, room)
        case Facts():
            return _kept(_facts(block, room)) if block.leads else _facts(block, room)
        case Grid():
            return _grid(block, room)
        case Picture():
            drawing, tag = draw_picture(block, room), Tag("Figure", text=block.alternative)
            figure = Strip(drawing.height, [(tag, drawing.shapes)])
            return [*_kept([Strip(5), figure]), *_caption(block, room), Strip(6)]


def _kept(strips: list[Strip]) -> list[Strip]:
    for strip in strips:
        strip.keep = True
    return strips


def _words(text: str, x: float, style: TextStyle, right: bool = False) -> Text:
    baseline = style.leading / 2 + style.size * 0.35
    anchor: Anchor = "end" if right else "start"
    return Text(text, x, baseline, style.size, style.colour, anchor, style.bold)


def _text(text: str, style: TextStyle, tag: Tag, room: float, left: float = 0) -> list[Strip]:
    lines = TYPEFACE.wrapped(text, style.size, style.bold, room - 2 * left)
    strips = [Strip(style.leading, [(tag, [_words(line, left, style)])]) for line in lines]
    _kept(strips[:-1][:1] + strips[:-1][-1:])  # no line is left alone on a page
    return [Strip(style.before, keep=True), *strips, Strip(style.after)]


def _rule(width: float, colour: str, weight: float) -> Strip:
    return Strip(0, [(None, [Polyline((0, width), (0, 0), colour, weight)])])


def _caption(block: Grid | Picture, room: float) -> list[Strip]:
    """A caption: its number in bold, and the rest hanging beside that."""
    style, tag = STYLES["caption"], Tag("Caption")
    indent = TYPEFACE.width(block.number, style.size, True) + 4
    strips = _text(block.caption, style, tag, room + indent, indent)
    strips[1].ink.insert(0, (tag, [_words(block.number, 0, replace(style, bold=True))]))
    _kept(strips[:-2])
    return strips


def _tinted(text: list[Strip], room: float) -> list[Strip]:
    before, *lines, after = text
    strips = [Strip(5), *lines, Strip(5)]
    for strip in strips:  # they overlap a little, or a viewer would show seams
        tint = Rectangle(Box(0, 0, room, strip.height + 0.5), look.CAUTION_TINT)
        strip.ink.insert(0, (None, [tint]))
    return [before, *_kept(strips[:-1]), strips[-1], after]


def _row(cells: Sequence[_Cell], padding: float = 2.5) -> list[Strip]:
    """A table's row, which is kept together unless it is taller than a page."""
    lines = [
        TYPEFACE.wrapped(c.text, c.style.size, c.style.bold, c.width - 2 * PADDING - c.side.indent)
        for c in cells
    ]
    leading = max(cell.style.leading for cell in cells)
    strips, left = [Strip(leading) for _ in range(max(map(len, lines)))], 0.0
    for cell, texts in zip(cells, lines, strict=True):
        x = left + (cell.width - PADDING if cell.side.right else PADDING + cell.side.indent)
        for strip, text in zip(strips, texts, strict=False):
            strip.ink.append((cell.tag, [_words(text, x, cell.style, cell.side.right)]))
        left += cell.width
    return _kept([Strip(padding), *strips, Strip(padding)])


def _key_figures(block: KeyFigures, room: float) -> list[Strip]:
    width, tags = room / 3, [Tag("P") for _ in block.figures]
    pairs = list(zip(block.figures, tags, strict=True))
    value = STYLES["value"]
    widest = max(TYPEFACE.width(figure.value, value.size, True) for figure in block.figures)
    value = replace(value, size=value.size * min(1, (width - 2 * PADDING - 4) / widest))
    strips = _row([_Cell(f.value, width, value, tag) for f, tag in pairs], 0)
    strips += _row([_Cell(f.caption, width, STYLES["note"], tag) for f, tag in pairs], 0)
    height = sum(strip.height for strip in strips)
    bars = [Polyline((i * width,) * 2, (2, height), look.EDGE, 1) for i in range(len(pairs))]
    strips[0].ink.append((None, bars))
    return [*strips, Strip(10)]


def _facts(block: Facts, room: float) -> list[Strip]:
    table, style, strips = Tag("Table"), STYLES["cell"], [_rule(room, look.LINE, 0.5)]
    _kept(strips)
    for label, text in block.rows:
        row = Tag("TR", table)
        name = _Cell(label, room * LABEL_SHARE, replace(style, colour=look.MUTED), Tag("TH", row))
        strips += _row([name, _Cell(text, room - name.width, style, Tag("TD", row))])
        strips.append(_rule(room, look.LINE, 0.5))
        strips[-1].keep = len(block.rows) <= SHORT_TABLE
    strips[-1].keep = False
    return [*strips, Strip(8)]


def _grid(grid: Grid, room: float) -> list[Strip]:
    widths, sides, table = column_widths(grid, room), column_sides(grid), Tag("Table")

    def row(texts: Sequence[str], kind: str, bold: bool) -> list[Strip]:
        style, parent = replace(STYLES[cell_style(grid)], bold=bold), Tag("TR", table)
        columns = zip(texts, widths, sides, strict=True)
        return _row([_Cell(t, w, style, Tag(kind, parent), side) for t, w, side in columns])

    width, is_whole = sum(widths), stays_whole(grid)
    header = [_rule(width, look.TEXT, 0.8), *row(grid.headings, "TH", True)]
    header.append(_rule(width, look.TEXT, 0.4))
    again = [Strip(s.height, [(None, shapes) for _, shapes in s.ink]) for s in header]
    strips = _kept([Strip(3), *_caption(grid, room), *header])
    for index, texts in enumerate(grid.rows):
        lines, left = row(texts, "TD", index == grid.chosen), len(grid.rows) - index - 1
        lines.append(_rule(width, look.LINE, 0.4) if left else _rule(width, look.TEXT, 0.8))
        lines[-1].keep = bool(left) and (is_whole or index < 2 or left < 2)
        for line in lines:
            line.header = again
        strips += lines
    if not grid.note:
        return [*strips, Strip(10)]
    strips[-1].keep = True
    return [*strips, Strip(4, keep=True), *_text(grid.note, STYLES["note"], Tag("P"), room)]


def _paged(strips: Sequence[Strip], height: float) -> list[list[Strip]]:
    pages, used = list[list[Strip]]([[]]), 0.0
    for group in _groups(strips, height):
        needs = sum(strip.height for strip in group)
        if used and (used + needs > height or group[0].new_page):
            if not any(strip.ink for strip in group):
                continue  # a space at the foot of a page
            pages.append(list(group[0].header))
            while not (group[0].ink or group[0].header):
                del group[0]  # nor is one needed at the head
            used = sum(strip.height for strip in pages[-1])
        pages[-1] += group
        used += sum(strip.height for strip in group)
    return pages


def _groups(strips: Sequence[Strip], height: float) -> Iterator[list[Strip]]:
    """Runs of strips that stay together. One that would not fit any page comes apart."""
    group: list[Strip] = []
    for strip in strips:
        group.append(strip)
        if not strip.keep or strip is strips[-1]:
            too_tall = sum(each.height for each in group) > height * 0.95
            yield from [[each] for each in group] if too_tall else [group]
            group = []
