"""What a user does with an installation, the same on every system."""

import json
import os
import shutil
import subprocess
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import notices
import xlsxwriter
from common import BUILD, ROOT, RUNTIME, VERSION, run

SMOKE = BUILD / "smoke"
SCREENSHOTS = SMOKE / "screenshots"
AWKWARD = "Zoë Müller"  # in every path that is tried

Command = list[object]


@dataclass(frozen=True)
class Installation:
    name: str
    folder: Path  # where it is installed
    documents: Path  # the user's files
    inside: Callable[[Path], str]  # what one of our paths is called on that system
    console: Command  # the `bayesdesk` command
    opener: Callable[[str], Command]  # what a double click on a project runs


def check(holds: object, what: str) -> None:
    print(f"  {'ok    ' if holds else 'FAILED'} {what}", flush=True)
    if not holds:
        raise SystemExit(1)


def wait_until(condition: Callable[[], object], seconds: float = 90) -> object:
    deadline = time.monotonic() + seconds
    while not (found := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return found


@contextmanager
def virtual_screen() -> Iterator[None]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        os.environ["DISPLAY"] = f":{server.stdout.readline().strip()}"
        try:
            yield
        finally:
            server.terminate()


def window_called(title: str) -> str:
    command = ["xdotool", "search", "--onlyvisible", "--name", title]
    return subprocess.run(command, capture_output=True, text=True).stdout.partition("\n")[0]


def press(window: str, keys: str) -> None:
    run("xdotool", "windowfocus", "--sync", window, "sleep", 0.5, "key", keys)


def screenshot(name: str) -> Path:
    SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    run("import", "-silent", "-window", "root", path := SCREENSHOTS / f"{name}.png")
    return path


def _shows_a_prior(picture: Path) -> bool:
    """The shade under the first prior's posterior is on screen only once a plot has been drawn."""
    shade = ("-fuzz", "2%", "-fill", "black", "+opaque", "#bcd2ef", "-threshold", "1%")
    return float(run("convert", picture, *shade, "-format", "%[fx:mean*w*h]", "info:")) > 5000


@contextmanager
def example_open(installed: Installation) -> Iterator[str]:
    """Open a worked example as a double click would, and quit afterwards."""
    (example,) = (installed.folder / RUNTIME).rglob("examples/01-*.bayesdesk")
    project = installed.documents / "Dépistage example.bayesdesk"
    project.write_bytes(example.read_bytes())
    start = time.monotonic()
    process = subprocess.Popen([str(word) for word in installed.opener(installed.inside(project))])
    try:
        window = str(wait_until(lambda: window_called("pistage example.*BayesDesk")))
        check(window, f"an example opens in a window, after {time.monotonic() - start:.1f} s")
        drawn = wait_until(lambda: _shows_a_prior(screenshot(f"{installed.name}-window")), 30)
        check(drawn, "its plots are drawn")
        time.sleep(1.5)  # for the layout to settle
        screenshot(f"{installed.name}-window")
        yield window
        press(window, "ctrl+q")
        check(process.wait(60) == 0, "it quits cleanly")
    finally:
        process.kill()
        process.wait()


def read_the_manual(installed: Installation, window: str) -> None:
    press(window, "F1")
    manual = str(wait_until(lambda: window_called("BayesDesk Manual"), 30))
    check(manual, "F1 opens the manual")
    time.sleep(1.5)  # for it to be painted
    screenshot(f"{installed.name}-manual")
    press(manual, "Escape")


def use_the_command_line(installed: Installation) -> Path:
    """Returns the project that was made."""

    def bayesdesk(*words: str | Path) -> str:
        given = (installed.inside(word) if isinstance(word, Path) else word for word in words)
        return run(*installed.console, *given, stdin=subprocess.DEVNULL).strip()

    check(bayesdesk("--version") == f"BayesDesk {VERSION}", "the command gives its version")
    licences = (installed.folder / notices.FILE_NAME).read_text(encoding="utf-8")
    check("GNU LESSER GENERAL PUBLIC LICENSE" in licences, "the licence notices are there")

    sheet, project = (installed.documents / f"Étude 1.{end}" for end in ("xlsx", "bayesdesk"))
    with xlsxwriter.Workbook(sheet) as book:
        page = book.add_worksheet()
        for index, row in enumerate(
            [("label", "events", "n"), ("Genève", 7, 12), ("Köln", 11, 20)]
        ):
            page.write_row(index, 0, row)
    bayesdesk("new", "proportion", "--data", sheet, "-o", project)
    answer = json.loads(bayesdesk("run", project, "--json"))["analyses"][0]
    check(answer["classical"]["proportion"]["estimate"] == 18 / 32, "an xlsx file is imported")
    for name, outcome in (("trial.sav", "died"), ("ward.xls", "outcome")):
        data = Path(shutil.copy(ROOT / "tests/importing/files" / name, installed.documents))
        words = ("--column", f"outcome={outcome}", "-o", data.with_suffix(".bayesdesk"))
        said = bayesdesk("new", "proportion", "--data", data, *words)
        check("3 of 6 patients" in said and "cannot be read" not in said, f"{name} is imported")

    pdf, word, web, deck = (project.with_suffix(end) for end in (".pdf", ".docx", ".html", ".pptx"))
    for report in (pdf, word, web, deck):
        bayesdesk("report", project, "-o", report)
        (SCREENSHOTS / f"{installed.name}-report{report.suffix}").write_bytes(report.read_bytes())
    check(b"/FontFile" in pdf.read_bytes(), "a PDF report is written, with its fonts")
    check(
        "Genève".encode() in zipfile.Path(word, "word/document.xml").read_bytes(), "a Word report"
    )
    check("Genève".encode() in web.read_bytes(), "an HTML report")
    check(zipfile.Path(deck, "ppt/media/image1.png").exists(), "slides, with their figures")
    conclusion = bayesdesk("verify").splitlines()[-1]
    check(conclusion.startswith("All "), f"verify: {conclusion}")
    return project
