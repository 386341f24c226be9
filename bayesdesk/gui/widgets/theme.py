"""Colours, spacing and type, for light and dark."""

from dataclasses import asdict, dataclass, fields
from functools import cache
from string import Template

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QFontInfo, QFontMetrics, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from bayesdesk.bundled import resource
from bayesdesk.figures import palettes
from bayesdesk.figures.fonts import Typeface
from bayesdesk.figures.frame import Style

# The spacing scale, in pixels.
TIGHT, GAP, WIDE, SECTION = 4, 8, 12, 16


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str
    raised: str
    line: str
    edge: str
    text: str
    muted: str
    accent: str
    on_accent: str
    tint: str
    error: str
    error_tint: str
    caution_tint: str
    prior: str
    posterior: str
    neutral: str


def _colours(palette: palettes.Palette, **others: str) -> Colours:
    """The window's own colours, with those that it shares with figures."""
    shared = {each.name: palette[each.name] for each in fields(Colours) if each.name in palette}
    return Colours(**shared, **others)


# fmt: off
LIGHT = _colours(
    palettes.LIGHT, window="#f2f4f8", raised="#e9edf3", accent="#1b66c9", on_accent="#ffffff",
    tint="#e3edfb", error="#b3261e", error_tint="#fcebe9", caution_tint="#fdf3dc",
)
DARK = _colours(
    palettes.DARK, window="#14181f", raised="#2a323e", accent="#6fb0ff", on_accent="#0e1620",
    tint="#243a57", error="#ff9c92", error_tint="#432625", caution_tint="#3b3320",
)
# fmt: on

_TYPE_SCALE = {
    "small": 0.92,
    "compact": 1.14,
    "large": 1.2,
    "answer": 1.45,
    "figure": 1.75,
    "title": 2.3,
    "lead": 2.6,
}

CHOICES = {"system": "Follow the System", "light": "Light", "dark": "Dark"}

colours = LIGHT


def chosen() -> str:
    return str(QSettings().value("theme", "system"))


def apply(choice: str) -> None:
    global colours
    _font_sizes.cache_clear()
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colours = DARK if choice == "dark" or (choice != "light" and system_is_dark) else LIGHT
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.raised), QColor(colours.window))
    for roles, colour in (
        ((role.Base, role.ToolTipBase), colours.surface),
        ((role.AlternateBase,), colours.window),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText), colours.text),
        ((role.PlaceholderText,), colours.neutral),
        ((role.Highlight, role.Link, role.Accent), colours.accent),
        ((role.HighlightedText,), colours.on_accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.neutral))
    application.setStyleSheet("")  # replacing one sheet with another restyles widgets many times
    application.setPalette(palette)
    size = application.font().pointSizeF()  # the type scale follows the system's font size
    sizes = {name: f"{size * step:.1f}pt" for name, step in _TYPE_SCALE.items()}
    sheet = Template(resource("style.qss").read_text(encoding="utf-8"))
    icons = resource("icons").as_posix()
    application.setStyleSheet(sheet.substitute(asdict(colours), icons=icons, **sizes))


@cache
def icon(name: str) -> QIcon:
    return QIcon(str(resource("icons", f"{name}.svg")))


def typeface() -> Typeface:
    return Typeface(tuple(QApplication.font().families()))


def figure_style(magnified: float = 1) -> Style:
    line, size = (round(each * magnified) for each in _font_sizes())
    palette = palettes.DARK if colours is DARK else palettes.LIGHT
    return Style(palette, typeface(), size, line, on_screen=True)


def width_in(size: str, text: str) -> int:
    """The width of the text in one of the type scale's sizes, or else in the usual one."""
    font = QApplication.font()
    font.setPointSizeF(round(font.pointSizeF() * _TYPE_SCALE.get(size, 1), 1))
    return QFontMetrics(font).horizontalAdvance(text)


def em(multiple: float = 1) -> int:
    """A length in line heights, so that sizes grow with the font."""
    return round(_font_sizes()[0] * multiple)


def span(multiple: float) -> int:
    """A width that grows with the font's size, whatever its line spacing."""
    return round(_font_sizes()[1] * 1.18 * multiple)


@cache
def _font_sizes() -> tuple[int, int]:
    """The height of a line, and of the letters."""
    return QFontMetrics(QApplication.font()).height(), QFontInfo(QApplication.font()).pixelSize()
