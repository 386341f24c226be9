"""Tries the .deb and the portable archive in a bare Debian root, as an ordinary user."""

import os
import shutil
from pathlib import Path

from common import BUILD, LINUX_DEB, LINUX_PORTABLE, RUNTIME, remove, run
from smoke_steps import (
    AWKWARD,
    SMOKE,
    Command,
    Installation,
    check,
    example_open,
    read_the_manual,
    use_the_command_line,
)

_ROOT, _BARE = SMOKE / "debian", BUILD / "cache/debian-12"
_DOWNLOADS = BUILD / "cache/apt"
_HOME, _USER = _ROOT / "home" / AWKWARD, 1000


def smoke() -> None:
    if os.geteuid():
        raise SystemExit("Making a Debian root needs root. Run `sudo make smoke`.")
    _new_root()
    shutil.copy(LINUX_DEB, _ROOT)
    _apt("update")
    _apt("install", "--no-install-recommends", f"/{LINUX_DEB.name}")
    check(not list(_ROOT.glob("usr/bin/python*")), "the .deb installs, and brings in no Python")
    entry = _ROOT / "usr/share/applications/bayesdesk.desktop"
    extras = entry, _ROOT / "usr/share/mime/packages/bayesdesk.xml"
    extras += (_ROOT / "usr/share/icons/hicolor/48x48/apps/bayesdesk.png",)
    check(all(path.exists() for path in extras), "it has a menu entry, a file type and an icon")

    installed = _installation("debian", _ROOT / "opt/bayesdesk", "bayesdesk")
    with example_open(installed) as window:
        read_the_manual(installed, window)
    project = use_the_command_line(installed)
    _apt("purge", "bayesdesk")
    check(not any(path.exists() for path in (installed.folder, *extras)), "it uninstalls")
    check(project.exists(), "the user's projects are left")

    print("The portable archive, in the same root")
    run("tar", "--extract", "--file", LINUX_PORTABLE, "--directory", _HOME)
    folder = _HOME / "bayesdesk"
    check((folder / RUNTIME).is_dir(), "it unpacks into one folder")
    portable = _installation("debian-portable", folder, _inside(folder / "bayesdesk"))
    with example_open(portable):
        use_the_command_line(portable)


def _new_root() -> None:
    if not _BARE.exists():
        remove(_ROOT)
        SMOKE.mkdir(parents=True, exist_ok=True)
        run("debootstrap", "--variant=minbase", "bookworm", _ROOT)
        _BARE.parent.mkdir(exist_ok=True)
        _ROOT.rename(_BARE)
    remove(_ROOT)
    run("cp", "--archive", _BARE, _ROOT)
    for name in ("etc/resolv.conf", "etc/hosts"):  # to reach Debian's packages as this machine does
        shutil.copy(Path("/", name), _ROOT / name)
    (_DOWNLOADS / "partial").mkdir(parents=True, exist_ok=True)
    _HOME.mkdir()
    os.chown(_HOME, _USER, _USER)


def _in_root(user: int, *command: object) -> Command:
    """The mounts are private to the command, so none is left behind."""
    mounts = (
        'mount -t proc proc "$1/proc" && mount --bind "$2" "$1/var/cache/apt/archives" '
        '&& shift 2 && exec "$@"'
    )
    return [
        *("unshare", "--mount", "sh", "-c", mounts, "sh", _ROOT, _DOWNLOADS),
        *("chroot", f"--userspec={user}:{user}", _ROOT),
        *("env", "-i", "PATH=/usr/sbin:/usr/bin", "LANG=C.UTF-8", *command),
    ]


def _apt(*words: str) -> None:
    quietly = ("-qq", "--yes", "-o", "Dpkg::Use-Pty=0", "-o", "Dpkg::Options::=--force-unsafe-io")
    # A mirror that is a snapshot has release files that are out of date.
    any_date = ("-o", "Acquire::Check-Valid-Until=false", "-o", "Acquire::Check-Date=false")
    run(*_in_root(0, "DEBIAN_FRONTEND=noninteractive", "apt-get", *quietly, *any_date, *words))


def _inside(path: Path) -> str:
    return f"/{path.relative_to(_ROOT)}"


def _installation(name: str, folder: Path, program: str) -> Installation:
    documents = _HOME / f"{name} documents"
    documents.mkdir()
    os.chown(documents, _USER, _USER)
    user = _in_root(_USER, f"HOME={_inside(_HOME)}")
    with_screen = [*user, f"DISPLAY={os.environ['DISPLAY']}", program]
    return Installation(
        name, folder, documents, _inside, [*user, program], lambda path: [*with_screen, path]
    )
