"""Eliciting a belief from quartiles, any quantiles, or chips in bins."""

import dataclasses

from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from bayesdesk.analysis.beliefs.judgements import QUARTILES, chip_edges
from bayesdesk.blocks.fields import Field
from bayesdesk.document.document import Document
from bayesdesk.errors import Incomplete, InputError
from bayesdesk.gui.priors.adding.roulette import ChipBoard
from bayesdesk.gui.priors.adding.source import Proposal, Source
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.form import Entry
from bayesdesk.gui.widgets.short_list import ShortList
from bayesdesk.kinds import kind_of
from bayesdesk.language.units import PERCENT
from bayesdesk.priors import elicitation
from bayesdesk.priors.pages import elicitation as feedback
from bayesdesk.project.values import Belief, Chips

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


class JudgementsSource(Source):
    title, icon = "Quartiles or chips", "chips"
    about = "Give your judgements. Each suitable shape is fitted to them, the closest first."
    width_in_ems = 24

    def __init__(self, document: Document, parameter: str) -> None:
        super().__init__(document, parameter)
        self.judged = elicitation.judged_part(self.part(), document.analysis)
        self.fits: list[elicitation.Fit] = []
        self.chosen: elicitation.Fit | None = None
        self._fitted: Belief | None = None  # the judgements that `fits` are of
        self.methods = basic.Segments()
        self.methods.picked.connect(self._choose_method)
        self._pages = self._quartile_page(), self._quantile_page(), self._chip_page()
        self.families = ShortList("Fitted shapes", "Each suitable shape, the closest first.")
        self.families.picked.connect(self.changed)
        self.expects = basic.label(style="small", wrap=True)
        self._expect_soon = QTimer(self, singleShot=True, interval=150)  # it can take a moment
        self._expect_soon.timeout.connect(self._expect)
        for widget in (self.methods, *self._pages, self.families, self.expects):
            self.lines.addWidget(widget, widget in self._pages)
        self.lines.setSpacing(theme.GAP)
        belief = self.judged.belief
        stated = {quantile.p for quantile in belief.quantiles or ()}
        is_other = len(stated) > 2 and stated != set(QUARTILES)
        self._choose_method("chips" if belief.chips else "quantiles" if is_other else "quartiles")

    def _entry(self, label: str, value: float | None, percent: bool = False) -> Entry:
        unit = PERCENT if percent else self.judged.parameter.unit
        entry = Entry(Field((), label, "number", unit=unit, optional=True))
        entry.setFixedWidth(max(theme.em(5.5), entry.unit_width + theme.em(4)))
        entry.show_value(value)
        entry.textEdited.connect(self.changed)
        return entry

    def _quartile_page(self) -> QWidget:
        stated = {quantile.p: quantile.value for quantile in self.judged.belief.quantiles or ()}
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
            (q.p, q.value) for q in self.judged.belief.quantiles or ()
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
        chips = self.judged.belief.chips
        low, high = (chips.low, chips.high) if chips else elicitation.board_range(self.judged)
        self.low, self.high = (
            self._entry("Lowest bin starts", low),
            self._entry("Highest bin ends", high),
        )
        self.board = ChipBoard()
        self.board.counts = list(chips.counts) if chips else self.board.counts
        self.board.changed.connect(self.changed)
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
        for page in self._pages:
            page.setVisible(page is self._pages[index])
        (self.quartiles[0.5], self.quantiles[0][1], self.board)[index].setFocus()
        self.changed.emit()

    def _judged(self) -> Belief:
        def read(entry: Entry) -> float | None:
            return entry.field.read(entry.text())

        old, unit = self.judged.belief, self.judged.parameter.unit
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

    def propose(self) -> Proposal:
        self.chosen = None
        try:
            judged = self._judged()
            if judged != self._fitted:
                self.fits, self._fitted = elicitation.fits(judged, self.quantity), judged
                choices = [feedback.fit_choice(fit, i == 0) for i, fit in enumerate(self.fits)]
                self.families.offer(choices, 0)
            self.chosen = chosen = self.fits[self.families.currentRow()]
        except InputError as error:
            self.expects.clear()
            raise Incomplete(error.message) if error.place == ("chips",) else error from None
        finally:
            self.families.setVisible(self.chosen is not None)
        self._expect_soon.start()
        found = self.offer_part("My prior", self.judged, chosen.belief)
        return dataclasses.replace(
            found,
            figures=feedback.fit_figures(self.fits, chosen, self.quantity),
            words=f"{feedback.fit_in_words(chosen, self.quantity)} {found.words}",
        )

    def _expect(self) -> None:
        if self.chosen:
            prior = self.stating("", replace(self.chosen.belief, weight=None, name=None))
            future = self.kind.analysis.future or self.kind.new().future
            alone = replace(self.kind.analysis, priors=(prior,), data=(), future=future)
            self.expects.setText(feedback.expected_data(kind_of(alone)))
