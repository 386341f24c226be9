"""Exported data import again, into a new analysis, for every kind and in both formats."""

import random
from itertools import product
from pathlib import Path

import pytest
import strategies
from helpers import is_valid, parsed
from msgspec.structs import replace

from bayesdesk import kinds
from bayesdesk.bundled import example_files
from bayesdesk.importing import export, questions
from bayesdesk.importing.attempts import Attempt, ImportRequest
from bayesdesk.importing.formats import files
from bayesdesk.progress import unwatched

RELEASED = sorted(Path(__file__).parents[1].glob("project/format1/*.bayesdesk"))
formats = pytest.mark.parametrize("encode", [export.as_csv, export.as_xlsx])

# What a sheet from elsewhere would be questioned about, and hers must not be.
SUMMARY = {"n": 4, "mean": 1.125, "sd": 2, "missing": 1}
AWKWARD = {
    "one value in each row": ("mean", [{"values": [x]} for x in (1.5, -2.25, 1.125, 3)]),
    "lists and summaries": (
        "mean",
        [
            {"label": "=1+1", "values": [-1.5, 2]},
            SUMMARY,
            {"label": '-5 °C, "cold"', "date": "2026-03", "values": [3], "included": False},
            {"missing": 2},
        ],
    ),
    "as many values in every row": ("mean", [{"values": [i, 2.5, 3.25]} for i in range(40)]),
    "one arm at a time": (
        "two_means",
        [{arm: {"values": [x]}} for x, arm in enumerate(["treatment", "control"] * 2)],
    ),
    "a row that is the sum of others": (
        "proportion",
        [{"label": x, "events": k, "n": 5 * k} for x, k in (("A", 1), ("B", 2), ("Total", 3))],
    ),
    "labels that recur or are absent": (
        "proportion",
        [{"label": name, "events": 1, "n": 7} for name in ("Ann Smith", "", "", "Ann Smith", "NA")],
    ),
    "an empty row, and a number like a code": (
        "proportion",
        [{"events": 1, "n": 12}, {"events": 2, "n": 999}, {"events": 0, "n": 0}],
    ),
    "dates of any precision": (
        "rate",
        [{"date": d, "events": 1, "exposure": 12.5} for d in ("1972", "2026-03", "2026-03-04")],
    ),
}  # fmt: skip


def exported(analysis, encode, folder):
    path = folder / "exported"
    path.write_bytes(encode(export.data_lines(kinds.kind_of(analysis)), 1))
    return files.open_sheets(path)[0]


def imported(sheet, analysis):
    attempt = Attempt.at(ImportRequest(sheet, kinds.kind_of(replace(analysis, data=()))), unwatched)
    assert attempt.reading.problem is None, (analysis.title, attempt.reading.problem.message)
    return attempt.analysis


def comes_back(analysis, encode, folder):
    rows = imported(exported(analysis, encode, folder), analysis).data
    return [replace(row, source="") for row in rows] == [
        replace(row, source="") for row in analysis.data
    ]


@formats
def test_every_example_and_every_released_project(encode, tmp_path):
    paths = [*example_files(), *RELEASED]
    analyses = [each for path in paths for each in kinds.load(path).project.analyses if each.data]
    assert {type(each) for each in analyses} == set(kinds.TYPES.values())
    for analysis in analyses:
        assert comes_back(analysis, encode, tmp_path), analysis.title


@formats
def test_random_rows(encode, tmp_path):
    for name, seed in product(strategies.KINDS, range(8)):
        analysis = parsed(strategies.analysis(random.Random(seed), name))
        if analysis.data and is_valid(analysis):
            assert comes_back(analysis, encode, tmp_path), analysis.data


@formats
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_rows(encode, case, tmp_path):
    name, rows = AWKWARD[case]
    assert comes_back(parsed({"kind": name, "priors": [], "data": rows}), encode, tmp_path)


@formats
def test_more_values_than_a_cell_holds(encode, tmp_path):
    values = [-i / 1024 for i in range(5000)]
    row = {"treatment": {"values": values, "missing": 2}, "control": {"values": values[:3]}}
    analysis = parsed({"kind": "two_means", "priors": [], "data": [row, row]})
    assert comes_back(analysis, encode, tmp_path)


def test_on_the_start_page_an_export_keeps_its_question_measure_and_unit(tmp_path):
    studies = [{"label": f"T{i}", "estimate": 0.5 + i / 10, "se": 0.2} for i in range(3)]
    for stated, option in (
        ({"kind": "meta_analysis", "measure": "difference", "data": studies}, "measure"),
        ({"kind": "effect", "measure": "hazard_ratio", "data": studies}, "measure"),
        (
            {"kind": "rate", "exposure_unit": "bed-days", "data": [{"events": 1, "exposure": 9}]},
            "exposure_unit",
        ),
    ):
        sheet = exported(parsed(stated | {"priors": []}), export.as_csv, tmp_path)
        kind = questions.propose([sheet], kinds.all_kinds()).kind
        assert kind.name() == stated["kind"]
        assert getattr(imported(sheet, kind.new()), option) == stated[option]


def test_studies_in_two_forms_come_back_to_a_new_analysis(tmp_path):
    counts = {"treatment": {"events": 2, "n": 40}, "control": {"events": 7, "n": 41}}
    rows = [counts | {"label": "A"}, {"label": "B", "estimate": 0.74, "se": 0.2}]
    analysis = parsed({"kind": "meta_analysis", "priors": [], "data": rows})
    sheet = exported(analysis, export.as_csv, tmp_path)
    found = imported(sheet, kinds.kind_of(analysis).new()).data
    assert tuple(replace(row, source="") for row in found) == analysis.data


@formats
@pytest.mark.parametrize("patients", [1, 5, 3000])
def test_each_patients_events_and_exposure(encode, patients, tmp_path):
    events = [i % 3 for i in range(patients)]
    times = [1.125 + i % 7 / 4 for i in range(patients)]  # within the 15 digits of a workbook
    group = {"events": sum(events), "exposure": sum(times)}
    listed = group | {"patient_events": events, "patient_exposures": times}
    for name, rows in (
        ("rate", [listed, group]),
        ("two_rates", [{"treatment": listed, "control": group}, {"control": listed}]),
    ):
        stated = {"kind": name, "exposure_unit": "bed-days", "priors": [], "data": rows}
        assert comes_back(parsed(stated), encode, tmp_path)


@formats
def test_studies_of_means(encode, tmp_path):
    arm = {"n": 40, "mean": -1.125, "sd": 2.5}
    rows = [{"label": name, "treatment": arm, "control": arm | {"mean": 99}} for name in "ABC"]
    for measure in ("difference", "standardised_difference"):
        analysis = parsed({"kind": "meta_analysis", "measure": measure, "priors": [], "data": rows})
        assert comes_back(analysis, encode, tmp_path)
        anew = imported(exported(analysis, encode, tmp_path), kinds.kind_of(analysis).new())
        assert anew.measure == measure and anew.data[0].treatment == analysis.data[0].treatment
