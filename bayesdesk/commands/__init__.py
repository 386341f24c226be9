"""The subcommands. Each has `describe(parser)` and `run(options)`, which may raise InputError."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.errors import InputError, within
from bayesdesk.output.record import differs_in_words, same_last_step, saved_for
from bayesdesk.project import file


@contextmanager
def about_file(path: Path) -> Iterator[None]:
    """Name the file, and the place in it, in any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {file.describe(error)}") from None


def answered(path: Path) -> list[Result]:
    """The result of every analysis in a project. Each prior must have an answer. If one is not
    the answer that was saved, that is said on the standard error."""
    with about_file(path):
        project, record = kinds.load(path)
        results, differing = [Result(kinds.kind_of(each)) for each in project.analyses], []
        for index, result in enumerate(results):
            with within("analyses", index):
                for problem in filter(None, map(result.problem, range(len(result.priors)))):
                    raise problem
            if not same_last_step(saved_for(record, index), result):
                differing.append(result.analysis.title or f"Analysis {index + 1}")
    if differing:
        print(differs_in_words(differing), file=sys.stderr)
    return results
