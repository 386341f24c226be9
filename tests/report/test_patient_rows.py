"""Which examples' rows a report withholds unless she asks for them."""

import pytest
from driver import example

from bayesdesk.kinds import kind_of
from bayesdesk.report.sections.data import may_show_patients


@pytest.mark.parametrize(
    ("name", "withheld"),
    [("survival-in-a-trial", True), ("which-dose", True), ("twelve-wards", False)],
)
def test_rows_of_one_patient_or_a_few_are_withheld(name, withheld):
    assert may_show_patients(kind_of(example(name))) == withheld
