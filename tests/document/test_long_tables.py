"""Long tables are encoded and written in pieces, which must join up."""

import pytest
from helpers import parsed, proportion

from bayesdesk import kinds
from bayesdesk.document.saving import write_atomically
from bayesdesk.project import file
from bayesdesk.project.values import Project


@pytest.mark.parametrize("encode", [file.encode, file.encode_quickly])
def test_every_row_comes_back_in_order(encode, tmp_path):
    rows = [(n // 2, n) for n in range(16_001)]
    project = Project((parsed(proportion({"family": "beta", "a": 1, "b": 1}, *rows)),))
    path = tmp_path / "long.bayesdesk"
    write_atomically(path, encode(project))
    assert path.stat().st_size > 2**20
    assert kinds.load(path).project.analyses[0].data == project.analyses[0].data
