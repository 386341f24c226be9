import json
import shlex
from functools import reduce

import pytest

from bayesdesk.cli import main


class Made:
    """What `bayesdesk new` did."""

    def __init__(self, status, said, path):
        self.status, self.said, self.path = status, said, path

    @property
    def analysis(self):
        assert self.status == 0, self.said
        return json.loads(self.path.read_bytes())["analyses"][0]

    @property
    def rows(self):
        return [{k: v for k, v in row.items() if k != "source"} for row in self.analysis["data"]]

    def column(self, role):
        return [reduce(dict.get, role.split("."), row) for row in self.rows]

    def sums(self, roles):
        return [sum(self.column(role)) for role in roles.split()]

    def refused(self, *words):
        assert self.status == 2 and not self.path.exists(), self.said
        assert self.said.count("\n") == 1
        return all(word in self.said for word in words)


@pytest.fixture
def new(tmp_path, capsys):
    def run(arguments, content, name="sheet.csv"):
        data, project = tmp_path / name, tmp_path / "made.bayesdesk"
        data.write_bytes(content.encode() if isinstance(content, str) else content)
        project.unlink(missing_ok=True)
        status = main(["new", *shlex.split(arguments), "--data", str(data), "-o", str(project)])
        return Made(status, "".join(capsys.readouterr()), project)

    return run
