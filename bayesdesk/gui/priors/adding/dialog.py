"""The Add dialog: every source of a prior, with a live picture of what it would add."""

from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QScrollArea,
    QWidget,
)

from bayesdesk.document.document import Document
from bayesdesk.editing import check
from bayesdesk.errors import Incomplete, InputError
from bayesdesk.gui.plots.plot import Plot
from bayesdesk.gui.priors.adding import pooling, published, single
from bayesdesk.gui.priors.adding.judgements import JudgementsSource
from bayesdesk.gui.priors.adding.source import Proposal, Source
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.kinds import kind_of
from bayesdesk.language.printable import shortened
from bayesdesk.priors.adding import parameter_on_show

Role = QDialogButtonBox.ButtonRole
SOURCES: tuple[type[Source], ...] = (
    published.PanelSource,
    published.EvidenceSource,
    pooling.ExpertsSource,
    single.RangeSource,
    JudgementsSource,
    single.StudySource,
    single.AnalysisSource,
    pooling.ConsensusSource,
    single.RobustSource,
    single.ReadyMadeSource,
    single.CopySource,
)


class AddDialog(QDialog):
    """With `restating`, it starts from the belief in the editor, and Enter changes that."""

    form_wanted = Signal(str, float)

    def __init__(
        self, parent: QWidget, document: Document, restating: bool = False, row: int = 0
    ) -> None:
        super().__init__(parent)
        self._document, self._restating = document, restating
        part, kind = document.part, document.kind
        self._index = int(part.place[1])
        prior = document.analysis.priors[self._index]
        self._parameter = part.name if restating else parameter_on_show(kind, prior)
        self._forms: dict[tuple[type[Source], str], Source] = {}  # so that what is typed stays
        self.source: Source | None = None
        self.proposal: Proposal | None = None
        self.setWindowTitle("Where does the prior come from?")

        self.sources = QListWidget()
        basic.explain(self.sources, "Where the prior comes from")
        self.sources.setProperty("class", "sources")
        self.sources.setIconSize(QSize(theme.em(2.6), theme.em(1.7)))
        self.sources.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.sources.setFixedWidth(theme.span(13.5))
        self._offered = [
            each for each in SOURCES if each.gives_terms or not prior.terms or restating
        ]
        for each in self._offered:
            item = QListWidgetItem(theme.icon(f"source-{each.icon}"), each.title, self.sources)
            item.setSizeHint(QSize(0, theme.em(2.9)))
            item.setToolTip(basic.tooltip(each.about))
        self._title, self._about = basic.label(style="large"), basic.label(style="muted", wrap=True)
        self.parameter = basic.Choice("Stated as", "What the prior is about, and on which scale.")
        self.parameter.picked.connect(self._state_as)
        self._fields = QScrollArea(widgetResizable=True)
        self._fields.setProperty("class", "plain")
        self._fields.setFrameShape(QScrollArea.Shape.NoFrame)
        self._fields.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._fields.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plots = Plot("What would be added"), Plot("More of what would be added")
        self.problem = basic.label(wrap=True)
        self.problem.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message = basic.label(wrap=True)

        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        whose = basic.literal(shortened(prior.name))
        self.restate = self.buttons.addButton(f"Use It for “{whose}”", Role.ApplyRole)
        basic.explain(self.restate, self.restate.text(), "Change that prior, and add none.")
        self.add = self.buttons.addButton("Add", Role.ApplyRole)
        self.add.clicked.connect(lambda: self._finish(False))
        self.restate.clicked.connect(lambda: self._finish(True))
        self.buttons.rejected.connect(self.reject)

        picture = basic.column(*self.plots, self.problem)
        for index in range(picture.count()):
            picture.setStretch(index, 1)
        body = basic.row(self._fields, picture, gap=theme.SECTION)
        body.setStretch(1, 1)
        heading = basic.row(self._title, None, self.parameter)
        right = basic.column(heading, self._about, body, self.message, self.buttons, gap=theme.WIDE)
        right.setStretch(2, 1)
        self.setLayout(basic.row(self.sources, right, gap=theme.SECTION, margin=theme.SECTION))
        basic.fit_on_screen(self, 90, 46)
        self.sources.currentRowChanged.connect(self._show_source)
        self.sources.itemClicked.connect(self._start_typing)
        wanted = JudgementsSource if restating else SOURCES[row]
        self.sources.setCurrentRow(self._offered.index(wanted) if wanted in self._offered else 0)
        self._start_typing()

    def _state_as(self, parameter: str) -> None:
        self._parameter = parameter
        self._show_source()
        self._start_typing()

    def _show_source(self) -> None:
        chosen, quantities = (
            self._offered[self.sources.currentRow()],
            self._document.kind.quantities,
        )
        self._title.setText(chosen.title)
        self._about.setText(chosen.about)
        names = chosen.parameters(self._document)
        name = self._parameter if self._parameter in names else next(iter(names), "")
        self.parameter.offer([(n, shortened(quantities[n].label, 40)) for n in names], name)
        self.parameter.setVisible(len(names) > 1)
        if shown := self._fields.takeWidget():
            shown.setParent(self)
            shown.hide()
        self.source = self._form(chosen, name) if names else None
        if self.source:
            self._fields.setWidget(self.source)
            self.source.setAutoFillBackground(False)
            self.source.show()
        self._fields.setVisible(bool(names and chosen.width_in_ems))
        self._fields.setFixedWidth(theme.span(chosen.width_in_ems))
        self.restate.setVisible(chosen.restates)
        (self.restate if self._restating and chosen.restates else self.add).setDefault(True)
        self.ensurePolished()
        order = list(basic.in_reading_order(self.layout()))
        for first, second in zip(order, order[1:], strict=False):
            QWidget.setTabOrder(first, second)
        self._preview()

    def _form(self, source: type[Source], parameter: str) -> Source:
        if (source, parameter) not in self._forms:
            form = self._forms[source, parameter] = source(self._document, parameter)
            form.changed.connect(self._preview)
            if isinstance(form, pooling.ExpertsSource):
                form.form_wanted.connect(self.form_wanted)
        return self._forms[source, parameter]

    def _start_typing(self) -> None:
        """Go to the first empty field, or else to the first."""
        fields = [w for w in basic.in_reading_order(self.source) if w.isVisibleTo(self)]
        empty = (each for each in fields if isinstance(each, QLineEdit) and not each.text())
        next(empty, next(iter(fields), self.sources)).setFocus(Qt.FocusReason.TabFocusReason)

    def _preview(self) -> None:
        problem: InputError | None = None
        try:
            if self.source is None:
                raise Incomplete(self._offered[self.sources.currentRow()].lacking)
            self.proposal = proposal = self.source.propose()
            for analysis in filter(None, (proposal.added, proposal.restated)):
                check(kind_of(analysis), self._document.analysis)
        except InputError as error:
            self.proposal, problem = None, error
        found = self.proposal or Proposal((), "", None)
        figures = list(filter(None, found.figures))
        for index, plot in enumerate(self.plots):
            plot.setVisible(index < len(figures))
            if index < len(figures):
                plot.show_figure(figures[index])
        is_wrong = problem is not None and not isinstance(problem, Incomplete)
        basic.restyle(self.problem, "class", "refusal" if is_wrong else "waiting")
        self.problem.setText(problem.message if problem else "")
        self.problem.setVisible(not figures)
        basic.show_text(self.message, found.words)
        self.add.setText(found.button)
        self.add.setEnabled(found.added is not None)
        self.restate.setEnabled(found.restated not in (None, self._document.analysis))

    def _finish(self, restating: bool) -> None:
        found, document = self.proposal, self._document
        analysis = found and (found.restated if restating else found.added)
        assert found and analysis and self.source
        view: dict[str, Any] = {"prior": len(analysis.priors) - 1, "part": 0} | found.view
        if restating:
            view = {"parameter": found.view.get("parameter", document.analysis.view.parameter)}
        label = "Change Prior" if restating else "Add Prior" if found.button == "Add" else ""
        before = document.project
        document.edit(label or found.button, analysis, **view)
        if document.project is not before:  # she may decline to amend what is locked
            self.accept()
