"""Measuring and wrapping text with Qt, which finds a font for any script."""

from functools import lru_cache
from typing import NamedTuple

from PySide6.QtGui import QFont, QFontMetricsF, QTextLayout, QTextOption

from bayesdesk.language.printable import CLOSE, OPEN, isolated, printable, runs_leftwards


class Typeface(NamedTuple):
    """A `TextMeasurer`, and the fonts that it measured with."""

    families: tuple[str, ...]
    for_paper: bool = False

    @property
    def enlarged(self) -> int:
        """Qt sizes fonts in whole pixels, so paper's text is set too large and scaled down."""
        return 10 if self.for_paper else 1

    def font(self, size: float, bold: bool) -> QFont:
        made = QFont(list(self.families))
        made.setPixelSize(max(int(size * self.enlarged + 1e-6), 1))
        if bold:
            made.setWeight(QFont.Weight.Bold if self.for_paper else QFont.Weight.DemiBold)
        if self.for_paper:
            made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
            made.setFeature(QFont.Tag("liga"), 0)  # a search for "benefit" would miss its ligature
        return made

    @lru_cache(maxsize=8192)  # noqa: B019  (a typeface is a value, so none is kept alive in vain)
    def width(self, text: str, size: float, bold: bool = False) -> float:
        metrics = QFontMetricsF(self.font(size, bold))
        return metrics.horizontalAdvance(text, QTextOption()) / self.enlarged

    def wrapped(self, text: str, size: float, bold: bool, room: float) -> list[str]:
        """The lines that the text takes. A word that is too long for one is broken."""
        lines = []
        for paragraph in printable(text).splitlines() or [""]:
            if not paragraph or self.width(paragraph, size, bold) <= room:
                lines.append(paragraph)
                continue
            layout, option = QTextLayout(paragraph, self.font(size, bold)), QTextOption()
            option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
            layout.setTextOption(option)
            units = paragraph.encode("utf-16-le")  # what Qt counts in
            layout.beginLayout()
            while (line := layout.createLine()).isValid():
                line.setLineWidth(room * self.enlarged)
                start, stop = line.textStart(), line.textStart() + line.textLength()
                lines.append(units[2 * start : 2 * stop].decode("utf-16-le", "replace").rstrip())
            layout.endLayout()
        # Each line is drawn alone, so each is told the direction of the whole.
        if runs_leftwards(text):
            return [f"{OPEN}{line}{CLOSE}" for line in lines]
        return [isolated(line, in_english=True) for line in lines]

    def shortened(self, text: str, size: float, bold: bool, room: float) -> str:
        if self.width(text, size, bold) <= room:
            return text
        return self.wrapped(text, size, bold, room - size)[0] + "…"
