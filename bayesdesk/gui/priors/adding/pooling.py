"""Several opinions and their consensus: a grid of experts, or priors that she has already."""

from msgspec.structs import replace
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QGridLayout, QLineEdit, QPushButton, QWidget

from bayesdesk.blocks.fields import Field
from bayesdesk.document.document import Document
from bayesdesk.errors import Incomplete, InputError
from bayesdesk.gui.priors.adding.source import Proposal, Source
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.form import Entry
from bayesdesk.importing.formats.text import split
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PERCENT, PLAIN, Unit
from bayesdesk.priors import experts
from bayesdesk.priors.adding import same_as, with_prior_restated
from bayesdesk.priors.consensus import consensus_of, members_of
from bayesdesk.priors.editing import with_prior_added
from bayesdesk.priors.pages.previews import rows_figure
from bayesdesk.project.values import Member, Pool, Prior

_POOLS = [(False, "Linear: keeps every opinion"), (True, "Logarithmic: what they agree on")]
_FOLLOWS = "The consensus follows its members until you lock it."
_LEAST_LINES = 6


class _Cell(Entry):
    """It gives a paste of several cells to the grid, and Enter goes on to the next."""

    pasted = Signal(str)

    def event(self, event: QEvent) -> bool:
        return QLineEdit.event(self, event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste) and self._holds_cells():
            self.pasted.emit(QApplication.clipboard().text())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.focusNextChild()
        else:
            super().keyPressEvent(event)

    @staticmethod
    def _holds_cells() -> bool:
        text = QApplication.clipboard().text().strip()
        return "\t" in text or "\n" in text or text.count(",") + text.count(";") > 1


class ExpertsSource(Source):
    title, icon = "A panel of experts", "experts"
    about = (
        "Type a line for each person, or paste them from a spreadsheet. Each becomes a prior, "
        "and together they make a consensus."
    )
    restates, width_in_ems = False, 27
    form_wanted = Signal(str, float)  # the parameter, and how sure they are to be

    def __init__(self, document: Document, parameter: str) -> None:
        super().__init__(document, parameter)
        lines, certainty = experts.lines_in(self.kind, parameter)
        earlier = experts.panel_in(document.analysis, parameter)
        self.certainty = basic.Choice("How sure", "The rest is split equally outside each range.")
        sure = [(p, f"{PERCENT.exact(p)} sure") for p in experts.CERTAINTIES]
        self.certainty.offer(sure, certainty)
        self.pool = basic.Choice("Pool", "A logarithmic pool is narrower than a linear one.")
        self.pool.offer(_POOLS, bool(earlier and earlier.pool and earlier.pool.logarithmic))
        for choice in (self.certainty, self.pool):
            choice.picked.connect(self.changed)
        self.cells: list[list[_Cell]] = []
        self._was: list[Prior | None] = []
        self._problem = ""
        self._grid = QGridLayout()
        self._grid.setSpacing(theme.TIGHT)
        for column, field in enumerate(experts.columns(self.quantity)):
            heading = basic.label(field.label, "muted")
            if column:
                heading.setAlignment(Qt.AlignmentFlag.AlignRight)
            self._grid.addWidget(heading, 0, column)
            self._grid.setColumnStretch(column, (9, 6, 6, 6, 4)[column])
        self.form = QPushButton("Save a Form to Hand Round…", autoDefault=False)
        self.form.clicked.connect(lambda: self.form_wanted.emit(parameter, self.certainty.value))
        self.lines.addLayout(basic.row(self.form, None))
        self.lines.addLayout(basic.row(self.certainty, self.pool, gap=theme.TIGHT))
        self.lines.addWidget(basic.label(experts.how_to_type(self.quantity), "small", wrap=True))
        self.lines.addLayout(self._grid)
        self.lines.addStretch(1)
        self.lines.setSpacing(theme.GAP)
        for line in lines:
            self._add_line(line)
        self._keep_a_line_free()

    def _add_line(self, line: experts.Line | None = None) -> None:
        row, cells = len(self.cells), list[_Cell]()
        previous: QWidget = self.cells[-1][-1] if self.cells else self.pool
        for column, field in enumerate(experts.columns(self.quantity)):
            label, unit = f"{field.label}, line {row + 1}", Unit(suffix=field.unit.symbol)
            cell = _Cell(Field((), label, field.form, field.help, unit if column else PLAIN))
            cell.setText(line.cells[column] if line else "")
            cell.setCursorPosition(0)
            cell.textEdited.connect(self._edited)
            cell.pasted.connect(lambda text, at=(row, column): self._paste(text, *at))
            self._grid.addWidget(cell, row + 1, column)
            QWidget.setTabOrder(previous, cell)
            cells.append(previous := cell)
        self.cells.append(cells)
        self._was.append(line.was if line else None)

    def _keep_a_line_free(self) -> None:
        while len(self.cells) < _LEAST_LINES or any(cell.text() for cell in self.cells[-1]):
            self._add_line()

    def _edited(self) -> None:
        self._problem = ""
        self._keep_a_line_free()
        self.changed.emit()

    def _paste(self, text: str, top: int, left: int) -> None:
        try:
            rows = experts.pasted_cells(split(text).lines, self.quantity, left)
        except InputError as error:
            self._problem = f"Nothing was pasted. {error.message}"
            self.changed.emit()
            return
        for row, texts in enumerate(rows, top):
            if row == len(self.cells):
                self._add_line()
            for cell, each in zip(self.cells[row][left:], texts, strict=False):
                cell.setText(each)
                cell.setCursorPosition(0)
        self._edited()

    def propose(self) -> Proposal:
        if self._problem:
            raise InputError(self._problem)
        typed = (tuple(cell.text().strip() for cell in cells) for cells in self.cells)
        lines, wrong = list(map(experts.Line, typed, self._was)), None
        try:
            after, consensus = experts.with_experts(
                self.kind, self.base, self.parameter, lines, self.certainty.value, self.pool.value
            )
        except InputError as error:
            wrong = None if isinstance(error, Incomplete) else error.place
            raise
        finally:
            for row, cells in enumerate(self.cells):
                for column, cell in enumerate(cells):
                    basic.restyle(cell, "invalid", (row, column) == wrong)
        assert consensus.pool
        members = [prior for prior, _ in members_of(consensus.pool, after.priors)]
        name, is_new = self.parameter, not any(self._was)
        view = {"prior": after.priors.index(consensus), "quantity": name, "parameter": name}
        return Proposal(
            [rows_figure([*members, consensus], after.priors, name, self.quantity)],
            f"{consensus.reason} {_FOLLOWS}",
            None if after == self.kind.analysis else after,
            button=f"Add {len(consensus.pool.members)} Experts" if is_new else "Change the Panel",
            view=view | {"page": "compare/moved" if after.data else "compare/forest"},
        )


class ConsensusSource(Source):
    title, icon = "A consensus", "consensus"
    about = "Pool priors that you have already, each with a weight. 0 leaves one out."

    @classmethod
    def parameters(cls, document: Document) -> list[str]:
        return [document.part.name]

    def __init__(self, document: Document, parameter: str) -> None:
        super().__init__(document, parameter)
        pool, presets = self.base.pool, [preset.beliefs for preset in self.kind.presets()]
        self.pool = self.choice("Pool", _POOLS)
        self.pool.offer(_POOLS, bool(pool and pool.logarithmic))
        given = {member.name: member.weight for member in pool.members} if pool else {}
        help = "This prior's weight, relative to the others. 0 leaves it out."
        self.weights: dict[str, Entry] = {}
        for prior in document.analysis.priors:
            if prior.pool and (prior is self.base or not prior.lock):
                continue
            entry = Entry(Field((), f"Weight of {prior.name}", "number", help))
            entry.show_value(
                given.get(prior.name, float(not pool and prior.beliefs not in presets))
            )
            entry.setFixedWidth(theme.span(4))
            entry.textEdited.connect(self.changed)
            self.lines.addLayout(basic.row(basic.label(shortened(prior.name)), None, entry))
            self.weights[prior.name] = entry
        self.lines.addStretch(1)

    def propose(self) -> Proposal:
        analysis = self.kind.analysis
        weights = {n: entry.field.read(entry.text() or "0") for n, entry in self.weights.items()}
        if any(weight < 0 for weight in weights.values()):
            raise InputError("A weight cannot be negative.")
        members = tuple(Member(name, weight) for name, weight in weights.items() if weight)
        if len(members) < 2:
            raise Incomplete("Give a weight to at least two priors.")
        pool = Pool(members=members, logarithmic=self.pool.value)
        consensus = consensus_of(pool, analysis.priors)
        after, twin = with_prior_added(analysis, consensus), same_as(consensus, analysis.priors)
        shown = [*(prior for prior, _ in members_of(pool, analysis.priors)), after.priors[-1]]
        name = self.parameter if self.parameter in consensus.beliefs else [*consensus.beliefs][0]
        is_had = twin is not None and twin.pool == pool
        restated = replace(consensus, origin=self.base.origin)
        return Proposal(
            [rows_figure(shown, after.priors, name, self.kind.quantities[name])],
            f"{'You have this consensus already. ' * is_had}{consensus.reason} {_FOLLOWS}",
            None if is_had else after,
            with_prior_restated(self.kind, self.index, restated) if self.base.pool else None,
        )
