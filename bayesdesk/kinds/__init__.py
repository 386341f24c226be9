"""The kinds of analysis. A new kind is one folder and one entry in NAMES."""

import importlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.kind import Kind
from bayesdesk.editing import check
from bayesdesk.errors import within
from bayesdesk.priors.consensus import in_step
from bayesdesk.priors.primary import with_primary_marked
from bayesdesk.progress import Progress, unwatched
from bayesdesk.project import file
from bayesdesk.project.values import Analysis

# In the order of the start page. "two_rates" is the class TwoRates in two_rates/kind.py.
NAMES = (
    "proportion",
    "two_proportions",
    "effect",
    "diagnostic",
    "rate",
    "two_rates",
    "mean",
    "two_means",
    "survival",
    "ordinal",
    "meta_analysis",
    "groups",
    "regression",
    "dose_finding",
)


def kind_named(name: str) -> type[Kind[Any]]:
    """A kind is imported when it is first needed, so that more kinds do not slow the start."""
    module = importlib.import_module(f"{__name__}.{name}.kind")
    kind: type[Kind[Any]] = getattr(module, name.title().replace("_", ""))
    if kind.name() != name:
        raise TypeError(f'{kind.analysis_type.__name__} must be declared with tag="{name}".')
    return kind


def all_kinds() -> list[type[Kind[Any]]]:
    return [kind_named(name) for name in NAMES]


def kind_of(analysis: Analysis) -> Kind[Any]:
    return kind_named(str(analysis.__struct_config__.tag))(analysis)


class _Types(Mapping[str, type[Analysis]]):
    def __getitem__(self, name: str) -> type[Analysis]:
        if name not in NAMES:
            raise KeyError(name)
        return kind_named(name).analysis_type

    def __iter__(self) -> Iterator[str]:
        return iter(NAMES)

    def __len__(self) -> int:
        return len(NAMES)


TYPES = _Types()  # the stored type of each kind, by name


def load(path: Path, progress: Progress = unwatched) -> file.Contents:
    """Read a project file and check all that is in it."""
    contents = file.read(path, TYPES, progress)
    for index, analysis in enumerate(contents.project.analyses):
        with within("analyses", index):
            check(kind_of(analysis))
    # A consensus follows its members, even if they were changed in a text editor.
    followed = (in_step(kind_of(each), each) for each in contents.project.analyses)
    analyses = tuple(map(with_primary_marked, followed))
    return contents._replace(project=replace(contents.project, analyses=analyses))
