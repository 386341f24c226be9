"""An SPSS or Stata file as a sheet, with its value labels and without its missing values."""

import datetime
import io
import math
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyreadstat

from bayesdesk.errors import InputError
from bayesdesk.importing.formats.sheet import MAX_CELLS, Sheet, require_room, stored_number, visible
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.units import counted
from bayesdesk.progress import Progress, in_pieces, share

_MISSING = "NA"  # not blank: a case with nothing recorded is still a patient
_NEARLY_ALL = 0.9  # a stray unlabelled code does not turn categories into amounts


def read_labelled(
    content: bytes, file: str, program: str, encoding: str, progress: Progress
) -> Sheet:
    """`program` is "SPSS" or "Stata"."""
    data, about = _parse(content, program, encoding, share(progress, 0, 0.5))
    columns, codes, declared = [], {}, []
    for index, name in enumerate(about.column_names):
        progress(0.5 + 0.4 * index / about.number_columns)
        values = data.pop(name)
        cases = Counter(values)
        missing = set(filter(_declared_missing(about, name), cases.keys() - {None}))
        is_single = about.readstat_variable_types[name] == "float"
        texts = {value: _text(value, is_single) for value in cases}
        labels = about.variable_value_labels.get(name, {})
        if count := sum(cases.pop(value) for value in missing):
            dot = "." * (program == "Stata")  # as in .a
            meant = sorted(labels.get(v) or dot + texts[v].replace("·", ".") for v in missing)
            declared.append(f"{words.quoted(meant, 3)} in “{name}” ({counted(count, 'row')})")
        del cases[None]
        if _is_categorical(cases, labels):
            shown = _distinct({value: labels[value] for value in cases if value in labels}, texts)
            codes[index] = {label: texts[value] for value, label in shown.items()}
        else:
            shown = _labels_of_codes(cases, labels)
        texts |= shown | dict.fromkeys(missing, _MISSING)
        columns.append(list(map(texts.__getitem__, values)))
    lines = [list(about.column_names)]
    for piece in in_pieces(zip(*columns, strict=True), about.number_rows, share(progress, 0.9, 1)):
        lines += map(list, piece)
    declared[8:] = [f"and in {counted(len(declared) - 8, 'more column')}"] * (len(declared) > 8)
    note = f"Missing, as the {program} file declares: {'; '.join(declared)}." if declared else ""
    descriptions = tuple(visible(label or "") for label in about.column_labels)
    return Sheet(lines, file, notes=(note,) * bool(note), codes=codes, descriptions=descriptions)


class _Watched(io.BytesIO):
    """Reading is one long call. Coming back to Python on the way lets the window run."""

    def __init__(self, content: bytes, progress: Progress) -> None:
        super().__init__(content)
        self._size, self._progress, self._reported = len(content), progress, 0

    def read(self, size: int | None = -1, /) -> bytes:
        if abs(self.tell() - self._reported) > 100_000:
            self._reported = self.tell()
            self._progress(min(self._reported / self._size, 1))
        return super().read(size)


def _parse(
    content: bytes, program: str, encoding: str, progress: Progress
) -> tuple[dict[str, list[Any]], Any]:
    read: Any = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    options = {"output_format": "dict", "user_missing": True, "encoding": encoding or None}
    if content.startswith(b"<stata_dta>") and b"</stata_dta>" not in content[-1000:]:
        raise InputError("This Stata file is damaged: its end, with the labels, is cut off.")
    try:
        _, about = read(io.BytesIO(content), metadataonly=True, **options)
        require_room(about.number_rows or 0, about.number_columns)
        enough = 2 * MAX_CELLS // max(about.number_columns, 1)  # a file need not state its rows
        data, about = read(_Watched(content, progress), row_limit=enough, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError):
        progress(1)  # if she cancelled, that is the cause
        raise InputError(
            f"This {program} file is damaged, or its text is in another encoding than it states."
        ) from None
    require_room(about.number_rows, about.number_columns)
    if not (about.number_rows and about.number_columns):
        raise InputError(f"This {program} file has no cases.")
    return data, about


def _declared_missing(about: Any, name: str) -> Callable[[Any], bool]:
    """SPSS declares values and ranges. Stata has .a to .z, which come as letters."""
    letters, ranges = about.missing_user_values.get(name, ()), about.missing_ranges.get(name, ())

    def is_missing(value: Any) -> bool:
        alike = (each for each in ranges if type(each["lo"]) is type(value))
        return value in letters or any(each["lo"] <= value <= each["hi"] for each in alike)

    return is_missing if letters or ranges else lambda _: False


def _text(value: Any, is_single: bool) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return _MISSING
    if isinstance(value, float):  # Stata's usual type has 7 digits, and holds 0.1 as 0.100000001
        return stored_number(float(str(np.float32(value))) if is_single else value)
    if isinstance(value, datetime.date):
        return value.isoformat()[:10]
    return visible(str(value)).strip() or _MISSING


def _is_categorical(cases: Counter[Any], labels: Mapping[Any, str]) -> bool:
    """A score may have labels too, but only at its ends: 0 “no pain”, 10 “worst pain”."""
    labelled = sum(cases[value] for value in labels)
    if labelled == cases.total():
        return labelled > 0
    unlabelled = len(cases.keys() - labels.keys())
    return labelled > _NEARLY_ALL * cases.total() and unlabelled < len(labels)


def _distinct(labels: Mapping[Any, str], texts: Mapping[Any, str]) -> dict[Any, str]:
    """Two values with one label stay two."""
    uses = Counter(labels.values())
    return {
        value: visible(label if label and uses[label] == 1 else f"{label} ({texts[value]})").strip()
        for value, label in labels.items()
    }


def _labels_of_codes(cases: Counter[Any], labels: Mapping[Any, str]) -> dict[Any, str]:
    """Among amounts, 999 “refused” is no amount, even if it was never declared missing."""
    amounts = [each for each in cases if each not in labels and isinstance(each, int | float)]
    if not (amounts and labels):
        return {}
    low, high = min(amounts), max(amounts)

    def is_code(value: Any) -> bool:
        if not isinstance(value, int | float):
            return False
        return value < -0.5 < low or (value > high + 1 and words.is_code(f"{value:.0f}"))

    return {
        v: visible(label) for v, label in labels.items() if words.is_missing(label) or is_code(v)
    }
