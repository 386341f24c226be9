"""Type, colours and margins on paper. All lengths are in points."""

from dataclasses import dataclass

from bayesdesk.figures.fonts import Typeface
from bayesdesk.figures.palettes import LIGHT

# The first three have the same widths, so a figure fits wherever it is opened.
FAMILIES = ("Arial", "Liberation Sans", "Helvetica", "DejaVu Sans")
TYPEFACE = Typeface(FAMILIES, for_paper=True)
CSS_FAMILIES = ", ".join(f"'{family}'" for family in FAMILIES) + ", sans-serif"
MARGIN, TOP_MARGIN = 64.0, 56.0
POINTS_PER_MM = 72 / 25.4

TEXT, MUTED, EDGE, LINE = (LIGHT[ink] for ink in ("text", "muted", "edge", "line"))
WHITE, ACCENT, CAUTION_TINT = LIGHT["surface"], LIGHT["posterior"], "#fdf3dc"


@dataclass(frozen=True)
class TextStyle:
    size: float
    colour: str = TEXT
    bold: bool = False
    before: float = 0
    after: float = 0

    @property
    def leading(self) -> float:
        return self.size * (1.42 if self.size < 14 else 1.22)


STYLES = {
    "title": TextStyle(22, bold=True, after=4),
    "subtitle": TextStyle(9.5, MUTED, after=8),
    "heading 1": TextStyle(14, ACCENT, True, 18, 5),
    "heading 2": TextStyle(11, TEXT, True, 12, 4),
    "heading 3": TextStyle(9.5, TEXT, True, 10, 3),
    "lead": TextStyle(12, after=8),
    "body": TextStyle(9.5, after=6),
    "caution": TextStyle(9.5, before=3, after=9),
    "note": TextStyle(8.5, MUTED, after=8),
    "caption": TextStyle(8.5, before=4, after=4),
    "cell": TextStyle(8.5),
    "dense": TextStyle(7.5),  # the cells of a table with many columns
    "value": TextStyle(18, ACCENT, True),
    "footer": TextStyle(7.5, MUTED),
}
