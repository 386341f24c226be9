"""CPU time from launch to the first painted analysis, beside a bare window on our libraries."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import bayesdesk
from bayesdesk.bundled import example_files
from benchmarks.timing import print_table

_FINISH = """
def finish():
    import os, resource, sys
    used = resource.getrusage(resource.RUSAGE_SELF)
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 1024)
    print(used.ru_utime + used.ru_stime, megabytes, flush=True)
    os._exit(0)
"""
FLOOR = """
import pyqtgraph, scipy.special
from PySide6.QtWidgets import QApplication
class Bare(pyqtgraph.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        finish()
application = QApplication([])
plot = Bare()
plot.plot([0, 1], [0, 1])
plot.resize(1366, 744)
plot.show()
application.exec()
"""
# The plot is watched only once the command has begun, so that its imports come in their own order.
OURS = """
import argparse
from bayesdesk import cli
parse = argparse.ArgumentParser.parse_args
def parse_and_watch(parser, arguments):
    from bayesdesk.gui.plots.plot import Plot
    paint = Plot.paintEvent
    def watched(self, event):
        paint(self, event)
        if self.figure:
            finish()
    Plot.paintEvent = watched
    return parse(parser, arguments)
argparse.ArgumentParser.parse_args = parse_and_watch
cli.main()
"""


def launch(script, *arguments):
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"XDG_CONFIG_HOME": home, "BAYESDESK_DATA": home}
        command = [sys.executable, "-c", _FINISH + script, *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, check=True, timeout=60)
        return [float(number) for number in done.stdout.split()]


def report():
    compileall.compile_dir(Path(bayesdesk.__file__).parent, quiet=1)  # as an installation does
    files = {
        name: next(path for path in example_files() if name in path.name)
        for name in ("uptake", "ecmo")
    }
    cases = {
        "Bare window": (FLOOR,),
        "One proportion": (OURS, files["uptake"]),
        "Two arms, four priors": (OURS, files["ecmo"]),
    }
    runs = [[launch(*case) for case in cases.values()] for _ in range(9)]  # in turn, as times drift
    medians = [
        [statistics.median(run[i][part] for run in runs) for part in (0, 1)]
        for i in range(len(cases))
    ]
    rows = [
        (name, f"{seconds:.2f}", f"{seconds / medians[0][0]:.2f}×", f"{memory:.0f}")
        for name, (seconds, memory) in zip(cases, medians, strict=True)
    ]
    print_table(("Launch", "CPU seconds", "Of the floor (target 1.4×)", "MB (target 250)"), rows)
