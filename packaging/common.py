"""What the scripts in this folder share: where things are, and how a tool is run."""

import runpy
import shutil
import subprocess
import tomllib
from pathlib import Path

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
CONSTRAINTS = PACKAGING / "constraints.txt"
ICON = ROOT / "resources" / "icons" / "bayesdesk.svg"

VERSION = runpy.run_path(str(ROOT / "bayesdesk" / "__init__.py"))["__version__"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]

WINDOWS_SETUP = DIST / f"BayesDesk-{VERSION}-windows-setup.exe"
WINDOWS_PORTABLE = DIST / f"BayesDesk-{VERSION}-windows-portable.zip"
LINUX_DEB = DIST / f"bayesdesk_{VERSION}_amd64.deb"
LINUX_PORTABLE = DIST / f"BayesDesk-{VERSION}-linux-portable.tar.xz"
MACOS_IMAGE = DIST / f"BayesDesk-{VERSION}-macos.dmg"

# The folder beside the launcher that holds Python and every library. An upgrade or an uninstall
# deletes it whole, so its name must be one that nobody else would use.
RUNTIME = "bayesdesk-runtime"


def run(*command: object, **options) -> str:
    """A tool's output. If it fails, so does the script."""
    words = [str(word) for word in command]
    done = subprocess.run(words, stdout=subprocess.PIPE, encoding="utf-8", **options)
    if done.returncode:
        raise SystemExit(f"{done.stdout[-3000:]}\nFailed ({done.returncode}): {' '.join(words)}")
    return done.stdout


def remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def fresh(folder: Path) -> Path:
    remove(folder)
    folder.mkdir(parents=True)
    return folder


def write(path: Path, content: str | bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def draw_icon(size: int, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    run("rsvg-convert", "--width", size, "--height", size, "--output", path, ICON)
    return path
