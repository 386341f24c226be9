"""The `bayesdesk` command. Only opening the window imports Qt."""

import argparse
import io
import sys
from pathlib import Path
from typing import Any, NoReturn

from bayesdesk import __version__
from bayesdesk.errors import InputError, within

BAD_INPUT = 2


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message}. See “{self.prog} --help”.\n")


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # users' text may be in any script
            stream.reconfigure(encoding="utf-8", errors="replace")
    if arguments[:1] == ["run"]:
        parser = _Parser("bayesdesk run", description="Print every analysis's answer.")
        parser.add_argument("project", type=Path, help="a .bayesdesk file")
        parser.add_argument("--json", action="store_true", help="every figure, unrounded, as JSON")
        options = parser.parse_args(arguments[1:])
        return _run(options.project, options.json)

    parser = _Parser(
        "bayesdesk",
        usage="bayesdesk [PROJECT]\n       bayesdesk run PROJECT [--json]",
        description="Open the window, or with “run” print a project's answers.",
    )
    parser.add_argument("project", nargs="?", type=Path, help="a .bayesdesk file to open")
    parser.add_argument("--version", action="version", version=f"BayesDesk {__version__}")
    project = parser.parse_args(arguments).project

    from bayesdesk.gui.application import open_window

    return open_window(project)


def _run(path: Path, as_json: bool) -> int:
    import msgspec

    from bayesdesk import kinds
    from bayesdesk.analyses.output import plain_number, result_json
    from bayesdesk.analyses.result import Result
    from bayesdesk.presenting.text import result_text
    from bayesdesk.project import file

    answers: list[Any] = []
    try:
        for index, analysis in enumerate(kinds.load(path).project.analyses):
            result = Result(kinds.kind_of(analysis))
            with within("analyses", index):
                for problem in filter(None, map(result.problem, range(len(result.priors)))):
                    raise problem
                answers.append(result_json(result) if as_json else result_text(result))
    except InputError as error:
        print(f"bayesdesk: {path}: {file.describe(error)}", file=sys.stderr)
        return BAD_INPUT
    if as_json:
        encoded = msgspec.json.encode({"analyses": answers}, enc_hook=plain_number)
        print(msgspec.json.format(encoded).decode())
    else:
        print("\n\n\n".join(answers) or "This project has no analyses.")
    return 0
