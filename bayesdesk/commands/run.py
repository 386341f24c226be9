"""`bayesdesk run`: print every analysis's answer."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import msgspec

from bayesdesk.analyses.output import plain_number, result_json
from bayesdesk.commands import answered
from bayesdesk.presenting.text import result_text


def describe(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, help="a .bayesdesk file")
    parser.add_argument("--json", action="store_true", help="every figure, unrounded, as JSON")


def run(options: Namespace) -> None:
    results = answered(options.project)
    if options.json:
        answers = {"analyses": [result_json(result) for result in results]}
        print(msgspec.json.format(msgspec.json.encode(answers, enc_hook=plain_number)).decode())
    else:
        print("\n\n\n".join(map(result_text, results)) or "This project has no analyses.")
