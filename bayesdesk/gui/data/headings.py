"""The columns of the data table."""

from dataclasses import dataclass

from PySide6.QtCore import Qt

from bayesdesk.blocks.fields import Column
from bayesdesk.gui.results.table import LEFT, RIGHT

ABOUT_ROW = ("label",), ("date",)


@dataclass(frozen=True)
class ColumnHeading:
    """A column of the table: one of the kind's, or its running total."""

    column: Column
    so_far: bool = False

    @property
    def group(self) -> str:
        if self.so_far:
            return f"So far: {self.column.group}" if self.column.group else "So far"
        return self.column.group or ("New in this row" if self.column.adds_up else "")

    @property
    def extra(self) -> str:
        """The name to ask for it by, if the table hides it until it is used."""
        return "So far" if self.so_far else self.column.label if self.column.seldom else ""

    @property
    def is_category(self) -> bool:
        return not self.column.is_numeric and self.column.place not in ABOUT_ROW

    @property
    def alignment(self) -> Qt.AlignmentFlag:
        """A category is centred, or it would run into the number on its left."""
        if self.is_category:
            return Qt.AlignmentFlag.AlignCenter
        return RIGHT if self.column.is_numeric else LEFT
