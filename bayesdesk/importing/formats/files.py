"""Opens a file of any kind that can be imported. Its contents decide, not its name."""

import re
from pathlib import Path

from bayesdesk.errors import InputError
from bayesdesk.importing.formats import text
from bayesdesk.importing.formats.sheet import MAX_FILE_BYTES, Sheet
from bayesdesk.progress import Progress, unwatched

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls
_SPSS = (b"$FL2", b"$FL3")  # sav; zsav
# Before Stata 13, a file starts with its version, its byte order and a 1.
_STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01")
_OTHERS = {
    b"%pdf": "a PDF",
    b"\x89png": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "a compressed archive",
    b"{\\rtf": "a word-processor document",
    b"<?xml": "XML",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<table": "a web page",
}


def open_sheets(
    path: Path, encoding: str = "", separator: str = "", progress: Progress = unwatched
) -> list[Sheet]:
    """The sheets that have anything in them. There is at least one."""
    try:
        size = path.stat().st_size or MAX_FILE_BYTES  # a pipe does not know its size
        with path.open("rb") as file:
            content = b"" if size > MAX_FILE_BYTES else file.read(size + 1)
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from None
    if max(size, len(content)) > MAX_FILE_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_FILE_BYTES // 10**6} MB.")
    name = path.name.encode(errors="surrogateescape").decode(errors="replace")
    try:
        return _read(content, name, encoding, separator, progress)
    except MemoryError:
        pass  # leaving this block frees what was read
    raise InputError(
        "This computer has too little memory for the file. Copy the rows and columns that you "
        "need to a new file."
    )


def _read(
    content: bytes, name: str, encoding: str, separator: str, progress: Progress
) -> list[Sheet]:
    if content.startswith(_WORKBOOKS):
        from bayesdesk.importing.formats.workbook import read_workbook

        return read_workbook(content, name, progress)
    if content.startswith(_SPSS) or _STATA.match(content):
        from bayesdesk.importing.formats.spss_stata import read_labelled  # likewise

        program = "SPSS" if content.startswith(_SPSS) else "Stata"
        return [read_labelled(content, name, program, encoding, progress)]
    start = content[:100].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    for signature, what in _OTHERS.items():
        if start.startswith(signature):
            raise InputError(f"This is {what}, not a spreadsheet. Save the table as CSV or xlsx.")
    return [text.split(text.decode(content, encoding), name, separator, progress)]
