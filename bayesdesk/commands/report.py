"""`bayesdesk report`: write a report, slides, or a script in R."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bayesdesk.analysis.result import Result
from bayesdesk.commands import answered
from bayesdesk.document.saving import write_atomically
from bayesdesk.errors import InputError
from bayesdesk.report.choices import LENGTHS, PAPERS, SECTIONS, SUMMARY, ReportChoices
from bayesdesk.report.export import export, format_of
from bayesdesk.report.sections.checklist import checklist
from bayesdesk.report.sections.source import title_of


def describe(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, help="a .bayesdesk file")
    help = "the file to write: .pdf, .docx, .html, .pptx for slides, or .R for a script"
    add("-o", "--output", type=Path, required=True, metavar="FILE", help=help)
    help = "summary is at most two pages; full, unless you say"
    add("--length", choices=LENGTHS, default="full", help=help)
    add("--analysis", type=int, metavar="NUMBER", help="only this analysis, counting from 1")
    help = f"only these sections, with commas between: {', '.join(SECTIONS)}"
    add("--sections", metavar="NAMES", default=",".join(SECTIONS), help=help)
    add("--without", metavar="NAMES", default="", help="leave these sections out")
    add("--patient-rows", action="store_true", help="list rows, even of one or a few patients")
    add("--paper", type=_paper, choices=PAPERS, default="A4", help="A4 unless you say")


def _paper(text: str) -> str:
    return text.title()


def run(options: Namespace) -> None:
    suffix = format_of(options.output)
    sections = _sections(options.sections) - _sections(options.without)
    choices = ReportChoices(sections, options.patient_rows, options.paper, options.length)
    results = _chosen(answered(options.project), options.analysis)
    write_atomically(options.output, export(results, options.project.stem, suffix, choices))
    print(f"Wrote {options.output}")
    shown = sections & SUMMARY.keys() if options.length == "summary" else sections
    for result in results if suffix not in (".R", ".pptx") else ():
        for item in checklist(result.kind, shown):
            if not item.met:
                print(f"Checklist, “{title_of(result)}”. {item.name}: missing. {item.detail}")


def _sections(text: str) -> frozenset[str]:
    names = [name.strip().lower() for name in text.split(",") if name.strip()]
    for name in names:
        if name not in SECTIONS:
            raise InputError(f"“{name}” is not a section. They are: {', '.join(SECTIONS)}.")
    return frozenset(names)


def _chosen(results: list[Result], number: int | None) -> list[Result]:
    if number is None:
        return results
    if not 1 <= number <= len(results):
        raise InputError(f"There is no analysis {number}: the project has {len(results)}.")
    return [results[number - 1]]
