"""The answer in words, with its key figures beside it."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton

from bayesdesk.blocks.page import Assumption
from bayesdesk.document.document import Document
from bayesdesk.gui.widgets import basic, theme

_MOST_FIGURES = 3
_LINKS = (
    Qt.TextInteractionFlag.LinksAccessibleByMouse | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
)


class AnswerPanel(basic.Card):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.sentence = basic.label(style="answer", wrap=True)
        self.sentence.setAccessibleName("Answer")
        self.detail = basic.label(style="muted", wrap=True)
        self.cautions = basic.label(style="caution", wrap=True)
        self.cautions.hide()
        # Rich text, for the links. `_with_links` escapes all that it is given.
        self.assumed = basic.label(style="muted", wrap=True)
        self.doubted = basic.label(style="caution", wrap=True)
        for line, name in ((self.assumed, "What was assumed"), (self.doubted, "What is in doubt")):
            line.setTextFormat(Qt.TextFormat.RichText)
            line.setTextInteractionFlags(_LINKS)
            line.setAccessibleName(name)
            line.linkActivated.connect(self._take_offer)
            line.hide()
        for text in (self.sentence, self.detail):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.figures = [_KeyFigure() for _ in range(_MOST_FIGURES)]

        self.moment = basic.label(wrap=True)
        self.back = QPushButton("Back to all data")
        self.back.setProperty("class", "link")
        self.back.clicked.connect(lambda: document.look(moment=None))
        self._looking_back = QFrame()
        self._looking_back.setProperty("class", "moment")
        strip = basic.row(self.moment, self.back)
        strip.setStretch(0, 1)
        strip.setContentsMargins(theme.GAP, 2, theme.TIGHT, 2)
        self._looking_back.setLayout(strip)
        self._looking_back.hide()

        top = basic.row(self.sentence, *self.figures, gap=theme.WIDE)
        top.setStretch(0, 1)
        lines = self.detail, self.assumed, self.doubted, self.cautions, self._looking_back
        self._layout = basic.column(top, *lines, gap=6)
        self.setLayout(self._layout)
        self.set_compact(False)
        self.setMinimumWidth(theme.span(36))  # long figures must not widen the window

    def set_compact(self, compact: bool) -> None:
        """For a small screen or a large font."""
        basic.restyle(self.sentence, "compact", compact)
        side, top = (theme.WIDE, 6) if compact else (theme.SECTION, theme.WIDE)
        self._layout.setContentsMargins(side, top, side, top)
        self._layout.setSpacing(2 if compact else 6)

    def present(self) -> None:
        screen = self._document.screen
        assert screen is not None
        # During a drag the panel may grow but not shrink, or the plot would jump about.
        steady = self._document.gesture is not None
        for text in (self.sentence, self.detail):
            text.setMinimumHeight(text.height() if steady else 0)
        self.sentence.setText(screen.answer.sentence)
        self.detail.setText(screen.answer.detail)
        basic.show_text(self.cautions, " ".join(screen.answer.cautions))
        basic.show_text(self.assumed, _with_links(screen.answer.assumptions, doubted=False))
        basic.show_text(self.doubted, _with_links(screen.answer.assumptions, doubted=True))
        roomy = self.width() > theme.span(58)  # or else the sentence, which says it all, needs it
        for index, tile in enumerate(self.figures):
            tile.setVisible(roomy and index < len(screen.answer.figures))
        for tile, figure in zip(self.figures, screen.answer.figures, strict=False):
            tile.setMinimumWidth(tile.width() if steady else 0)
            tile.value.setText(figure.value)
            tile.caption.setText(figure.caption)
            basic.explain(tile, f"{figure.caption}: {figure.value}", figure.help)
        self.moment.setText(screen.moment)
        self._looking_back.setVisible(bool(screen.moment))

    def _take_offer(self, number: str) -> None:
        document = self._document
        document.finish_typing.emit()
        if document.screen and (edit := document.screen.answer.assumptions[int(number)].edit):
            changed = edit(document.analysis)
            document.edit("Change Model", changed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._document.screen and event.size().width() != event.oldSize().width():
            self.present()

    def mark_stale(self, stale: bool) -> None:
        lines = self.sentence, self.assumed, self.doubted  # an outdated offer must not be taken
        for text in (*lines, *(tile.value for tile in self.figures)):
            text.setEnabled(not stale)


def _with_links(assumptions: tuple[Assumption, ...], doubted: bool) -> str:
    """Each sentence, followed by its offer as a link to its place in the list."""
    return " &nbsp;·&nbsp; ".join(
        html.escape(each.text)
        + (f' <a href="{number}">{html.escape(each.offer)}</a>' if each.edit else "")
        for number, each in enumerate(assumptions)
        if each.doubted == doubted
    )


class _KeyFigure(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("class", "figure")
        self.value, self.caption = basic.label(style="value"), basic.label(style="small")
        layout = basic.column(self.value, self.caption, None, gap=0)
        layout.setContentsMargins(theme.WIDE, 0, 0, 0)
        self.setLayout(layout)
