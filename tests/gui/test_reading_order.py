"""The order in which Tab visits a panel's widgets."""

from PySide6.QtWidgets import QLabel, QLineEdit, QWidget, QWidgetItem
from shiboken6 import getAllValidWrappers

from bayesdesk.gui.widgets import basic


def test_it_follows_the_layout_and_leaves_no_wrapper_to_outlive_its_item(application):
    def wrapped_items():
        return {id(each) for each in getAllValidWrappers() if type(each) is QWidgetItem}

    panel, inner = QWidget(), QWidget()
    fields = [QLineEdit() for _ in range(4)]
    inner.setLayout(basic.row(fields[3]))
    panel.setLayout(basic.column(basic.row(fields[1], None, fields[2]), QLabel(), inner))
    panel.layout().insertWidget(0, fields[0])
    before = wrapped_items()
    assert list(basic.in_reading_order(panel)) == fields
    assert wrapped_items() <= before
