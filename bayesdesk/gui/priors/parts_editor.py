"""The parts of a mixture or a discrete prior: which one is being edited, and its weight."""

import dataclasses
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from bayesdesk.analysis.beliefs import mixing, stating
from bayesdesk.blocks.fields import Field
from bayesdesk.document.document import Document
from bayesdesk.errors import InputError
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.form import Form, Values
from bayesdesk.gui.widgets.short_list import ShortList
from bayesdesk.language.units import PERCENT
from bayesdesk.priors.editing import with_belief
from bayesdesk.project import paths
from bayesdesk.project.values import Belief

_WEIGHT = Field(
    ("weight",),
    "Weight",
    "number",
    "The probability of this part. The other parts share the rest, in proportion.",
    PERCENT,
)


class PartsEditor(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._count = document, 0
        self.add_curve = basic.action(
            self, "Add a curve", lambda: self._add(False), icon="plus",
            help="Mix another distribution into this prior.",
        )  # fmt: skip
        self.add_point = basic.action(
            self, "Add an exact value", lambda: self._add(True), icon="plus",
            help="Give one exact value a probability of its own.",
        )  # fmt: skip
        self.remove = basic.action(self, "Remove this part", self._remove, icon="trash")
        self.list = ShortList(
            "Parts of the prior", "This prior is a mixture. Choose a part to edit.", most_rows=3
        )
        self.list.picked.connect(lambda index: document.look(part=index))
        self.weight = Form(document, self._reweigh)
        line = basic.row(self.weight, basic.tool_button(self.remove))
        self.setLayout(basic.column(self.list, line, gap=theme.TIGHT))

    @property
    def _whole(self) -> Belief:
        return paths.get(self._document.analysis, self._document.part.whole_place)

    def refresh(self) -> None:
        part, whole = self._document.part, self._whole
        found = list(stating.parts(whole))
        if len(found) < self._count:  # the part that it was typed for may have gone
            self.weight.drop_typing()
        self._count = len(found)
        self.setVisible(bool(whole.components))
        if not whole.components:
            return
        shares = mixing.shares(whole)
        texts = [
            f"{PERCENT.exact(share, 3)}   {mixing.describe(belief, part.parameter)}"
            for (_, belief), share in zip(found, shares, strict=True)
        ]
        current = [place for place, _ in found].index(part.place[4:])
        self.list.offer(texts, current)
        siblings = paths.get(whole, part.place[4:-1])
        weight = (part.belief.weight or 0) / sum(each.weight for each in siblings)
        field = (
            _WEIGHT
            if len(part.place) <= 6
            else dataclasses.replace(_WEIGHT, label="Weight in its group")
        )
        self.weight.show_values(
            [field],
            {field.place: float(f"{weight:.4g}")},
            (self._document.project.current, part.place),
        )

    def _set(self, label: str, whole: Belief, **view: Any) -> None:
        document = self._document
        document.edit(label, with_belief(document.kind, document.part.whole_place, whole), **view)

    def _try(self, label: str, whole: Belief, part: int) -> None:
        try:
            self._set(label, whole, part=part)
        except InputError as error:
            basic.ask(self, "This change to the prior cannot be made.", error.message)

    def _add(self, exact: bool) -> None:
        self._document.finish_typing.emit()
        part = self._document.part
        new = part.beside(exact)
        whole = mixing.with_part_added(self._whole, replace(new, lower=None, upper=None))
        self._try("Add Part", whole, len(list(stating.parts(whole))) - 1)

    def _remove(self) -> None:
        self._document.finish_typing.emit()
        self._try(
            "Remove Part", mixing.with_part_removed(self._whole, self._document.part.place[4:]), 0
        )

    def _reweigh(self, values: Values) -> None:
        place = self._document.part.place[4:]
        self._set("Change Weight", mixing.with_weight(self._whole, place, values[_WEIGHT.place]))
