"""What a result takes over from the one before is what it would have found itself."""

import copy
import itertools

import numpy as np
import pytest
from msgspec.structs import replace

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.bundled import example_files

EXAMPLES = [kinds.load(path).project.analyses[0] for path in example_files()]


@pytest.mark.parametrize("analysis", [a for a in EXAMPLES if a.data], ids=lambda a: a.title)
def test_sums_follow_any_change_of_rows(analysis):
    rows = tuple(map(copy.copy, itertools.islice(itertools.cycle(analysis.data), 6)))
    left_out = [replace(row, included=False) for row in rows]
    changes = [rows, rows[1:], rows, (left_out[0], *rows[1:]), (*rows[:3], left_out[3], *rows[4:])]
    result = None
    for data in (*changes, rows[::-1], rows + rows[:2], rows[:1] * 3, rows[:1], (), rows):
        changed = replace(analysis, data=data)
        result = Result(kinds.kind_of(changed), result)
        assert np.array_equal(result.kind.tallies, kinds.kind_of(changed).tallies)
