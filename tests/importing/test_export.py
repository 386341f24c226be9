"""Data and results, as CSV and xlsx."""

import csv
import io
import zipfile

import pytest
from helpers import beta, parsed, proportion
from scipy import stats

from bayesdesk import kinds
from bayesdesk.importing import export


def test_text_cannot_become_a_formula():
    lines = [["label"], *([text] for text in ("=SUM(A1)", " +1", "-x", "@a", "http://a.b")), [-2.5]]
    found = list(csv.reader(io.StringIO(export.as_csv(lines, 1).decode("utf-8-sig"))))
    assert [line[0] for line in found[1:]] == [
        "'=SUM(A1)",
        "' +1",
        "'-x",
        "'@a",
        "http://a.b",
        "-2.5",
    ]
    xml = zipfile.ZipFile(io.BytesIO(export.as_xlsx(lines, 1))).read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in xml and b"hyperlink" not in xml


def test_exported_results_are_the_posterior():
    analysis = parsed(proportion(beta(2, 3), (18, 32), thresholds={"proportion": [0.5]}))
    found, exact = (
        dict(zip(*export.result_lines(kinds.kind_of(analysis)), strict=True)),
        stats.beta(20, 17),
    )
    assert found["median"] == pytest.approx(100 * exact.median(), rel=1e-9)
    assert found["upper"] == pytest.approx(100 * exact.ppf(0.975), rel=1e-9)
    assert found["probability"] == pytest.approx(exact.sf(0.5), rel=1e-9)
