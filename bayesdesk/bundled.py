"""Where the bundled files are."""

from importlib import resources
from pathlib import Path


def resource(*parts: str) -> Path:
    return Path(str(resources.files("bayesdesk_resources").joinpath(*parts)))


def example_files() -> list[Path]:
    return sorted(resource("examples").glob("*.bayesdesk"))
