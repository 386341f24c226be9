"""From results to the bytes of a file, for the window and the command line alike."""

from collections.abc import Sequence
from pathlib import Path

from bayesdesk.analysis.result import Result
from bayesdesk.errors import InputError
from bayesdesk.progress import Progress, share, unwatched
from bayesdesk.report.choices import FORMATS, SECTIONS, SUMMARY, ReportChoices
from bayesdesk.report.contents import describe
from bayesdesk.report.devices import start_fonts
from bayesdesk.report.sections.source import final_scene, title_of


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
    # Each writer's libraries are imported only when it is used.
    if suffix == ".R":
        from bayesdesk.report.r.script import script

        return script(results, progress).encode()
    if not choices.sections & (SUMMARY if choices.length == "summary" else SECTIONS).keys():
        raise InputError("A report needs at least one section.")
    if suffix == ".pdf":
        from bayesdesk.report.formats.pdf import write
    elif suffix == ".docx":
        from bayesdesk.report.formats.word import write
    else:
        from bayesdesk.report.formats.html import write
    start_fonts()
    report = describe(results, name, choices, share(progress, 0, 0.4))
    return write(report, share(progress, 0.4, 1))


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
