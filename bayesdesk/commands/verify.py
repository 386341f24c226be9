"""`bayesdesk verify`: recompute the bundled reference values. Exit status 1 if any is off."""

from argparse import ArgumentParser, Namespace

from bayesdesk import verifying


def describe(parser: ArgumentParser) -> None:
    parser.add_argument("--values", action="store_true", help="list every value and its reference")


def run(options: Namespace) -> int:
    outcomes = [verifying.recompute(case) for case in verifying.cases()]
    print(verifying.report(outcomes, options.values))
    return 0 if all(outcome.agrees for outcome in outcomes) else 1
