"""The named priors of an analysis, and the editor of the chosen one."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from bayesdesk.analysis.beliefs.mixing import describe
from bayesdesk.analysis.limits import MAX_PRIORS
from bayesdesk.blocks.fields import Field
from bayesdesk.document.document import Document
from bayesdesk.gui.priors.belief_editor import BeliefEditor
from bayesdesk.gui.priors.builder import PriorBuilder
from bayesdesk.gui.priors.parameter_picker import ParameterPicker
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.analysis_form import AnalysisForm
from bayesdesk.gui.widgets.form import TextBox
from bayesdesk.gui.widgets.short_list import ShortList
from bayesdesk.priors.editing import unused_name
from bayesdesk.priors.locking import NOT_A_PROOF, lock_in_words, locked
from bayesdesk.project import paths
from bayesdesk.project.values import Lock

Button = QMessageBox.StandardButton


class PriorPanel(basic.Card):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.builder = PriorBuilder(document, self)
        self.add_menu, self.build_menu = self.builder.add_menu, self.builder.build_menu
        self.add_button = basic.menu_button("Add", "Add another prior, to compare with this one.")
        self.add_button.setMenu(self.add_menu)
        self.build_button = basic.menu_button("Build", "Other ways to arrive at this belief.")
        self.build_button.setIcon(theme.icon("build"))
        self.build_button.setMenu(self.build_menu)
        self.lock = basic.action(
            self, "Loc&k Prior…", self._lock, "", "lock", "Lock this prior, with today's date"
        )
        self.lock_note = basic.label(style="small", wrap=True)
        self.rename = basic.action(self, "Re&name Prior", self._start_rename, icon="pencil")
        self.remove = basic.action(self, "De&lete Prior", self._remove, icon="trash")

        help = "A prior is what you believed before these data. Double-click to rename it."
        self.list = ShortList("Priors", help, editable=True)
        self.list.picked.connect(lambda index: document.look(prior=index, part=0))
        self.list.renamed.connect(self._rename)
        self.parameters = ParameterPicker(document)
        self.editor = BeliefEditor(document)
        self.builder.study_wanted.connect(self.editor.start_study)
        self.reason = TextBox(document, "Reason", "why you believe this", 2)
        self.reason.entered.connect(
            lambda text: document.edit_at("Change Reason", ("priors", self._index, "reason"), text)
        )
        self.source = AnalysisForm(document)

        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addActions([self.rename, self.lock, self.remove])
        buttons = (
            self.add_button,
            self.build_button,
            *map(basic.tool_button, (self.lock, self.rename, self.remove)),
        )
        heading = basic.row(basic.label("PRIOR", "heading"), None, *buttons, gap=0)
        reason_label = basic.label("Reason", "muted")
        self.source.set_label_width(reason_label.sizeHint().width())
        reasons = basic.column(basic.row(reason_label, self.reason), self.source, gap=theme.TIGHT)
        layout = basic.column(
            heading, self.list, self.lock_note, self.parameters, self.editor, reasons, None
        )
        layout.setContentsMargins(theme.WIDE, theme.GAP, theme.WIDE, theme.WIDE)
        self.setLayout(layout)

    @property
    def _index(self) -> int:
        return int(self._document.part.place[1])

    def refresh(self) -> None:
        priors, index = self._document.analysis.priors, self._index
        self.list.offer([prior.name for prior in priors], index)
        self.remove.setEnabled(len(priors) > 1)
        self.add_button.setEnabled(len(priors) < MAX_PRIORS)
        self.add_menu.setEnabled(len(priors) < MAX_PRIORS)
        self.lock.setEnabled(priors[index].lock is None)
        basic.show_text(self.lock_note, self._lock_record(priors[index].lock))
        self.lock_note.setToolTip(basic.tooltip(NOT_A_PROOF))
        self.parameters.refresh()
        self.editor.refresh()
        self.reason.show_value(priors[index].reason)
        help = "The study, guideline or person that this prior comes from."
        source = Field(
            ("priors", index, "source"), "Source", "text", help, placeholder="a study or a person"
        )
        self.source.show_fields([source])

    def _lock_record(self, lock: Lock | None) -> str:
        part = self._document.part
        if not lock or not lock.amendments or part.name not in lock.amendments[0].was:
            return lock_in_words(lock)
        first = describe(lock.amendments[0].was[part.name], part.parameter)
        return f"{lock_in_words(lock)} When locked it was: {first}."

    def _lock(self) -> None:
        document, place = self._document, ("priors", self._index)
        detail = (
            "Today's date is noted, and any later change is recorded as an amendment. "
            f"{NOT_A_PROOF}"
        )
        if document.analysis.data:
            detail += " There are data already, and the record will say so."
        if basic.ask(self, "Lock this prior?", detail, Button.Ok | Button.Cancel) == Button.Ok:
            document.edit_at(
                "Lock Prior", place, locked(paths.get(document.analysis, place), document.analysis)
            )

    def _start_rename(self) -> None:
        self.list.editItem(self.list.currentItem())

    def _rename(self, index: int, name: str) -> None:
        priors = self._document.analysis.priors
        if name.strip():
            name = unused_name(name.strip(), priors[:index] + priors[index + 1 :])
            self._document.edit_at("Rename Prior", ("priors", index, "name"), name)
        self.refresh()

    def _remove(self) -> None:
        self._document.finish_typing.emit()
        index = self._index
        if self._document.analysis.priors[index].lock:
            question = "Delete this locked prior?", "Its lock and its amendments go with it."
            if basic.ask(self, *question, Button.Ok | Button.Cancel) != Button.Ok:
                return
        self._document.edit_at(
            "Delete Prior", ("priors", index), None, prior=max(index - 1, 0), part=0
        )
