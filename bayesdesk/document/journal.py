"""A copy of each window's unsaved work, to be offered back after a crash.

A journal is one file: a line about the work, and then the project. Its window holds a lock
beside it, so a journal whose lock can be taken has lost its window.
"""

import datetime
import logging
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from bayesdesk import kinds
from bayesdesk.document import saving
from bayesdesk.document.document import Document
from bayesdesk.editing import check
from bayesdesk.errors import InputError
from bayesdesk.progress import Progress, unwatched
from bayesdesk.project import file
from bayesdesk.project.values import Project

INTERVAL_MS = 1000  # from a change until it is written; further changes do not put it off

# Text in the data table that is not yet part of the project: by analysis, row and column.
Typed = dict[int, dict[int, dict[int, str]]]

log = logging.getLogger(__name__)


class Heading(msgspec.Struct):
    titles: list[str] = []
    path: str = ""  # of the project's own file, if it has one
    fingerprint: str = ""  # of that file, when it was last opened or saved
    typed: Typed = {}


class Slot:
    """One journal file and its lock."""

    def __init__(self, path: Path) -> None:
        self.path, self.lock = path, saving.lock_file(path.with_suffix(".lock"))

    def heading(self) -> Heading:
        with (
            suppress(OSError, msgspec.DecodeError, UnicodeError),
            self.path.open("rb") as journal,
        ):
            return msgspec.json.decode(journal.readline(), type=Heading)
        return Heading()

    def written(self) -> datetime.datetime:
        return datetime.datetime.fromtimestamp(self.path.stat().st_mtime)

    def project(self, progress: Progress) -> Project:
        try:
            content = self.path.read_bytes().partition(b"\n")[2]
        except OSError as error:
            raise InputError(f"The file cannot be read: {error.strerror}.") from None
        project = file.decode(content, kinds.TYPES, progress).project
        for analysis in project.analyses:
            check(kinds.kind_of(analysis))
        return project

    def was_saved(self) -> bool:
        """Whether its window died between saving this very work and removing its journal."""
        heading = self.heading()
        if heading.typed or saving.fingerprint(Path(heading.path)) in ("", heading.fingerprint):
            return False
        with suppress(InputError):
            return file.read(Path(heading.path), kinds.TYPES).project == self.project(unwatched)
        return False

    def clear(self) -> None:
        # A crash in the middle of a write may have left a part of it, under a longer name.
        for path in self.path.parent.glob(f"{self.path.name}*"):
            with suppress(OSError):
                path.unlink()


def folder() -> Path:
    return saving.data_folder() / "recovery"


def abandoned() -> Iterator[Slot]:
    """The journals that no window is using. Each is locked, so that only one window offers it."""
    for name in sorted({path.name.partition(".")[0] for path in folder().glob("*")}):
        slot = Slot(folder() / f"{name}.journal")
        if saving.seize(slot.lock):
            if slot.path.is_file() and not slot.was_saved():
                yield slot
            else:
                slot.clear()
                slot.lock.unlock()


class Journal(QObject):
    _failed = Signal(str)

    def __init__(self, document: Document, typed: Callable[[], Typed]) -> None:
        super().__init__(document)
        self._document, self._typed = document, typed
        self.slot = Slot(folder() / f"{uuid.uuid4().hex}.journal")
        self._thread = ThreadPoolExecutor(1, "journal")
        self._writing: Future[None] | None = None
        self._written: tuple[Project, Heading] | None = None
        self._closed = self._warned = False
        self._timer = QTimer(self, singleShot=True, interval=INTERVAL_MS)
        self._timer.timeout.connect(self.write)
        self._failed.connect(self._warn)
        document.changed.connect(self.write_soon)
        document.about_to_save.connect(self.flush)  # so that it is never older than the file
        # Saved work needs no recovery. Queued, so that a project that is half taken up is not seen.
        document.file_changed.connect(self.write, Qt.ConnectionType.QueuedConnection)

    @property
    def is_writing(self) -> bool:
        return self._writing is not None and not self._writing.done()

    def write_soon(self) -> None:
        if not self._timer.isActive() and not self._closed:
            self._timer.start()

    def write(self) -> None:
        document = self._document
        if self._closed:
            return
        if self.is_writing:  # a slow disk must not build up a queue
            self.write_soon()
            return
        state, typed = None, self._typed()
        if document.is_modified or typed:
            titles = [analysis.title for analysis in document.project.analyses]
            path = str(document.path or "").encode(errors="replace").decode()
            state = document.project, Heading(titles, path, document.fingerprint, typed)
        if state != self._written:
            self._written = state
            self._writing = self._thread.submit(self._store, self.slot, state)

    def flush(self) -> None:
        """Write now, and wait until it is on disk."""
        for _ in range(2):  # a write that is under way may be of older work
            self.write()
            if self._writing:
                self._writing.result()

    def take_over(self, slot: Slot) -> None:
        """Carry on with a recovered journal, which is thus never missing for a moment."""
        self.flush()
        self.slot.clear()
        self.slot.lock.unlock()
        self.slot = slot

    def close(self) -> None:
        """The window is closing in the ordinary way, so there is nothing to recover."""
        self._closed = True
        self._timer.stop()
        self._thread.shutdown()
        self.slot.clear()
        self.slot.lock.unlock()

    def _store(self, slot: Slot, state: tuple[Project, Heading] | None) -> None:  # on its thread
        if state is None:
            slot.clear()
            return
        try:
            saving.make_private_folder(slot.path.parent)
            if not slot.lock.isLocked():
                slot.lock.tryLock(0)
            content = msgspec.json.encode(state[1]) + b"\n" + file.encode_quickly(state[0])
            saving.write_atomically(slot.path, content, private=True)
        except Exception as error:  # whatever the cause, she must not believe that she is covered
            log.warning("A journal could not be written", exc_info=True)
            self._failed.emit(str(error) if isinstance(error, OSError | InputError) else "")

    def _warn(self, reason: str) -> None:
        self._written = None  # so that it is tried again
        self.write_soon()
        if not self._warned:
            self._warned = True
            self._document.notice.emit(
                "BayesDesk cannot keep its recovery copy of your work, so save it often. " + reason
            )
