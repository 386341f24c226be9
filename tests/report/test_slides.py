"""Slides have real titles, editable tables and alternative text, and the numbers of the JSON."""

import json
import zipfile

import pptx
import pytest
from helpers import beta, proportion
from pptx.util import Pt
from showing import journal_club

from bayesdesk.bundled import example_files
from bayesdesk.cli import main

AWKWARD = "age<65 & <b>$x$</b> =1+1 \"q\" 'é' Ωμέγα"


def tables(deck):
    shapes = (shape for slide in deck.slides for shape in slide.shapes if shape.has_table)
    return [[[cell.text for cell in row.cells] for row in each.table.rows] for each in shapes]


def words(deck):
    shapes = (shape for slide in deck.slides for shape in slide.shapes if shape.has_text_frame)
    return " ".join(shape.text_frame.text for shape in shapes)


def test_a_trial_has_its_question_priors_table_answer_and_timeline(write, tmp_path, capsys):
    deck = pptx.Presentation(write(journal_club(9), ".pptx"))
    question, curves, table, answer, timeline = (each.shapes.title.text for each in deck.slides)
    assert question.endswith("?") and "priors" in curves and "prior" in table and "data" in timeline
    assert answer.startswith("94.3% probability") and "“Sceptical, moderate”" in answer
    assert "74 of 212 died" in deck.slides[0].placeholders[1].text
    ((headings, *rows),) = tables(deck)
    assert headings[3].startswith("Any benefit") and headings[-1] == "Number needed to treat"
    assert headings[4:6] == ["At least 2 fewer per 100", "At least 5 fewer per 100"]
    capsys.readouterr()
    main(["run", str(tmp_path / "Project.bayesdesk"), "--json"])
    results = json.loads(capsys.readouterr().out)["analyses"][0]["results"]
    for row, result in zip(rows, results, strict=True):
        shown = [float(cell.rstrip("%")) / 100 for cell in row[4:6]]
        assert row[0] == result["name"]
        assert shown == pytest.approx(result["posterior"]["risk_difference"]["below"], abs=0.005)


@pytest.mark.parametrize("path", example_files(), ids=lambda path: path.stem)
def test_every_example_has_titles_described_figures_and_nothing_off_its_slides(write, caplog, path):
    deck = pptx.Presentation(write(path, ".pptx"))
    shapes = [shape for slide in deck.slides for shape in slide.shapes]
    described = [s.element.xpath(".//p:cNvPr/@descr") for s in shapes if s.name == "Figure"]
    assert described and all(len(text) > 30 for (text,) in described)
    assert all(slide.shapes.title.text for slide in deck.slides)
    assert all(s.top + s.height <= Pt(540) and s.left + s.width <= Pt(960) for s in shapes)
    assert not caplog.records


def test_many_priors_and_thresholds_go_on_further_slides(write):
    priors = [{"name": f"P{n}", "beliefs": {"proportion": beta(n + 1, 9)}} for n in range(14)]
    thresholds = {"proportion": [n / 10 for n in range(1, 9)]}
    analysis = proportion(beta(1, 1), (18, 32), thresholds=thresholds) | {"priors": priors}
    found = tables(pptx.Presentation(write(analysis, ".pptx")))
    assert [(len(rows), len(rows[0])) for rows in found] == [(13, 8), (13, 4), (3, 8), (3, 4)]


def test_users_text_stays_text(write):
    priors = [
        {"name": f"{n} {AWKWARD}\x00\x0b", "beliefs": {"proportion": beta(2, n)}} for n in (3, 4)
    ]
    analysis = proportion(beta(1, 1), (3, 9), title=f"T {AWKWARD}", outcome="a<b & $y$")
    deck = pptx.Presentation(write(analysis | {"priors": priors}, ".pptx"))
    assert tables(deck)[0][2][0].strip() == f"4 {AWKWARD}"
    assert f"T {AWKWARD}" in words(deck) and "a<b & $y$?" in words(deck)


def test_a_caution_is_on_the_slides_and_a_patients_row_is_not(write):
    rows = [
        {"label": f"MRN-{n}", "date": f"2026-03-0{n}", "events": 1, "n": 1} for n in range(1, 7)
    ]
    analysis = proportion(beta(5, 95), view={"timeline_by": "date"}) | {"data": rows}
    path = write(analysis, ".pptx")
    assert "The data surprise the prior" in words(pptx.Presentation(path))
    with zipfile.ZipFile(path) as parts:
        content = b"".join(parts.read(name) for name in parts.namelist() if name.endswith(".xml"))
    assert b"MRN-" not in content and b"2026-03" not in content and b"Across: Date" not in content
    assert "MRN-2" in str(tables(pptx.Presentation(write(analysis, ".pptx", "--patient-rows"))))


def test_an_interval_before_the_answer_says_what_it_is_of(write):
    said = words(pptx.Presentation(write(proportion(beta(1, 1), (18, 32)), ".pptx")))
    assert "The proportion: without the prior" in said
