"""Exporting and copying, through the real menus and dialogs."""

import threading

import docx
import pptx
import pypdf
from driver import choose_file, example, wait_until
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtGui import QContextMenuEvent, QImage, QTextDocument, QTextTable
from PySide6.QtWidgets import (
    QApplication,
    QDialogButtonBox,
    QMessageBox,
    QProgressDialog,
    QPushButton,
)
from reading import text_of

from bayesdesk import kinds
from bayesdesk.gui.results.table import copy_cells
from bayesdesk.report.formats import html

OK = QDialogButtonBox.StandardButton.Ok


def accept(dialog):
    dialog.buttons.button(OK).click()


def as_web_page(user):
    def choose(dialog):
        user.pick(dialog.format, "Web page")
        accept(dialog)

    return choose


def test_a_report_says_what_the_window_says_including_what_was_half_typed(user, tmp_path):
    user.add(example("uptake"))
    user.type(user.desk.question.form, "level", "90", enter=False)
    user.expect(accept, choose_file(tmp_path / "Draft 1.2"))
    user.menu("File", "Export Report")
    text = text_of(tmp_path / "Draft 1.2.pdf")
    assert "90% probability" in user.sentence
    assert user.sentence in text and user.document.screen.answer.classical in text
    assert "Reporting checklist" not in text  # the summary is offered first


def test_her_choices_are_followed_and_remembered_except_for_listing_patients(user, tmp_path):
    user.add(example("uptake"))
    user.add(example("sleep"))

    def choose(dialog):
        user.click(dialog.products.buttons["full"])
        user.pick(dialog.format, "Word")
        user.pick(dialog.paper, "Letter")
        user.pick(dialog.scope, "All 2")
        for key, box in dialog.sections.items():
            if key not in ("answer", "data"):
                box.click()
        dialog.patient_rows.click()
        accept(dialog)

    user.expect(choose, choose_file(tmp_path / "both"))
    user.menu("File", "Export Report")
    document = docx.Document(tmp_path / "both.docx")
    headings = [p.text for p in document.paragraphs if p.style.name == "Heading 2"]
    assert headings == ["Answer", "Data"] * 2 and document.sections[0].page_width.pt == 612
    assert "Row Values 1 1.2" in text_of(tmp_path / "both.docx")
    seen = []

    def look(dialog):
        user.click(dialog.products.buttons["full"])
        seen.extend([dialog.format.value, dialog.choices])
        dialog.reject()

    user.expect(look)
    user.menu("File", "Export Report")
    assert seen[0] == ".docx" and seen[1].sections == {"answer", "data"}
    assert not seen[1].patient_rows


def test_the_dialog_shows_what_a_reviewer_would_miss(user):
    user.add(example("uptake"))
    seen = []

    def look(dialog):
        user.click(dialog.products.buttons["full"])
        for key in (None, "methods"):
            if key:
                dialog.sections[key].click()
            seen.append([name.text() for name, detail in dialog.items if detail.isVisible()])
        QApplication.processEvents()
        seen.append([b for b in dialog.sections.values() if b.height() < b.sizeHint().height()])
        dialog.reject()

    user.expect(look)
    user.menu("File", "Export Report")
    assert seen[0] == ["✗  Prior varied"]
    assert seen[1][1:] == ["✗  Statistical model", "✗  Analytical technique"]
    assert not seen[2]  # no check box is squeezed to make room


def test_the_window_lives_during_an_export_and_cancel_keeps_the_old_file(
    user, tmp_path, monkeypatch
):
    user.add(example("uptake"))
    path, pressed, write = tmp_path / "old.html", threading.Event(), html.write
    path.write_text("earlier")
    # The writer waits until the window, on its own thread, has shown and pressed Cancel.
    monkeypatch.setattr(html, "write", lambda *arguments: pressed.wait(20) and write(*arguments))

    def cancel():
        if isinstance(dialog := QApplication.activeModalWidget(), QProgressDialog):
            dialog.findChild(QPushButton).click()
            pressed.set()

    def replace_it(dialog):
        user.expect(QMessageBox.StandardButton.Yes)
        choose_file(path)(dialog)

    timer = QTimer(user.window, interval=10)
    timer.timeout.connect(cancel)
    timer.start()
    user.expect(as_web_page(user), replace_it)
    user.menu("File", "Export Report")
    timer.stop()
    assert pressed.is_set()
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [
        ("old.html", "earlier")
    ]


def test_an_analysis_without_an_answer_is_explained_and_writes_nothing(user, tmp_path):
    user.ask("mean")
    user.expect(accept, choose_file(tmp_path / "empty"), QMessageBox.StandardButton.Ok)
    user.menu("File", "Export Report")
    assert "“One mean” has no answer under the prior" in user.dialogs[-1]
    assert not list(tmp_path.iterdir())


def test_she_sees_the_pages_or_slides_before_she_saves(user, tmp_path):
    user.add(example("ecmo"))
    seen = {}

    def look(dialog):
        for key, button in dialog.products.buttons.items():
            user.click(button)
            wait_until(lambda: dialog.preview.is_ready)
            seen[key] = len(dialog.preview.pages)
        accept(dialog)

    user.expect(look, choose_file(tmp_path / "talk"))
    user.menu("File", "Export Report")
    assert seen["summary"] == 2 < seen["full"]
    assert seen["slides"] == len(pptx.Presentation(tmp_path / "talk.pptx").slides)


def test_a_figure_stands_alone_and_the_project_keeps_her_title_and_range(user, tmp_path):
    user.add(example("uptake"))
    seen = []

    def choose(dialog):
        entries = dialog.words.entries
        for key, text in (("title", "Kits <b>"), ("x high", "80"), ("x low", "90")):
            entries[key].insert(text)
        seen.extend([dialog.keep.isEnabled(), dialog.message.text()])
        entries["x low"].selectAll()
        entries["x low"].insert("20")
        accept(dialog)

    user.expect(choose, choose_file(tmp_path / "figure.pdf"))
    user.menu("File", "Save Figure")
    assert not seen[0] and "from a lower value" in seen[1]
    text = text_of(tmp_path / "figure.pdf")
    assert "Kits <b>" in text and "20% 30%" in text and "10%" not in text
    assert "The darker shading is the 95% interval" in text and user.sentence in text
    user.document.save(tmp_path / "kept.bayesdesk")
    (edit,) = kinds.load(tmp_path / "kept.bayesdesk").project.analyses[0].figures.values()
    assert (edit.title, edit.x.low, edit.x.high) == ("Kits <b>", 0.2, 0.8)
    user.menu("Edit", "Undo Change Figure")
    assert not user.analysis.figures


def test_the_r_script_is_exported(user, tmp_path):
    user.add(example("ecmo"))
    user.expect(choose_file(tmp_path / "check"))
    user.menu("File", "Export R Script")
    assert "events_treatment <- 44" in (tmp_path / "check.R").read_text()


def test_a_figure_is_saved_at_the_size_that_she_types(user, tmp_path):
    user.add(example("uptake"))
    seen = []

    def choose(dialog):
        user.pick(dialog.format, "TIFF")
        dialog.entries["width"].setText("wide")
        seen.extend([dialog.buttons.button(OK).isEnabled(), dialog.message.text()])
        for key, text in (("width", "76,2"), ("height", "50.8"), ("dpi", "600")):
            dialog.entries[key].setText(text)
        dialog.grey.click()
        accept(dialog)

    user.expect(choose, choose_file(tmp_path / "figure"))
    user.menu("File", "Save Figure")
    assert not seen[0] and seen[1].startswith("Width (mm):")
    image = QImage(str(tmp_path / "figure.tiff"))
    assert (image.width(), image.height(), image.isGrayscale()) == (1800, 1200, True)


def right_click(user, widget):
    at = QPoint(40, 40)
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, widget.mapToGlobal(at))
    QApplication.sendEvent(widget, event)
    menu = QApplication.activePopupWidget()
    actions = {action.text().replace("&", ""): action for action in menu.actions()}
    menu.hide()
    return actions


def test_the_timeline_is_saved_from_its_own_menu(user, tmp_path):
    user.add(example("batches"))
    user.expect(accept, choose_file(tmp_path / "steps.pdf"))
    right_click(user, user.desk.timeline.plot.viewport())["Save Figure…"].trigger()
    assert "Patients" in pypdf.PdfReader(tmp_path / "steps.pdf").pages[0].extract_text()


def test_an_icon_array_is_copied_as_an_image_and_its_sentence_as_text(user):
    user.add(example("positive-test"))
    user.menu("Edit", "Copy Figure")
    assert QApplication.clipboard().image().width() == 2008  # 170 mm at 300 dpi
    right_click(user, user.desk.pages.icon_arrays)["Copy Text"].trigger()
    assert QApplication.clipboard().text().startswith(f"{user.desk.pages.text.text()} PPV 4.5%")


def pasted_table():
    document = QTextDocument()
    document.setHtml(QApplication.clipboard().mimeData().html())
    (table,) = document.rootFrame().childFrames()
    assert isinstance(table, QTextTable)
    cell = lambda r, c: table.cellAt(r, c).firstCursorPosition().block().text()  # noqa: E731
    return [tuple(cell(r, c) for c in range(table.columns())) for r in range(table.rows())]


def test_the_table_under_the_pointer_pastes_as_a_table(user):
    user.add(example("uptake"))
    user.open_page("Numbers")
    view = user.desk.pages.side_table
    right_click(user, view.viewport())["Copy Table"].trigger()
    assert pasted_table() == [view.table.headings, *view.table.rows]
    assert "Estimate\t56.2%\n" in QApplication.clipboard().text()


def test_a_spreadsheet_gets_numbers_as_numbers_and_never_a_formula(application):
    cells = ["=1+1", "<b>&", "−1,200.5", "49%", "1–2", "007"]
    copy_cells([cells])
    data = QApplication.clipboard().mimeData()
    assert data.text() == "'=1+1\t<b>&\t-1,200.5\t49%\t1–2\t007\n"
    assert pasted_table() == [tuple(cells)]
    assert data.html().count("mso-number-format:'@'") == 4
    assert 'x:num="-1200.5"' in data.html() and 'x:num="0.49"' in data.html()
