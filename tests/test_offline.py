"""BayesDesk opens no network connection.

Run as a script, this file uses the product from end to end and prints what its own process did
with sockets. It is a process of its own because an audit hook cannot be removed.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path


def test_a_day_of_work_opens_no_socket(tmp_path):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    done = subprocess.run(
        [sys.executable, __file__, tmp_path], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    work, control = map(json.loads, done.stdout.splitlines()[-2:])
    assert {path.suffix for path in tmp_path.glob("report.*")} == {
        ".pdf",
        ".docx",
        ".html",
        ".pptx",
    }
    assert work == {"python": [], "open": 0, "qt_network": False}
    # The watch itself works: it notices a socket, even one that is never connected.
    assert control["python"] == ["socket.__new__"]
    assert control["open"] == (1 if sys.platform == "linux" else 0)


def work_in(folder):
    from driver import User, start_application, wait_until
    from PySide6.QtCore import QUrl

    from bayesdesk import cli, manual, verifying
    from bayesdesk.gui.help.manual_window import ManualWindow

    application = start_application(folder)
    sheet, project = folder / "data.csv", folder / "study.bayesdesk"
    sheet.write_text("events,n\n18,32\n")
    assert cli.main(["new", "proportion", "--data", str(sheet), "-o", str(project)]) == 0
    for ending in ("pdf", "docx", "html", "pptx"):
        assert cli.main(["report", str(project), "-o", str(folder / f"report.{ending}")]) == 0
    assert verifying.recompute(verifying.cases()[0]).agrees

    user = User()
    user.window.files.open(project)
    user.open_page("Predict")
    user.menu("File", "Save")
    user.menu("Help", "A Short Primer")
    reader = user.window.findChild(ManualWindow)
    # Neither a picture on the web nor a link to it is fetched.
    reader.view.show_page(manual.Page("page.md", "![picture](https://localhost/picture.png)"))
    reader.view.anchorClicked.emit(QUrl("https://localhost/"))
    wait_until(reader.message.isVisible)
    return application, user


def internet_sockets():
    """How many this process has open, whichever library opened them. Only Linux can say."""
    count = 0
    for path in Path("/proc/self/fd").glob("*"):
        with suppress(OSError):  # it is not a socket, or has been closed since
            protocol = os.getxattr(path, "system.sockprotoname")
            count += protocol.startswith((b"TCP", b"UDP"))
    return count


if __name__ == "__main__":
    events = []
    sys.addaudithook(lambda event, _: events.append(event) if event.startswith("socket.") else None)

    def tell():
        maps = Path("/proc/self/maps")
        in_memory = maps.read_text() if maps.exists() else ""
        qt_network = "PySide6.QtNetwork" in sys.modules or "Qt6Network" in in_memory
        print(json.dumps({"python": events, "open": internet_sockets(), "qt_network": qt_network}))

    application, user = work_in(Path(sys.argv[1]))
    tell()
    import socket

    with socket.socket():
        tell()
    user.leave()
