"""Puts the summary and the chosen sections of one or several analyses together as a Report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bayesdesk import __version__
from bayesdesk.analysis.result import Result
from bayesdesk.blocks.page_to_report import today
from bayesdesk.blocks.report import Block, Facts, Grid, Heading, Picture, Report
from bayesdesk.language.printable import shortened
from bayesdesk.output.answer import answer
from bayesdesk.progress import Progress, share
from bayesdesk.report.choices import PAPERS, SECTIONS, SUMMARY, ReportChoices
from bayesdesk.report.formats.typesetting import pages_of
from bayesdesk.report.sections import summary
from bayesdesk.report.sections.analysis import Sections
from bayesdesk.report.sections.methods import checksum
from bayesdesk.report.sections.source import Source, final_scene, shareable, title_of

# Of a page's height. Word and browsers set the same blocks a little differently from the PDF.
_SURELY_FITS = 0.94
_LONGEST_TITLE = 200
# After the summary, these would repeat its headings.
_IN_FULL = {
    "question": "The question in full",
    "answer": "The answer in full",
    "data": "The data in full",
    "methods": "Methods in full",
}


def describe(
    results: Sequence[Result], name: str, choices: ReportChoices, progress: Progress
) -> Report:
    """The whole report. `name` is the project's, and is the title of several analyses."""
    several, blocks = len(results) > 1, list[Block]()
    date, software = today(), f"BayesDesk {__version__}"
    inputs = "" if several else f" · inputs {checksum(results[0].analysis)[:12]}"
    what = f"{len(results)} Bayesian analyses" if several else "a Bayesian analysis"
    blank = Report(
        shortened(name if several else title_of(results[0]), _LONGEST_TITLE),
        f"Report of {what} · {date}",
        f"{software} · {date}{inputs}",
        PAPERS[choices.paper],
        (),
    )
    if several and "answer" in choices.sections:
        shared = (shareable(each, choices.patient_rows) for each in results)
        answers = ((title_of(each), answer(final_scene(each)).sentence) for each in shared)
        blocks += [Heading(1, "Summary"), Facts(tuple(answers))]
    for index, result in enumerate(results):
        if several:
            blocks.append(Heading(1, title_of(result), new_page=bool(blocks)))
        part = share(progress, index / len(results), (index + 1) / len(results))
        found = _analysis(result, blank, choices, part)
        blocks += map(_lowered, found) if several else found
    return replace(blank, blocks=_numbered(blocks))


def _analysis(
    result: Result, blank: Report, choices: ReportChoices, progress: Progress
) -> list[Block]:
    """The full report opens with the summary, unless it is no longer than that would be."""

    def pages(blocks: list[Block]) -> int:
        return len(pages_of(replace(blank, blocks=_numbered(blocks)), filled=_SURELY_FITS))

    source, opening = Source(result, choices.patient_rows, partial(progress, 0)), None
    if choices.length == "summary" or (
        "answer" in choices.sections and len(choices.sections) > len(SUMMARY)
    ):
        opening = summary.fitted(source, choices.sections, pages)
    blocks = list(opening.blocks) if opening else []
    if choices.length == "summary":
        return blocks
    keys, turns_page = [key for key in SECTIONS if key in choices.sections], bool(opening)
    sections = Sections(source, choices.sections, opening)
    for done, key in enumerate(keys):
        source.checkpoint = partial(progress, done / len(keys))
        source.checkpoint()
        if found := sections.blocks(key):
            title = _IN_FULL[key] if opening and key in _IN_FULL else SECTIONS[key]
            blocks += [Heading(1, title, turns_page or (key == "board" and bool(blocks))), *found]
            turns_page = False
    return blocks


def _lowered(block: Block) -> Block:
    return replace(block, level=block.level + 1) if isinstance(block, Heading) else block


def _numbered(blocks: list[Block]) -> tuple[Block, ...]:
    counts: Counter[str] = Counter()
    numbered = []
    for block in blocks:
        if isinstance(block, Grid | Picture):
            word = "Table" if isinstance(block, Grid) else "Figure"
            counts[word] += 1
            block = replace(block, number=f"{word} {counts[word]}.")
        numbered.append(block)
    return tuple(numbered)
