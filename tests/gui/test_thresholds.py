"""A threshold on a comparison is typed and said in one way, wherever it is asked for."""

import pytest
from driver import Key, example
from PySide6.QtTest import QTest

from bayesdesk.editing import question_in_words
from bayesdesk.errors import InputError
from bayesdesk.kinds import kind_of

FIRST = "thresholds", "risk_difference", 0


@pytest.fixture(scope="module")
def quantities():
    return kind_of(example("ecmo")).quantities


@pytest.mark.parametrize(
    ("name", "typed", "stored", "said"),
    [
        ("risk_difference", "5", -0.05, "at least 5 fewer per 100"),
        ("risk_difference", "-5", -0.05, "at least 5 fewer per 100"),
        ("risk_difference", "+5", 0.05, "at least 5 more per 100"),
        ("risk_difference", "at least 2,5 more per 100", 0.025, "at least 2.5 more per 100"),
        ("risk_ratio", "0.8", 0.8, "at least 20% lower"),
        ("risk_ratio", "20%", 0.8, "at least 20% lower"),
        ("risk_ratio", "25% higher", 1.25, "at least 25% higher"),
        ("risk_ratio", "3", 3, "at least 3 times as high"),
    ],
)
def test_what_is_typed_is_stored_with_its_sign_and_said_in_words(
    quantities, name, typed, stored, said
):
    field = quantities[name].field((), "", "")
    assert field.read(typed) == pytest.approx(stored)
    assert field.read(field.write(stored)) == stored
    assert said.removeprefix("at least ") in field.in_words(stored)
    assert quantities[name].threshold_in_words(stored, brief=True) == said


def test_a_list_of_cuts_has_its_directions(quantities):
    field = quantities["risk_difference"].field((), "", "", form="numbers")
    assert field.read("10 5 fewer, 0 2 more") == (-0.1, -0.05, 0, 0.02)
    assert field.write((-0.05, 0, 0.02)) == "5 fewer; 0; 2 more"
    with pytest.raises(InputError, match="not both"):
        field.read("-5 fewer")


def test_five_means_five_fewer_until_she_turns_it(user):
    user.add(example("ecmo"))
    form = user.desk.question.form
    user.type(form, FIRST, "5")
    assert user.analysis.thresholds["risk_difference"] == (-0.05,)
    assert question_in_words(user.document.kind) == [
        "Does ECMO reduce death, against usual care?",
        "A benefit matters from 5 fewer per 100 patients.",
    ]
    entry = form.entries[FIRST]
    assert (entry.text(), entry.direction.text()) == ("5", "fewer per 100 ▾")
    QTest.keyClick(entry, Key.Key_Up)
    assert user.analysis.thresholds["risk_difference"] == (0.05,)
    assert (entry.text(), entry.direction.text()) == ("5", "more per 100 ▾")
    user.document.undo_stack.undo()
    assert entry.direction.text() == "fewer per 100 ▾"
