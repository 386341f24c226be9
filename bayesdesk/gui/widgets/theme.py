"""Colours, spacing and type, for light and dark."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QFontInfo, QFontMetrics, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from bayesdesk.bundled import resource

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
    # The roles on plots: distinct under each common kind of colour blindness.
    prior: str
    data: str
    posterior: str
    neutral: str


# fmt: off
LIGHT = Colours(
    window="#f2f4f8", surface="#ffffff", raised="#e9edf3", line="#e2e6ed", edge="#c5ccd6",
    text="#1a2330", muted="#586474", accent="#1b66c9", on_accent="#ffffff", tint="#e3edfb",
    error="#b3261e", error_tint="#fcebe9", caution_tint="#fdf3dc",
    prior="#b25f00", data="#007a63", posterior="#1b66c9", neutral="#8b96a5",
)
DARK = Colours(
    window="#14181f", surface="#1e242d", raised="#2a323e", line="#2f3844", edge="#465161",
    text="#e7ecf3", muted="#9fabba", accent="#6fb0ff", on_accent="#0e1620", tint="#243a57",
    error="#ff9c92", error_tint="#432625", caution_tint="#3b3320",
    prior="#f2b04e", data="#45cfa9", posterior="#6fb0ff", neutral="#6d7989",
)
# fmt: on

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
    steps = {
        "small": 0.92,
        "compact": 1.14,
        "large": 1.2,
        "answer": 1.36,
        "figure": 1.75,
        "title": 2.3,
    }
    sizes = {name: f"{size * step:.1f}pt" for name, step in steps.items()}
    sheet = Template(resource("style.qss").read_text(encoding="utf-8"))
    icons = resource("icons").as_posix()
    application.setStyleSheet(sheet.substitute(asdict(colours), icons=icons, **sizes))


@cache
def icon(name: str) -> QIcon:
    return QIcon(str(resource("icons", f"{name}.svg")))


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
