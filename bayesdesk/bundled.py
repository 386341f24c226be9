"""Where the bundled files are."""

from importlib import resources
from pathlib import Path


def resource(*parts: str) -> Path:
    return Path(str(resources.files("bayesdesk_resources").joinpath(*parts)))


def example_files() -> list[Path]:
    return sorted(resource("examples").glob("*.bayesdesk"))


def manual_folder() -> Path:
    """docs/. An installation has a copy among the resources; a checkout has it beside them."""
    installed = resource("manual")
    return installed if installed.is_dir() else resource().parent / "docs"
