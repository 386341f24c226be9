import pytest
from helpers import project_text

from bayesdesk.cli import main


@pytest.fixture
def write(application, tmp_path, capsys):
    """Runs `bayesdesk report` on a file or on analyses, and gives the file that it wrote."""

    def write_report(project, suffix, *options):
        if isinstance(project, dict | list):
            analyses, project = project, tmp_path / "Project.bayesdesk"
            text = project_text(*analyses) if isinstance(analyses, list) else project_text(analyses)
            project.write_text(text, encoding="utf-8")
        path = tmp_path / f"report{suffix}"
        status = main(["report", str(project), "-o", str(path), *options])
        assert status == 0, capsys.readouterr().err
        return path

    return write_report
