"""What was read from a sheet, in lines of text for the command line."""

from itertools import groupby

from bayesdesk.analysis.free_columns import Variable
from bayesdesk.importing.importer import Reading
from bayesdesk.importing.predictors.categories import name_of
from bayesdesk.importing.predictors.headers import PREFIX
from bayesdesk.importing.predictors.patterns import EVERY
from bayesdesk.importing.predictors.roles import FreeRoles
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.units import counted


def account_of(reading: Reading) -> list[str]:
    table, found, report = reading.table, reading.roles, reading.report
    assert table and found
    size = counted(len(reading.rows), "row")
    lines = [f"Read {reading.sheet.source} into {size} of data: {reading.read_back}."]
    lines += reading.meaning()
    for index in sorted({i for role, i in found.found.items() if not role.startswith(PREFIX)}):
        used = ", ".join(role for role, each in found.found.items() if each == index)
        lines.append(f"  {used}: “{table.title(index)}” ({report.how.get(index, 'text')})")
    lines += _predictors(reading)
    if steps := report.settings.get("steps"):
        lines.append(f"One step for {steps.options[steps.value].lower()} (--value steps=…).")
    lines += reading.account()
    lines += reading.not_stored(12)
    return lines + [f"Caution: {caution}" for caution in report.cautions]


def _predictors(reading: Reading) -> list[str]:
    table, found, variables = reading.table, reading.roles, reading.variables
    if not (table and variables and isinstance(found, FreeRoles)):
        return []
    lines = []
    pairs = zip(variables.predictors, found.predictors.values(), strict=True)
    for how, alike in groupby(pairs, lambda pair: _how(reading, *pair)):
        named = [(f"{PREFIX}{each.name}", table.title(index)) for each, index in alike]
        if len(named) > 6:
            first, last = named[0][1], named[-1][1]
            lines.append(f"  {len(named)} predictors: “{first}” to “{last}” ({how})")
        else:
            lines += [f"  {role}: “{header}” ({how})" for role, header in named]
    if variables.treatment:
        lines.append(f"The treatment is “{variables.treatment}” (--set treatment=…).")
    if reading.report.choices.predictors == (EVERY,):
        lines.append("Every other column that suits is a predictor (--column predictor=…).")
    return lines


def _how(reading: Reading, variable: Variable, index: int) -> str:
    if variable.reference is None:
        return reading.report.how[index]
    others = [name_of(level) for level in variable.levels if level != variable.reference]
    against = f"{words.quoted(others)} against " * bool(others)
    return f"categories: {against}“{name_of(variable.reference)}”"
