"""Every example and released file still gives the figures and the report that are kept here.

These are our own earlier results, so they show change and not truth. After a change that is meant,
`make snapshots` renews them: read the difference before committing it.
"""

import json
import math
import os
import re
from functools import partial
from pathlib import Path

import pytest
from reading import Html

from bayesdesk.bundled import example_files
from bayesdesk.cli import main

HERE = Path(__file__).parent
PROJECTS = [*example_files(), *sorted(HERE.parent.glob("project/format1/*.bayesdesk"))]
RENEW = bool(os.environ.get("RENEW_SNAPSHOTS"))
CENTRES = "mean", "median", "mode"

each_project = pytest.mark.parametrize("project", PROJECTS, ids=lambda path: path.stem)


def leaves(tree, path=""):
    """The innermost objects and values by their paths, so that each is one line of a file."""
    if json.dumps(tree).count("{") <= isinstance(tree, dict):
        yield path, tree
        return
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield from leaves(value, f"{path}.{key}".lstrip("."))


def agree(kept, now, slack=1e-12):
    """To six significant digits. A centre near 0 has none, so is judged by its interval."""
    if isinstance(kept, dict) and isinstance(now, dict):
        low, high = kept.get("interval") or (0, 0)
        near_zero = 1e-7 * min(-low, high) if low and high and low < 0 < high else slack
        return kept.keys() == now.keys() and all(
            agree(kept[key], now[key], near_zero if key in CENTRES else slack) for key in kept
        )
    if isinstance(kept, list) and isinstance(now, list):
        return len(kept) == len(now) and all(map(partial(agree, slack=slack), kept, now))
    if isinstance(kept, float) and isinstance(now, float):
        return math.isclose(kept, now, rel_tol=2e-6, abs_tol=slack)
    return kept == now


@each_project
def test_run_gives_the_same_figures(project, capsys):
    assert main(["run", str(project), "--json", "--explore"]) == 0
    printed = json.loads(capsys.readouterr().out, parse_float=lambda x: float(f"{float(x):.9g}"))
    now, path = dict(leaves(printed["analyses"])), HERE / f"{project.stem}.json"
    if RENEW:  # what still agrees stays as it was, so that small drifts cannot add up
        old = json.loads(path.read_bytes()) if path.exists() else {}
        now = {k: old[k] if k in old and agree(old[k], each) else each for k, each in now.items()}
        lines = (json.dumps({key: value}, ensure_ascii=False)[1:-1] for key, value in now.items())
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    kept = json.loads(path.read_bytes())
    assert list(now) == list(kept)
    assert not {key: (kept[key], now[key]) for key in kept if not agree(kept[key], now[key])}


@each_project
def test_the_report_says_the_same(project, application, tmp_path):
    page, path = tmp_path / "report.html", HERE / f"{project.stem}.txt"
    assert main(["report", str(project), "-o", str(page)]) == 0
    # A figure's ticks depend on the fonts; the date, versions and checksum on the day.
    page.write_text(re.sub(r"(?s)<svg.*?</svg>", "", page.read_text("utf-8")), "utf-8")
    lines = (" ".join(line.split()) for line in Html(page).text.splitlines())
    varying = re.compile(r"Report of .* · |^Prepared |SHA-256|BayesDesk \d[\d.]* [(·]")
    now = [
        re.sub(r"BayesDesk \d[\d.]*\d", "BayesDesk", each)
        for each in lines
        if not varying.search(each)
    ]
    now = [line for line in now if line]
    if RENEW:
        path.write_text("\n".join(now) + "\n", encoding="utf-8")
    assert now == path.read_text("utf-8").splitlines()
