"""The page for the patient, and the patient in a report and its R script."""

import re
import subprocess

import pytest
from bedside.stating import SCAN, published, work_up
from helpers import beta, project_text, result_of
from pypdf import PdfReader
from reading import text_of

from bayesdesk.analysis.scene import Scene
from bayesdesk.cli import main
from bayesdesk.output.answer import answer
from bayesdesk.project.values import View

TRIAL = published(
    "hazard_ratio", beta(20, 30), outcome="stroke", treatment_name="the tablet",
    baseline_period="5 years", higher_is="worse",
)  # fmt: skip
TESTS = work_up(
    SCAN | {"specificity": beta(96, 4)}, {"name": "Sign", "lr_negative": 0.5, "result": "-"},
    pre_test=beta(8, 30), results="++", condition="a clot", treat_threshold=0.7,
)  # fmt: skip
SURE_OF_HARM = {"family": "log_normal", "mu": 0.7, "sigma": 0.1}
CUT = {"measure": "risk_ratio", "baseline_risk": 0.7, "data": [{"estimate": 1.3, "se": 0.2}]}
JARGON = "probab|interval|prior|posterior|ratio|odds|hazard|sensitiv|specific|median|%|threshold"
ADVICE = "should|recommend|advis|ought|must|better|worse"


@pytest.fixture
def written(application, tmp_path):
    def write(command, name, *analyses, more=(), status=0):
        project, path = tmp_path / "project.bayesdesk", tmp_path / name
        project.write_text(project_text(*analyses), "utf-8")
        assert main([command, str(project), "-o", str(path), *more]) == status
        return path

    return write


@pytest.mark.parametrize("name", ["page.pdf", "page.docx", "page.html"])
@pytest.mark.parametrize(
    ("analysis", "expected"),
    [
        (TRIAL, "to about 40 of the 100. With the tablet, it happens to about 32."),
        (TESTS, "From 23 to 41 of them have a clot."),
    ],
)
def test_it_has_natural_frequencies_and_no_jargon_or_advice(written, name, analysis, expected):
    text = text_of(written("handout", name, analysis))
    assert expected in text
    assert not re.findall(f"{JARGON}|{ADVICE}", text, re.IGNORECASE)


def test_a_rare_risk_is_counted_in_1000_and_long_names_still_fit_one_sheet(written):
    rare = TRIAL | {"baseline_risk": 0.012, "treatment_name": "a very long name " * 12}
    path = written("handout", "page.pdf", rare, more=["--paper", "letter"])
    assert len(PdfReader(path).pages) == 1
    assert "it happens to about 12 of the 1,000" in text_of(path)


@pytest.mark.parametrize(
    ("analyses", "message"),
    [
        ([TRIAL | {"baseline_risk": None}], "Give the patient's baseline risk"),
        ([TRIAL | {"outcome": ""}], "Name the outcome"),
        ([work_up({"name": "Scan", "result": "+"})], "Give the sensitivity of “Scan”"),
        ([TRIAL, TESTS], "Choose one by --analysis"),
    ],
)
def test_it_says_what_is_missing_and_writes_nothing(written, capsys, analyses, message):
    assert not written("handout", "page.pdf", *analyses, status=2).exists()
    assert message in capsys.readouterr().err


def test_the_summary_leads_with_the_patient(written):
    short = ["--length", "summary"]
    text = text_of(written("report", "report.html", TESTS, more=short))
    assert "the probability that your patient has a clot is 23% to 41%" in text
    assert "Fagan's nomogram" in text
    text = text_of(written("report", "report.html", TRIAL, more=short))
    assert "Your patient's risk of stroke within 5 years goes from about 40%" in text


def test_r_finds_the_same_for_both(written):
    script = written("report", "check.R", TESTS, TRIAL)
    script.write_text(script.read_text("utf-8").replace("N <- 1e6", "N <- 2e5"), "utf-8")
    done = subprocess.run(["Rscript", script], capture_output=True, encoding="utf-8", check=True)
    found = re.findall(r"^(?:median|lower|upper) +(\S+) +(\S+)$", done.stdout, re.MULTILINE)
    assert len(found) == 6
    assert all(float(in_r) == pytest.approx(float(ours), abs=5e-4) for in_r, ours in found)


@pytest.mark.parametrize(
    ("analysis", "caution"),
    [
        (TRIAL, ""),
        (TESTS, ""),
        (TRIAL | {"priors": [{"beliefs": {"effect": SURE_OF_HARM}}]}, "prior"),
        (work_up(SCAN | {"sensitivity": 0.01, "result": "+"}, pre_test=0.3), "lowers"),
        (TRIAL | CUT | {"view": {"quantity": "effect"}}, "over 100%"),
    ],
)
def test_what_the_window_doubts_is_doubted_on_the_sheet(written, capsys, analysis, caution):
    text = text_of(written("handout", "page.pdf", analysis))
    assert ("raised a doubt" in text) == bool(caution)
    assert caution in capsys.readouterr().out.partition("Caution: ")[2]
    assert not re.findall(f"{JARGON}|{ADVICE}", text, re.IGNORECASE)


@pytest.mark.parametrize(
    ("outcome", "event"),
    [
        ("Overall survival", "death"),
        ("PFS", "progression or death"),
        ("disease-free survival (DFS)", "recurrence or death"),
        ("graft survival", "the end of graft survival"),
    ],
)
def test_a_hazard_ratio_for_survival_is_that_of_its_end(written, outcome, event):
    trial = TRIAL | {"outcome": outcome, "higher_is": "better"}
    assert f"This page is about {event} within" in text_of(written("handout", "page.pdf", trial))
    said = answer(Scene(result_of(trial), View())).sentence
    assert f"risk of {event}" in said and f"the tablet reduces {event}" in said
    assert "harm" not in said


def test_there_is_no_sheet_from_a_ratio_that_crossing_curves_have_set_aside(written, capsys):
    times = {True: [*range(1, 21), *range(101, 131)], False: range(31, 81)}
    rows = [{"treated": arm, "time": t, "event": True} for arm, own in times.items() for t in own]
    trial = {"kind": "survival", "data": rows, "outcome": "death", "baseline_risk": 0.3}
    trial["priors"] = [{"beliefs": {"hazard_ratio": {"family": "log_normal", "mu": 0, "sigma": 2}}}]
    first = answer(Scene(result_of(trial), View())).assumptions[0]
    assert first.doubted and "even in its direction" in first.text
    assert not written("handout", "page.pdf", trial, status=2).exists()
    assert first.text in capsys.readouterr().err


def test_a_hazard_ratio_for_the_time_to_an_event_is_that_of_the_event():
    said = answer(Scene(result_of(TRIAL | {"outcome": "Time to relapse"}), View())).sentence
    assert "risk of relapse" in said and "the tablet reduces relapse" in said
