"""Which predictor is the treatment, and what each predictor's categories are compared with."""

from dataclasses import replace

from bayesdesk.analysis.sheets import Variable, Variables
from bayesdesk.errors import InputError
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.predictors import categories
from bayesdesk.importing.predictors.roles import PredictorRoles
from bayesdesk.importing.report import Question, Setting, option
from bayesdesk.importing.roles import PREFIX
from bayesdesk.importing.vocabulary import words


def is_arm(header: str, labels: list[str]) -> bool:
    """Whether a column has two labels, and its header or one of them speaks of a trial's arms."""
    meanings = {words.meaning(words.uncoded(label)) for label in labels}
    is_named = words.names_arms(header)
    return len(meanings) == 2 and (is_named or bool(meanings & words.ARM_WORDS["control"]))


def chosen(
    lines: SheetLines, roles: PredictorRoles, found: dict[str, Variable], held: Variables
) -> str:
    """Its role: as she says; or as it was; or else that of an arm whose control is plain."""
    if roles.treatment is not None:
        return roles.treatment
    if held.predictors:
        return PREFIX + held.treatment if held.treatment else ""
    choices = lines.report.choices
    said = choices.one("control") or choices.one("treatment")
    for role, variable in found.items():
        names = list(map(categories.name_of, variable.levels))
        has_control = said or categories.unexposed(variable.levels) is not None
        if has_control and is_arm(lines.header(role), names):
            return role
    if said:
        raise Question(f"Which column says “{said}”?", "Give --set treatment=HEADER.")
    return ""


def with_reference(
    lines: SheetLines, role: str, variable: Variable, is_treatment: bool
) -> Variable:
    """As she says, or else the unexposed, or else the first. A treatment's control is no guess."""
    choices, header = lines.report.choices, lines.header(role)
    levels = {categories.name_of(level): level for level in variable.levels}
    if is_treatment and len(levels) != 2:
        raise InputError(f"“{header}” cannot be the treatment, which needs just two groups.")
    key, reference = lines.roles.key(role, "reference"), categories.unexposed(variable.levels)
    control = choices.one(key) or choices.one("control") * is_treatment
    if said := control or choices.one("treatment") * is_treatment:
        meant = words.meaning(words.uncoded(said))
        named = [level for name, level in levels.items() if words.meaning(name) == meant]
        if not named:
            raise InputError(f"“{said}” is not a category of “{header}”.")
        reference = named[0] if control else next(x for x in variable.levels if x != named[0])
    if is_treatment:
        value = "" if reference is None else categories.name_of(reference)
        names = {name: name for name in levels}
        lines.report.settings[key] = Setting("Compared with", names, value, "treatment")
        if reference is None:
            raise Question(
                f"“{header}” says {words.quoted([*levels])}. Which is the control?",
                "Give " + " or ".join(option("value", "control", name) for name in levels) + ".",
            )
    first = next(iter(variable.levels), None)
    return replace(variable, reference=first if reference is None else reference)
