"""The way in: chooses the reader that a kind asks for. Nothing else asks which it is."""

from collections.abc import Callable
from typing import Any

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.rows import Rows
from bayesdesk.analysis.sheets import FixedColumns, FreeColumns, OrderedLevels, SheetSpec, spec_of
from bayesdesk.importing.fixed.reader import FixedReader
from bayesdesk.importing.formats.sheet import Sheet
from bayesdesk.importing.levels.reader import LevelsReader
from bayesdesk.importing.predictors.reader import PredictorReader
from bayesdesk.importing.reader import Reader
from bayesdesk.importing.reading import SheetReading
from bayesdesk.importing.report import SheetChoices
from bayesdesk.progress import Progress, unwatched

_READERS: dict[type[SheetSpec], Callable[[Kind[Any], Any], Reader[Any]]] = {
    FixedColumns: FixedReader,
    OrderedLevels: LevelsReader,
    FreeColumns: PredictorReader,
}


def reader_for(kind: Kind[Any]) -> Reader[Any]:
    spec = spec_of(kind)
    return _READERS[type(spec)](kind, spec)


def read(
    sheet: Sheet,
    kind: Kind[Any],
    choices: SheetChoices,
    before: Rows = (),
    progress: Progress = unwatched,
) -> SheetReading:
    """A sheet and her choices in; rows of data and a report out."""
    return reader_for(kind).read(sheet, choices, before, progress)
