"""Writing a file so that a failure at any point leaves the earlier file whole."""

from pathlib import Path

from PySide6.QtCore import QIODevice, QSaveFile

from bayesdesk.errors import InputError


def write_atomically(path: Path, content: bytes) -> None:
    file = QSaveFile(str(path))
    opened = file.open(QIODevice.OpenModeFlag.WriteOnly)
    if not (opened and file.write(content) == len(content) and file.commit()):
        raise InputError(f"“{path}” could not be written: {file.errorString()}.")
