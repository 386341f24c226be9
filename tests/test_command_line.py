import json
import os
import subprocess
import sys

import pytest
from helpers import beta, point, project_text, proportion

from bayesdesk.bundled import example_files
from bayesdesk.cli import main

GOOD = proportion(beta(9.2, 13.8), (18, 32), thresholds={"proportion": [0.5]})


@pytest.fixture
def run(tmp_path, capsys):
    def run_on(content, *options):
        path = tmp_path / "case.bayesdesk"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return main(["run", str(path), *options]), *capsys.readouterr()

    return run_on


def test_text_gives_the_answer_in_words(run):
    status, out, _ = run(project_text(GOOD))
    assert status == 0
    assert "There is a 95% probability that it lies between 36% and 63%" in " ".join(out.split())


@pytest.mark.parametrize("path", example_files(), ids=lambda path: path.stem)
def test_every_example_runs_as_text_and_as_strict_json(run, path):
    status, text, _ = run(path.read_bytes(), "--explore")
    assert status == 0
    assert not {"nan", "nan%", "inf", "None"} & set(text.replace(",", " ").split())
    _, out, _ = run(path.read_bytes(), "--json", "--explore")
    assert json.loads(out, parse_constant=pytest.fail)["analyses"][0]["results"]


def test_a_file_from_notepad_or_another_program_gives_the_same_answer(run):
    plain = project_text(GOOD)
    for variant in (
        plain.encode("utf-8-sig"),
        plain.encode("utf-16"),
        plain.replace('"n": 32', '"n": 32.0'),
    ):
        assert run(variant, "--json") == run(plain, "--json")


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("", "empty"),
        (project_text(GOOD)[:-20], "line 1, column"),
        ("[1, 2]", "not a BayesDesk project"),
        (project_text(GOOD).replace('"version": 1', '"version": 99'), "newer BayesDesk"),
        (
            project_text(GOOD).replace('"events"', '"evnts"'),
            "analyses[0].data[0]: Unknown key “evnts”",
        ),
        (
            project_text(GOOD).replace('"n": 32', '"n": 3'),
            "data[0].events: There are more events (18) than patients (3)",
        ),
        (project_text(GOOD).replace('"n": 32', '"n": 32.5'), "data[0].n: Expected a whole number"),
        (project_text(GOOD).replace('"n": 32', '"n": 32, "n": 40'), "“n” appears twice"),
        (project_text(GOOD).replace("9.2", "NaN"), "proportion.a: This must be a finite number"),
        (project_text(GOOD | {"kind": "frailty"}), "“frailty” is not a known kind"),
        (project_text(GOOD | {"level": 95}), "level"),
        (project_text(GOOD | {"thresholds": {"proportion": [50]}}), "thresholds.proportion[0]"),
        (project_text(GOOD | {"thresholds": {"rate": [1]}}), "Unknown key “rate”"),
        (project_text(GOOD | {"future": {"n": 10**9}}), "future.n"),
        (project_text(GOOD | {"data": [{"events": 1, "n": 2, "date": "4/3/26"}]}), "data[0].date"),
        (
            project_text(GOOD, proportion(point(0), (1, 2))),
            "analyses[1].priors[0].beliefs.proportion: This prior rules out",
        ),
        (project_text(proportion(beta(1, 1), *[(0, 10**10)] * 2)), "add up to more than"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_gets_one_message_and_status_2(run, content, says):
    status, out, error = run(content, "--json")
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert says in error


def test_run_needs_no_display_and_loads_no_qt():
    script = "import sys; from bayesdesk.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    environment = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "QT_QPA_PLATFORM")}
    command = [sys.executable, "-c", script, "run", example_files()[0]]
    words = (
        subprocess.run(command, env=environment, capture_output=True, check=True)
        .stdout.decode()
        .split()
    )
    assert "Uptake" in words
    assert not {"PySide6", "scipy.stats", "scipy.optimize"} & set(words)
