"""Eliciting a belief from quartiles, any quantiles, or chips in bins."""

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QStackedWidget, QWidget

from bayesdesk.analysis.beliefs.judgements import QUARTILES, chip_edges
from bayesdesk.blocks.fields import Field
from bayesdesk.document.document import Document
from bayesdesk.errors import Incomplete, InputError
from bayesdesk.gui.plots.plot import Plot
from bayesdesk.gui.priors.roulette import ChipBoard
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.form import Entry
from bayesdesk.gui.widgets.short_list import ShortList
from bayesdesk.kinds import kind_of
from bayesdesk.language.units import PERCENT
from bayesdesk.priors import elicitation
from bayesdesk.priors.pages import elicitation as feedback
from bayesdesk.project import paths
from bayesdesk.project.values import Belief, Chips

Button = QDialogButtonBox.StandardButton
_METHODS = [
    ("quartiles", "Quartiles", "Three values that cut your belief into four equally likely parts."),
    ("quantiles", "Any quantiles", "For any values, the chance that it is below each."),
    ("chips", "Chips", "Stack chips where you would bet that it lies (the roulette method)."),
]
_QUARTILE_QUESTIONS = {
    0.5: "Median: it is as likely to be above as below",
    0.25: "Lower quartile: if it is below the median, it is as likely to be above as below",
    0.75: "Upper quartile: if it is above the median, it is as likely to be above as below",
}


class ElicitDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self.part = elicitation.judged_part(document.part, document.analysis)
        self.fits: list[elicitation.Fit] = []
        self.chosen: elicitation.Fit | None = None
        self.setWindowTitle("Build a prior from your judgements")
        self.methods = basic.Segments()
        self.methods.picked.connect(self._choose_method)
        self._inputs = QStackedWidget()
        for page in (self._quartile_page(), self._quantile_page(), self._chip_page()):
            self._inputs.addWidget(page)

        self.density, self.cumulative = Plot("Fitted priors"), Plot("Fits against your judgements")
        self.families = ShortList("Fitted shapes", "Each suitable shape, the closest first.")
        self.families.picked.connect(self._show)
        self.words, self.expects = (
            basic.label(style="implied", wrap=True),
            basic.label(style="muted", wrap=True),
        )
        self.message = basic.label(wrap=True)
        about = "Each suitable shape will be fitted and drawn here, with what it implies in words."
        self._waiting = basic.label(about, "muted", wrap=True)
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._expect_soon = QTimer(self, singleShot=True, interval=150)  # it can take a moment
        self._expect_soon.timeout.connect(self._expect)
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.buttons.button(Button.Ok).setText("Use This Prior")
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

        left = QWidget()
        left.setLayout(basic.column(self.methods, self._inputs, self.message, gap=theme.WIDE))
        left.setFixedWidth(theme.span(26))
        right = basic.column(
            basic.row(self.density, self.cumulative),
            self._waiting,
            self.families,
            self.words,
            self.expects,
        )
        right.setStretch(0, 1)
        right.setStretch(1, 1)
        heading = basic.label(
            f"What do you believe about {self.part.parameter.phrase}?", "large", wrap=True
        )
        body = basic.row(left, right, gap=theme.SECTION)
        self.setLayout(
            basic.column(heading, body, self.buttons, gap=theme.WIDE, margin=theme.SECTION)
        )
        basic.fit_on_screen(self, 72, 34)
        belief = self.part.belief
        stated = {quantile.p for quantile in belief.quantiles or ()}
        self._choose_method(
            "chips"
            if belief.chips
            else "quantiles"
            if len(stated) > 2 and stated != set(QUARTILES)
            else "quartiles"
        )

    def _entry(self, label: str, value: float | None, percent: bool = False) -> Entry:
        unit = PERCENT if percent else self.part.parameter.unit
        entry = Entry(Field((), label, "number", unit=unit, optional=True))
        entry.setFixedWidth(max(theme.em(5.5), entry.unit_width + theme.em(4)))
        entry.show_value(value)
        entry.textEdited.connect(self._fit)
        return entry

    def _quartile_page(self) -> QWidget:
        stated = {quantile.p: quantile.value for quantile in self.part.belief.quantiles or ()}
        self.quartiles = {
            p: self._entry(text, stated.get(p)) for p, text in _QUARTILE_QUESTIONS.items()
        }
        lines = [
            basic.row(basic.label(_QUARTILE_QUESTIONS[p], wrap=True), entry)
            for p, entry in self.quartiles.items()
        ]
        for line in lines:
            line.setStretch(0, 1)
        page = QWidget()
        page.setLayout(basic.column(*lines, None, gap=theme.SECTION))
        return page

    def _quantile_page(self) -> QWidget:
        stated: list[tuple[float, float | None]] = [
            (q.p, q.value) for q in self.part.belief.quantiles or ()
        ]
        pairs = stated or [(0.05, None), (0.5, None), (0.95, None)]
        self.quantiles = [
            (self._entry("Probability", p, True), self._entry("Value", value))
            for p, value in [*pairs, *[(None, None)] * (8 - len(pairs))]
        ]
        lines = [
            basic.row(p, basic.label("chance that it is below"), value, None)
            for p, value in self.quantiles
        ]
        page = QWidget()
        page.setLayout(basic.column(*lines, None, gap=theme.TIGHT))
        return page

    def _chip_page(self) -> QWidget:
        chips = self.part.belief.chips
        low, high = (chips.low, chips.high) if chips else elicitation.board_range(self.part)
        self.low, self.high = (
            self._entry("Lowest bin starts", low),
            self._entry("Highest bin ends", high),
        )
        self.board = ChipBoard()
        self.board.counts = list(chips.counts) if chips else self.board.counts
        self.board.changed.connect(self._fit)
        ends = basic.row(basic.label("Bins from"), self.low, basic.label("to"), self.high, None)
        how = basic.label("Place about 20 chips. Click, or use the arrow keys.", "muted", wrap=True)
        layout = basic.column(ends, self.board, how)
        layout.setStretch(1, 1)
        page = QWidget()
        page.setLayout(layout)
        return page

    def _choose_method(self, method: str) -> None:
        self._method = method
        self.methods.offer(_METHODS, method)
        index = [key for key, _, _ in _METHODS].index(method)
        self._inputs.setCurrentIndex(index)
        (self.quartiles[0.5], self.quantiles[0][1], self.board)[index].setFocus()
        self._fit()

    def _judged(self) -> Belief:
        def read(entry: Entry) -> float | None:
            return entry.field.read(entry.text())

        old, unit = self.part.belief, self.part.parameter.unit
        blank = Belief(
            family="", name=old.name, weight=old.weight, lower=old.lower, upper=old.upper
        )
        if self._method == "quartiles":
            return replace(
                blank,
                quantiles=elicitation.quartile_judgements(
                    [read(self.quartiles[p]) for p in QUARTILES]
                ),
            )
        if self._method == "quantiles":
            return replace(
                blank,
                quantiles=elicitation.quantile_judgements(
                    [(read(p), read(x)) for p, x in self.quantiles]
                ),
            )
        low, high = read(self.low), read(self.high)
        if low is None or high is None or not low < high or (unit.ratio and low <= 0):
            raise InputError("The bins must run from a lower value to a higher one.")
        chips = Chips(low, high, tuple(self.board.counts))
        self.board.edges = [
            unit.number(edge, 3) + unit.symbol for edge in chip_edges(chips, unit.ratio)
        ]
        self.board.update()
        return replace(blank, chips=chips)

    def _fit(self) -> None:
        try:
            self.fits = elicitation.fits(self._judged(), self.part.parameter)
            self.message.hide()
        except InputError as error:
            self.fits, self.chosen = [], None
            wrong = not isinstance(error, Incomplete) and error.place != ("chips",)
            basic.restyle(self.message, "class", "error" if wrong else "caution")
            basic.show_text(self.message, error.message)
            self.expects.clear()
        self._waiting.setVisible(not self.fits)
        for widget in (self.density, self.cumulative, self.families, self.words):
            widget.setVisible(bool(self.fits))
        self.buttons.button(Button.Ok).setEnabled(bool(self.fits))
        if self.fits:
            self._show(0)

    def _show(self, index: int) -> None:
        self.chosen, parameter = self.fits[index], self.part.parameter
        self.families.offer(
            [feedback.fit_choice(fit, i == 0) for i, fit in enumerate(self.fits)], index
        )
        figures = feedback.fit_figures(self.fits, self.chosen, parameter)
        for plot, figure in zip((self.density, self.cumulative), figures, strict=True):
            plot.show_figure(figure)
        self.words.setText(feedback.fit_in_words(self.chosen, parameter))
        self._expect_soon.start()

    def _expect(self) -> None:
        if self.chosen:
            analysis = paths.put(self._document.analysis, self.part.place, self.chosen.belief)
            future = analysis.future or self._document.kind.new().future
            self.expects.setText(
                feedback.expected_data(kind_of(replace(analysis, data=(), future=future)))
            )
