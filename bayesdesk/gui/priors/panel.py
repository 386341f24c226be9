"""The named priors of an analysis. The chosen one is a sentence, or is opened in full."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QMessageBox, QSizePolicy, QWidget

from bayesdesk.analysis.beliefs.mixing import describe
from bayesdesk.analysis.limits import MAX_PRIORS
from bayesdesk.blocks.fields import Field
from bayesdesk.document.document import Document
from bayesdesk.gui.priors.belief_editor import BeliefEditor
from bayesdesk.gui.priors.parameter_picker import ParameterPicker
from bayesdesk.gui.priors.prior_list import Listed, PriorList
from bayesdesk.gui.priors.sentence_editor import SentenceEditor
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.analysis_form import AnalysisForm
from bayesdesk.gui.widgets.form import TextBox
from bayesdesk.gui.widgets.input_card import InputCard
from bayesdesk.priors.editing import unused_name
from bayesdesk.priors.locking import NOT_A_PROOF, beliefs_in_words, lock_in_words, locked
from bayesdesk.priors.primary import with_primary
from bayesdesk.project import paths
from bayesdesk.project.values import Lock

Button = QMessageBox.StandardButton


class PriorPanel(InputCard):
    form_wanted = Signal(str, float)  # for experts: about which parameter, and how sure

    def __init__(self, document: Document) -> None:
        super().__init__("Priors")
        self._document, self._gives_way = document, False
        help = "The standard panel, published evidence, experts, an earlier study and more"
        self.add = basic.action(self, "&Add Prior…", self._add, "Ctrl+Shift+P", "plus", help)
        help = "Replace this belief: from quartiles or chips, a study, the evidence and more"
        self.restate = basic.action(
            self, "Take This &Belief From…", lambda: self._add(True), icon="build", help=help
        )
        self.restate.setIconText("Take from…")
        self.sources = QMenu("Add Prior Fro&m", self)
        self.sources.aboutToShow.connect(self._list_sources)
        self.lock = basic.action(
            self, "Loc&k Prior…", self._lock, "", "lock", "Lock this prior, with today's date"
        )
        help = "Let this prior lead every report, plan and decision"
        self.make_primary = basic.action(self, "Make &Primary", self._make_primary, help=help)
        self._primary_link = basic.link("Make primary", help, self.make_primary.trigger)
        self.lock_note = basic.label(style="small", wrap=True)
        self.rename = basic.action(self, "Re&name Prior", self._start_rename, icon="pencil")
        self.remove = basic.action(self, "De&lete Prior", self._remove, icon="trash")

        help = "Everything about the chosen prior: its shape, limits, reason, source and lock"
        self.details = basic.action(self, "Prior in &Full", lambda: None, "Ctrl+Shift+D", help=help)
        self.details.setCheckable(True)
        self.details.toggled.connect(self._open)
        self.done = basic.link("Done", "Back to the question and the data.", self.details.toggle)
        self.caption = basic.label(style="small")
        self.caption.setContentsMargins(0, 0, theme.GAP, 0)
        self.problem = basic.label(style="error", wrap=True)
        self.problem.hide()

        self.list = PriorList()
        self.list.add_wanted.connect(self.add.trigger)
        self.list.delete_wanted.connect(self.remove.trigger)
        self.sentence = SentenceEditor(document)
        self.sentence.links.addWidget(self._primary_link)
        self.sentence.more.clicked.connect(self.details.toggle)
        self.list.picked.connect(lambda index: document.look(prior=index, part=0))
        self.list.renamed.connect(self._rename)
        self.parameters = ParameterPicker(document)
        self.editor = BeliefEditor(document)
        self.reason = TextBox(document, "Reason", "why you believe this", 3)
        self.reason.setMaximumHeight(theme.em(8))  # if there is room to spare
        self.reason.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.reason.entered.connect(
            lambda text: document.edit_at("Change Reason", ("priors", self._index, "reason"), text)
        )
        self.source = AnalysisForm(document)

        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addActions([self.make_primary, self.rename, self.lock, self.remove])
        commands = map(basic.tool_button, (self.lock, self.rename, self.remove))
        tools = basic.row(basic.tool_button(self.restate, True), None, *commands, gap=0)
        reason_label = basic.label("Reason", "muted")
        self.source.set_label_width(reason_label.sizeHint().width())
        reason = basic.row(reason_label, self.reason)
        self._full = QWidget()
        items = tools, self.lock_note, self.parameters, self.editor, reason, self.source
        in_full = basic.column(*items, None, gap=theme.TIGHT + 2)
        in_full.setStretchFactor(reason, 100)
        self._full.setLayout(in_full)
        policy = self._full.sizePolicy()
        policy.setVerticalStretch(100)
        self._full.setSizePolicy(policy)
        self.fill(
            [self.caption, self.done], self.list, self.problem, self.sentence, self._full, None
        )
        self._show()

    @property
    def _index(self) -> int:
        return int(self._document.part.place[1])

    def refresh(self) -> None:
        priors, index = self._document.analysis.priors, self._index
        self._offer()
        self.make_primary.setEnabled(not priors[index].primary)
        self._primary_link.setVisible(not priors[index].primary)
        self.remove.setEnabled(len(priors) > 1)
        self.add.setEnabled(len(priors) < MAX_PRIORS)
        self.sources.setEnabled(len(priors) < MAX_PRIORS)
        self.lock.setEnabled(priors[index].lock is None)
        basic.show_text(self.lock_note, self._lock_record(priors[index].lock))
        self.lock_note.setToolTip(basic.tooltip(NOT_A_PROOF))
        self.parameters.refresh()
        self.editor.refresh()
        self.sentence.refresh()
        self.reason.show_value(priors[index].reason)
        help = "The study, guideline or person that this prior comes from."
        source = Field(
            ("priors", index, "source"), "Source", "text", help, placeholder="a study or a person"
        )
        self.source.show_fields([source])

    def _offer(self) -> None:
        priors = self._document.analysis.priors
        listed = [
            Listed(
                prior.name, prior.lock is not None, "primary" * (prior.primary and len(priors) > 1)
            )
            for prior in priors
        ]
        can_add = len(priors) < MAX_PRIORS and not (self._gives_way or self.details.isChecked())
        self.list.offer(listed, self._index, can_add)

    def present(self) -> None:
        if screen := self._document.screen:
            self.editor.present()
            self.sentence.present()
            caption, answers = screen.prior_answers
            self.caption.setText(basic.elided(caption, theme.span(11)))
            self.list.show_answers(caption, answers)
            problem = screen.problem
            message = problem.message if problem and problem.place[0] == "priors" else ""
            basic.show_text(self.problem, message and message.partition(":")[0].rstrip(".") + ".")

    def give_way(self, gives_way: bool) -> None:
        self._gives_way = gives_way
        self._show()

    def start_typing(self) -> None:
        """If the prior is waiting for a range, go to it."""
        empty = (entry for entry in self.sentence.form.entries.values() if not entry.text())
        if entry := next(empty, None):
            entry.setFocus()

    def _list_sources(self) -> None:
        """So that each can be found by its name."""
        from bayesdesk.gui.priors.adding.dialog import SOURCES  # not needed at start-up

        for row, source in enumerate(SOURCES if self.sources.isEmpty() else ()):
            add = partial(self._add, False, row)
            self.sources.addAction(basic.action(self, f"{source.title}…", add, help=source.about))
        has_terms = not self._document.is_empty and self._document.analysis.priors[0].terms
        for action, source in zip(self.sources.actions(), SOURCES, strict=True):
            action.setEnabled(source.gives_terms or not has_terms)

    def _add(self, restating: bool = False, row: int = 0) -> None:
        from bayesdesk.gui.priors.adding.dialog import AddDialog  # not needed at start-up

        self._document.finish_typing.emit()
        dialog = AddDialog(self, self._document, restating, row)
        dialog.form_wanted.connect(self.form_wanted)
        dialog.exec()
        dialog.deleteLater()

    def _open(self, in_full: bool) -> None:
        self._document.finish_typing.emit()
        had_focus = self.isAncestorOf(self.window().focusWidget() or self.window())
        self._show()
        if in_full or had_focus:
            (self.done if in_full else self.sentence.more).setFocus()

    def _show(self) -> None:
        in_full = self.details.isChecked()
        self.sentence.setVisible(not (in_full or self._gives_way))
        self._full.setVisible(in_full)
        self.done.setVisible(in_full)
        if not self._document.is_empty:
            self._offer()

    def _lock_record(self, lock: Lock | None) -> str:
        part = self._document.part
        if not lock or not lock.amendments or part.name not in lock.amendments[0].was:
            return lock_in_words(lock)
        then = lock.amendments[0]
        first = describe(then.was[part.name], part.parameter)
        if then.terms:
            first = beliefs_in_words(self._document.kind, then.was, then.terms)
        return f"{lock_in_words(lock)} When locked it was: {first}."

    def _make_primary(self) -> None:
        self._document.finish_typing.emit()
        self.list.setFocus()  # the link is about to go
        self._document.edit("Make Primary", with_primary(self._document.analysis, self._index))

    def _lock(self) -> None:
        document, place = self._document, ("priors", self._index)
        detail = (
            "Today's date is noted, and any later change needs a reason and is recorded. "
            f"{NOT_A_PROOF}"
        )
        if document.analysis.data:
            detail += " There are data already, and the record will say so."
        if basic.ask(self, "Lock this prior?", detail, Button.Ok | Button.Cancel) == Button.Ok:
            document.edit_at(
                "Lock Prior", place, locked(paths.get(document.analysis, place), document.analysis)
            )

    def _start_rename(self) -> None:
        self.list.setCurrentRow(self._index)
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
