"""Prints the table of docs/methods/calibration.md."""

import argparse
import sys

from calibration.coverage import SCENARIOS, coverage

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--runs", type=int, default=400)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument(
    "words", nargs="?", default="", help="only the studies with these in their name"
)
options, failed = parser.parse_args(), False
print("| Study | Holds the truth | Width |\n|---|---|---|")
for name in (name for name in SCENARIOS if options.words in name):
    found = coverage(name, options.runs, options.seed)
    miss = not (found.is_enough and found.is_sharp)
    width = f"{found.width:.2f}" if found.width else "–"
    print(f"| {name} | {found.held / found.runs:.1%} | {width} |{' MISS' * miss}", flush=True)
    failed |= miss
sys.exit(failed)
