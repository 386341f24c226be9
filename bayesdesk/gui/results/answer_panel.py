"""The answer: one figure, one sentence, and a few lines. Its height never depends on what it says.

What does not fit is cut short with "…", and the whole answer is in a pop-over.
"""

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from bayesdesk.blocks.page import Answer, Assumption, Headline
from bayesdesk.document.document import Document
from bayesdesk.figures.palettes import prior_ink
from bayesdesk.gui.results.whole_answer import WholeAnswer, link_button
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.short_text import ShortText

_PAUSE = 500  # milliseconds for which an answer must stand, before a screen reader is told


class AnswerPanel(basic.Card):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._compact, self._ink = document, False, ""
        self.figure, self.lead = basic.label(style="lead"), ShortText("answer")
        self.lead.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.estimate, self.further, self.classical = ShortText(), ShortText(), ShortText("muted")
        self.details = link_button("Details", "The whole answer, with its data and assumptions")
        self.details.clicked.connect(self._show_whole)
        self.whole = WholeAnswer(self)
        self.whole.offer_taken.connect(self._take_offer)

        self.moment, self.back = ShortText(), link_button("Back to all data")
        self.back.clicked.connect(lambda: document.look(moment=None))
        self._looking_back = _strip("moment", self.moment, self.back)
        # The most important of the cautions and assumptions.
        self.notice, self.offer = ShortText(), link_button("")
        self.others = link_button("", "Show all the cautions and assumptions")
        self.offer.clicked.connect(self._take_first_offer)
        self.others.clicked.connect(self._show_whole)
        self._noticed = _strip("assumed", self.notice, self.offer, self.others)

        for line in (self.estimate, self.further, self.classical, self.notice):
            line.setContentsMargins(0, 1, 0, 1)  # as tall as a line with a link
        self._top = QFrame()
        top = basic.row(self.figure, self.lead, self.details, gap=theme.WIDE)
        top.setStretch(1, 1)
        self._top.setLayout(top)
        lines = self.estimate, self.further, self.classical, None, self._looking_back, self._noticed
        self._layout = basic.column(self._top, *lines, gap=0)
        self._layout.setSizeConstraint(self._layout.SizeConstraint.SetNoConstraint)
        self.setLayout(self._layout)
        self.setMinimumWidth(theme.span(20))

        self._announced = ""
        self._quiet = QTimer(self, singleShot=True, interval=_PAUSE)
        self._quiet.timeout.connect(self._announce)
        self.set_compact(False)

    def set_compact(self, compact: bool) -> None:
        """For a small screen or a large font."""
        self._compact = compact
        basic.restyle(self.figure, "compact", compact)
        side, edge = (theme.WIDE, 3) if compact else (theme.SECTION + theme.TIGHT, 6)
        self._layout.setContentsMargins(side, edge, side - theme.GAP, edge)
        self._layout.setSpacing(1 if compact else 3)
        self._top.setFixedHeight(theme.em(2) + (0 if compact else theme.GAP))
        self._lines = 2 if compact and self.window().height() < theme.span(40) else 3
        line = theme.em() + 2 + self._layout.spacing()  # a link has a border
        self.setFixedHeight(self._top.height() + self._lines * line + 2 * edge + 2)
        self._fill()

    def present(self) -> None:
        self._fill()
        self._quiet.start()

    def _fill(self) -> None:
        screen = self._document.screen
        if screen is None:
            return
        answer = screen.answer
        self.whole.show_answer(answer, screen.moment)
        headline = answer.headline or _without_figure(answer)
        room = self.contentsRect().marginsRemoved(self._layout.contentsMargins()).width()
        self.details.setVisible(bool(answer.headline or answer.detail))
        self._show_headline(headline, room)
        self._looking_back.setVisible(bool(screen.moment))
        self.moment.fit(screen.moment, room - _taken(self.back), 1)
        text, further = f"{headline.estimate} {answer.spread}", headline.further
        needed = self.estimate.lines_for(text, room)
        if self.estimate.lines_for(f"{text} {further}", room) == needed:
            text, further = f"{text} {further}", ""
        left = self._lines - bool(screen.moment)
        left -= self._show_notice(answer, room, left - needed)
        left -= self.estimate.fit(text.strip(), room, left)
        left -= self.further.fit(further, room, left)
        self.classical.fit(answer.classical or answer.hint * bool(answer.headline), room, left)

    def _show_headline(self, headline: Headline, room: int) -> None:
        """The sentence is as large as it can be on one line, or else it takes two."""
        basic.show_text(self.figure, headline.figure)
        ink = theme.figure_style().palette[prior_ink(headline.prior)]
        if ink != self._ink:
            self._ink = ink
            self.figure.setStyleSheet(f"QLabel:enabled {{ color: {ink}; }}")
        room -= _taken(self.figure, self.details)
        for style in ("answer", "compact", "")[self._compact :]:
            if theme.width_in(style, headline.words) < room:
                break
        basic.restyle(self.lead, "class", style)
        self.lead.fit(headline.words, room, 1 if style else 2)

    def _show_notice(self, answer: Answer, room: int, spare: int) -> int:
        """Returns the lines that it takes. A warning has two, if the estimate leaves them."""
        # Where lines are few, the estimate comes before an assumption that is in no doubt.
        has_room = spare > 0 or self._lines > 2
        notices = [each for each in _notices(answer) if each.doubted or has_room]
        self._noticed.setVisible(bool(notices))
        if not notices:
            return 0
        first, warnings = notices[0], sum(each.doubted for each in notices)
        basic.restyle(self._noticed, "class", "warning" if warnings else "assumed")
        basic.restyle(self.notice, "class", "" if warnings else "muted")
        others = (warnings or len(notices)) - 1
        self.others.setText(f"{others} more" + f" caution{'s' * (others > 1)}" * bool(warnings))
        self.others.setVisible(others > 0)
        self.offer.setText(basic.literal(first.offer))
        # In a narrow window the sentence needs the room, and the offer is in the pop-over.
        self.offer.setVisible(
            bool(first.edit or first.page) and self.offer.sizeHint().width() < room / 3
        )
        room -= _taken(self.offer, self.others) + 2 * theme.GAP * bool(warnings)
        return self.notice.fit(first.text, room, 2 if warnings and spare > 1 else 1)

    def _show_whole(self) -> None:
        self.whole.open_over(self)

    def _take_first_offer(self) -> None:
        if screen := self._document.screen:
            self._take_offer(_notices(screen.answer)[0])

    def _take_offer(self, assumption: Assumption) -> None:
        document = self._document
        document.finish_typing.emit()
        if assumption.edit:
            document.edit("Change Model", assumption.edit(document.analysis))
        elif assumption.page:
            document.look(page=assumption.page)

    def _announce(self) -> None:
        document = self._document
        if document.gesture is not None:
            self._quiet.start()
        elif document.screen:
            answer = document.screen.answer
            warnings = (each.text for each in _notices(answer) if each.doubted)
            said = " ".join([answer.sentence, *warnings])
            if said != self._announced:
                self._announced = said
                QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, said))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fill()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:  # the theme; its labels are restyled next
            QTimer.singleShot(0, self, lambda: self.set_compact(self._compact))

    def mark_stale(self, stale: bool) -> None:
        # An outdated offer must not be taken.
        texts = self.figure, self.lead, self.estimate, self.further
        for each in (*texts, self._noticed, self.whole.offers):
            each.setEnabled(not stale)


def _notices(answer: Answer) -> list[Assumption]:
    """Assumptions that are in doubt, then cautions, then the other assumptions."""
    cautions = [Assumption(text, doubted=True) for text in answer.cautions]
    return sorted([*answer.assumptions, *cautions], key=lambda each: not each.doubted)


def _without_figure(answer: Answer) -> Headline:
    """Why there is no answer yet: what to do leads, or else its first sentence."""
    if answer.hint:
        return Headline("", answer.hint, answer.sentence)
    first, stop, rest = answer.sentence.partition(". ")
    return Headline("", first + stop.strip(), rest)


def _strip(style: str, text: QLabel, *buttons: QWidget) -> QFrame:
    strip = QFrame()
    strip.setProperty("class", style)
    strip.setLayout(basic.row(text, *buttons, None, gap=theme.TIGHT))
    strip.hide()
    return strip


def _taken(*beside: QWidget) -> int:
    """The width that these leave no room in."""
    return sum(each.sizeHint().width() + theme.WIDE for each in beside if not each.isHidden())
