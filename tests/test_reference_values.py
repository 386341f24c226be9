"""Values from papers, peers and brute force. Each has its source and that source's tolerance."""

import json

import pytest
from helpers import look_up, output

from bayesdesk.bundled import resource

CASES = json.loads(resource("reference-values.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_agrees_with_its_source(case):
    answer = output(case["analysis"])
    for path, (wanted, tolerance) in case["values"].items():
        expected = None if wanted is None else pytest.approx(wanted, rel=0, abs=tolerance)
        assert look_up(answer, path) == expected, f"{path}, from {case['source']}"
