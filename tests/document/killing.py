"""Kills real windows while they edit and save, and prints what each left behind.

Run as a script, by test_kills.py: a process can be forked safely only before it has threads,
and forking spares each round the time that the imports take.
"""

import json
import os
import random
import signal
import sys
import time
import traceback
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from bayesdesk import kinds
from bayesdesk.document import journal
from bayesdesk.gui.window import Window
from bayesdesk.progress import unwatched

JOURNAL_MS = 10  # the usual interval, shortened so that a round sees many writes


def work(path, tell, saves_every):
    """Add a row numbered 1, 2, 3, … again and again, and say what has been done."""
    application = QApplication([])
    journal.INTERVAL_MS = JOURNAL_MS
    window = Window()
    window.files.open(path)
    table = window.desk.data

    def say(what, rows):
        os.write(tell, f"{what} {rows} {time.monotonic()}\n".encode())

    def step():
        rows = len(window.document.analysis.data) + 1
        table.model.type_in(rows - 1, 2, ["1"])
        table.model.type_in(rows - 1, 3, [str(rows)])
        say("edited", rows)
        if saves_every and rows % saves_every == 0:
            say("saving", rows)
            assert window.files.save()
            say("saved", rows)
        elif rows == 2:
            window.journal.flush()
            say("journalled", rows)
        QTimer.singleShot(3, step)

    QTimer.singleShot(0, step)
    application.exec()


def start(folder, original, saves_every):
    folder.mkdir()
    (folder / "work.bayesdesk").write_bytes(original)
    hear, tell = os.pipe()
    if pid := os.fork():
        os.close(tell)
        return pid, os.fdopen(hear)
    try:
        os.environ["BAYESDESK_DATA"] = os.environ["XDG_CONFIG_HOME"] = str(folder)
        sys.excepthook = lambda *error: (traceback.print_exception(*error), os._exit(1))
        work(folder / "work.bayesdesk", tell, saves_every)
    finally:
        os._exit(1)


def one_round(folder, original, rng):
    saves_every = rng.choice([0, 1, 1, 3])
    pid, heard = start(folder, original, saves_every)
    said = []
    while not said or said[-1][0] not in ("saving", "journalled"):
        said.append(heard.readline().split())
    time.sleep(rng.uniform(0, 0.06))
    os.kill(pid, signal.SIGKILL)
    killed_at = time.monotonic()
    status = os.waitpid(pid, 0)[1]
    said += [line.split() for line in heard]
    heard.close()

    os.environ["BAYESDESK_DATA"] = str(folder)
    projects = [slot.project(unwatched) for slot in journal.abandoned()]
    saved = kinds.load(folder / "work.bayesdesk").project
    sizes = [[row.n for row in project.analyses[0].data] for project in (saved, *projects)]
    return {
        "killed": os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGKILL,
        "said": [(what, int(rows), killed_at - float(when)) for what, rows, when in said],
        "file": sizes[0],
        "journals": sizes[1:],
    }


def main(folder, rounds):
    blank = kinds.file.encode(kinds.file.Project((kinds.kind_named(kinds.NAMES[0]).new(),)))
    for number in range(rounds):
        print(json.dumps(one_round(folder / str(number), blank, random.Random(number))), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
