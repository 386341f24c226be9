"""The .deb and the portable archive."""

import shutil
from pathlib import Path

import notices
import runtime
from common import (
    BUILD,
    ICON,
    LINUX_DEB,
    LINUX_PORTABLE,
    PACKAGING,
    RUNTIME,
    VERSION,
    draw_icon,
    fresh,
    run,
    write,
)
from systems import LINUX

_FILES = PACKAGING / "linux"
_XZ_LEVEL = 2  # higher levels take minutes to save a few megabytes

# Qt needs these, but many desktops lack them, and a user without admin rights cannot add them.
_X11_HELPERS = (
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-render-util0",
    "libxcb-util1",
)


def build(wheel: Path) -> list[Path]:
    root = fresh(BUILD / "linux")
    folder = root / "opt/bayesdesk"
    runtime.assemble(LINUX, wheel, folder)
    write(folder / "bayesdesk", (_FILES / "launcher.sh").read_bytes()).chmod(0o755)
    _add_x11_helpers(folder)
    _add_to_the_desktop(root)
    kilobytes = run("du", "--summarize", "--apparent-size", root).split()[0]
    control = (_FILES / "control").read_text(encoding="utf-8")
    write(root / "DEBIAN/control", control.format(version=VERSION, kilobytes=kilobytes))
    run("chmod", "-R", "u+rwX,go=rX", root)

    run("dpkg-deb", "--root-owner-group", "-Zxz", f"-z{_XZ_LEVEL}", "--build", root, LINUX_DEB)
    run(
        *("tar", "--create", "--file", LINUX_PORTABLE, "--owner=0", "--group=0"),
        *(f"--use-compress-program=xz -{_XZ_LEVEL} -T0", "--directory", folder.parent, folder.name),
    )
    return [LINUX_DEB, LINUX_PORTABLE]


def _add_x11_helpers(folder: Path) -> None:
    qt_libraries = folder / RUNTIME / LINUX.site_packages / LINUX.qt / "lib"
    texts = [(folder / notices.FILE_NAME).read_text(encoding="utf-8")]
    for package in _X11_HELPERS:
        files = map(Path, run("dpkg-query", "--listfiles", package).splitlines())
        # The link bears the name that Qt asks for.
        shutil.copy(next(f for f in files if ".so." in f.name and f.is_symlink()), qt_libraries)
        texts.append(notices.section(package, [Path("/usr/share/doc", package, "copyright")]))
    (folder / notices.FILE_NAME).unlink()  # it is a hard link into the cache
    write(folder / notices.FILE_NAME, "\n".join(texts))


def _add_to_the_desktop(root: Path) -> None:
    share = root / "usr/share"
    write(share / "applications/bayesdesk.desktop", (_FILES / "bayesdesk.desktop").read_bytes())
    write(share / "mime/packages/bayesdesk.xml", (_FILES / "bayesdesk.xml").read_bytes())
    write(share / "icons/hicolor/scalable/apps/bayesdesk.svg", ICON.read_bytes())
    for size in (48, 256):
        draw_icon(size, share / f"icons/hicolor/{size}x{size}/apps/bayesdesk.png")
    for link, target in (
        (root / "usr/bin/bayesdesk", "bayesdesk"),
        (share / "doc/bayesdesk/copyright", notices.FILE_NAME),
    ):
        link.parent.mkdir(parents=True)
        link.symlink_to(f"/opt/bayesdesk/{target}")
