"""Where a prior has several beliefs: what they are about, and which is being edited."""

from typing import Any

from PySide6.QtWidgets import QWidget

from bayesdesk.analysis.capabilities import OffersModels
from bayesdesk.analysis.scene import shown_quantity
from bayesdesk.document.document import Document
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.priors.editing import belief_set_title, with_parameters

_ROOM = 44  # letters, on a row of buttons


class ParameterPicker(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.sets = basic.Choice("What the prior is about", "State it in the terms you think in.")
        self.sets.picked.connect(self._choose_set)
        self.names = basic.Segments()
        self.names.picked.connect(lambda name: document.look(parameter=name, part=0))
        self.listed = basic.Choice(
            "Belief being edited", "Which belief the fields below are about."
        )
        self.listed.picked.connect(self._choose_listed)
        help = "Show this belief on the plot, where it can be dragged"
        self.plot_it = basic.action(self, "Plot it", self._plot, icon="eye", help=help)
        self.plot_it.setCheckable(True)
        line = basic.row(self.names, self.listed, basic.tool_button(self.plot_it), gap=2)
        line.setStretch(1, 1)
        self.setLayout(basic.column(self.sets, line, gap=theme.TIGHT))

    def refresh(self) -> None:
        document, part = self._document, self._document.part
        quantities, sets = document.kind.quantities, document.kind.belief_sets()
        beliefs = document.analysis.priors[int(part.place[1])].beliefs
        current = next(names for names in sets if set(names) == set(beliefs))
        model = document.kind.capability(
            OffersModels
        ).model_beliefs  # the line under the answer changes these
        sets = [names for names in sets if model & set(names) == model & set(current)]
        self.setVisible(len(current) > 1)
        short = {name: each.short or each.label for name, each in quantities.items()}
        texts = (belief_set_title(document.kind, names) for names in sets)
        self.sets.offer(list(zip(sets, texts, strict=True)), current)
        self.sets.setVisible(len(sets) > 1)
        offered = [(n, short[n], f"Your belief about {quantities[n].phrase}.") for n in current]
        many = len(current) > 3 or sum(len(short[name]) for name in current) > _ROOM
        self.names.setVisible(not many)
        self.listed.setVisible(many)
        if many:
            self.listed.offer([(name, short[name]) for name in current], part.name)
        else:
            self.names.offer(offered, part.name)
        self.plot_it.setChecked(shown_quantity(quantities, document.analysis.view) == part.name)

    def _choose_listed(self, name: str) -> None:
        """Among many, it would be easy to edit one belief while watching another."""
        self._document.look(quantity=name, parameter=name, part=0)

    def _choose_set(self, names: tuple[str, ...]) -> None:
        document = self._document
        changed = with_parameters(document.kind, int(document.part.place[1]), names)
        shown: dict[str, Any] = (
            {"quantity": names[0]} if document.kind.quantities[names[0]].contrast else {}
        )
        document.edit("Change Prior", changed, parameter=names[0], part=0, **shown)

    def _plot(self) -> None:
        name = self._document.part.name
        wanted = self.plot_it.isChecked()
        self._document.look(quantity=name if wanted else "", parameter=name, page="update")
        self.refresh()
