"""CSV, TSV and pasted text, as a sheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from bayesdesk.errors import InputError
from bayesdesk.importing.formats.sheet import MAX_COLUMNS, MAX_LINES, Sheet, require_room, visible
from bayesdesk.language.reading import is_number
from bayesdesk.progress import Progress, in_pieces, unwatched

# In the order of preference. "\0" never occurs in the text, so it leaves one column.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " ", "none": "\0"}
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE = 30_000  # characters


def decode(content: bytes, encoding: str = "") -> str:
    """In the encoding given, or else the first of UTF-8, UTF-16 and Western Windows that fits."""
    if encoding:
        try:
            return content.decode(encoding)
        except LookupError:
            raise InputError(f"“{encoding}” is not a known encoding. Try cp1250.") from None
        except UnicodeError:
            raise InputError(f"The file is not in the encoding {encoding}.") from None

    import charset_normalizer  # only when needed: it would slow every start

    # Its idea of likely text suits prose, not tables: it takes Genève for Central European, and
    # a UTF-8 minus sign for Western. So it only says which of these fit, and the first wins.
    fitting = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False
    )
    found = min(fitting, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if found is None:
        raise InputError(
            "This is not text in UTF-8, UTF-16 or the Western Windows encoding. "
            "Save it as “CSV UTF-8”, or name its encoding."
        )
    return str(found)


def split(text: str, file: str = "", separator: str = "", progress: Progress = unwatched) -> Sheet:
    """`separator` is a key of SEPARATORS. Without one, the text decides."""
    expected = max(text.count("\n"), text.count("\r"))
    if expected > 2 * MAX_LINES:  # some line ends may be inside cells
        require_room(expected, 1)
    text = visible(text)
    if not text or text.isspace():
        raise InputError("The file is empty." if file else "There is no text to paste.")
    mark = SEPARATORS[separator] if separator else _separator(text[:_SAMPLE])
    if mark == " ":
        text = re.sub(r" +(?=[\r\n]|$)", "", text)
    lines: list[list[str]] = []
    width = 0
    try:
        for piece in in_pieces(_reader(text, mark), expected, progress):
            lines += piece
            width = max(width, *map(len, piece))
            if len(lines) == len(piece):
                # Refuse now what the rest will come to. Each of these can only overcount.
                require_room(0, 0, min(expected * width, expected + text.count(mark)))
            require_room(len(lines), width)
    except csv.Error:
        raise InputError(
            f"After row {len(lines):,} a cell runs on and on. Is a quotation mark left open, "
            f"or are there more than {MAX_COLUMNS:,} columns?"
        ) from None
    if len(lines) <= expected and '"' in text:
        _require_closed_quotes(lines, mark, width)
    return Sheet(lines, file, separator=mark)


def _reader(text: str, mark: str) -> Iterator[list[str]]:
    # Not StringIO, which would hold four bytes for each character.
    encoded = io.BytesIO(text.encode(errors="replace"))
    lines = io.TextIOWrapper(encoded, encoding="utf-8", newline="")
    return csv.reader(lines, delimiter=mark, skipinitialspace=True)


def _separator(sample: str) -> str:
    """The mark that splits the most lines into the same number of cells."""
    if declared := re.match(r'"?sep=([\t;|,])', sample, re.IGNORECASE):
        return declared[1]
    plain = [line.strip() for line in sample.splitlines() if line.strip()]

    widths = {
        mark: Counter(len(line) for line in _reader(sample, mark) if len(line) > 1)
        for mark in "\t;|,"
    }
    marks = {mark: max(found.values(), default=0) for mark, found in widths.items()}
    most = max(marks.values())
    is_header = plain[0].count(",") > 1 and not re.search("[\t;|]", plain[0])
    if is_header and widths[","][plain[0].count(",") + 1] >= max(len(plain) - 1, 2):
        return ","  # any other marks are inside its cells, as in a list of values: 1.2; 3.4
    # Commas are common inside cells and titles, so any other mark that comes near them wins.
    best = next(mark for mark, lines in marks.items() if lines >= 0.75 * most)
    numbers = sum(map(is_number, plain))
    if best == "," and "," not in plain[0] and numbers >= max(len(plain) - 2, 1):
        return "\0"  # one column, of numbers with commas in them
    if most > len(plain) / 3:
        return best
    spaced = list(_reader("\n".join(plain), " "))  # as R writes it: "Ash et al." 4 120
    if not numbers and len(set(map(len, spaced))) == 1 and any(map(is_number, spaced[-1])):
        return " "
    return best if most > 1 else "\0"


def _require_closed_quotes(lines: list[list[str]], mark: str, width: int) -> None:
    """A quotation mark that is never closed would swallow the rows below it."""
    for number, line in enumerate(lines, 1):
        joined = "".join(line)
        if "\n" in joined or "\r" in joined:
            inner = (part for cell in line for part in cell.splitlines()[1:])
            swallowed = any(part.count(mark) == width - 1 for part in inner)
            if swallowed and (width != 2 or len(line) < width or number == len(lines)):
                raise InputError(
                    f"Row {number:,} opens a quotation mark that is not closed on that row, "
                    "so the rows below it cannot be told apart. Remove it."
                )
