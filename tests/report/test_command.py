"""`bayesdesk report` refuses plainly, and a failure harms nothing."""

import os
import subprocess
import sys

import pytest
from helpers import beta, point, project_text, proportion
from reading import text_of

from bayesdesk.bundled import example_files
from bayesdesk.cli import main

COMMAND = "import sys; from bayesdesk.cli import main; sys.exit(main())"
GOOD = project_text(proportion(beta(2, 3), (18, 32)))


@pytest.mark.parametrize(
    ("content", "output", "options", "message"),
    [
        (GOOD, "old.txt", [], "must end in .pdf, .docx, .html, .pptx or .R"),
        (GOOD, "absent/new.pdf", [], "could not be written"),
        (GOOD, "old.pdf", ["--sections", "answers"], "“answers” is not a section"),
        (GOOD, "old.pdf", ["--sections", "data", "--without", "data"], "at least one section"),
        (GOOD, "old.pdf", ["--analysis", "0"], "no analysis 0"),
        ("{", "old.pdf", [], "case.bayesdesk"),
        (project_text(), "new.pdf", [], "no analyses"),
        (project_text(proportion(point(0), (1, 2))), "old.pdf", [], "rules out the data"),
    ],
)
def test_a_refusal_leaves_every_file_as_it_was(
    application, tmp_path, capsys, content, output, options, message
):
    (tmp_path / "case.bayesdesk").write_text(content, encoding="utf-8")
    for name in ("old.pdf", "old.txt"):
        (tmp_path / name).write_bytes(b"earlier")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    arguments = ["report", str(tmp_path / "case.bayesdesk"), "-o", str(tmp_path / output)]
    assert main(arguments + options) == 2
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def python(code, *arguments, **settings):
    environment = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and "QT_" not in k}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(
        command, env=environment | settings, capture_output=True, encoding="utf-8"
    )


def test_it_needs_no_display_and_says_what_the_checklist_lacks(tmp_path):
    path = tmp_path / "Résumé final.PDF"
    done = python(COMMAND, "report", example_files()[0], "-o", path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Prior varied: missing." in done.stdout
    assert "Uptake is about 49%" in text_of(path.rename(tmp_path / "renamed.pdf"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without fonts")
def test_without_any_font_it_refuses_to_write_pages_of_boxes(tmp_path):
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    arguments = "report", example_files()[0], "-o", tmp_path / "blank.pdf"
    done = python(COMMAND, *arguments, FONTCONFIG_FILE=str(tmp_path / "fonts.conf"))
    assert done.returncode == 2 and "no fonts" in done.stderr
    assert not (tmp_path / "blank.pdf").exists()


def test_the_window_starts_without_the_report_or_its_libraries():
    done = python("import sys, bayesdesk.gui.application; print(*sys.modules)")
    loaded = done.stdout.split()
    assert "bayesdesk.gui.export.menu" in loaded
    assert not [
        n
        for n in loaded
        if n.startswith(("docx", "lxml", "pypdf", "pptx", "PIL", "bayesdesk.report"))
    ]
