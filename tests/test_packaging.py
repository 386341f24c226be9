"""What an installation must contain. Building and installing are left to `make smoke`."""

import re
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bayesdesk import bundled

ROOT = Path(__file__).parent.parent
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
DEPENDENCIES = PYPROJECT["project"]["dependencies"]
CONSTRAINTS = (ROOT / "packaging/constraints.txt").read_text(encoding="utf-8").splitlines()
PINS = [line for line in CONSTRAINTS if line and not line.startswith("#")]


def with_indirect(requirements):
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            yield requirement
            yield from with_indirect(metadata.requires(requirement.name) or [])


@pytest.fixture(scope="module")
def imported():
    """The top-level name of every import in the product, those inside functions too."""
    names = set()
    for path in (ROOT / "bayesdesk").rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        names |= set(re.findall(r"(?m)^ *from (\w+)[\w.]* import ", source))
        names |= set(re.findall(r"(?m)^ *import (\w+)[\w.]*(?: as \w+)?$", source))
    return names


def test_an_installation_looks_for_the_manual_where_it_is_put(monkeypatch, tmp_path):
    folders = PYPROJECT["tool"]["setuptools"]["package-dir"]
    (package,) = (name for name, folder in folders.items() if folder == "docs")
    installed = tmp_path.joinpath(*package.split("."))
    installed.mkdir(parents=True)
    monkeypatch.setattr(bundled.resources, "files", lambda name: tmp_path / name)
    assert bundled.manual_folder() == installed


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    assert [pin for pin in PINS if not re.fullmatch(r"[a-z0-9-]+==[\w.]+", pin)] == []
    pinned = dict(pin.split("==") for pin in PINS)
    for each in with_indirect(DEPENDENCIES + PYPROJECT["project"]["optional-dependencies"]["dev"]):
        version = pinned.get(canonicalize_name(each.name))
        assert version and version in each.specifier, f"{each} in packaging/constraints.txt"


def test_the_product_imports_only_what_an_installer_ships(imported, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    from pruning import UNUSED_MODULES

    shipped = {canonicalize_name(each.name) for each in with_indirect(DEPENDENCIES)}
    libraries = {
        module
        for module, owners in metadata.packages_distributions().items()
        if shipped & set(map(canonicalize_name, owners))
    }
    standard = sys.stdlib_module_names - set(UNUSED_MODULES)
    assert "numpy" in imported
    assert imported - libraries - standard == {"bayesdesk"}
