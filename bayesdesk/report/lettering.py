"""Measuring and wrapping text with Qt, which finds a font for any script."""

import os
import sys
from functools import lru_cache

from PySide6.QtCore import QLoggingCategory
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QRawFont,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QApplication

from bayesdesk.errors import InputError
from bayesdesk.language.printable import printable, runs_leftwards
from bayesdesk.report.look import FAMILIES

# Qt sizes fonts in whole pixels, so text is set this many times too large and scaled down.
ENLARGED = 10


def start_fonts() -> None:
    """Qt knows no fonts until it has an application. The first call must be on the main thread."""
    if QApplication.instance() is None:
        # Windows needs no display, and its offscreen platform sees none of the system's fonts.
        platform = "windows" if sys.platform == "win32" else "offscreen"
        os.environ.pop("QT_QPA_PLATFORMTHEME", None)  # a desktop's theme would want its display
        QApplication(["bayesdesk", "-platform", platform])
        QLoggingCategory.setFilterRules("qt.text.font.db=false")  # each font it passes over
    if not QRawFont.fromFont(font(10, False)).familyName():  # every letter would be a box
        raise InputError("This computer has no fonts to write with. Install Liberation or DejaVu.")


def font(size: float, bold: bool) -> QFont:
    made = QFont(list(FAMILIES))
    made.setPixelSize(max(round(size * ENLARGED), 1))
    made.setBold(bold)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    made.setFeature(QFont.Tag("liga"), 0)  # a search for "benefit" would miss its ligature
    return made


@lru_cache(maxsize=8192)
def width_of(text: str, size: float, bold: bool = False) -> float:
    return QFontMetricsF(font(size, bold)).horizontalAdvance(text, QTextOption()) / ENLARGED


def wrapped(text: str, size: float, bold: bool, room: float) -> list[str]:
    """The lines that the text takes. A word that is too long for one is broken."""
    lines = []
    for paragraph in printable(text).splitlines() or [""]:
        if width_of(paragraph, size, bold) <= room:
            lines.append(paragraph)
            continue
        layout, option = QTextLayout(paragraph, font(size, bold)), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        units = paragraph.encode("utf-16-le")  # what Qt counts in
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(room * ENLARGED)
            start, stop = line.textStart(), line.textStart() + line.textLength()
            lines.append(units[2 * start : 2 * stop].decode("utf-16-le", "replace").rstrip())
        layout.endLayout()
    # Each line is drawn alone, so each is told the direction of the whole.
    return [f"\u202b{line}\u202c" for line in lines] if runs_leftwards(text) else lines


def shortened_to(text: str, size: float, bold: bool, room: float) -> str:
    if width_of(text, size, bold) <= room:
        return text
    return wrapped(text, size, bold, room - size)[0] + "…"
