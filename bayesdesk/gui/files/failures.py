"""What happens on an error that nobody foresaw: the work is kept, and a log is written."""

import logging
import logging.handlers
import platform
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal

from bayesdesk import __version__
from bayesdesk.document import saving

MAX_LOG_BYTES = 500_000

log = logging.getLogger("bayesdesk")


def log_path() -> Path:
    return saving.data_folder() / "log" / "errors.log"


class _WithoutData(logging.Formatter):
    """Says what went wrong and where in the code. An error's own message may quote her data."""

    def format(self, record: logging.LogRecord) -> str:
        versions = f"BayesDesk {__version__}, Python {platform.python_version()}, {sys.platform}"
        lines = [f"{self.formatTime(record)} {record.msg} ({versions})"]
        error = record.exc_info[1] if record.exc_info else None
        for _ in range(5):  # and the errors that led to it
            if error is None:
                break
            lines.append(f"  {type(error).__name__}")
            for frame, line in list(traceback.walk_tb(error.__traceback__))[-40:]:
                module = frame.f_globals.get("__name__")  # a path would hold her user name
                lines.append(f"    {module}, line {line}, in {frame.f_code.co_name}")
            error = error.__cause__ or error.__context__
        return "\n".join(lines)


class _Log(logging.handlers.RotatingFileHandler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a full disk must not turn one error into two
            saving.make_private_folder(log_path().parent)
            super().emit(record)


class Failures(QObject):
    """Takes over Python's handling of uncaught errors. `tell` is called on the window's thread."""

    _happened = Signal()

    def __init__(self, parent: QObject, tell: Callable[[str], None]) -> None:
        super().__init__(parent)
        self._tell = tell
        self._happened.connect(self._report, Qt.ConnectionType.QueuedConnection)
        self._reporting = False
        handler = _Log(log_path(), "a", MAX_LOG_BYTES, 1, "utf-8", delay=True)
        handler.setFormatter(_WithoutData())
        log.addHandler(handler)
        sys.excepthook = self._caught
        threading.excepthook = lambda e: self._caught(e.exc_type, e.exc_value, e.exc_traceback)

    def _caught(
        self, sort: type[BaseException], error: BaseException | None, trace: TracebackType | None
    ) -> None:
        log.error("An unexpected error", exc_info=error)
        if not self._reporting:
            self._reporting = True
            self._happened.emit()

    def _report(self) -> None:
        self._tell(
            "Something unexpected happened, and the last step may not have been done. Your work "
            "is still here: save it when you can. A report with none of your data is in "
            f"{log_path()}."
        )
        self._reporting = False  # left set if telling her fails too, so that it cannot loop
