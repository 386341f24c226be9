"""The list of recent files."""

from pathlib import Path

from PySide6.QtCore import QSettings

_MOST = 8


def files() -> list[Path]:
    names = QSettings().value("recent", [], type=list)
    assert isinstance(names, list)
    return [Path(name) for name in names if name]


def add(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *files()])
    QSettings().setValue("recent", [str(each) for each in paths][:_MOST])
