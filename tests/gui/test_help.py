"""The manual, F1 and Verify, through the window."""

import re
import threading
from pathlib import Path

import pytest
from driver import LEFT, Key, example, wait_until
from msgspec.structs import replace
from PySide6.QtCore import QPoint, QUrl
from PySide6.QtGui import QTextCursor, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import bayesdesk
from bayesdesk import kinds, manual, verifying
from bayesdesk.bundled import example_files, manual_folder
from bayesdesk.gui.help import menu
from bayesdesk.gui.help.manual_window import ManualWindow
from bayesdesk.gui.widgets import theme

PAGES = manual.read_pages()


def leads_somewhere(page, link):
    path, _, heading = link.partition("#")
    name = page.follow(path)
    if name in PAGES:
        headings = re.findall(r"(?m)^#+ (.*)", PAGES[name].text)
        return not heading or heading in map(manual.anchor, headings)
    target = (manual_folder() / name).resolve()
    return target in example_files() or (target.is_file() and not name.startswith(".."))


def reader_of(owner):
    reader = next(each for each in owner.children() if isinstance(each, ManualWindow))
    wait_until(lambda: QApplication.activeWindow() is reader, 5)
    return reader


def page_after_f1(user):
    user.press(Key.Key_F1)
    reader = reader_of(user.window)
    name = reader.view.page.name
    user.press(Key.Key_Escape)
    assert not reader.isVisible()
    user.window.activateWindow()
    wait_until(lambda: QApplication.activeWindow() is user.window, 5)
    return name


def click_link(view, text):
    found = view.document().find(text, 0, QTextDocument.FindFlag.FindCaseSensitively)
    cursor = QTextCursor(view.document())
    cursor.setPosition(found.selectionStart() + 2)
    view.scroll_to(view.verticalScrollBar().value() + view.cursorRect(cursor).top() - 100)
    QTest.mouseClick(view.viewport(), LEFT, pos=view.cursorRect(cursor).center() + QPoint(1, 0))


def listed(reader):
    return [reader.contents.item(row).text() for row in range(reader.contents.count())]


def test_every_link_in_the_manual_works_without_the_source_tree():
    broken = [
        (page.name, link)
        for page in PAGES.values()
        for link in page.links()
        if QUrl(link).isRelative() and not leads_somewhere(page, link)
    ]
    assert broken == []


def test_every_place_that_f1_leads_to_exists():
    places = [*menu.PAGE_OF_WIDGET.values(), *menu.PAGE_OF_RESULTS.values()]
    places += [kind.manual for kind in kinds.all_kinds()]
    assert [place for place in places if not leads_somewhere(PAGES[manual.HOME], place)] == []
    sources = (Path(bayesdesk.__file__).parent / "gui").rglob("*.py")
    code = "".join(path.read_text(encoding="utf-8") for path in sources)
    assert set(menu.PAGE_OF_WIDGET) <= set(re.findall(r"class (\w+)\(", code))


def test_f1_follows_what_she_is_working_on(user):
    assert page_after_f1(user) == "index.md"
    user.add(example("ecmo"))
    user.open_table().setFocus()
    assert page_after_f1(user) == "data.md"
    user.open_page("Decide")  # the table still has the focus
    assert page_after_f1(user) == "deciding.md"
    user.open_page("Prior and posterior")
    assert page_after_f1(user) == "kinds/two-proportions.md"
    next(iter(user.desk.prior.editor.form.entries.values())).setFocus()
    assert page_after_f1(user) == "priors.md"


def test_the_primer_opens_an_example_beside_her_work(user):
    user.ask("rate")
    user.menu("Help", "A Short Primer")
    reader = reader_of(user.window)
    click_link(reader.view, 'Open "Screening uptake"')
    assert "about 49%" in user.sentence
    assert len(user.document.project.analyses) == 2
    assert not reader.isVisible()
    user.menu("Help", "A Short Primer")
    assert reader.isVisible() and reader.view.verticalScrollBar().value() > 500


@pytest.mark.parametrize(
    ("name", "quotes"),
    [
        ("screening-uptake", ["about 49%", "36%", "63%", "47%", "38% to 74%"]),
        ("ecmo", ["91.2% probability", "p = 0.12"]),
    ],
)
def test_the_primer_quotes_what_the_examples_say(user, name, quotes):
    user.add(example(name))
    for quote in quotes:
        assert quote in PAGES["primer.md"].text
        assert quote in f"{user.sentence} {user.detail}"


def test_back_returns_to_the_same_place(user):
    user.menu("Help", "A Short Primer")
    reader = reader_of(user.window)
    assert not reader.back.isEnabled()
    click_link(reader.view, "Challenging a prior")
    assert reader.view.page.name == "exploring.md"
    assert reader.contents.currentItem().text() == PAGES["exploring.md"].title
    reader.back.trigger()
    bar = reader.view.verticalScrollBar()
    assert reader.view.page.name == "primer.md" and bar.value() > bar.maximum() * 0.8
    reader.forward.trigger()
    assert reader.view.page.name == "exploring.md"


def test_search_narrows_the_contents_and_marks_the_words(user):
    user.menu("Help", "Manual")
    reader = reader_of(user.window)
    everything = listed(reader)
    QTest.keyClicks(reader.search, "BEDSIDE posts")
    assert listed(reader) == ["A short primer"]
    assert {mark.cursor.selectedText() for mark in reader.view.extraSelections()} == {
        "bedside",
        "posts",
    }
    QTest.keyClicks(reader.search, " <qqq>")
    assert listed(reader) == [] and "<qqq>" in reader.message.text()
    reader.search.clear()
    assert listed(reader) == everything and not reader.message.isVisible()


def test_a_web_link_is_copied_and_not_followed(user):
    user.menu("Help", "Manual")
    reader = reader_of(user.window)
    reader.view.show_page(manual.Page("page.md", "See [that paper](https://localhost/paper)."))
    click_link(reader.view, "that paper")
    assert QApplication.clipboard().text() == "https://localhost/paper"
    assert reader.view.page.name == "page.md" and "never goes online" in reader.message.text()


def test_no_page_scrolls_sideways_and_pictures_follow_the_theme(user):
    user.menu("Help", "Manual")
    reader = reader_of(user.window)
    too_wide = []
    for name in PAGES:
        reader.open_at(name)
        QApplication.processEvents()
        if reader.view.document().size().width() > reader.view.viewport().width():
            too_wide.append(name)
    assert too_wide == []

    reader.open_at("primer.md")
    for choice, colours in (("dark", theme.DARK), ("light", theme.LIGHT)):
        theme.apply(choice)
        QApplication.processEvents()
        image = QTextDocument.ResourceType.ImageResource
        picture = reader.view.document().resource(image, QUrl("primer/prior.png"))
        assert picture.width() > 400
        assert picture.pixelColor(1, 1).name() == colours.surface


def test_verify_shows_the_agreement_and_any_difference(user, monkeypatch):
    good, other = verifying.cases()[:2]
    bad = replace(other, values={"results.0.posterior.proportion.mean": (0.4, 1e-6)})
    monkeypatch.setattr(verifying, "cases", lambda: [good, bad])

    def read(dialog):
        wait_until(dialog.copy.isEnabled)
        assert dialog.conclusion.text().startswith("1 of the 2 cases did not agree")
        assert [row[1] for row in dialog.cases.table.rows] == ["agrees", "DIFFERS"]
        assert dialog.values.table.rows[0][:3] == (
            "posterior.proportion.mean",
            "0.4",
            "0.494545455",
        )
        user.click(dialog.copy)
        user.press(Key.Key_F1)
        assert reader_of(dialog).view.page.name == "installing.md"
        user.click(dialog.leave)

    user.expect(read)
    user.menu("Help", "Verify")
    assert good.source in QApplication.clipboard().text()


def test_verify_works_off_the_windows_thread_and_can_be_cancelled(user, monkeypatch):
    threads, recompute, may_go_on = [], verifying.recompute, threading.Event()

    def held_at_the_third(case):
        threads.append(threading.current_thread())
        if len(threads) == 3:
            may_go_on.wait(10)
        return recompute(case)

    def cancel(dialog):
        wait_until(lambda: dialog.progress.value() == 2)
        assert "2 of" in dialog.conclusion.text() and not dialog.copy.isEnabled()
        threading.Timer(0.2, may_go_on.set).start()
        user.click(dialog.leave)

    monkeypatch.setattr(verifying, "recompute", held_at_the_third)
    user.expect(cancel)
    user.menu("Help", "Verify")
    assert len(threads) < len(verifying.cases()) and threading.main_thread() not in threads
