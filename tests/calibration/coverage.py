"""Runs a scenario through `bayesdesk new`, and counts the intervals that hold the truth."""

import contextlib
import csv
import importlib
import io
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import stats

from bayesdesk import cli, kinds
from bayesdesk.analysis.result import Result

# Those of scenarios.py, and of any scenarios_NAME.py that a kind has to itself.
SCENARIOS = {
    name: scenario
    for path in sorted(Path(__file__).parent.glob("scenarios*.py"))
    for name, scenario in importlib.import_module(f"calibration.{path.stem}").SCENARIOS.items()
}


class Coverage(NamedTuple):
    runs: int
    held: int
    width: float | None  # the median, over that of the right classical interval
    widest: float | None

    @property
    def is_enough(self):
        """Unless a true 94% would do this badly less than 1 time in 500."""
        return stats.binom.cdf(self.held, self.runs, 0.94) > 0.002

    @property
    def is_sharp(self):
        return self.widest is None or self.width <= self.widest


def default_interval(study):
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        sheet, project = Path(folder, "study.csv"), Path(folder, "study.bayesdesk")
        with sheet.open("w", newline="") as file:
            csv.writer(file).writerows(study.sheet)
        assert (
            cli.main(["new", *study.command.split(), "--data", str(sheet), "-o", str(project)]) == 0
        )
        (analysis,) = kinds.load(project).project.analyses
    return (
        Result(kinds.kind_of(analysis))
        .priors[0]
        .summary(study.quantity, len(analysis.data))
        .interval
    )


def coverage(name, runs, seed=2027):
    (draw, widest), rng, held, widths = SCENARIOS[name], np.random.default_rng(seed), 0, []
    for _ in range(runs):
        study = draw(rng)
        low, high = default_interval(study)
        held += bool(low <= study.truth <= high)
        if study.se:
            widths.append(
                (np.log(high / low) if study.is_ratio else high - low) / (3.92 * study.se)
            )
    return Coverage(runs, held, float(np.median(widths)) if widths else None, widest)
