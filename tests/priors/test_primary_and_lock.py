"""One prior leads, whichever she looks at; and nothing locked changes without a reason."""

import json

import pytest
from driver import because, example
from helpers import beta, mixture, project_text
from msgspec.structs import replace
from PySide6.QtWidgets import QMessageBox
from reading import text_of

from bayesdesk import kinds
from bayesdesk.cli import main
from bayesdesk.editing import with_entry
from bayesdesk.priors.editing import with_belief, with_prior_added
from bayesdesk.priors.locking import record_in_words
from bayesdesk.project.values import Belief

OK = QMessageBox.StandardButton.Ok


def three_priors(tmp_path, extras, shown=1):
    priors = [
        {"name": name, "beliefs": {"proportion": beta(a, 10)}} | extra
        for name, a, extra in zip("ABC", (2, 10, 40), extras, strict=True)
    ]
    analysis = {"kind": "proportion", "priors": priors, "data": [{"events": 5, "n": 10}]}
    path = tmp_path / "three.bayesdesk"
    path.write_text(project_text(analysis | {"view": {"prior": shown}}))
    return path


def lock_on(date):
    return {"lock": {"date": date, "rows": 0}}


@pytest.mark.parametrize(
    "extras, primary",
    [
        (({}, {}, {}), "B"),
        ((lock_on("2026-05-01"), {}, lock_on("2026-01-01")), "C"),
        (({"primary": True}, {}, lock_on("2026-01-01")), "A"),
    ],
)
def test_the_marked_or_first_locked_or_shown_prior_leads(
    application, tmp_path, capsys, extras, primary
):
    path = three_priors(tmp_path, extras)
    assert main(["run", str(path)]) == 0
    assert capsys.readouterr().out.split("Prior: ")[1].startswith(f"{primary} (primary)")
    assert main(["run", str(path), "--json"]) == 0
    results = json.loads(capsys.readouterr().out)["analyses"][0]["results"]
    assert [each["name"] for each in results if each["primary"]] == [primary]
    assert main(["report", str(path), "-o", str(tmp_path / "r.html")]) == 0
    assert f"The primary prior (“{primary}”)" in text_of(tmp_path / "r.html")


def test_two_primary_priors_are_refused(tmp_path, capsys):
    path = three_priors(tmp_path, ({"primary": True}, {}, {"primary": True}))
    assert main(["run", str(path)]) == 2
    assert "Only one prior can be primary" in capsys.readouterr().err


def test_looking_adding_and_copying_leave_the_primary_prior_alone(user, tmp_path):
    document, path = user.document, three_priors(tmp_path, ({}, {}, {}))
    user.window.files.open(path)
    document.look(prior=2)
    document.edit("Add", with_prior_added(user.analysis, user.analysis.priors[1]), prior=3)
    document.save(path)
    saved = kinds.load(path).project.analyses[0]
    assert [each.primary for each in saved.priors] == [False, True, False, False]
    document.edit_at("Delete", ("priors", 0), None, prior=0)
    assert user.analysis.primary_prior.name == "B"


@pytest.mark.parametrize("name, title", [("phase-two", "Monitor"), ("go-on", "Decide")])
def test_a_plan_or_decision_stays_under_the_primary_prior(user, name, title):
    analysis = example(name)
    gloomy = replace(analysis.priors[0], beliefs={"proportion": Belief(family="beta", a=2, b=60)})
    user.add(with_prior_added(analysis, gloomy))
    user.open_page(title)
    said = user.document.screen.page.text
    user.document.look(prior=len(analysis.priors))
    user.settle()
    assert user.document.screen.page.text.startswith("Under the primary prior")
    assert user.document.screen.page.text.endswith(said)


@pytest.fixture
def locked(user):
    user.add(example("ecmo"))
    user.expect(OK)
    user.menu("Analysis", "Lock the Whole Analysis")
    assert user.analysis.lock and all(each.lock for each in user.analysis.priors)
    return user.analysis


def set_threshold(user):
    place = "thresholds", "risk_difference", 0
    user.document.edit("Threshold", with_entry(user.document.kind, place, -0.07))


def test_without_a_reason_nothing_locked_changes(user, locked):
    steps = user.document.undo_stack.count()
    user.expect(because(None), because(None))
    set_threshold(user)
    user.drag(1.5, 1.3)
    assert user.analysis == locked
    assert user.document.undo_stack.count() == steps and not user.document.undo_stack.canRedo()


def test_data_and_names_need_no_reason(user, locked):
    user.document.edit_at("Name", ("treatment_name",), "Early ECMO")
    user.document.edit_at("Rows", ("data",), locked.data * 2)
    assert user.analysis.lock == locked.lock and len(user.analysis.data) == 2


def test_each_amendment_has_its_reason_and_says_what_was_there(user, locked, tmp_path):
    document = user.document
    user.expect(because("The board asked"), because("A new trial"), because("Second thoughts"))
    set_threshold(user)
    user.drag(1.5, 1.3)
    document.look(prior=0)
    user.menu("Analysis", "Make Primary")
    [amendment] = user.analysis.priors[1].lock.amendments
    assert (amendment.reason, amendment.was) == ("A new trial", locked.priors[1].beliefs)
    document.save(tmp_path / "ecmo.bayesdesk")
    assert main(["report", str(tmp_path / "ecmo.bayesdesk"), "-o", str(tmp_path / "r.html")]) == 0
    for text in (text_of(tmp_path / "r.html"), " ".join(record_in_words(document.kind))):
        assert all(each in text for each in ("The board asked", "A new trial", "Second thoughts"))
        assert "The choice of primary prior: “Sceptic”" in text
        assert "The thresholds on the risk difference: " in text
    for _ in range(3):
        document.undo_stack.undo()
    assert user.analysis == locked


def test_an_amended_mixture_is_given_in_figures(user, tmp_path):
    belief = mixture(beta(2, 8, weight=0.8), beta(1, 1, weight=0.2))
    path = three_priors(tmp_path, ({}, {"beliefs": {"proportion": belief}}, {}))
    user.window.files.open(path)
    user.expect(OK, because("Simpler"))
    user.menu("Analysis", "Lock the Whole Analysis")
    place, document = ("priors", 1, "beliefs", "proportion"), user.document
    document.edit("Change", with_belief(document.kind, place, Belief(family="beta", a=3, b=3)))
    assert "80% Beta, 2.8% to 48.2%; 20% Beta" in " ".join(record_in_words(document.kind))
