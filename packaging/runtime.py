"""Assembles a private Python with BayesDesk and its libraries, for Linux or for Windows.

Python is conda-forge's, which runs from any folder, and the libraries are ordinary wheels. Nothing
is traced or frozen, so whatever imports from source also imports here.
"""

import hashlib
import os
import shutil
import sys
import zipfile
from importlib.metadata import distributions
from pathlib import Path

import notices
import pruning
from common import BUILD, CONSTRAINTS, PACKAGING, PROJECT, ROOT, RUNTIME, fresh, remove, run, write
from systems import LINUX, System

_CACHE = BUILD / "cache"
_UV = (Path(sys.executable).with_name("uv"), "--quiet", "--cache-dir", _CACHE / "uv")


def build_wheel() -> Path:
    """By way of a source archive, so that nothing left from an earlier build gets in."""
    folder = fresh(BUILD / "wheel")
    run(*_UV, "build", "--python", sys.executable, "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def assemble(system: System, wheel: Path, folder: Path) -> None:
    """Fill `folder` with all that an installation needs but its launchers."""
    shutil.copytree(_libraries(system), folder, copy_function=os.link, dirs_exist_ok=True)
    site = folder / RUNTIME / system.site_packages
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    _compile(folder, *site.glob("bayesdesk*"))


def conda_environment(system: System) -> Path:
    folder = _CACHE / f"conda-{system.name}-{_fingerprint(system.conda_packages)}"
    if not (folder / "ready").exists():
        if not shutil.which("micromamba"):
            raise SystemExit("Install micromamba first: it fetches the Python that is shipped.")
        remove(folder)
        run(
            *("micromamba", "create", "--yes", "--quiet", "--always-copy", "--prefix", folder),
            *("--root-prefix", _CACHE / "micromamba", "--platform", system.conda_platform),
            *("--relocate-prefix", f"/opt/bayesdesk/{RUNTIME}"),
            *("--override-channels", "--channel", "conda-forge", *system.conda_packages),
            env=os.environ | {"CONDA_OVERRIDE_WIN": "10"},
        )
        (folder / "ready").touch()
    return folder


def _libraries(system: System) -> Path:
    """Everything but BayesDesk itself. It is kept until something that shapes it changes."""
    scripts = [PACKAGING / f"{name}.py" for name in ("runtime", "pruning", "notices", "systems")]
    recipe = [path.read_bytes() for path in (CONSTRAINTS, *scripts)]
    fingerprint = _fingerprint(recipe, PROJECT["dependencies"], pruning.qt_modules())
    finished = _CACHE / f"libraries-{system.name}-{fingerprint}"
    if finished.exists():
        return finished

    print(f"Collecting Python and the libraries for {system.name}", flush=True)
    remove(*_CACHE.glob(f"libraries-{system.name}-*"))
    folder, conda = fresh(_CACHE / "unfinished"), conda_environment(system)
    runtime = folder / RUNTIME
    _copy_python(conda, runtime, system)
    site = runtime / system.site_packages
    run(
        *(*_UV, "pip", "install", "--python", sys.executable, "--python-version", "3.11"),
        *("--python-platform", system.wheel_platform, "--only-binary", ":all:"),
        *("--link-mode", "copy", "--target", site, "--constraint", CONSTRAINTS),
        *PROJECT["dependencies"],
    )
    names = [package.partition("=")[0] for package in system.conda_packages]
    sections = [notices.of_conda_package(conda, name) for name in names]
    sections += sorted(map(notices.of_wheel, distributions(path=[str(site)])), key=str.lower)
    write(folder / notices.FILE_NAME, notices.joined(sections))
    pruning.prune(runtime, system)
    _compile(folder, runtime / system.library)
    return folder.rename(finished)


def _copy_python(conda: Path, runtime: Path, system: System) -> None:
    unwanted = shutil.ignore_patterns("site-packages", "__pycache__")
    shutil.copytree(conda / system.library, runtime / system.library, ignore=unwanted)
    for pattern, place in system.binaries.items():
        (runtime / place).mkdir(exist_ok=True)
        for path in list(conda.glob(pattern)) or [conda / pattern]:  # a missing file is an error
            shutil.copy(path, runtime / place)
    if system is LINUX:
        run("strip", runtime / "bin/python3.11", *(runtime / system.modules).glob("*.so"))


def _compile(top: Path, *folders: Path) -> None:
    """Byte code makes the first start as quick as any other. It is the same on every system.

    It is not tied to the sources' dates, which a zip file rounds.
    """
    python = conda_environment(LINUX) / "bin/python3.11"
    options = ("-q", "-s", top, "--invalidation-mode", "unchecked-hash")
    run(python, "-I", "-W", "ignore", "-m", "compileall", *options, *folders)


def _fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
