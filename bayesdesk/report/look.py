"""Type, colours and margins on paper. All lengths are in points."""

from dataclasses import dataclass

# The first three have the same widths, so a figure fits wherever it is opened.
FAMILIES = ("Arial", "Liberation Sans", "Helvetica", "DejaVu Sans")
CSS_FAMILIES = ", ".join(f"'{family}'" for family in FAMILIES) + ", sans-serif"
MARGIN = 64.0
POINTS_PER_MM = 72 / 25.4

TEXT, MUTED, EDGE, LINE, WHITE = "#1a2330", "#586474", "#c5ccd6", "#e2e6ed", "#ffffff"
ACCENT, CAUTION_TINT = "#1b66c9", "#fdf3dc"

# By role. In grey the roles still differ, by their dashes.
COLOUR = {"prior": "#b25f00", "data": "#007a63", "posterior": ACCENT, "neutral": "#8b96a5"}
COLOUR |= {"text": TEXT, "muted": MUTED, "edge": EDGE, "line": LINE, "dark": TEXT, "shade": ACCENT}
GREY = {"prior": "#555555", "data": "#333333", "posterior": "#000000", "neutral": "#949494"}
GREY |= {"text": "#1f1f1f", "muted": "#616161", "edge": "#cacaca", "line": "#e6e6e6"}
GREY |= {"dark": "#858585"}  # in an icon array, beside the black of the posterior
GREY |= {"shade": "#808080"}  # the posterior as a fill; black would hide what lies on it


@dataclass(frozen=True)
class Style:
    size: float
    colour: str = TEXT
    bold: bool = False
    before: float = 0
    after: float = 0

    @property
    def leading(self) -> float:
        return self.size * (1.42 if self.size < 14 else 1.22)


STYLES = {
    "title": Style(22, bold=True, after=4),
    "subtitle": Style(9.5, MUTED, after=8),
    "heading 1": Style(14, ACCENT, True, 18, 5),
    "heading 2": Style(11, TEXT, True, 12, 4),
    "heading 3": Style(9.5, TEXT, True, 10, 3),
    "lead": Style(12, after=8),
    "body": Style(9.5, after=6),
    "caution": Style(9.5, before=3, after=9),
    "note": Style(8.5, MUTED, after=8),
    "caption": Style(8.5, before=4, after=4),
    "cell": Style(8.5),
    "value": Style(18, ACCENT, True),
    "footer": Style(7.5, MUTED),
}
