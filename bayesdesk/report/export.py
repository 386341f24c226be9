"""From results to the bytes of a file or its preview, for the window and the command line alike."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QImage

from bayesdesk import __version__
from bayesdesk.analysis.result import Result
from bayesdesk.blocks.page_to_report import today
from bayesdesk.blocks.report import Report
from bayesdesk.errors import InputError
from bayesdesk.language.printable import shortened
from bayesdesk.progress import Progress, share, unwatched
from bayesdesk.report.choices import FORMATS, SECTIONS, SUMMARY, ReportChoices
from bayesdesk.report.contents import describe
from bayesdesk.report.devices import start_fonts
from bayesdesk.report.sections.source import Source, final_scene, title_of
from bayesdesk.report.slides import layout
from bayesdesk.report.slides.contents import slides_of
from bayesdesk.report.slides.preview import picture_of


def format_of(path: Path) -> str:
    for suffix in FORMATS:
        if path.suffix.lower() == suffix.lower():
            return suffix
    *first, last = FORMATS
    raise InputError(f"“{path.name}” must end in {', '.join(first)} or {last}.")


def export(
    results: Sequence[Result],
    name: str,
    suffix: str,
    choices: ReportChoices,
    progress: Progress = unwatched,
) -> bytes:
    _require_answers(results, share(progress, 0, 0))
    first, rest = share(progress, 0, 0.4), share(progress, 0.4, 1)
    # Each writer's libraries are imported only when it is used.
    if suffix == ".R":
        from bayesdesk.report.r.script import script

        return script(results, progress).encode()
    if suffix == ".pptx":
        from bayesdesk.report.slides import powerpoint

        title = name if len(results) > 1 else title_of(results[0])
        return powerpoint.write(_slides(results, choices, first), title, rest)
    if suffix == ".pdf":
        from bayesdesk.report.formats.pdf import write
    elif suffix == ".docx":
        from bayesdesk.report.formats.word import write
    else:
        from bayesdesk.report.formats.html import write
    return write(_report(results, name, choices, first), rest)


def preview(
    results: Sequence[Result],
    name: str,
    suffix: str,
    choices: ReportChoices,
    width: int,
    progress: Progress,
) -> list[QImage]:
    """A picture of each slide, or of each page as the PDF has it, about so many pixels wide."""
    _require_answers(results, share(progress, 0, 0))
    if suffix == ".pptx":
        dpi = 72 * width // layout.WIDTH
        return [picture_of(slide, dpi) for slide in _slides(results, choices, progress)]
    from bayesdesk.report.formats import pdf

    report = _report(results, name, choices, share(progress, 0, 0.7))
    return pdf.preview(report, int(72 * width / report.paper[0]), share(progress, 0.7, 1))


def _report(
    results: Sequence[Result], name: str, choices: ReportChoices, progress: Progress
) -> Report:
    if not choices.sections & (SUMMARY if choices.length == "summary" else SECTIONS).keys():
        raise InputError("A report needs at least one section.")
    start_fonts()
    return describe(results, name, choices, progress)


def _slides(
    results: Sequence[Result], choices: ReportChoices, progress: Progress
) -> list[layout.Placed]:
    start_fonts()
    placed = []
    for done, result in enumerate(results):
        source = Source(result, choices.patient_rows, partial(progress, done / len(results)))
        footer = f"{shortened(source.title, 90)} · BayesDesk {__version__} · {today()}"
        placed += [layout.place(slide, footer) for slide in slides_of(source)]
    return placed


def _require_answers(results: Sequence[Result], progress: Progress) -> None:
    if not results:
        raise InputError("This project has no analyses.")
    for result in results:
        result.kind.progress = progress
        main = final_scene(result)
        for index, prior in enumerate(result.analysis.priors):
            problem = result.problem(index)
            if problem or (index == main.index and main.after is None):
                why = problem.message if problem else "Enter data, or give the prior a range."
                where = f"“{title_of(result)}” has no answer under the prior “{prior.name}”."
                raise InputError(f"{where} {why}")
