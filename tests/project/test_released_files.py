"""Projects that a released BayesDesk saved must open whole, for ever.

Between them, the files in format1/ have every kind of that release, and give every stored key a
value other than its default. Never edit them or save them again: add new ones beside them.
"""

import json
from pathlib import Path

import pytest

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.output.record import record_json, same_numbers
from bayesdesk.project import file

FOLDER = Path(__file__).parent / "format1"
NAMES = "counts", "measurements", "meta-analyses", "plans", "priors"
# Their likelihoods have been corrected since, and opening them must say so.
CORRECTED = {"Counts and estimates"}


@pytest.fixture(params=NAMES)
def path(request):
    return FOLDER / f"{request.param}{file.SUFFIX}"


def as_in(old, new):
    """`new` without the keys that have been added to the format since `old` was saved."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_in(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list):
        return [as_in(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_saving_it_again_loses_nothing(path):
    project = kinds.load(path).project
    saved = file.encode(project)
    old, new = json.loads(path.read_bytes()), json.loads(saved)
    assert as_in(old["analyses"], new["analyses"]) == old["analyses"]
    assert new["current"] == old["current"]
    assert file.decode(saved, kinds.TYPES).project == project


def test_its_results_are_still_those_that_it_recorded(path):
    project, records = kinds.load(path)
    for analysis, record in zip(project.analyses, records, strict=True):
        assert all(each["history"] for each in record["results"])
        same = same_numbers(record, record_json(Result(kinds.kind_of(analysis))))
        assert same != (analysis.title in CORRECTED), analysis.title


def test_the_window_opens_it_where_it_was_left(user, tmp_path):
    path = tmp_path / "priors.bayesdesk"  # a copy, as opening a file leaves a claim beside it
    path.write_bytes((FOLDER / path.name).read_bytes())
    user.window.files.open(path)
    assert user.sentence
    assert user.document.project == kinds.load(path).project
    assert user.document.screen.title == "Predict"
