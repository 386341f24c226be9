"""How long large sheets take to import, and how the window bears a long table."""

import csv
import datetime
import gc
import os
import random
import statistics
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from bayesdesk import kinds
from bayesdesk.importing import importer, merging
from bayesdesk.importing.formats.files import open_sheets
from bayesdesk.importing.report import SheetChoices

ROWS = 100_000


def write_patients(path, rows):
    rng, start = random.Random(1), datetime.date(2023, 1, 1)
    with path.open("w", newline="") as file:
        file.write("id,date,arm,outcome,value\n")
        for i in range(rows):
            day = start + datetime.timedelta(i * 1000 // rows)
            arm, outcome = rng.choice(["Drug", "Placebo"]), rng.choice(["Yes", "no", "no", "N", ""])
            file.write(f"P{i},{day:%d/%m/%Y},{arm},{outcome},{rng.gauss(130, 15):.1f}\n")


def bring_in(path, name="two_proportions", outcome="outcome", **values):
    kind = kinds.kind_of(kinds.kind_named(name).new())
    reading = importer.read(open_sheets(path)[0], kind, SheetChoices({"outcome": outcome}, values))
    assert not reading.problem, reading.problem
    return merging.merge(reading, merging.ADD)


def write_table(path, rows, columns):
    """Half the predictors are measurements that hardly ever repeat; the rest ages and labels."""
    rng = random.Random(2)
    makers = [
        lambda: f"{rng.gauss(0, 1):.5f}",
        lambda: str(rng.randrange(18, 95)),
        lambda: f"{rng.gauss(130, 15):.4f}",
        lambda: rng.choice(["yes", "no"]),
    ]
    with path.open("w", newline="") as file:
        file.write(",".join(["outcome", *(f"c{i}" for i in range(columns))]) + "\n")
        for _ in range(rows):
            cells = [makers[i % 4]() for i in range(columns)]
            file.write(",".join([f"{rng.gauss(5, 1):.2f}", *cells]) + "\n")


def bring_in_table(path):
    kind = kinds.kind_of(kinds.kind_named("regression").new())
    reading = importer.read(open_sheets(path)[0], kind, SheetChoices(predictors=("*",)))
    assert not reading.problem, reading.problem
    return merging.merge(reading, merging.ADD)


def floor(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


def seconds(work, repeats=3):
    """The least processor time. The product holds the collector off, so the floor does too."""
    found, collecting = [], gc.isenabled()
    gc.disable()
    for _ in range(repeats):
        start = time.process_time()
        work()
        found.append(time.process_time() - start)
    if collecting:
        gc.enable()
    return min(found)


def megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def window_times(analysis, typed_in):
    """The median time for which the window's thread is busy with each action, in ms."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from driver import User
    from PySide6.QtWidgets import QApplication

    from bayesdesk.gui.application import prepare

    if QApplication.instance() is None:
        prepare(QApplication([]))
    user = User()
    user.add(analysis)
    table, column = user.desk.data.table, user.column(typed_in)
    apart = len(analysis.data) // 11
    actions = {
        "Scroll the table": lambda i: (
            table.verticalScrollBar().setValue(i * apart),
            table.repaint(),
        ),
        "Scrub the timeline": lambda i: user.document.look(moment=1 + i * apart),
        "Type in a cell": lambda i: table.model().type_in(i * apart, column, ["7"]),
        "Undo": lambda i: user.document.undo_stack.undo(),
    }
    found = {}
    for name, act in actions.items():
        times = []
        for i in range(7):
            start = time.thread_time()
            act(i)
            times.append(time.thread_time() - start)
            user.settle()
        found[name] = 1000 * statistics.median(times)
    user.leave()
    return found


def report():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BAYESDESK_DATA"] = folder
        small, usual, large = (Path(folder, f"{rows}.csv") for rows in (10_000, ROWS, 10 * ROWS))
        for path in (small, usual, large):
            write_patients(path, int(path.stem))
        base = seconds(lambda: floor(usual), 5)
        print("| Import and long tables | Measured | Against | Target |\n|---|---|---|---|")
        counted = seconds(lambda: bring_in(usual))
        measured = seconds(lambda: bring_in(usual, "two_means", "value"))
        for what, took in (("outcomes", counted), ("measurements", measured)):
            against = f"{took / base:.1f}× the csv reader ({base * 1000:.0f} ms)"
            print(f"| 100,000 patients' {what} | {took * 1000:.0f} ms | {against} | ≤ 10× |")
        took = seconds(lambda: bring_in(large), 1)
        print(f"| 1,000,000 patients | {took:.1f} s | {took / counted:.1f}× 100,000 | about 10× |")
        less, more = megabytes(lambda: bring_in(small)), megabytes(lambda: bring_in(usual))
        print(
            f"| Memory, 100,000 patients | {more:.0f} MB | {more / less:.1f}× 10,000 | about 10× |"
        )
        tall, wide = Path(folder, "tall.csv"), Path(folder, "wide.csv")
        write_table(tall, ROWS, 20)
        write_table(wide, 200, 100)
        base, took = seconds(lambda: floor(tall)), seconds(lambda: bring_in_table(tall))
        against = f"{took / base:.1f}× the csv reader ({base * 1000:.0f} ms)"
        print(f"| 100,000 patients × 20 predictors | {took * 1000:.0f} ms | {against} | ≤ 10× |")
        for what, analysis, column in (
            ("100,000 rows", bring_in(usual, steps=("patient",)), "treatment.missing"),
            ("100,000 rows × 20", bring_in_table(tall), "x.c0"),
            ("200 rows × 100", bring_in_table(wide), "x.c0"),
        ):
            for action, ms in window_times(analysis, column).items():
                print(f"| {action}, {what} | {ms:.0f} ms | | ≤ 50 ms |")


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1]))
    report()
