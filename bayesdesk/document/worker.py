"""Computes off the window's thread. Its signals are delivered on that thread."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from bayesdesk.analysis.pages.timeline import Timeline
from bayesdesk.analysis.result import Checkpoint, Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Answer, Page
from bayesdesk.figures.axes import Axis
from bayesdesk.frozen import frozen
from bayesdesk.kinds import kind_of
from bayesdesk.output.record import record_json, same_numbers, saved_for
from bayesdesk.output.screen import (
    STOPPED,
    Screen,
    answered,
    outline,
    timeline,
    with_page,
)
from bayesdesk.progress import Cancelled, Progress
from bayesdesk.project.values import Analysis, Project

_PATIENCE = 0.008  # seconds that a finished answer waits for its timeline
_PAUSE = 0.03  # seconds that a slow timeline waits, in case the mouse is still moving
_SLOW = 0.15  # seconds after which a page shows its progress, and gives way to newer work
_FAILED = "BayesDesk could not work this out. Your work is safe; Undo goes back a step."
_LONG, _HEAD_START = 20_000, 0.06  # new rows, and seconds
_ANSWERING = Answer("Working out the answer…")
_NOT_ANSWERED = Answer("The calculation was stopped, so there is no answer.")

log = logging.getLogger(__name__)


class Abandoned(Exception):
    """Newer work is waiting, or the window is closing."""


@frozen
class Request:
    index: int
    analysis: Analysis
    held: Axis | None
    dragging: bool
    visit: int  # differs once another analysis has been the current one


class Worker(QObject):
    # The request, its Screen, and its Timeline (None if that is still being computed).
    shown = Signal(object, object, object)
    # The project, and the titles of its analyses whose saved record does not match.
    record_checked = Signal(object, list)
    _computed = Signal(tuple, bool)  # what to show, and whether more may follow at once

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._display_thread = ThreadPoolExecutor(1, "display")
        self._record_thread = ThreadPoolExecutor(1, "record")
        self._latest: Request | None = None
        self._cancelled: Request | None = None
        self._closing = False
        self._results: dict[int, Result] = {}  # by analysis; used on the display thread only
        self._replaced: Result | None = None  # the last result before any rows changed
        self._slow_page: tuple[int, str] | None = None  # its analysis and key, if the last one was
        self._timeline_is_slow = False  # the last one was
        self._newer_work = threading.Event()
        self._waiting: tuple[Any, ...] = ()
        self._patience = QTimer(self, singleShot=True, interval=round(1000 * _PATIENCE))
        self._patience.setTimerType(Qt.TimerType.PreciseTimer)
        self._patience.timeout.connect(self._pass_on)
        self._computed.connect(self._receive)

    def show(self, request: Request) -> None:
        """A request that has not started is replaced by a newer one. One that has, is shown."""
        self._latest = request
        self._newer_work.set()
        self._display_thread.submit(self._show, request)

    def cancel(self) -> None:
        self._cancelled = self._latest

    def records(self, project: Project, progress: Progress) -> list[Any]:
        """Waits for them, so it is not for the window's thread."""
        return self._display_thread.submit(self._records, project, progress).result()

    def check_record(self, project: Project, saved: Any) -> None:
        self._record_thread.submit(self._check_record, project, saved)

    def close(self) -> None:
        self._closing, self._latest = True, None
        self._patience.stop()
        for thread in (self._display_thread, self._record_thread):
            thread.shutdown(cancel_futures=True)

    def _receive(self, shown: tuple[Any, ...], may_wait: bool) -> None:
        """An answer and its timeline are shown together if they can be, to paint only once."""
        self._waiting = shown
        if not may_wait:
            self._pass_on()
        elif not self._patience.isActive():
            self._patience.start()

    def _pass_on(self) -> None:
        self._patience.stop()
        self.shown.emit(*self._waiting)

    # The rest runs on the worker threads.

    def _result(self, index: int, analysis: Analysis, dragging: bool = False) -> Result:
        # The same rows may be in another analysis, if this is a copy, or come back with Undo.
        own = self._results.get(index)
        known = filter(None, [own, self._replaced, *self._results.values()])
        previous = next((each for each in known if each.analysis.data is analysis.data), own)
        if own and own.analysis.data is not analysis.data:
            self._replaced = own
        if len(analysis.data) > _LONG + (len(previous.analysis.data) if previous else 0):
            # Reading them all would halve the window's speed as it lays the table out.
            time.sleep(_HEAD_START)
        self._results[index] = Result(kind_of(analysis), previous, dragging)
        return self._results[index]

    def _show(self, request: Request) -> None:
        self._newer_work.clear()
        if request is not self._latest:
            return
        try:
            result = self._result(request.index, request.analysis, request.dragging)
            scene = Scene(result, request.analysis.view, held=request.held, hurried=True)
            found = self._screen(request, scene)
        except Exception:
            log.exception("An answer failed")
            self._computed.emit((request, Screen(Answer(_FAILED)), Timeline(None)), False)
            return
        if found.page.cancelled and request is not self._latest:
            return
        steps = Timeline(None)
        if found.pages and found.answer is not _NOT_ANSWERED:
            self._computed.emit((request, found, None), not self._timeline_is_slow)
            try:
                steps = self._timeline(request, scene)
            except Abandoned:
                return
            except Exception:
                log.exception("A timeline failed")
                steps = Timeline(None, "The timeline could not be drawn.")
        self._computed.emit((request, found, steps), False)

    def _timeline(self, request: Request, scene: Scene) -> Timeline:
        """If it is slow, it gives way to newer work."""
        if self._timeline_is_slow:
            self._newer_work.wait(_PAUSE)
            if request is not self._latest:
                raise Abandoned
        start = time.thread_time()

        def checkpoint() -> None:
            if time.thread_time() > start + _PATIENCE and request is not self._latest:
                raise Abandoned

        scene.kind.progress = lambda _: checkpoint()
        try:
            return timeline(scene, checkpoint)
        finally:
            self._timeline_is_slow = time.thread_time() > start + 2 * _PATIENCE

    def _screen(self, request: Request, scene: Scene) -> Screen:
        scene.kind.progress = self._progress(request, lambda: outline(scene, _ANSWERING))
        try:
            found = answered(scene)
        except Cancelled:
            return replace(outline(scene, _NOT_ANSWERED), page=STOPPED)
        # A page that was slow a moment ago gives way at once, so that the answer follows a drag.
        page, start = (request.index, found.key), time.perf_counter()
        patience = 0 if page == self._slow_page else _SLOW
        scene.kind.progress = self._progress(request, lambda: found, patience)
        scene.kind.progress(0)
        whole = with_page(found)
        is_slow = whole.page.cancelled or time.perf_counter() > start + _SLOW
        self._slow_page = page if is_slow else None
        return whole

    def _progress(
        self, request: Request, so_far: Callable[[], Screen], patience: float = _SLOW
    ) -> Progress:
        """If the work is slow, show what there is without it, and say how far it has got."""
        due, most = time.perf_counter() + patience, 0.0
        interim: Screen | None = None

        def progress(done: float) -> None:
            nonlocal due, most, interim
            if interim and (request is not self._latest or request is self._cancelled):
                raise Cancelled
            if time.perf_counter() >= due:
                due, most = time.perf_counter() + _SLOW / 2, max(most, done)
                interim = interim or so_far()
                self._computed.emit(
                    (request, replace(interim, page=Page(progress=most)), None), True
                )

        return progress

    def _records(self, project: Project, progress: Progress) -> list[Any]:
        return [
            self._record(self._result, i, each, partial(progress, i / len(project.analyses)))
            for i, each in enumerate(project.analyses)
        ]

    def _record(
        self,
        result: Callable[[int, Analysis], Result],
        index: int,
        analysis: Analysis,
        checkpoint: Checkpoint,
    ) -> Any:
        try:
            return record_json(result(index, analysis), checkpoint)
        except Cancelled:
            raise
        except Abandoned:
            return None
        except Exception:  # the inputs must be saved whatever happens to their record
            log.exception("A record failed")
            return None

    def _check_record(self, project: Project, saved: Any) -> None:
        differing = []
        for index, analysis in enumerate(project.analyses):
            if (then := saved_for(saved, index)) is not None:
                now = self._record(
                    lambda _, each: Result(kind_of(each)), index, analysis, self._stop_if_closing
                )
                if not same_numbers(then, now):
                    differing.append(analysis.title or f"Analysis {index + 1}")
        if not self._closing:
            self.record_checked.emit(project, differing)

    def _stop_if_closing(self) -> None:
        if self._closing:
            raise Abandoned
