"""Puts the chosen sections of one or several analyses together as a Report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bayesdesk import __version__
from bayesdesk.analysis.result import Result
from bayesdesk.blocks.page_to_report import today
from bayesdesk.blocks.report import Block, Facts, Grid, Heading, Picture, Report
from bayesdesk.language.units import capitalised
from bayesdesk.output.answer import answer
from bayesdesk.progress import Progress
from bayesdesk.project import paths
from bayesdesk.report.choices import PAPERS, SECTIONS, ReportChoices
from bayesdesk.report.sections.analysis import Sections, final_scene


def title_of(result: Result) -> str:
    """An analysis's title. A default one is led by the outcome, if she has named one."""
    kind, title = result.kind, result.analysis.title.strip()
    place = (result.analysis.subject_option,)
    is_asked = any(each.place == place for each in kind.fields())
    subject = paths.get(result.analysis, place).strip() if is_asked else ""
    if subject and title == kind.new().title:
        return f"{capitalised(subject)}: {title.lower()}"
    return title or kind.question


def describe(
    results: Sequence[Result], name: str, choices: ReportChoices, progress: Progress
) -> Report:
    """The whole report. `name` is the project's, and is the title of several analyses."""
    several, blocks = len(results) > 1, list[Block]()
    if several and "answer" in choices.sections:
        answers = ((title_of(each), answer(final_scene(each)).sentence) for each in results)
        blocks += [Heading(1, "Summary"), Facts(tuple(answers))]
    keys, done = [key for key in SECTIONS if key in choices.sections], 0
    for result in results:
        if several:
            blocks.append(Heading(1, title_of(result), new_page=bool(blocks)))
        sections = Sections(result, choices, partial(progress, 0))
        for key in keys:
            sections.checkpoint = partial(progress, done / (len(keys) * len(results)))
            sections.checkpoint()
            if found := sections.blocks(key):
                found.insert(0, Heading(1, SECTIONS[key], new_page=key == "board" and bool(blocks)))
            blocks += [_lowered(block) if several else block for block in found]
            done += 1
    date, software = today(), f"BayesDesk {__version__}"
    inputs = "" if several else f" · inputs {sections.digest[:12]}"
    return Report(
        name if several else title_of(results[0]),
        f"Report of {f'{len(results)} Bayesian analyses' if several else 'a Bayesian analysis'}"
        f" · {date}",
        f"{software} · {date}{inputs}",
        PAPERS[choices.paper],
        _numbered(blocks),
    )


def _lowered(block: Block) -> Block:
    return replace(block, level=block.level + 1) if isinstance(block, Heading) else block


def _numbered(blocks: list[Block]) -> tuple[Block, ...]:
    counts: Counter[str] = Counter()
    for index, block in enumerate(blocks):
        if isinstance(block, Grid | Picture):
            word = "Table" if isinstance(block, Grid) else "Figure"
            counts[word] += 1
            blocks[index] = replace(block, number=f"{word} {counts[word]}.")
    return tuple(blocks)
