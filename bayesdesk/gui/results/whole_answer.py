"""The pop-over with the whole answer: its data, every caution, and every assumption's offer."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QWidget

from bayesdesk.blocks.page import Answer, Assumption
from bayesdesk.gui.widgets import basic, theme


def link_button(text: str, help: str = "") -> QPushButton:
    """A link that is no taller than a line of text."""
    button = QPushButton(basic.literal(text))
    button.setProperty("class", "link inline")
    button.setCursor(Qt.CursorShape.PointingHandCursor)
    if help:
        basic.explain(button, text, help)
    return button


class WholeAnswer(QFrame):
    offer_taken = Signal(object)  # an Assumption

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setProperty("class", "popover")
        self.setAccessibleName("The whole answer")
        self.moment, self.detail = (basic.label(style="muted", wrap=True) for _ in range(2))
        self.sentence = basic.label(wrap=True)
        self.cautions = basic.label(style="caution", wrap=True)
        texts = self.moment, self.sentence, self.detail, self.cautions
        for text in texts:
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._assumptions: tuple[Assumption, ...] = ()
        self.offers, self._rows = QFrame(), basic.column()
        self.offers.setLayout(self._rows)
        self._inside = QFrame()
        self._inside.setProperty("class", "surface")
        self._inside.setLayout(basic.column(*texts, self.offers, None, margin=theme.SECTION))
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setWidget(self._inside)
        self.setLayout(basic.column(self._scroller))

    def show_answer(self, answer: Answer, moment: str) -> None:
        basic.show_text(self.moment, moment)
        self.sentence.setText(answer.in_full)
        basic.show_text(self.detail, answer.detail)
        basic.show_text(self.cautions, "\n".join(answer.cautions))
        before, self._assumptions = self._assumptions, answer.assumptions
        if before != answer.assumptions:
            basic.clear(self._rows)
            for index, each in enumerate(answer.assumptions):
                self._add_row(index, each)
        self.offers.setVisible(bool(answer.assumptions))

    def _add_row(self, index: int, assumption: Assumption) -> None:
        text = basic.label(assumption.text, "caution" if assumption.doubted else "", wrap=True)
        row = basic.column(text, gap=2)
        if assumption.edit or assumption.page:
            offer = link_button(assumption.offer)
            offer.setAutoDefault(True)  # Enter presses it, as Space does
            offer.clicked.connect(lambda: self._take_offer(index))
            row.addLayout(basic.row(offer, None))
        self._rows.addLayout(row)

    def _take_offer(self, index: int) -> None:
        self.close()
        self.offer_taken.emit(self._assumptions[index])

    def open_over(self, panel: QWidget) -> None:
        """Under the panel's right end, and within the screen. It scrolls if it must."""
        screen = panel.screen().availableGeometry()
        width = min(theme.span(46), screen.width())
        self._inside.ensurePolished()
        height = min(self._inside.heightForWidth(width - 2) + theme.TIGHT, screen.height())
        corner = panel.mapToGlobal(QPoint(panel.width() - width, panel.height() + 2))
        x = max(min(corner.x(), screen.right() - width), screen.left())
        self.setGeometry(x, min(corner.y(), screen.bottom() + 1 - height), width, height)
        self.show()
        self._scroller.setFocus()
