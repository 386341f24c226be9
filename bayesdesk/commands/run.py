"""`bayesdesk run`: print every analysis's answer."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import msgspec

from bayesdesk.commands import answered
from bayesdesk.language.printable import without_controls
from bayesdesk.output.exploration_json import exploration_json
from bayesdesk.output.json import plain_number, result_json
from bayesdesk.output.text import result_text


def describe(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, help="a .bayesdesk file")
    parser.add_argument("--json", action="store_true", help="every figure, unrounded, as JSON")
    help = "also conflict, worth, the tipping point and the priors as rival models"
    parser.add_argument("--explore", action="store_true", help=help)
    help = "with --json, a regression's history too; every other kind's is always there"
    parser.add_argument("--history", action="store_true", help=help)


def run(options: Namespace) -> None:
    results = answered(options.project)
    if not options.json:
        texts = [result_text(result, options.explore) for result in results]
        print(without_controls("\n\n\n".join(texts)) or "This project has no analyses.")
        return
    answers = [
        result_json(result, options.history)
        | ({"explore": exploration_json(result)} if options.explore else {})
        for result in results
    ]
    encoded = msgspec.json.encode({"analyses": answers}, enc_hook=plain_number)
    print(msgspec.json.format(encoded).decode())
