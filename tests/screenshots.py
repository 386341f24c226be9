"""Makes the manual's pictures of the window: make screenshots"""

import os
import tempfile
from pathlib import Path

from driver import User, example, start_application
from msgspec.structs import replace
from PySide6.QtTest import QTest

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def save(user, name):
    user.settle()
    user.desk.setFocus()
    user.window.statusBar().clearMessage()
    QTest.qWait(200)
    user.window.grab().save(str(IMAGES / f"{name}.png"))


def main():
    user = User()
    user.ask("proportion")
    form = user.desk.question.form
    for place, text in (
        ("outcome", "uptake"),
        ("event", "returned the kit"),
        (("thresholds", "proportion", 0), "50"),
    ):
        user.type(form, place, text)
    user.state("range", low="20", high="60")
    for row, (events, n) in enumerate([("4", "10"), ("7", "10"), ("7", "12")]):
        user.enter(row, label=f"Week {row + 1}", events=events, n=n)
    typed = replace(user.analysis, title="Screening uptake")
    user.leave()
    user = User()  # as it opens, with the table and the full editor put away
    user.add(typed)
    save(user, "window")
    user.add(example("ecmo"))
    save(user, "two-arms")
    user.document.look(page="compare/tipping")
    save(user, "tipping")
    user.add(example("adjusted"))
    save(user, "regression")
    user.leave()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        application = start_application(folder)
        main()
