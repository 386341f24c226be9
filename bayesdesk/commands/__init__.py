"""The subcommands. Each has `describe(parser)` and `run(options)`, which may raise InputError."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bayesdesk import kinds
from bayesdesk.analyses.result import Result
from bayesdesk.errors import InputError, within
from bayesdesk.project import file


@contextmanager
def about_file(path: Path) -> Iterator[None]:
    """Name the file, and the place in it, in any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {file.describe(error)}") from None


def answered(path: Path) -> list[Result]:
    """The result of every analysis in a project. Each prior must have an answer."""
    with about_file(path):
        results = [Result(kinds.kind_of(each)) for each in kinds.load(path).project.analyses]
        for index, result in enumerate(results):
            with within("analyses", index):
                for problem in filter(None, map(result.problem, range(len(result.priors)))):
                    raise problem
    return results
