"""`bayesdesk add`: add the standard panel, a prior from the evidence, or a panel of experts."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bayesdesk import kinds
from bayesdesk.analysis.kind import Kind
from bayesdesk.blocks.fields import Field
from bayesdesk.commands import about_file
from bayesdesk.document.saving import write_atomically
from bayesdesk.editing import check
from bayesdesk.errors import InputError
from bayesdesk.importing.formats.files import open_sheets
from bayesdesk.priors import evidence, experts, standard_panel
from bayesdesk.priors.adding import parameter_on_show, parameters_of, same_as
from bayesdesk.priors.consensus import in_step
from bayesdesk.priors.editing import with_prior_added
from bayesdesk.priors.locking import with_amendments
from bayesdesk.project import file, paths
from bayesdesk.project.values import Analysis
from bayesdesk.report.choices import PAPERS


def describe(parser: ArgumentParser) -> None:
    add, one = parser.add_argument, parser.add_mutually_exclusive_group(required=True).add_argument
    add("project", type=Path, help="a .bayesdesk file")
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="the file to write")
    one("--panel", metavar="EFFECT", help="the effect that the trial was designed to find: 0.7")
    one("--evidence", metavar="SPECIALTY", help="a Cochrane review group, or “all of medicine”")
    one("--experts", type=Path, metavar="FILE", help="a sheet of name, from, best guess, to")
    one("--form", action="store_true", help="add nothing, but write the experts' form as a PDF")
    add("--analysis", type=int, metavar="NUMBER", help="counting from 1; else the one on screen")
    add("--about", metavar="PARAMETER", help="such as odds_ratio; else the one on screen")
    add("--strength", choices=standard_panel.STRENGTHS, help="for --panel: only this one")
    add("--null", metavar="VALUE", help="for --panel with one group: what the sceptics expect")
    add("--outcome", help="for --evidence in a meta-analysis: take heterogeneity by the outcome")
    add("--comparison", default="", help="and by the sort of treatments that are compared")
    add("--sd", help="for --evidence on a difference in means: the SD between patients")
    sure = [round(100 * each) for each in experts.CERTAINTIES]
    add("--sure", type=int, choices=sure, default=sure[0], help="how sure the experts are, in %%")
    add("--logarithmic", action="store_true", help="for --experts: a logarithmic pool")
    add("--paper", type=str.title, choices=PAPERS, default="A4", help="for --form")


def run(options: Namespace) -> None:
    with about_file(options.project):
        project = kinds.load(options.project).project
    index = project.current if options.analysis is None else options.analysis - 1
    if not 0 <= index < len(project.analyses):
        count = len(project.analyses)
        raise InputError(f"There is no analysis {index + 1}: the project has {count}.")
    kind = kinds.kind_of(project.analyses[index])
    name = parameter_on_show(kind, kind.analysis.primary_prior)
    name = _one_of(parameters_of(kind), options.about, "--about") if options.about else name
    if options.form != (options.output.suffix.lower() == ".pdf"):
        raise InputError("The output must end in .pdf with --form, and only then.")
    if options.form:
        from bayesdesk.report.expert_form import expert_form

        content = expert_form(kind, name, options.sure / 100, options.paper)
    else:
        build = _experts if options.experts else _panel if options.evidence is None else _evidence
        after = kinds.kind_of(build(kind, name, options))
        check(after, kind.analysis)
        analysis = with_amendments(kind, in_step(after, kind.analysis))
        content = file.encode(paths.put(project, ("analyses", index), analysis))
        new = [prior for prior in analysis.priors if prior not in kind.analysis.priors]
        print(*[f"{p.name}: {p.reason}" for p in new] or ["There is nothing new to add."], sep="\n")
    write_atomically(options.output, content)
    print(f"Wrote {options.output}.")


def _one_of(choices: Sequence[str], text: str, flag: str) -> str:
    """The choice with this name, or else the only one that has it as a part."""
    found = [each for each in choices if text.casefold() == each.casefold()]
    found = found or [each for each in choices if text.casefold() in each.casefold()]
    if len(found) != 1:
        raise InputError(f"{flag} must name one of: {'; '.join(found or choices)}.")
    return found[0]


def _panel(kind: Kind[Any], name: str, options: Namespace) -> Analysis:
    quantity = kind.quantities[name]
    field = quantity.field((), "", "")
    null = field.read(options.null) if options.null and not quantity.contrast else kind.null(name)
    if null is None:
        raise InputError("Give --null, the value that the sceptics expect.")
    strengths = (options.strength,) if options.strength else standard_panel.EVERY_STRENGTH
    hoped = quantity.as_benefit(field.read(options.panel))
    panel = standard_panel.Panel(name, null, hoped, strengths)
    return standard_panel.with_panel(kind, kind.analysis.primary_prior, panel)


def _evidence(kind: Kind[Any], name: str, options: Namespace) -> Analysis:
    quantity, outcome, comparison = kind.quantities[name], "", ""
    if not (specialties := evidence.specialties(quantity)):
        raise InputError(f"Nothing has been published for {quantity.phrase}.")
    if options.outcome:
        if not (outcomes := evidence.outcomes(kind, quantity)):
            raise InputError("--outcome is for a meta-analysis of odds ratios.")
        outcome = _one_of(outcomes, options.outcome, "--outcome")
    if outcome not in ("", evidence.ANY_OUTCOME):
        comparison = _one_of(evidence.comparisons(), options.comparison, "--comparison")
    specialty = options.evidence and _one_of(specialties, options.evidence, "--evidence")
    sd = Field((), "", "number", unit=quantity.unit, optional=True).read(options.sd or "")
    wanted = evidence.Evidence(name, specialty, outcome, comparison, sd)
    prior = evidence.evidence_prior(kind, kind.analysis.primary_prior, wanted)
    analysis: Analysis = kind.analysis
    return analysis if same_as(prior, analysis.priors) else with_prior_added(analysis, prior)


def _experts(kind: Kind[Any], name: str, options: Namespace) -> Analysis:
    """The sheet stands for the whole panel: whoever is there already is known by her name."""
    known = {line.cells[0]: line.was for line in experts.lines_in(kind, name)[0]}
    with about_file(options.experts):
        rows = open_sheets(options.experts, "", "")[0].lines
        rows = experts.pasted_cells(rows, kind.quantities[name], 0)
    lines = [
        experts.Line((*row, "", "", "", "")[:5], known.pop(row[0] or f"Expert {number}", None))
        for number, row in enumerate(rows, 1)
    ]
    base, sure = kind.analysis.primary_prior, options.sure / 100
    return experts.with_experts(kind, base, name, lines, sure, options.logarithmic)[0]
