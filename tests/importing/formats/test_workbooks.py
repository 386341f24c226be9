"""Workbooks, and the limits on size."""

import datetime
import io
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from bayesdesk import kinds
from bayesdesk.importing import importer
from bayesdesk.importing.formats import files, sheet, workbook
from bayesdesk.importing.report import SheetChoices
from bayesdesk.progress import Cancelled


def xlsx(then=lambda sheet: None, **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yy"}) as book:
        for name, lines in sheets.items():
            page = book.add_worksheet(name)
            for row, line in enumerate(lines, 2):
                page.write_row(row, 1, line)
        then(page)
    return content.getvalue()


COUNTS = [["events", "n"], [4, 10]]


def test_stored_numbers_and_dates_are_untouched_by_typed_ones(new):
    lines = [["date", "events", "exposure"], [datetime.date(2026, 3, 4), 1, 1.125]]
    made = new("rate", xlsx(Data=[*lines, ["25/03/2026", "2", "2,5"]]), "wrong name.csv")
    assert made.column("exposure") == [1.125, 2.5]
    assert made.column("date") == ["2026-03-04", "2026-03-25"]


def test_the_sheet_is_chosen_only_when_one_has_data(new):
    assert new("proportion", xlsx(Empty=[], Notes=[["Read me"]], A=COUNTS)).sums("n") == [10]
    two = xlsx(A=COUNTS, B=[["events", "n"], [1, 3]])
    assert new("proportion", two).refused("--sheet", "“A” and “B”")
    assert new("proportion --sheet b", two).sums("n") == [3]


def test_an_error_cell_is_refused_at_its_own_row(new):
    book = xlsx(lambda page: page.write_formula("B5", "=1/0", None, "#DIV/0!"), A=[*COUNTS, [0, 5]])
    assert new("proportion", book).refused("Row 5", "#DIV/0!")


def test_an_arm_merged_over_rows_belongs_to_each(new):
    lines = [["arm", "outcome"], ["", 1], ["", 0], ["Placebo", 1]]
    book = xlsx(lambda page: page.merge_range("B4:B5", "Drug"), A=lines)
    assert new("two_proportions", book).sums("treatment.n control.n") == [2, 1]


def test_an_ods_file(new):
    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        table = row(*map(text.format, COUNTS[0])) + row(*map(number.format, COUNTS[1]))
        book.writestr("content.xml", f'<d><table:table table:name="A">{table}</table:table></d>')
    assert new("proportion", content.getvalue(), "a.ods").sums("events n") == [4, 10]


def test_an_old_xls_file(new):
    """It has a merged title, dates stored as dates, and a hidden second sheet."""
    made = new(
        "rate", (Path(__file__).parents[1] / "files" / "audit.xls").read_bytes(), "audit.xls"
    )
    assert [(r["label"], r["date"], r["events"], r["exposure"]) for r in made.rows] == [
        ("Genève", "2026-03-04", 3, 1.125),
        ("North", "2026-04-03", 0, 1250),
    ]


def test_a_damaged_workbook_is_explained(new):
    assert new("proportion", xlsx(A=COUNTS)[:-200]).refused("damaged")
    assert new("proportion", b"\xd0\xcf\x11\xe0" + bytes(600)).refused("damaged")


def test_a_stray_cell_in_the_far_corner_is_refused_before_memory_runs_out(new):
    book = xlsx(lambda page: page.write("XFD1048576", 1), A=COUNTS)
    assert new("proportion", book).refused("limit")


def test_each_limit_on_size_is_enforced(new, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 10**6)
    content = io.BytesIO(xlsx(A=COUNTS))
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/padding.xml", bytes(10**7))
    assert new("proportion", content.getvalue()).refused("unpacks to more")
    assert new("proportion", "outcome\n" + "1\n" * 2_200_000).refused("1,000,000 rows")
    assert new("proportion", "1," * (sheet.MAX_COLUMNS + 1) + "\n").refused("2,000 columns")
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    assert new("proportion", "events,n\n4,10\n").refused("larger than the limit")


def test_reading_reports_progress_and_can_be_stopped():
    patients = sheet.Sheet([["outcome"]] + [["1"], ["0"]] * 10_000)
    kind, seen = kinds.kind_of(kinds.kind_named(kinds.NAMES[0]).new()), []
    choices = SheetChoices(values={"steps": ("patient",)})
    assert len(importer.read(patients, kind, choices, (), seen.append).rows) == 20_000
    assert seen == sorted(seen) and len(seen) > 8

    def stop(done):
        raise Cancelled

    with pytest.raises(Cancelled):
        importer.read(patients, kind, choices, (), stop)


def test_the_command_loads_no_widgets(tmp_path):
    (tmp_path / "a.csv").write_text("events,n\n4,10\n")
    script = (
        "import sys; from bayesdesk.cli import main;"
        "assert main('new proportion --data a.csv -o a.bayesdesk'.split()) == 0;"
        "assert not {'PySide6.QtWidgets', 'PySide6.QtGui', 'python_calamine'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
