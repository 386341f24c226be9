"""The report as one HTML file, which needs no other file, no script and no network."""

from collections.abc import Sequence
from html import escape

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
from bayesdesk.language.printable import one_line, printable, runs_leftwards
from bayesdesk.progress import Progress
from bayesdesk.report import look
from bayesdesk.report.drawing import draw_picture
from bayesdesk.report.formats.columns import LABEL_SHARE, cell_style
from bayesdesk.report.svg import as_svg

_SELECTORS = {
    "title": "h1",
    "heading 1": "h2",
    "heading 2": "h3",
    "heading 3": "h4",
    "caption": "caption, figcaption",
    "cell": "table",
    "footer": "footer",
}
_LAYOUT = f"""
body {{ font-family: {look.CSS_FAMILIES}; line-height: 1.45; color: {look.TEXT};
  background: {look.WHITE}; max-width: 760px; margin: 48px auto; padding: 0 20px;
  overflow-wrap: break-word }}
h1 {{ line-height: 1.2 }}
h2, h3, h4, caption {{ break-after: avoid }}
p, td, th {{ white-space: pre-line }}
header {{ border-bottom: 2px solid {look.ACCENT} }}
footer {{ border-top: 1px solid {look.LINE}; margin-top: 40px; padding-top: 8px }}
.caution {{ background: {look.CAUTION_TINT}; padding: 8px 12px }}
.key {{ display: flex; flex-wrap: wrap; margin: 0 0 10px }}
.key div {{ flex: 0 1 30%; border-left: 2px solid {look.EDGE}; padding-left: 10px }}
.key span {{ display: block; white-space: normal }}
.scroll {{ overflow-x: auto; margin: 8px 0 14px }}
table {{ border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }}
table.narrow {{ width: auto; min-width: 60% }}
caption {{ text-align: left }}
th, td {{ padding: 4px 8px; text-align: left; vertical-align: top; font-weight: inherit;
  border-bottom: 1px solid {look.LINE} }}
thead th {{ font-weight: bold; border: solid {look.TEXT}; border-width: 1.5px 0 1px }}
.grid tbody tr:last-child > * {{ border-bottom: 1.5px solid {look.TEXT} }}
.facts {{ table-layout: fixed; border-top: 1px solid {look.LINE} }}
.facts th {{ color: {look.MUTED}; width: {LABEL_SHARE:.0%}; box-sizing: border-box }}
.number {{ text-align: right }}
td.number {{ white-space: nowrap }}
.number + :not(.number) {{ padding-left: 24px }}
.chosen {{ font-weight: bold }}
figure {{ margin: 12px 0 16px }}
figure, tr {{ break-inside: avoid }}
svg {{ display: block; width: 100%; height: auto }}
@media print {{ body {{ margin: 0; padding: 0; max-width: none; zoom: 0.83 }}
  .new-page {{ break-before: page }} }}
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_PIXELS = 1.6  # for each point, on a screen


def write(report: Report, progress: Progress) -> bytes:
    parts, room = [], report.paper[0] - 2 * look.MARGIN
    for index, block in enumerate(report.blocks):
        progress(index / len(report.blocks))
        parts.append(_element(block, room, f"figure-{index}"))
    body, title = "\n".join(parts), escape(one_line(report.title))
    return f"""<!DOCTYPE html>
<html lang="en-GB">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{title}</title>
<style>
{_type_scale()}{_LAYOUT}@page {{ size: {report.paper[0]}pt {report.paper[1]}pt;
  margin: {look.MARGIN}pt; @bottom-right {{ content: "Page " counter(page) }} }}
</style>
</head>
<body>
<header><h1>{title}</h1><p class="subtitle">{_text(report.subtitle)}</p></header>
<main>
{body}
</main>
<footer>{_text(report.footer)}</footer>
</body>
</html>
""".encode()


def _type_scale() -> str:
    return "\n".join(
        f"{_SELECTORS.get(name, f'.{name}')} {{ font-size: {style.size * _PIXELS:.1f}px; "
        f"color: {style.colour}; font-weight: {'bold' if style.bold else 'normal'}; "
        f"margin: {style.before * _PIXELS:.0f}px 0 {style.after * _PIXELS:.0f}px }}"
        for name, style in look.STYLES.items()
    )


def _text(text: str) -> str:
    safe = escape(printable(text))
    return f'<span dir="rtl">{safe}</span>' if runs_leftwards(text) else safe


def _element(block: Block, room: float, name: str) -> str:
    match block:
        case Heading():
            tag, page = f"h{block.level + 1}", ' class="new-page"' * block.new_page
            return f"<{tag}{page}>{_text(block.text)}</{tag}>"
        case Paragraph():
            return f'<p class="{block.style}">{_text(block.text)}</p>'
        case KeyFigures():
            tiles = "".join(
                f'<div><span class="value">{_text(figure.value)}</span> '
                f'<span class="note">{_text(figure.caption)}</span></div>'
                for figure in block.figures
            )
            return f'<div class="key">{tiles}</div>'
        case Facts():
            rows = "\n".join(_row(row, [False, False]) for row in block.rows)
            return f'<div class="scroll"><table class="facts">\n{rows}\n</table></div>'
        case Grid():
            return _table(block)
        case Picture():
            svg = as_svg(draw_picture(block, room), block.alternative, name)
            return f"<figure>{svg}\n<figcaption>{_caption(block)}</figcaption></figure>"


def _caption(block: Grid | Picture) -> str:
    return f"<b>{block.number}</b> {_text(block.caption)}"


def _row(
    cells: Sequence[str], numeric: list[bool], chosen: bool = False, head: bool = False
) -> str:
    row = '<tr class="chosen">' if chosen else "<tr>"
    for index, (cell, right) in enumerate(zip(cells, numeric, strict=True)):
        tag, scope = (
            ("th", f' scope="{"col" if head else "row"}"') if head or not index else ("td", "")
        )
        side = ' class="number"' * right
        row += f"<{tag}{scope}{side}>{_text(cell)}</{tag}>"
    return row + "</tr>"


def _table(grid: Grid) -> str:
    numeric = grid.numeric_columns()
    looks = cell_style(grid) + " narrow" * (len(numeric) < 3)
    rows = "\n".join(_row(row, numeric, i == grid.chosen) for i, row in enumerate(grid.rows))
    return (
        f'<div class="scroll"><table class="grid {looks}">'
        f"<caption>{_caption(grid)}</caption>\n"
        f"<thead>{_row(grid.headings, numeric, head=True)}</thead>\n"
        f"<tbody>\n{rows}\n</tbody></table></div>"
    ) + (f'\n<p class="note">{_text(grid.note)}</p>' if grid.note else "")
