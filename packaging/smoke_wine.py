"""Tries the setup program and the portable zip under Wine, which is not Windows."""

import os
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import runtime
from common import PACKAGING, RUNTIME, WINDOWS_PORTABLE, WINDOWS_SETUP, fresh, run, write
from smoke_steps import (
    AWKWARD,
    SMOKE,
    Installation,
    check,
    example_open,
    press,
    read_the_manual,
    screenshot,
    use_the_command_line,
    wait_until,
    window_called,
)
from systems import WINDOWS

_PREFIX = SMOKE / "wine"
_DRIVE = _PREFIX / "drive_c"
_HOME = _DRIVE / "users" / AWKWARD
_FOLDER = _HOME / "My Programs/BayesDesk"

_ENTRY = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\BayesDesk"
_LONG_PATH = ";".join(rf"C:\tools\number {n}" for n in range(100))  # more than NSIS can hold
_IN_USE = 3
# Python under Wine needs all three of its standard streams to be pipes.
_PIPED_WINE = ("bash", "-o", "pipefail", "-c", ': | wine "$@" 2> >(cat >&2) | cat', "bash")


def smoke() -> None:
    os.environ.update(
        WINEPREFIX=str(fresh(_PREFIX)),
        WINEDEBUG="-all",
        WINEDLLOVERRIDES="mscoree,mshtml=;winedbg.exe=;winemenubuilder.exe=;ucrtbase,mscms=n,b",
        LC_ALL="C.UTF-8",
    )
    # Left to itself, Wine shuts down between commands, and takes seconds to start again.
    subprocess.run(["wineserver", "--persistent"], check=True)
    try:
        _prepare()
        _try_the_setup_program()
        _try_the_zip()
    finally:
        subprocess.run(["wineserver", "--kill"])  # the one of this prefix, and its programs


def _prepare() -> None:
    """Add what Windows 10 has and Wine 8 lacks. None of it is in the installers."""
    _wine("wineboot", "--init")
    _wine("winecfg", "-v", "win10")
    system = _DRIVE / "windows/system32"
    for source in (PACKAGING / "wine").glob("*.c"):
        run("x86_64-w64-mingw32-gcc", "-shared", source, "-o", system / f"{source.stem}.dll")
    shutil.copy(runtime.conda_environment(WINDOWS) / "ucrtbase.dll", system)
    for font in Path("/usr/share/fonts/truetype/dejavu").glob("*.ttf"):
        shutil.copy(font, _DRIVE / "windows/Fonts")
    for name in ("MS Shell Dlg", "Segoe UI", "Tahoma"):
        fonts = r"HKCU\Software\Wine\Fonts\Replacements"
        _wine("reg", "add", fonts, "/v", name, "/d", "DejaVu Sans", "/f")
    _wine("reg", "add", r"HKCU\Environment", "/v", "Path", "/d", _LONG_PATH, "/f")


def _try_the_setup_program() -> None:
    # NSIS wants /D= without quotes, which Wine would add to an argument that holds a space.
    check(
        _wine(WINDOWS_SETUP, "/S", *f"/D={_inside(_FOLDER)}".split()) == 0, "it installs silently"
    )
    check(_shortcuts(), "it is in the Start menu")
    wanted_path = f"{_LONG_PATH};{_inside(_FOLDER / 'bin')}"
    check(_registry("Environment", "Path") == wanted_path, "the command is added to a long PATH")
    file_type = _registry(r"Software\Classes\.bayesdesk")
    on_double_click = _registry(rf"Software\Classes\{file_type}\shell\open\command")
    check(on_double_click.endswith(r'BayesDesk.exe" "%1"'), "projects are associated with it")

    installed = _installation("wine", _FOLDER)
    with example_open(installed) as window:
        read_the_manual(installed, window)
        check(_wine(WINDOWS_SETUP, "/S") == _IN_USE, "an upgrade is refused while it is open")

    stale = write(_FOLDER / RUNTIME / "Lib/left_over.py", "")
    kept = write(_FOLDER / "Saved here.bayesdesk", "{}")
    _upgrade_through_the_pages()
    check(not stale.exists() and kept.exists(), "an upgrade replaces the old files, and only those")
    check(_registry("Environment", "Path") == wanted_path, "it does not add to the PATH twice")
    project = use_the_command_line(installed)

    _wine(_FOLDER / "Uninstall.exe", "/S")  # it returns at once, and a copy of it does the work
    wait_until(lambda: not (_FOLDER / "bin").exists(), 600)
    check(wait_until(lambda: not _registry(_ENTRY, "DisplayName")), "it uninstalls silently")
    check(list(_FOLDER.iterdir()) == [kept] and project.exists(), "only the projects are left")
    traces = _shortcuts() or _registry(r"Software\Classes\.bayesdesk")
    check(not traces and _registry("Environment", "Path") == _LONG_PATH, "its entries are gone")


def _upgrade_through_the_pages() -> None:
    # The setup's last file and last registry value show when it has finished.
    (_FOLDER / "Uninstall.exe").unlink()
    _wine("reg", "delete", rf"HKCU\{_ENTRY}", "/v", "NoRepair", "/f")
    with subprocess.Popen(["wine", WINDOWS_SETUP]) as setup:
        try:
            window = str(wait_until(lambda: window_called("BayesDesk Setup")))
            for page in ("welcome", "folder"):
                time.sleep(1.5)  # for it to be painted
                screenshot(f"wine-setup-{page}")
                press(window, "Return")
            wait_until((_FOLDER / "Uninstall.exe").exists, 600)
            check(wait_until(lambda: _registry(_ENTRY, "NoRepair")), "the setup's pages lead on")
            time.sleep(1.5)
            screenshot("wine-setup-finish")
            press(window, "space")  # unticks "Open BayesDesk now"
            press(window, "Return")
            check(setup.wait(30) == 0, "the setup finishes")
        finally:
            setup.kill()


def _try_the_zip() -> None:
    print("The portable zip, under Wine")
    run("unzip", "-q", WINDOWS_PORTABLE, "-d", _HOME)
    portable = _installation("wine-portable", _HOME / "BayesDesk")
    with example_open(portable):
        use_the_command_line(portable)


def _wine(*command: object) -> int:
    """The exit status. Wine's services would hold a pipe open, so there is none."""
    words = ["wine", *map(str, command)]
    return subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode


def _registry(key: str, name: str = "") -> str:
    """A value of the user's, or nothing."""
    exported = _DRIVE / "exported.reg"
    if _wine("reg", "export", rf"HKCU\{key}", _inside(exported), "/y"):
        return ""
    start = f'"{name}"=' if name else "@="
    lines = exported.read_text(encoding="utf-16").splitlines()
    value = next((line.removeprefix(start) for line in lines if line.startswith(start)), "")
    return "".join(shlex.split(value))  # quoted and escaped as in a shell


def _shortcuts() -> list[Path]:
    return list(_DRIVE.glob("users/*/AppData/**/Start Menu/Programs/BayesDesk.lnk"))


def _inside(path: Path) -> str:
    return "\\".join(["C:", *path.relative_to(_DRIVE).parts])


def _installation(name: str, folder: Path) -> Installation:
    return Installation(
        name,
        folder,
        fresh(_HOME / f"{name} documents"),
        _inside,
        [*_PIPED_WINE, _inside(folder / "bin/bayesdesk.exe")],
        lambda path: [*_PIPED_WINE, _inside(folder / "BayesDesk.exe"), path],
    )
