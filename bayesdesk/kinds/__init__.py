"""The kinds of analysis. A new kind is one module and one entry in KINDS."""

from pathlib import Path
from typing import Any

from bayesdesk.analyses.checking import check
from bayesdesk.analyses.kind import Kind
from bayesdesk.errors import within
from bayesdesk.kinds.diagnostic import Diagnostic
from bayesdesk.kinds.effect import Effect
from bayesdesk.kinds.mean import Mean
from bayesdesk.kinds.proportion import Proportion
from bayesdesk.kinds.rate import Rate
from bayesdesk.kinds.two_means import TwoMeans
from bayesdesk.kinds.two_proportions import TwoProportions
from bayesdesk.kinds.two_rates import TwoRates
from bayesdesk.progress import Progress, unwatched
from bayesdesk.project import file
from bayesdesk.project.values import Analysis

KINDS: list[type[Kind[Any]]] = [
    Proportion,
    TwoProportions,
    Effect,
    Diagnostic,
    Rate,
    TwoRates,
    Mean,
    TwoMeans,
]

TYPES = {kind.name(): kind.analysis_type for kind in KINDS}


def kind_of(analysis: Analysis) -> Kind[Any]:
    return next(kind for kind in KINDS if kind.analysis_type is type(analysis))(analysis)


def load(path: Path, progress: Progress = unwatched) -> file.Contents:
    """Read a project file and check all that is in it."""
    contents = file.read(path, TYPES, progress)
    for index, analysis in enumerate(contents.project.analyses):
        with within("analyses", index):
            check(kind_of(analysis))
    return contents
