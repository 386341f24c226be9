"""Long work on a thread of its own, so that the window keeps painting and Cancel can be pressed."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Generic, TypeVar

from PySide6.QtCore import QEventLoop, QTimer

from bayesdesk.progress import Cancelled, Progress

T = TypeVar("T")
Work = Callable[[Progress], T]

_AT_ONCE = 0.015  # seconds; most work is done by then, and needs no event loop


class Task(Generic[T]):
    def __init__(self, work: Work[T]) -> None:
        self.done, self._cancelled = 0.0, False
        thread = ThreadPoolExecutor(1, "task")
        self._future = thread.submit(work, self._progress)
        thread.shutdown(wait=False)

    def _progress(self, done: float) -> None:  # on the task's thread
        if self._cancelled:
            raise Cancelled
        self.done = done

    @property
    def is_finished(self) -> bool:
        return self._future.done()

    def cancel(self) -> None:
        self._cancelled = True

    def wait(self, until: Callable[[], bool] = lambda: False, with_input: bool = False) -> bool:
        """Run the event loop until the work ends, or `until()`. Returns whether it has ended."""
        if not wait([self._future], _AT_ONCE).done:
            flag, loop, poll = QEventLoop.ProcessEventsFlag, QEventLoop(), QTimer(interval=10)
            poll.timeout.connect(lambda: loop.quit() if self._future.done() or until() else None)
            poll.start()
            loop.exec(flag.AllEvents if with_input else flag.ExcludeUserInputEvents)
            poll.stop()
        return self._future.done()

    def result(self) -> T:
        """Raises whatever the work raised."""
        return self._future.result()


def run(work: Work[T]) -> T:
    """Without showing progress. Keys and clicks wait their turn."""
    task = Task(work)
    task.wait()
    return task.result()
