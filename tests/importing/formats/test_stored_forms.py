"""What a file stores beside its values: formats, hidden rows, formulas, merges and labels.

The files are invented. `ward` was written by XlsxWriter and converted by LibreOffice; `trial` by
ReadStat; `old.dta`, in the format of Stata 10, by pandas.
"""

import io
import struct
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from bayesdesk.errors import InputError
from bayesdesk.importing.formats import files, sheet, text
from bayesdesk.progress import Cancelled

FILES = Path(__file__).parents[1] / "files"
workbooks = pytest.mark.parametrize("name", ["ward.xlsx", "ward.xls", "ward.ods"])
labelled = pytest.mark.parametrize("name", ["trial.sav", "trial.zsav", "trial.dta"])


@pytest.fixture
def read(new, name):
    return lambda arguments: new(arguments, (FILES / name).read_bytes(), name)


def values(made):
    return [value for row in made.rows for value in row["values"] or ()]


def xlsx(*lines):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        page = book.add_worksheet()
        for row, line in enumerate(lines):
            for column, cell in enumerate(line):
                page.write(row, column, *(cell if isinstance(cell, tuple) else [cell]))
    return content.getvalue()


def rewritten(content, old, new):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(result, "w") as target:
        assert any(old in source.read(part) for part in source.namelist())
        for part in source.namelist():
            target.writestr(part, source.read(part).replace(old, new))
    return result.getvalue()


@workbooks
def test_merged_arms_carry_down_and_a_hidden_row_is_read_and_named(read):
    made = read("two_proportions --column outcome=outcome")
    assert made.sums("treatment.events treatment.n control.events control.n") == [1, 3, 2, 3]
    assert "hidden or filtered out: row 4." in made.said


@workbooks
def test_a_merged_number_carries_down_as_an_arm_but_is_never_counted_twice(read):
    arms = read("two_proportions --column outcome=outcome --column arm=dose --value treatment=20")
    assert arms.sums("treatment.n control.n") == [3, 3]
    assert values(read("mean --column outcome=dose")) == [20, 10]


@workbooks
@pytest.mark.parametrize("header", ["HbA1c", "typed"])  # the format of the second only adds a sign
def test_a_percentage_is_read_as_it_is_shown(read, header):
    assert values(read(f"mean --column outcome={header}")) == [6.5, 7.2, 8.1, 5.9, 7, 7]


def test_percentages_among_bare_numbers_are_refused(new):
    assert new("mean", "outcome\n6.5%\n0.072\n").refused("Row 3", "no % sign")


def test_formulas_that_were_never_calculated_are_not_zeros_or_blanks(new):
    zeros = xlsx(["n", "events"], [20, "=3+1"], [30, "=5"])
    blanks = rewritten(rewritten(zeros, b"<v>0</v></c></row>", b"<v/></c></row>"), b"fullC", b"x")
    for content in (zeros, blanks):
        assert new("proportion", content).refused("Row 2", "never been calculated")


def test_calculated_formulas_and_unused_ones_do_not_stop_an_import(new):
    lines = [["label", "n", "events", "unused"]]
    lines += [["A", 20, ("=1-1", None, 0), "=B2"], ["B", 30, ("=5", None, 5), "=B3"]]
    assert new("proportion", xlsx(*lines)).column("events") == [0, 5]
    saved = rewritten(xlsx(["n", "events"], [20, "=1-1"]), b"fullCalcOnLoad", b"x")
    assert new("proportion", saved).column("events") == [0]


@labelled
def test_value_labels_name_the_arms_and_declared_values_are_missing(read):
    made = read("two_proportions --column arm=rx --column 'outcome=Died within 30 days'")
    assert made.sums("treatment.events treatment.n treatment.missing") == [1, 3, 1]
    assert made.sums("control.events control.n control.missing") == [2, 3, 1]
    assert "“Moved away” in “died” (1 row)" in made.said
    weights = read("mean --column outcome=weight --column date=seen")
    assert values(weights) == [70.1, 81.5, 66.3, 90.2, 75]
    assert weights.rows[0]["date"] == "2026-03-01"


@labelled
def test_a_labelled_score_keeps_its_numbers_but_a_labelled_code_does_not(read):
    assert values(read("mean --column outcome=pain")) == [0, 3, 4, 10, 7, 2, 5, 6]
    assert values(read("mean --column outcome=rankin")) == [0, 1, 2, 3, 1, 2, 3, 3]
    assert read("mean --column outcome=age").refused("Refused")


@pytest.mark.parametrize("name", ["old.dta"])
def test_single_precision_gains_no_digits(read):
    assert values(read("mean")) == [0.1, 2.3, 7.7]


@labelled
def test_a_file_that_is_cut_short_is_not_read_in_part(new, name):
    assert new("proportion", (FILES / name).read_bytes()[:-90], name).refused("damaged")


def test_too_many_cells_are_refused_before_they_are_read(new, monkeypatch):
    content = bytearray((FILES / "trial.sav").read_bytes())
    struct.pack_into("<i", content, 80, 3_000_000)  # the header's number of cases
    content = content.replace(struct.pack("<qq", 1, 8), struct.pack("<qq", 1, 3_000_000))
    assert new("proportion", bytes(content)).refused("limit")
    repeated = rewritten(
        (FILES / "ward.ods").read_bytes(),
        b'<table:table-row table:style-name="ro1"><table:table-cell/><table:table-cell ',
        b'<table:table-row table:number-rows-repeated="101000"><table:table-cell/>'
        b'<table:table-cell table:number-columns-repeated="200" ',
    )
    assert new("proportion", repeated).refused("20,000,000 cells")
    monkeypatch.setattr(sheet, "MAX_CELLS", 10**5)
    seen = []
    with pytest.raises(InputError, match="cells"):
        text.split(("1," * 9 + "1\n") * 50_000, progress=seen.append)
    assert seen == []


def test_reading_a_long_spss_file_can_be_stopped(tmp_path):
    content = (FILES / "trial.sav").read_bytes()
    start = content.index(struct.pack("<ii", 999, 0)) + 8  # the end of the dictionary
    head = bytearray(content[:start].replace(struct.pack("<qq", 1, 8), struct.pack("<qq", 1, -1)))
    struct.pack_into("<i", head, 80, -1)  # it need not say how many cases follow
    path = tmp_path / "long.sav"
    path.write_bytes(head + content[start:].replace(b"\xfc", b"\0") * 1000)
    assert len(files.open_sheets(path)[0].lines) == 8001

    def stop(done):
        raise Cancelled

    with pytest.raises(Cancelled):
        files.open_sheets(path, progress=stop)
