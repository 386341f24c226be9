"""The pages on which the model is stated, and its rows accounted for."""

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Page, Table
from bayesdesk.errors import Place
from bayesdesk.kinds.regression.fitting import FittedRegression
from bayesdesk.kinds.regression.question import value_field
from bayesdesk.kinds.regression.stored import Predictor, RegressionAnalysis
from bayesdesk.kinds.regression.wording import omissions
from bayesdesk.language.units import count, counted, listed

_HEADINGS = (
    "Predictor",
    "In model",
    "Taken as",
    "Reference",
    "Effect per",
    "Unit, or names",
    "Interacts with",
)
_TAKEN_AS = ((False, "a number"), (True, "categories"))
_MOST_NUMBERS = 8


def predictors_page(kind: FittedRegression, scene: Scene) -> Page:
    analysis = kind.analysis
    if not analysis.predictors:
        return Page(
            text="Import a table (Data → Import Data), and its columns will be listed here."
        )
    rows, fields = [], dict[tuple[int, int], Field]()
    for index, predictor in enumerate(analysis.predictors):
        cells = _cells(analysis, index)
        rows.append((predictor.name, *(text for text, _ in cells)))
        fields |= {(index, column): field for column, (_, field) in enumerate(cells, 1) if field}
    note = (
        "Categories are compared with their reference. A number's reference is where the "
        "intercept, and any effect that it interacts with, is reported."
    )
    table = Table(_HEADINGS, tuple(rows), fields=fields)
    return Page(table=table, note=note, hint="Click a cell to change it.")


def _cells(analysis: RegressionAnalysis, index: int) -> list[tuple[str, Field | None]]:
    predictor, place = analysis.predictors[index], ("predictors", index)
    is_number = not predictor.levels
    used = Field((*place, "used"), "In model", "tick")
    taken = Field((*place, "categories"), "Taken as", "choice", choices=_TAKEN_AS)
    per = Field((*place, "per"), "Effect per", "number")
    unit = Field((*place, "unit"), "Unit", "text")
    partners = analysis.main.partners_of(predictor.name)
    said = listed(partners, 3) or "none"
    choices = [
        (name, f"{'remove' if name in partners else 'add'} {name}")
        for name in analysis.main.predictors
        if name != predictor.name
    ]
    times = Field((*place, "times"), "Interaction", "choice", choices=(("", said), *choices))
    return [
        ("yes" if predictor.used else "no", used),
        (_TAKEN_AS[not is_number][1], None if predictor.is_text else taken),
        (
            predictor.called(predictor.reference),
            value_field(predictor, (*place, "reference"), "Reference", ""),
        ),
        (per.write(predictor.per), per) if is_number else ("", None),
        (predictor.unit, unit) if is_number else _names(predictor, place),
        (said, times) if predictor.used and choices else ("", None),
    ]


def _names(predictor: Predictor, place: Place) -> tuple[str, Field | None]:
    """Codes such as 1, 2 and 3 can be typed over with what they stand for."""
    if predictor.is_text:
        return "", None
    field = Field((*place, "names"), "Names", "text")
    return "; ".join(map(predictor.called, predictor.levels)), field


def rows_page(kind: FittedRegression, scene: Scene) -> Page:
    omitted, used = omissions(kind, scene.stop), int(kind.usable[: scene.stop].sum())
    if not omitted:
        text = f"All {counted(used, 'row')} are used: none lacks a value that the model needs."
        return Page(text=text if used > 1 else "No row is left out.")
    rows = [
        (why, count(len(found)), listed([str(row + 1) for row in found.tolist()], _MOST_NUMBERS))
        for why, found in omitted
    ]
    text = (
        f"{count(used)} of {counted(scene.stop, 'row')} are used, and {count(scene.stop - used)} "
        "left out."
    )
    hint = "Taking a predictor out of the model brings its rows back."
    note = "A row may have several reasons."
    return Page(text=text, table=Table(("Why", "Rows", "Which"), tuple(rows)), note=note, hint=hint)
