"""Deletes the parts of Python, Qt and the other libraries that BayesDesk cannot reach."""

import re
from collections.abc import Iterable
from pathlib import Path

from common import ROOT, remove, run
from systems import System

# Standard modules that are left out. Without ssl, no encryption library need be shipped.
UNUSED_MODULES = [
    "crypt",
    "curses",
    "curses_panel",
    "distutils",
    "ensurepip",
    "idlelib",
    "lib2to3",
    "msi",
    "msilib",
    "nis",
    "pydoc_data",
    "readline",
    "sqlite3",
    "ssl",
    "test",
    "tkinter",
    "turtle",
    "turtledemo",
    "venv",
]
# Python has its own fallbacks for the first two, which need libraries that are not shipped.
_UNUSED_COMPILED = ("_hashlib.*", "_uuid.*", "_test*", "_ctypes_test.*", "_xx*", "xx*")

_FOR_DEVELOPERS = ("*.pyi", "*.pxd", "*.pyx", "*.h", "*.c", "*.a", "*.lib", "*.whl", "__pycache__")

_QT_FOR_PYQTGRAPH = {"QtCore", "QtGui", "QtWidgets", "QtOpenGL", "QtOpenGLWidgets", "QtSvg"}
_QT_PLUGINS = (
    "iconengines/*",
    "imageformats/*jpeg*",
    "imageformats/*svg*",
    "imageformats/*tiff*",
    "platforminputcontexts/*compose*",
    "platforminputcontexts/*ibus*",
    "platforms/*offscreen*",
    "platforms/*wayland*",
    "platforms/*windows*",
    "platforms/*xcb*",
    "platformthemes/*",
    "wayland-decoration-client/*",
    "wayland-shell-integration/*xdg-shell*",
)


def qt_modules() -> list[str]:
    """Those that pyqtgraph needs, and every one that the source names."""
    sources = (path.read_text(encoding="utf-8") for path in (ROOT / "bayesdesk").rglob("*.py"))
    named = {name for source in sources for name in re.findall(r"PySide6\.(Qt\w+)", source)}
    return sorted(_QT_FOR_PYQTGRAPH | named)


def prune(runtime: Path, system: System) -> None:
    library, modules = runtime / system.library, runtime / system.modules
    site = runtime / system.site_packages
    for name in UNUSED_MODULES:
        remove(library / name, library / f"{name}.py")
        remove(*modules.glob(f"{name}.*"), *modules.glob(f"_{name}.*"))
    for pattern in _UNUSED_COMPILED:
        remove(*modules.glob(pattern))
    remove(*library.glob("config-*"), site / "bin", site / "pyqtgraph" / "examples")
    for pattern in ("tests", *_FOR_DEVELOPERS):
        remove(*library.rglob(pattern))
    _prune_qt(site, system)
    _prune_pillow(site)


def _prune_qt(site: Path, system: System) -> None:
    """Keep the wanted modules and plugins, and whatever they are linked to."""
    pyside, plugins = site / "PySide6", site / system.qt / "plugins"
    files = {path for path in pyside.rglob("*") if path.is_file()}
    wanted = [path for name in qt_modules() for path in pyside.glob(f"{name}.*")]
    wanted += [path for pattern in _QT_PLUGINS for path in plugins.glob(pattern)]
    kept = {*pyside.glob("*.py"), *pyside.glob("support/*.py"), *_with_links(wanted, files)}
    remove(*(files - kept))
    for folder in sorted(pyside.rglob("*"), reverse=True):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def _prune_pillow(site: Path) -> None:
    """python-pptx asks it only for the size of a PNG, which needs none of its optional parts."""
    parts = [path for path in site.glob("PIL/_*") if path.suffix in (".so", ".pyd")]
    libraries = list(site.glob("pillow.libs/*"))
    kept = _with_links([path for path in parts if path.name.startswith("_imaging.")], libraries)
    remove(*({*parts, *libraries} - kept))


def _with_links(binaries: list[Path], among: Iterable[Path]) -> set[Path]:
    """These, and whatever they are linked to, directly or not."""
    by_name, waiting, kept = {path.name.lower(): path for path in among}, list(binaries), set()
    while waiting:
        if (binary := waiting.pop()) not in kept:
            kept.add(binary)
            waiting += [by_name[name] for name in linked_to(binary) if name in by_name]
    return kept


def linked_to(binary: Path) -> list[str]:
    """The libraries that a Linux or Windows binary loads, in lower case."""
    headers = run("objdump", "--private-headers", binary)
    return [name.lower() for name in re.findall(r"(?:NEEDED|DLL Name:)\s+(\S+)", headers)]
