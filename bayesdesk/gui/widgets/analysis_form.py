"""A form whose fields are places in the current analysis."""

from collections.abc import Sequence

from bayesdesk.blocks.fields import Field
from bayesdesk.document.document import Document
from bayesdesk.editing import with_entry
from bayesdesk.gui.widgets.form import Form, Values
from bayesdesk.project import paths


class AnalysisForm(Form):
    def __init__(self, document: Document) -> None:
        super().__init__(document, self._edit)

    def show_fields(self, fields: Sequence[Field]) -> None:
        document = self._document
        values = {field.place: paths.get(document.analysis, field.place) for field in fields}
        self.show_values(fields, values, document.project.current)

    def _edit(self, values: Values) -> None:
        [(place, value)] = values.items()
        field = next(field for field in self._fields if field.place == place)
        name = (field.label or field.placeholder).title()
        self._document.edit(f"Change {name}", with_entry(self._document.kind, place, value))
