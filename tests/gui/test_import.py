"""Import, drop, paste and export, through the window."""

import csv

import pytest
from driver import CTRL, LEFT, Key, choose_file, wait_until
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QLabel, QMessageBox

from bayesdesk.gui.widgets import theme

OK = QDialogButtonBox.StandardButton.Ok
AUDIT = "Name,date,arm,outcome\n" + "".join(
    f"Quixote {i},0{i % 3 + 1}/04/2026,{'<b>A&B' if i % 2 else 'Other'},{outcome}\n"
    for i, outcome in enumerate(
        ["died", "alive", "alive", "died", "pending", "alive", "moved", "alive"]
    )
)


def agree(dialog):
    assert dialog.buttons.button(OK).isEnabled(), dialog.summary.text()
    dialog.buttons.button(OK).click()


def bring_in(user, path, content, handle=agree):
    path.write_text(content, encoding="utf-8")
    user.expect(choose_file(path), handle)
    user.menu("File", "Import Data")


def answer_audit(user):
    def handle(dialog):
        def say(key, text):
            assert not dialog.buttons.button(OK).isEnabled()
            user.pick(dialog.options.choices[key], text)

        say("outcome=died", "Event")
        say("outcome=moved", "Missing")
        say("arm=<b>A&B", "Treatment")
        assert "day or the month first" in dialog.summary.text()
        say("dates", "Day first")
        assert dialog.summary.text().startswith("<b>A&B, 1 of 4 had the event")
        labels = dialog.findChildren(QLabel)
        assert all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)
        assert not user.analysis.data
        agree(dialog)

    return handle


def test_each_doubt_is_asked_and_the_import_is_one_step_of_undo(user, tmp_path):
    user.ask("two_proportions")
    before = user.analysis
    bring_in(user, tmp_path / "audit.csv", AUDIT, answer_audit(user))
    assert [row.date for row in user.analysis.data] == ["2026-04-01", "2026-04-02", "2026-04-03"]
    assert "1 of 2 had the event (50%), and 2 more with no known outcome" in user.detail
    assert "Quixote" not in repr(user.document.project)
    user.menu("Edit", "Undo")
    assert user.analysis == before


def test_the_rows_in_question_are_tinted_until_she_answers(user, tmp_path):
    def handle(dialog):
        def tinted():
            cells = (dialog.preview.model().index(row, 0) for row in range(5))
            tint = QColor(theme.colours.caution_tint)
            return [c.row() + 1 for c in cells if c.data(Qt.ItemDataRole.BackgroundRole) == tint]

        assert tinted() == [3, 4]
        user.pick(dialog.options.choices["repeats"], "The last")
        assert tinted() == []
        agree(dialog)

    user.ask("mean")
    bring_in(user, tmp_path / "visits.csv", "id,outcome\n1,5\n2,6\n2,9\n3,7\n", handle)
    assert [row.values for row in user.analysis.data] == [(5,), (9,), (7,)]


def test_a_newer_export_replaces_the_older_and_is_read_in_the_same_way(user, tmp_path):
    user.ask("two_proportions")
    bring_in(user, tmp_path / "audit.csv", AUDIT, answer_audit(user))
    user.menu("Data", "Add one")
    typed = user.analysis.data[-1]
    bring_in(user, tmp_path / "audit.csv", AUDIT.replace("pending", "died"))
    assert user.analysis.data[3:] == (typed,)
    assert [sum(getattr(r.control, k) for r in user.analysis.data) for k in ("events", "n")] == [
        2,
        3,
    ]

    def ask_which(dialog):
        assert "newer export" in dialog.summary.text() and not dialog.analysis
        user.pick(dialog.options.choices["target"], "Add to")
        assert "counted twice" in dialog.cautions.text()
        user.pick(dialog.options.choices["target"], "from audit.csv")
        agree(dialog)

    bring_in(user, tmp_path / "audit (May).csv", AUDIT, ask_which)
    assert len(user.analysis.data) == 4
    assert [source.name for source in user.analysis.sources] == ["audit (May).csv"]


def test_an_unticked_row_stays_unticked_in_a_newer_export(user, tmp_path):
    user.ask()
    bring_in(user, tmp_path / "a.csv", "label,events,n\nA,5,9\nB,1,4\n")
    user.document.edit_at("Leave Out", ("data", 0, "included"), False)
    bring_in(user, tmp_path / "a.csv", "label,events,n\nA,6,9\nB,1,4\nC,1,2\n")
    assert [row.included for row in user.analysis.data] == [False, True, True]


def test_one_pick_swaps_the_arms(user, tmp_path):
    def swap(dialog):
        user.pick(dialog.options.choices["arm=Placebo"], "Treatment")
        agree(dialog)

    user.ask("two_proportions")
    bring_in(user, tmp_path / "a.csv", "arm,outcome\nDrug,1\nPlacebo,0\n", swap)
    assert (user.analysis.treatment_name, user.analysis.control_name) == ("Placebo", "Drug")


def test_a_bad_row_can_be_unticked_and_cancel_changes_nothing(user, tmp_path):
    def untick(dialog):
        assert "Row 3" in dialog.summary.text() and not dialog.buttons.button(OK).isEnabled()
        dialog.preview.setCurrentIndex(dialog.preview.model().index(2, 0))
        QTest.keyClick(dialog.preview, Key.Key_Space)
        wait_until(lambda: dialog.analysis)
        assert "row 3, as you asked" in dialog.account.text()
        dialog.reject()

    user.ask()
    project = user.document.project
    bring_in(user, tmp_path / "a.csv", "events,n\n4,10\n17,12\n", untick)
    assert user.document.project is project


def test_a_file_dropped_on_the_start_page_becomes_an_analysis(user, tmp_path):
    (tmp_path / "Trials.csv").write_text("study,estimate,lower,upper\nA,0.75,0.55,1.02\n")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(tmp_path / "Trials.csv"))])
    how = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier

    def choose_measure(dialog):
        user.pick(dialog.options.choices["measure"], "hazard ratio")
        agree(dialog)

    user.expect(choose_measure)
    QApplication.sendEvent(user.window, QDragEnterEvent(QPointF(9, 9).toPoint(), *how))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(9, 9), *how))
    wait_until(lambda: not user.document.is_empty)
    assert (user.analysis.title, user.analysis.measure) == ("Trials", "hazard_ratio")


@pytest.mark.parametrize(
    "text", ["A\t7\t12\nB\t4\t10\n", "n,events\n12,7\n10,4", "7/12\n4/10", "7\t12\n\n4\t10\n"]
)
def test_a_paste_that_leaves_no_doubt_goes_straight_in(user, text):
    user.ask()
    user.expect(lambda dialog: dialog.reject())
    user.paste(text)
    assert [(row.events, row.n) for row in user.analysis.data] == [(7, 12), (4, 10)]


def test_a_wide_paste_needs_only_its_two_columns_chosen(user):
    def choose(dialog):
        user.pick(dialog.preview.roles[4], "Events")
        user.pick(dialog.preview.roles[5], "Out of")
        agree(dialog)

    user.ask()
    user.expect(choose)
    user.paste('"trial","year","ai","n1i","ci","n2i"\n"A",1961,1,14,5,13\n"B",1964,4,20,2,23\n')
    found = [(row.label, row.date, row.events, row.n) for row in user.analysis.data]
    assert found == [("A", "1961", 5, 13), ("B", "1964", 2, 23)]


def test_a_pasted_column_of_outcomes_is_patients(user):
    user.ask()
    user.expect(agree)
    user.paste("yes\nno\nno\npending\nyes\nno\n")
    assert "2 of 5" in user.detail and "1 more" in user.detail


def test_what_is_not_a_spreadsheet_is_explained(user, tmp_path):
    user.ask()
    bring_in(user, tmp_path / "a.csv", "%PDF-1.4", QMessageBox.StandardButton.Ok)
    assert "This is a PDF" in user.dialogs[0]


def test_the_example_spreadsheet_shows_what_its_missing_outcomes_could_do(user):
    user.expect(agree)
    user.menu("Help", "Import an Example")
    assert "9 of 53" in user.detail
    user.open_page("Missing")
    assert user.document.screen.page.figure.heat.opacities.shape == (6, 4)


def test_data_and_results_are_exported(user, tmp_path):
    user.ask()
    user.paste("=cmd\t7\t12\n")
    for what in ("Data", "Results"):
        user.expect(choose_file(tmp_path / f"{what}.csv"))
        user.menu("File", f"Export {what}")
    data, results = (
        list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        for name in ("Data.csv", "Results.csv")
    )
    assert (data[0]["label"], data[0]["events"]) == ("'=cmd", "7")
    assert float(results[0]["mean"]) == pytest.approx(100 * 8 / 14)
    user.expect(choose_file(tmp_path / "book"))
    user.menu("File", "Export Data")
    assert (tmp_path / "book.xlsx").read_bytes().startswith(b"PK")


def test_paste_on_the_start_page_starts_an_analysis(user):
    QApplication.clipboard().setText("tp\tfn\tfp\ttn\n9\t1\t5\t85\n")
    user.expect(agree)
    user.press(Key.Key_V, CTRL)
    assert user.analysis.data[0].tn == 85


def test_an_empty_meta_analysis_takes_the_measure_that_the_columns_fit(user, tmp_path):
    def handle(dialog):
        assert "from odds ratio to proportion" in dialog.cautions.text()
        assert "priors and thresholds will start afresh" in dialog.cautions.text()
        user.pick(dialog.options.choices["measure"], "risk ratio")
        assert "priors" not in dialog.cautions.text()
        assert not dialog.analysis and "entry" in dialog.options.choices
        user.pick(dialog.options.choices["measure"], "proportion")
        agree(dialog)

    user.ask("meta_analysis")
    before = user.analysis
    bring_in(user, tmp_path / "arms.csv", "study,n,r\nAsh,50,12\nBirch,40,7\n", handle)
    assert user.analysis.measure == "proportion"
    assert [(row.events, row.n) for row in user.analysis.data] == [(12, 50), (7, 40)]
    user.menu("Edit", "Undo")
    assert user.analysis == before


def test_imported_labels_are_shown_whole_where_there_is_room(user, tmp_path):
    user.ask("two_proportions")
    rows = "".join(f"{'Drug' if i % 2 else 'Placebo'},{int(i % 5 == 0)}\n" for i in range(600))
    user.window.resize(1600, 744)
    bring_in(user, tmp_path / "trial.csv", "arm,outcome\n" + rows)
    user.settle()
    table = user.open_table()
    assert table.columnWidth(0) >= table.sizeHintForColumn(0)
    assert not table.horizontalScrollBar().maximum()


COHORT = "Name,status,rx,race,Age (years),a,b,c,d,Notes\n" + "".join(
    f"Quixote {i},{['died', 'alive', 'alive'][i % 3]},{['drug', 'placebo'][i % 2]},{i % 4 + 1},"
    f"{30 + i * 7 % 41},{i}.5,{i % 7}.25,{i % 5}.75,{i % 11}.5,seen\n"
    for i in range(40)
)


def ticked(dialog):
    QApplication.processEvents()
    view = dialog.predictors.list
    items = [view.item(line, 0) for line in range(view.rowCount())]
    return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]


def test_an_outcome_and_predictors_are_chosen_from_the_columns(user, tmp_path):
    def choose(dialog):
        view, choices = dialog.predictors.list, dialog.options

        def click(line, x, modifier=Qt.KeyboardModifier.NoModifier):
            at = view.visualItemRect(view.item(line, 0)).center()
            QTest.mouseClick(view.viewport(), LEFT, modifier, QPoint(x, at.y()))
            QApplication.processEvents()

        assert ticked(dialog) == ["rx"] and "Choose the outcome" in dialog.summary.text()
        user.pick(choices.choices["y"], "status")
        user.pick(choices.choices["y=died"], "Event")
        user.click(dialog.predictors.all)
        assert ticked(dialog) == ["rx", "race", "Age (years)", "a", "b", "c", "d"]
        assert "codes" in dialog.summary.text() and not dialog.buttons.button(OK).isEnabled()
        user.pick(choices.choices["x.race.is"], "Categories")
        click(5, 60)
        click(8, 60, Qt.KeyboardModifier.ShiftModifier)
        click(6, 9)  # on its box
        assert ticked(dialog) == ["rx", "race", "Age (years)"]
        for expected in (["b"], []):
            click(6, 60)  # on its name
            assert ticked(dialog)[3:] == expected
        view.setCurrentCell(7, 0)
        for _ in range(2):
            QTest.keyClick(view, Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
        QTest.keyClick(view, Key.Key_Space)
        assert ticked(dialog) == ["rx", "race", "Age (years)", "c", "d"]
        agree(dialog)

    user.ask("regression")
    bring_in(user, tmp_path / "cohort.csv", COHORT, choose)
    found = user.analysis
    assert (found.outcome, found.outcome_name, found.treatment) == ("binary", "died", "rx")
    assert found.data[1].x == {"rx": "placebo", "race": 2, "Age": 37, "c": 1.75, "d": 1.5}
    assert found.by_name["rx"].reference == "placebo" and found.by_name["Age"].unit == "years"
    assert "Quixote" not in repr(user.document.project) and "7 of 20" in user.detail

    bring_in(user, tmp_path / "cohort.csv", COHORT + "Sancho,died,drug,1,,1,1,1,1,\n")
    assert len(user.analysis.data) == 41 and user.analysis.predictors == found.predictors
    cell = user.desk.data.model.index(40, user.column("x.Age"))
    assert "not counted" in cell.data(Qt.ItemDataRole.ToolTipRole)
    user.expect(agree)
    user.desk.data.paste_text("0\tPlacebo\t3\t55\t1\t2\n")
    assert user.analysis.data[41].x == {"rx": "placebo", "race": 3, "Age": 55, "c": 1, "d": 2}


def test_what_rows_and_numbers_are_is_asked_and_said_back(user, tmp_path):
    def handle(dialog):
        assert "4 rows are 2 patients" in dialog.summary.text() and not dialog.analysis
        user.pick(dialog.options.choices["repeats"], "The change")
        row, numbers, identifiers = dialog.meaning.text().splitlines()
        assert row.startswith("Each row is a visit") and numbers.endswith("a measurement, in kg.")
        assert identifiers == "Not stored, since it could identify someone: “Hosp No”."
        agree(dialog)

    user.ask("mean")
    sheet = "Hosp No,visit,value (kg)\n708019,1,70\n708019,2,68\n703311,1,81\n703311,2,82.5\n"
    bring_in(user, tmp_path / "clinic.csv", sheet, handle)
    assert [row.values for row in user.analysis.data] == [(-2,), (1.5,)]
    assert user.analysis.unit == "kg" and "708019" not in repr(user.document.project)


def test_a_measure_that_no_header_gives_is_chosen_in_the_dialog(user, tmp_path):
    def handle(dialog):
        assert dialog.options.asked() is dialog.options.choices["outcome.only"]
        user.pick(dialog.options.choices["outcome.only"], "Death")
        assert dialog.options.asked() is dialog.options.choices["measure"]
        user.pick(dialog.options.choices["measure"], "odds ratio")
        assert "“yi” is the log of an odds ratio" in dialog.meaning.text()
        agree(dialog)

    rows = [f"{study},{what},0,0.25\n" for what in ("Death", "Stroke") for study in "ABC"]
    bring_in(user, tmp_path / "review.csv", "study,outcome,yi,vi\n" + "".join(rows), handle)
    assert [(row.estimate, row.se) for row in user.analysis.data] == [(1, 0.5)] * 3


def test_a_paste_that_changes_the_measure_is_shown_first(user):
    def handle(dialog):
        shown.append(dialog.cautions.text())
        agree(dialog)

    shown = []
    user.ask("effect")
    user.expect(handle)
    user.paste("HR\tSE\n0.75\t0.1\n")
    assert user.analysis.measure == "hazard_ratio" and "odds ratio to hazard ratio" in shown[0]


def test_when_no_question_fits_she_is_told_and_may_choose_one(user, tmp_path):
    def handle(dialog):
        assert dialog.summary.text().startswith("No question fits") and not dialog.analysis
        assert dialog.options.asked() is dialog.options.choices["kind"]
        user.pick(dialog.options.choices["kind"], "What is the average")
        user.pick(dialog.options.choices["rows"], "A patient")
        user.pick(dialog.preview.roles[2], "Measurement")
        agree(dialog)

    sheet = "Patient,MAP supine,MAP standing\n1,62,70\n2,59,67\n3,71,69\n"
    bring_in(user, tmp_path / "fluids.csv", sheet, handle)
    assert [row.values for row in user.analysis.data] == [(70,), (67,), (69,)]


def test_with_the_last_row_as_the_header_there_are_no_roles_to_change(user, tmp_path):
    def handle(dialog):
        user.pick(dialog.options.choices["header"], "Row 3")
        assert "no rows" in dialog.summary.text() and not dialog.preview.roles[0].isEnabled()
        user.pick(dialog.options.choices["header"], "Row 1")
        agree(dialog)

    user.ask()
    bring_in(user, tmp_path / "a.csv", "events,n\n4,10\n7,12\n", handle)
    assert len(user.analysis.data) == 2


@pytest.mark.parametrize("kind", ["regression", "proportion"])
def test_identifiers_do_not_reach_the_recovery_file(user, tmp_path, kind):
    rows = [
        f"{708019 + 977 * i},{name} Quill,{1931 + 9 * (i * 3 % 5)}-05-27,{40 + i * i},{i % 2}\n"
        for i, name in enumerate(["Amy", "Ben", "Cara", "Dan", "Eva", "Finn"])
    ]
    user.ask(kind)
    bring_in(user, tmp_path / "a.csv", "Ref,Seen,date,age,outcome\n" + "".join(rows))
    user.window.journal.flush()
    written = user.window.journal.slot.path.read_text(encoding="utf-8")
    assert "a.csv" in written and len(user.analysis.data) == 6
    assert not any(text in written for text in ("708019", "Quill", "1931-"))
