"""A whole report from the command line, start-up included, and how long the window waits."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from driver import User, choose_file, example, start_application
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog

from bayesdesk.bundled import example_files
from benchmarks.timing import median_ms, print_table

CASES = {"One proportion": "uptake", "Two arms, four priors": "ecmo", "Two means": "birth-weight"}
REPEATS = 3
SUFFIXES = (".pdf", ".docx", ".html")


def seconds(*arguments):
    """By the clock, and in brackets the processor's own time, which a busy machine alters less."""
    command, before = [sys.executable, "-m", "bayesdesk", *map(str, arguments)], os.times()
    clock = median_ms(partial(subprocess.run, command, capture_output=True, check=True), REPEATS)
    working = sum(os.times()[2:4]) - sum(before[2:4])  # of child processes
    return f"{clock / 1000:.1f} ({working / REPEATS:.1f})"


def longest_wait(user, path):
    """The longest that the window's thread went without a turn, in ms, during one export."""
    turns, timer = [], QTimer(interval=1)
    timer.timeout.connect(lambda: turns.append(time.perf_counter()))

    def save(dialog: QFileDialog):
        choose_file(path)(dialog)
        turns.append(time.perf_counter())
        timer.start()

    user.expect(lambda dialog: dialog.accept(), save)
    user.menu("File", "Export Report")
    timer.stop()
    turns.append(time.perf_counter())
    assert path.exists()
    return 1000 * max(later - earlier for earlier, later in zip(turns, turns[1:], strict=False))


def report():
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), []
        start_application(folder)
        user = User()
        for title, word in CASES.items():
            project = next(path for path in example_files() if word in path.name)
            times = [seconds("report", project, "-o", folder / f"a{s}") for s in SUFFIXES]
            user.add(example(word))
            wait = max(longest_wait(user, folder / f"{word}{suffix}") for suffix in SUFFIXES)
            rows.append((title, seconds("run", project), *times, f"{wait:.0f}"))
        user.leave()
    headings = "Seconds (target 3)", "`run`", "PDF", "Word", "HTML", "Window's longest wait, ms"
    print_table(headings, rows)
