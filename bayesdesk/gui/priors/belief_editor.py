"""States one belief: by range, best guess, mean and SD, or parameters; with limits and parts."""

from PySide6.QtWidgets import QWidget

from bayesdesk.analysis.beliefs import stating
from bayesdesk.analysis.beliefs.resolving import FAMILY_LABELS
from bayesdesk.blocks.fields import Field
from bayesdesk.document.document import Document
from bayesdesk.gui.priors.parts_editor import PartsEditor
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.form import Form, Values
from bayesdesk.priors.editing import with_belief
from bayesdesk.project import paths
from bayesdesk.project.values import Belief


class BeliefEditor(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._way = "range"
        self._subject: object = None
        self._belief: Belief | None = None
        self._restating = False

        self.parts = PartsEditor(document)
        self.ways = basic.Segments()
        self.ways.picked.connect(self._choose_way)
        self.form = Form(
            document, self._restate, lambda f: document.part.slider_axis(str(f.place[0]))
        )
        self.implied = basic.label(style="implied", wrap=True)
        self.implied.setMinimumHeight(theme.em(2) + 14)
        self.implied.setAccessibleName("What this prior implies")
        self.implied.setToolTip(
            basic.tooltip(
                "What the whole prior says, after any limits. It “counts as” the amount of data "
                "that would leave you this uncertain. Priors → Worth explains the methods."
            )
        )
        self.shape_form = Form(document, self._reshape)
        adders = [
            basic.tool_button(each, True) for each in (self.parts.add_curve, self.parts.add_point)
        ]
        shape = basic.column(self.shape_form, basic.row(*adders, None, gap=0), gap=theme.TIGHT)
        items = self.parts, self.ways, self.form, self.implied, shape
        self.setLayout(basic.column(*items, gap=theme.TIGHT + 2))

    def refresh(self) -> None:
        part = self._document.part
        subject = self._document.project.current, part.place
        # Show the belief as it was stated, unless she is just looking at it another way.
        changed = part.belief != self._belief and not self._restating
        if subject != self._subject or changed or self._way not in part.ways():
            self._way = part.stated_way()
        ways = part.ways()
        self._subject, self._belief = subject, part.belief
        self.parts.refresh()
        self.ways.offer([(way, *stating.WAYS[way]) for way in ways], self._way)
        self.ways.setVisible(len(ways) > 1)
        values: Values = {(key,): value for key, value in self._statement().items()}
        self.form.show_values(part.fields(self._way), values, (subject, self._way))
        fields = _shape_fields(part)
        shape = {field.place: paths.get(part.belief, field.place) for field in fields}
        self.shape_form.show_values(fields, shape, subject)

    def _statement(self) -> stating.Statement:
        part = self._document.part
        if self._way == "range" and stating.is_very_wide(part.belief, part.parameter):
            return stating.NO_RANGE
        return part.statement(self._way)

    def present(self) -> None:
        screen = self._document.screen
        if screen:
            self.implied.setText(screen.prior_in_words)
            # Two lines at least, so that a drag does not make the panel jump.
            self.implied.setMinimumHeight(0)
            needed = self.implied.heightForWidth(self.implied.width())
            self.implied.setMinimumHeight(max(theme.em(2) + 14, needed))

    def _choose_way(self, way: str) -> None:
        self._document.finish_typing.emit()
        self._way = way
        self.refresh()

    def _restate(self, values: Values) -> None:
        part = self._document.part
        statement = self._statement() | {str(key): value for (key,), value in values.items()}
        self._restating = True
        try:
            self._set("Change Prior", part.restate(self._way, statement))
        finally:
            self._restating = False

    def _reshape(self, values: Values) -> None:
        [(place, value)] = values.items()
        part = self._document.part
        if place != ("family",):
            self._set("Change Limit", paths.put(part.belief, place, value))
        elif value != part.belief.family:
            self._set("Change Shape", part.as_family(value))

    def _set(self, label: str, belief: Belief) -> None:
        document = self._document
        document.edit(label, with_belief(document.kind, document.part.place, belief))


def _shape_fields(part: stating.Part) -> list[Field]:
    families = dict.fromkeys([*part.parameter.families, part.belief.family])
    shape = Field(
        ("family",),
        "Shape",
        "choice",
        "The family of distributions that your statement is fitted to.",
        choices=tuple((family, FAMILY_LABELS[family]) for family in families),
    )
    if part.belief.family == "point":
        return [shape]
    unit = part.parameter.unit
    help = "Cuts the prior off here. No data can ever bring back what is cut."
    return [
        shape,
        Field(("lower",), "Never below", "number", help, unit, optional=True),
        Field(("upper",), "or above", "number", help, unit, optional=True, beside=True),
    ]
