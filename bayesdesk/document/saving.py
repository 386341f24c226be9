"""Writing files so that no failure, and no other window, can cost the earlier one."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QFileDevice, QIODevice, QLockFile, QSaveFile, QStandardPaths

from bayesdesk.errors import InputError
from bayesdesk.project.file import MAX_BYTES

_PIECE = 2**20  # bytes
_DAY_MS = 24 * 3600 * 1000
_OWNER_ONLY = QFileDevice.Permission.ReadOwner | QFileDevice.Permission.WriteOwner


def write_atomically(path: Path, content: bytes, private: bool = False) -> None:
    file = QSaveFile(str(path))
    opened = file.open(QIODevice.OpenModeFlag.WriteOnly)
    if opened and private:
        file.setPermissions(_OWNER_ONLY)
    if opened and os.name == "posix":
        _keep_owners(path, file.handle())
    if not (opened and _write(file, content) and file.commit()):
        raise InputError(f"“{path}” could not be written: {file.errorString()}.")


def _keep_owners(path: Path, new: int) -> None:
    """The new file replaces the old, and colleagues may reach it only by its group."""
    with suppress(OSError):
        old = path.stat()
        os.fchown(new, -1, old.st_gid)
        os.fchown(new, old.st_uid, -1)  # only an administrator may


def _write(file: QSaveFile, content: bytes) -> bool:
    """Qt's calls hold Python's lock, and so stop the window. Each is kept short."""
    done = 0
    while done < len(content):  # after a short write, only the next one gives the reason
        if (more := file.write(content[done : done + _PIECE])) <= 0:
            return False
        done += more
    if (written := file.flush()) and os.name == "posix":
        with suppress(OSError):  # `commit` does this too, but then has nothing to wait for
            os.fsync(file.handle())
    return written


def data_folder() -> Path:
    """Where the recovery files and the log are. It may not exist yet."""
    usual = QStandardPaths.StandardLocation.GenericDataLocation
    return Path(
        os.environ.get("BAYESDESK_DATA")
        or Path(QStandardPaths.writableLocation(usual), "BayesDesk")
    )


def make_private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)


def fingerprint(path: Path) -> str:
    """Of the contents, since clocks on shared drives cannot be trusted. Empty if there are none."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def fingerprint_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def lock_file(path: Path) -> QLockFile:
    """It is stale when its process has gone. Qt cannot tell that of another computer's, so it is
    also stale after a day, unless the file system says that it is still held."""
    lock = QLockFile(str(path))
    lock.setStaleLockTime(_DAY_MS)
    return lock


def seize(lock: QLockFile) -> bool:
    """Take it, whoever left it and when, unless the file system says that it is still held."""
    return lock.isLocked() or lock.tryLock(0) or (lock.removeStaleLockFile() and lock.tryLock(0))


class Claim:
    """Tells other windows, on this computer or another, that a project is open here."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._lock = lock_file(self.path.with_name(f".{self.path.name}.lock"))

    def is_contested(self) -> bool:
        """Takes the claim if it is free. In a read-only folder nobody can hold it."""
        if self._lock.isLocked() or self._lock.tryLock(0):
            return False
        return self._lock.error() == QLockFile.LockError.LockFailedError

    def take(self) -> None:
        """She has been told of the other window, and has saved over the file."""
        seize(self._lock)

    def release(self) -> None:
        self._lock.unlock()
