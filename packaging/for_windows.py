"""The setup program and the portable zip, built on Linux."""

from pathlib import Path

import runtime
from common import (
    BUILD,
    PACKAGING,
    RUNTIME,
    VERSION,
    WINDOWS_PORTABLE,
    WINDOWS_SETUP,
    draw_icon,
    fresh,
    remove,
    run,
    write,
)
from systems import WINDOWS

_FILES = PACKAGING / "windows"


def build(wheel: Path) -> list[Path]:
    work = fresh(BUILD / "windows")
    folder = work / "BayesDesk"
    runtime.assemble(WINDOWS, wheel, folder)
    # With this file, Python looks nowhere else: not in the registry, nor in the environment.
    write(folder / RUNTIME / "python311._pth", "Lib\nDLLs\nLib\\site-packages\nimport site\n")
    _draw_pictures(work)
    _compile_launchers(work, folder)
    # To sign: the two launchers here, and the setup program at the end. See docs/installing.md.
    remove(WINDOWS_PORTABLE)  # zip would add to it
    run("zip", "--quiet", "--recurse-paths", WINDOWS_PORTABLE, folder.name, cwd=work)
    kilobytes = run("du", "--summarize", "--apparent-size", folder).split()[0]
    names = {"VERSION": VERSION, "RUNTIME": RUNTIME, "WORK": work, "OUTPUT": WINDOWS_SETUP}
    defines = [f"-D{name}={value}" for name, value in (names | {"KILOBYTES": kilobytes}).items()]
    run("makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8", *defines, _FILES / "setup.nsi")
    return [WINDOWS_SETUP, WINDOWS_PORTABLE]


def _draw_pictures(work: Path) -> None:
    sizes = [draw_icon(size, work / f"{size}.png") for size in (16, 24, 32, 48, 64, 256)]
    run("convert", *sizes, work / "bayesdesk.ico")
    # The side panel of the setup program's first and last pages.
    run(
        *("convert", "-size", "164x314", "xc:#e3edfb", draw_icon(104, work / "104.png")),
        *("-gravity", "north", "-geometry", "+0+32", "-composite", "-alpha", "off"),
        f"BMP3:{work / 'side.bmp'}",
    )


def _compile_launchers(work: Path, folder: Path) -> None:
    """Windows has windowed programs and console programs, so there is one of each."""
    script = (_FILES / "launcher.rc").read_text(encoding="utf-8")
    write(work / "launcher.rc", script.format(version=VERSION, numbers=VERSION.replace(".", ",")))
    tools = "x86_64-w64-mingw32"
    run(f"{tools}-windres", "--include-dir", _FILES, "launcher.rc", "details.o", cwd=work)
    (folder / "bin").mkdir()
    for name, options in (
        ("BayesDesk.exe", ("-mwindows", f'-DRUNTIME=L"{RUNTIME}"')),
        ("bin/bayesdesk.exe", ("-mconsole", f'-DRUNTIME=L"..\\\\{RUNTIME}"', "-DCONSOLE")),
    ):
        run(
            *(f"{tools}-gcc", "-municode", "-Os", "-s", "-Wall", "-Werror", *options),
            *(_FILES / "launcher.c", work / "details.o", "-o", folder / name),
        )
