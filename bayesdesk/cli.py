"""The `bayesdesk` command. Only the chosen subcommand is imported."""

import argparse
import gc
import importlib
import io
import sys
from pathlib import Path
from typing import NoReturn

from bayesdesk import __version__
from bayesdesk.errors import InputError

BAD_INPUT = 2

# Each is a module in bayesdesk.commands.
COMMANDS = {
    "run": "Print every analysis's answer.",
    "new": "Make a project from a spreadsheet.",
    "add": "Add the standard panel of priors, one from the evidence, or experts.",
    "report": "Write a report as PDF, Word or HTML, or an R script.",
    "handout": "Write a page for the patient, in natural frequencies and icons.",
    "verify": "Recompute the bundled reference values, and show the agreement.",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message}. See “{self.prog} --help”.\n")


def main(arguments: list[str] | None = None) -> int:
    if arguments is None:  # this is the whole program, not a call from another
        arguments = sys.argv[1:]
        gc.set_threshold(200_000)  # searching the libraries for garbage as they load is slow
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # users' text may be in any script
            stream.reconfigure(encoding="utf-8", errors="replace")
    if arguments and arguments[0] in COMMANDS:
        return _subcommand(arguments[0], arguments[1:])

    listing = "".join(f"\n  bayesdesk {name:<9}{does}" for name, does in COMMANDS.items())
    parser = _Parser(
        "bayesdesk",
        description="Open the window.",
        epilog=f"other commands, each with its own --help:{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("project", nargs="?", type=Path, help="a .bayesdesk file to open")
    parser.add_argument("--version", action="version", version=f"BayesDesk {__version__}")
    project = parser.parse_args(arguments).project

    from bayesdesk.gui.application import open_window

    return open_window(project)


def _subcommand(name: str, arguments: list[str]) -> int:
    command = importlib.import_module(f"bayesdesk.commands.{name}")
    parser = _Parser(f"bayesdesk {name}", description=COMMANDS[name])
    command.describe(parser)
    try:
        return command.run(parser.parse_args(arguments)) or 0
    except InputError as error:
        print(f"bayesdesk: {error.message}", file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.stdout = None
        return 0
