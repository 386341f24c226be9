"""The named priors of an analysis, and the editor of the chosen one."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QMenu

from bayesdesk.analyses.checking import MAX_PRIORS
from bayesdesk.analyses.priors import unused_name, with_prior_added
from bayesdesk.display.fields import Field
from bayesdesk.document.document import Document
from bayesdesk.gui import theme, widgets
from bayesdesk.gui.analysis_form import AnalysisForm
from bayesdesk.gui.belief_editor import BeliefEditor
from bayesdesk.gui.form import Paragraph
from bayesdesk.gui.parameter_picker import ParameterPicker
from bayesdesk.gui.short_list import ShortList
from bayesdesk.project.values import Prior


class PriorPanel(widgets.Card):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.add_menu = QMenu("&Add Prior", self)
        self.add_menu.setIcon(theme.icon("plus"))
        self.add_menu.aboutToShow.connect(self._fill_add_menu)
        self.add_button = widgets.menu_button("Add", "Add another prior, to compare with this one.")
        self.add_button.setMenu(self.add_menu)
        self.rename = widgets.action(self, "Re&name Prior", self._start_rename, icon="pencil")
        self.remove = widgets.action(self, "De&lete Prior", self._remove, icon="trash")

        help = "A prior is what you believed before these data. Double-click to rename it."
        self.list = ShortList("Priors", help, editable=True)
        self.list.picked.connect(lambda index: document.look(prior=index, part=0))
        self.list.renamed.connect(self._rename)
        self.parameters = ParameterPicker(document)
        self.editor = BeliefEditor(document)
        self.reason = Paragraph(document, "Reason", "why you believe this", 2)
        self.reason.entered.connect(
            lambda text: document.edit_at("Change Reason", ("priors", self._index, "reason"), text)
        )
        self.source = AnalysisForm(document)

        buttons = self.add_button, *map(widgets.tool_button, (self.rename, self.remove))
        heading = widgets.row(widgets.label("PRIOR", "heading"), None, *buttons, gap=0)
        reason_label = widgets.label("Reason", "muted")
        self.source.set_label_width(reason_label.sizeHint().width())
        reasons = widgets.column(
            widgets.row(reason_label, self.reason), self.source, gap=theme.TIGHT
        )
        layout = widgets.column(heading, self.list, self.parameters, self.editor, reasons, None)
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
        self.parameters.refresh()
        self.editor.refresh()
        self.reason.show_value(priors[index].reason)
        help = "The study, guideline or person that this prior comes from."
        source = Field(
            ("priors", index, "source"), "Source", "text", help, placeholder="a study or a person"
        )
        self.source.show_fields([source])

    def _fill_add_menu(self) -> None:
        self._document.finish_typing.emit()
        self.add_menu.clear()
        current = self._document.analysis.priors[self._index]
        copy = replace(current, name=f"{current.name} copy")
        self.add_menu.addAction("Copy of This Prior", partial(self._add, copy))
        self.add_menu.addSeparator()
        for preset in self._document.kind.presets():
            self.add_menu.addAction(widgets.literal(preset.name), partial(self._add, preset))

    def _add(self, prior: Prior) -> None:
        analysis = self._document.analysis
        self._document.edit(
            "Add Prior", with_prior_added(analysis, prior), prior=len(analysis.priors), part=0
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
        self._document.edit_at(
            "Delete Prior", ("priors", index), None, prior=max(index - 1, 0), part=0
        )
