"""`bayesdesk handout`: write the page for the patient."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bayesdesk.blocks.handout import HANDOUT_FORMATS, Handout
from bayesdesk.commands import answered
from bayesdesk.document.saving import write_atomically
from bayesdesk.errors import InputError
from bayesdesk.report.choices import PAPERS
from bayesdesk.report.handout import handout_file, handout_of


def describe(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, help="a .bayesdesk file")
    help = "the file to write: .pdf, or .docx or .html to edit"
    add("-o", "--output", type=Path, required=True, metavar="FILE", help=help)
    help = "which analysis, counting from 1; needed if several have a patient"
    add("--analysis", type=int, metavar="NUMBER", help=help)
    add("--paper", type=str.title, choices=PAPERS, default="A4", help="A4 unless you say")


def run(options: Namespace) -> None:
    suffix = options.output.suffix.lower()
    if suffix not in HANDOUT_FORMATS:
        raise InputError(f"“{options.output.name}” must end in .pdf, .docx or .html.")
    results = dict(enumerate(answered(options.project), 1))
    if options.analysis is not None:
        if options.analysis not in results:
            said = f"There is no analysis {options.analysis}: the project has {len(results)}."
            raise InputError(said)
        results = {options.analysis: results[options.analysis]}
    found, reasons = dict[int, Handout](), list[str]()
    for number, result in results.items():
        try:
            found[number] = handout_of(result)
        except InputError as error:
            reasons.append(f"Analysis {number}: {error.message}")
    if not found:
        raise InputError(" ".join([f"{options.project} has no page for a patient.", *reasons]))
    if len(found) > 1:
        numbers = ", ".join(map(str, found))
        raise InputError(f"Several analyses have a patient ({numbers}). Choose one by --analysis.")
    [handout] = found.values()
    write_atomically(options.output, handout_file(handout, suffix, options.paper))
    print(f"Wrote {options.output}", *(f"Caution: {each}" for each in handout.cautions), sep="\n")
