"""The Add dialog, worked as she would."""

import pytest
from driver import CTRL, Key, choose_file, example
from msgspec.structs import replace
from pypdf import PdfReader
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bayesdesk import kinds
from bayesdesk.gui.priors.adding.dialog import SOURCES


def trial(user):
    analysis = kinds.kind_of(example("ecmo")).with_default_prior()
    user.add(replace(analysis, thresholds={"risk_difference": (-0.02, -0.05)}))


def test_the_panel_takes_one_click_and_one_number_and_is_never_added_twice(user):
    def design(dialog):
        QTest.keyClicks(dialog.focusWidget(), "33%")
        QTest.keyClick(dialog.focusWidget(), Key.Key_Return)

    def again(dialog):
        assert dialog.message.text().startswith("You have all of these already.")
        assert not dialog.add.isEnabled()
        dialog.reject()

    trial(user)
    before, listed = user.analysis, user.desk.prior.list
    user.expect(design)
    user.click(listed.viewport(), listed.visualItemRect(listed.item(1)).center())
    user.settle()
    figure = user.document.screen.page.figure
    assert [name for _, name in figure.y_axis.ticks][1:4] == [
        f"{strength} sceptic" for strength in ("Weak", "Moderate", "Strong")
    ]
    assert "At least 5 fewer per 100" in [heading.title for heading in figure.headings]
    assert user.analysis.margins["risk_ratio"].designed_for == pytest.approx(0.67)
    assert user.analysis.primary == 0
    user.add_priors("standard panel", again)
    user.menu("Edit", "Undo")
    assert user.analysis == before


def test_experts_are_pasted_followed_and_shown_moving(user, tmp_path):
    def paste(dialog):
        QApplication.clipboard().setText("Who\tLow\tMid\tHigh\n<b>A\t.3\t.5\t.9\nB\t.7\t2\t1.4\n")
        QTest.keyClick(dialog.focusWidget(), Key.Key_V, CTRL)
        wrong = dialog.source.cells[1][2]
        assert wrong.property("invalid") and "within the range" in dialog.problem.text()
        wrong.selectAll()
        QTest.keyClicks(wrong, "1")
        user.expect(choose_file(tmp_path / "form.pdf"))
        dialog.source.form.click()

    trial(user)
    user.add_priors("experts", paste)
    assert len(PdfReader(tmp_path / "form.pdf").pages) == 1
    assert user.document.screen.page.text.startswith("The data moved <b>A most, from 0.50 to 0.70")
    user.document.look(prior=2, page="update")
    user.state("range", low="0.9")
    member, consensus = (prior.beliefs["risk_ratio"] for prior in user.analysis.priors[2:])
    assert consensus.components[1].quantiles == member.quantiles
    user.document.save(tmp_path / "p.bayesdesk")
    assert kinds.load(tmp_path / "p.bayesdesk").project == user.document.project


def test_the_evidence_is_cited_and_its_shapes_can_be_edited(user):
    user.add(example("magnesium"))
    user.add_priors("evidence", lambda dialog: user.pick(dialog.source.specialty, "Heart"))
    prior = user.analysis.priors[-1]
    assert (prior.name, prior.source[:6]) == ("Cochrane: Heart", "Bartoš")
    user.state("parameters", median="0.8")
    assert (user.document.part.belief.df, user.document.part.belief.sigma) == (2, 0.2)
    user.state("range", low="0.5")
    assert user.document.part.belief.family == "log_student_t"
    assert user.analysis.priors[-1].reason.startswith("Changed by hand")


@pytest.mark.parametrize("kind", kinds.NAMES)
def test_every_source_shows_a_picture_or_says_what_it_needs(user, kind):
    def browse(dialog):
        for row in range(len(SOURCES)):
            dialog.sources.setCurrentRow(row)
            assert dialog.proposal.words if dialog.proposal else dialog.problem.text()

    user.ask(kind)
    user.add_priors("copy", browse)
    assert user.analysis.priors[1].beliefs == user.analysis.priors[0].beliefs
