"""Every kind and every view through the real window, with the furthest from its target first.

A step of a drag should take 16 ms and a click 100 ms, or else show progress and Cancel. Nothing
should block the window for 50 ms. Each time runs until the answer and the page are repainted; a
slow timeline may follow, as it does for a user. SWEEP_ROWS sets how many rows are printed.
"""

import copy
import itertools
import logging
import os
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from driver import User, start_application, wait_until
from msgspec.structs import replace
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QApplication, QProgressDialog

from bayesdesk import kinds
from bayesdesk.analysis.capabilities import EditsRows
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.bundled import example_files
from bayesdesk.document.journal import INTERVAL_MS
from bayesdesk.editing import check
from bayesdesk.errors import InputError
from bayesdesk.output.screen import all_pages
from bayesdesk.priors.editing import with_prior_added
from bayesdesk.project import paths
from benchmarks.timing import print_table

DRAG, CLICK, BLOCK = 16.7, 100, 50  # ms


class Timing(NamedTuple):
    case: str
    action: str
    ms: float  # to the answer, or to the offer to cancel
    target: float
    block: float
    cancellable: bool

    @property
    def distance(self):
        return max(0 if self.cancellable else self.ms / self.target, self.block / BLOCK)


class Sweeper(User):
    def __init__(self, case, timings):
        super().__init__()
        self.case, self.timings = case, timings
        self._ticker = QTimer(self.window, interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._tick)

    def _tick(self):
        self._ticks.append(time.perf_counter())
        self._offered |= isinstance(QApplication.activeModalWidget(), QProgressDialog)

    def _time(self, act):
        """The time, the longest block, and whether Cancel was offered."""
        self._ticks, self._offered = [time.perf_counter()], False
        self._ticker.start()
        act()
        wait_until(lambda: self.document.is_answered, 120)
        self._offered |= self.desk.pages.working.cancel.isVisible()
        QApplication.processEvents()
        self._tick()
        self._ticker.stop()
        ticks = 1000 * np.array(self._ticks)
        return ticks[-1] - ticks[0], np.diff(ticks).max(), self._offered

    def time_click(self, action, act, target=CLICK):
        ms, block, offered = self._time(act)
        self.timings.append(Timing(self.case, action, ms, target, block, offered))
        if self.document.screen.key == "update":
            self._finish()

    def time_drag(self, action):
        """The median step, as the prior's last slider is moved and then put back."""
        editor = self.desk.prior.editor
        self.reveal(editor)
        if "parameters" in editor.ways.buttons and not all(
            each.text() for each in editor.form.entries.values()
        ):
            self.state("parameters")  # a vague prior has no range to slide
        slider = [*editor.form.sliders.values()][-1:]
        if not slider or not slider[0].isEnabled():
            return
        [slider], before, steps = slider, self.document.project, []
        by = -5 if slider.value() > slider.maximum() / 2 else 5
        slider.setSliderDown(True)
        for position in range(slider.value() + by, slider.value() + 8 * by, by):
            was = self.document.project
            step = self._time(lambda at=position: slider.setSliderPosition(at))
            steps += [step] * (self.document.project is not was)
            if sum(step[0] for step in steps) > 300:
                break
        slider.setSliderDown(False)
        if steps:
            times, blocks, offered = zip(*steps, strict=True)
            ms = statistics.median(times)
            self.timings.append(Timing(self.case, action, ms, DRAG, max(blocks), any(offered)))
            self.document.undo_stack.undo()
        assert self.document.project == before

    def visit(self, *tabs):
        """Open each page of these tabs, or of all, and drag the prior there."""
        scene = Scene(Result(self.document.kind), self.analysis.view)
        for key in all_pages(scene):
            if not tabs or key.startswith(tabs):
                self.time_click(f"Open {key}", lambda key=key: self.document.look(page=key))
                self.time_drag(f"Drag on {key}")
                self.document.look(page="update")
                self._finish()

    def _finish(self):
        """Let the answer come, so that the next action is timed by itself."""
        document = self.document
        wait_until(lambda: document.is_answered and document.screen.page.progress is None, 120)

    def begin(self, analysis):
        analysis = replace(analysis, view=replace(analysis.view, page="update"))
        self.time_click("Show", lambda: self.document.add_analysis(analysis, checked=True))

    def edit_and_keep(self, folder):
        """What is done to a project, whatever its kind."""
        data, path = self.desk.data, Path(folder, "sweep.bayesdesk")
        self.time_click("Type the level", lambda: self.type(self.desk.question.form, "level", "90"))
        self.time_click("Step back", self.desk.timeline.earlier.trigger)
        data.table.selectRow(0)
        self.time_click("Leave a row out", data.leave_out.trigger)
        self.time_click("Undo", self.document.undo_stack.undo)
        self.time_click("Keep a recovery copy", self._journal, INTERVAL_MS)  # she does not wait
        self.time_click("Duplicate", self.window.tabs.duplicate.trigger)
        self.time_click("Switch analysis", self.window.tabs.previous.trigger)
        self.document.remove_analysis(1)
        if folder:
            self.document.path = path
            self.time_click("Save", self.window.files.save)
            self.time_click("Open", lambda: self.window.files.open(path))
            path.unlink()

    def _journal(self):
        self.window.journal.write()
        wait_until(lambda: not self.window.journal.is_writing)


def cases():
    """An example of each kind, and another where a plan or a decision fills more pages."""
    found = {}
    for path in example_files():
        analysis = kinds.load(path).project.analyses[0]
        more = ", plan" * bool(analysis.plan) + ", decision" * bool(analysis.decision)
        kind = kinds.kind_of(analysis)
        found.setdefault(kind.name() + more, replace(analysis, data=analysis.data or a_row(kind)))
    assert set(kinds.NAMES) <= set(found)
    return found


def a_row(kind):
    row = kind.blank_row()
    for column in kind.columns():
        row = (
            kind.capability(EditsRows).with_cell(row, column.place, 20) if column.required else row
        )
    return (row,)


def with_ten_priors(analysis):
    """The further ones are the chosen prior, with its range cut a little more each time."""
    scene = Scene(Result(kinds.kind_of(analysis)), analysis.view)
    part, grips = scene.part, scene.part.grips()
    for number in range(len(analysis.priors), 10):
        varied = analysis
        if "high" in grips:
            high = grips["high"] - (grips["high"] - grips["middle"]) * number / 20
            varied = paths.put(analysis, part.place, part.dragged("high", high))
        analysis = with_prior_added(analysis, varied.priors[scene.index])
    return analysis


def with_most_rows(analysis):
    """100,000 rows, or 300 for a kind with a quantity for each row or a lower limit."""
    for count in (100_000, 300):
        rows = map(copy.copy, itertools.islice(itertools.cycle(analysis.data), count))
        kind = kinds.kind_of(replace(analysis, data=tuple(rows)))
        try:
            check(kind)
        except InputError:
            continue
        if len(kind.quantities) < 1000:
            break
    return kind.analysis


def sweep(name, analysis, folder, timings):
    user = Sweeper(name, timings)
    user.begin(analysis)
    user.visit(*(["plan"] if analysis.plan else ["decide"] if analysis.decision else []))
    if name in kinds.NAMES:
        user.edit_and_keep(folder)
        if name == kinds.NAMES[0]:
            for look in ("Dark", "Light"):
                user.time_click(
                    f"{look} theme", lambda look=look: user.menu("View", "Appearance", look)
                )
            user.time_click("Start page", user.window.tabs.new.trigger)
        user.document.remove_analysis(0)
        user.case = f"{name}, ten priors"
        user.begin(with_ten_priors(analysis))
        user.visit("update", "compare/curves", "compare/forest")
        user.document.remove_analysis(0)
        long = with_most_rows(analysis)
        user.case = f"{name}, {len(long.data):,} rows"
        user.begin(long)
        user.visit("update")
        user.edit_and_keep(folder if name == kinds.NAMES[1] else "")
    user.leave()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def memory_over_edits(analysis):
    """Peak MB after each 2,000 edits. Every tenth is waited for; pages and priors come and go."""
    user, peaks = User(), []
    user.add(analysis)
    document, part = user.document, user.document.part
    pages = itertools.cycle(all_pages(Scene(Result(document.kind), analysis.view)))
    _, middle, high = part.grips().values()
    for number in range(1, 10_001):
        moved = part.dragged("high", high - (high - middle) * number / 20_000)
        document.edit_at("Drag Prior", part.place, moved)
        if number % 100 == 0:
            priors = with_prior_added(user.analysis, analysis.priors[0]).priors
            document.edit_at(
                "Add Prior", ("priors",), priors[: 1 + number // 100 % 2], page=next(pages)
            )
        if number % 10 == 0:
            user.settle()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if number % 2000 == 0:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            peaks.append(peak / (2**20 if sys.platform == "darwin" else 1024))
    user.leave()
    return peaks


def print_timings(timings):
    missed = sorted((each for each in timings if each.distance > 1), key=lambda t: -t.distance)
    worst = missed[: int(os.environ.get("SWEEP_ROWS", 15))]
    rows = [
        (
            each.case,
            each.action,
            "shows progress" if each.cancellable else f"{each.ms:.0f}",
            f"{each.target:.0f}",
            f"{each.block:.0f}",
            f"{each.distance:.1f}×",
        )
        for each in worst
    ]
    print_table(("Case", "Action", "ms", "Target", "Longest block", "Of its target"), rows)
    slow = sum(each.cancellable and each.distance <= 1 for each in timings)
    blocked = sum(each.block > BLOCK for each in timings)
    print(
        f"\n{len(timings) - len(missed)} of {len(timings)} actions meet their targets, {slow} of "
        f"them by showing progress. {blocked} block the window for over {BLOCK} ms."
    )


class _NoErrors(logging.Handler):
    def emit(self, record):
        """An answer that fails would look quick."""
        print(self.format(record), file=sys.stderr, flush=True)
        os._exit(1)


def report():
    logging.getLogger("bayesdesk").addHandler(_NoErrors(logging.ERROR))
    with tempfile.TemporaryDirectory() as folder:
        start_application(folder)
        found, timings = cases(), []
        peaks = memory_over_edits(found[kinds.NAMES[0]])  # first, while the peak is its own
        for name, analysis in found.items():
            sweep(name, analysis, folder, timings)
    print_timings(timings)
    print(f"Peak MB after each 2,000 of 10,000 edits: {', '.join(f'{mb:.0f}' for mb in peaks)}.")
