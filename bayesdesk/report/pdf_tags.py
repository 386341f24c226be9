"""Adds what Qt cannot write to a PDF: headings, tables and alternative text, and bookmarks.

While a page is painted, a dot far off the page marks where each piece of content starts.
Afterwards each dot is replaced by the operators that tie that content to its tag.
"""

import io
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    BooleanObject,
    DecodedStreamObject,
    DictionaryObject,
    Fit,
    NameObject,
    NumberObject,
    TextStringObject,
)
from PySide6.QtGui import QPainter

from bayesdesk.progress import Progress
from bayesdesk.report.look import TEXT
from bayesdesk.report.painting import paint
from bayesdesk.report.shapes import Line
from bayesdesk.report.text import one_line
from bayesdesk.report.typesetting import Tag

_FAR = -7777
_DOT = re.compile(rb"0 %d m\s+1 %d l\s+S\n" % (_FAR, _FAR))


class Mark(NamedTuple):
    tag: Tag | None
    top: float


def mark(painter: QPainter, tag: Tag | None, top: float) -> Mark:
    paint(painter, [Line((0, 1), (_FAR, _FAR), TEXT, 1)])
    return Mark(tag, top)


def _dictionary(**entries: Any) -> DictionaryObject:
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


class _Structure:
    """The tree of tags."""

    def __init__(self, pdf: PdfWriter) -> None:
        self._pdf = pdf
        self.root = self._added(Type=NameObject("/StructTreeRoot"))
        self._elements: dict[Tag | None, Any] = {None: self._child("Document", self.root)}

    def _added(self, **entries: Any) -> Any:
        return self._pdf._add_object(_dictionary(K=ArrayObject(), **entries))

    def _child(self, kind: str, parent: Any) -> Any:
        child = self._added(S=NameObject(f"/{kind}"), P=parent)
        parent["/K"].append(child)
        return child

    def element(self, tag: Tag | None) -> Any:
        if tag and tag not in self._elements:
            made = self._elements[tag] = self._child(tag.kind, self.element(tag.parent))
            if tag.kind == "Figure":
                made.get_object().update(_dictionary(Alt=TextStringObject(one_line(tag.text))))
        return self._elements[tag]


def tagged(content: bytes, marks: Sequence[Sequence[Mark]], progress: Progress) -> bytes:
    """`marks` has a list for each page."""
    pdf = PdfWriter(clone_from=io.BytesIO(content))
    pdf.pdf_header = "%PDF-1.7"
    structure, owners = _Structure(pdf), ArrayObject()
    for number, (page, on_page) in enumerate(zip(pdf.pages, marks, strict=True)):
        progress(number / len(marks))
        stream: Any = page["/Contents"]
        start, *pieces = _DOT.split(stream.get_data())
        parts, elements = [start], ArrayObject()
        for (tag, _), piece in zip(on_page, pieces, strict=True):
            if tag is None:
                parts.append(b"/Artifact BMC\n%sEMC\n" % piece)
                continue
            parts.append(
                b"/%s <</MCID %d>> BDC\n%sEMC\n" % (tag.kind.encode(), len(elements), piece)
            )
            place = {"Pg": page.indirect_reference, "MCID": NumberObject(len(elements))}
            elements.append(structure.element(tag))
            elements[-1]["/K"].append(_dictionary(Type=NameObject("/MCR"), **place))
        changed = DecodedStreamObject()
        changed.set_data(b"".join(parts))
        pdf._replace_object(stream.indirect_reference, changed.flate_encode())
        page.update(_dictionary(StructParents=NumberObject(number)))
        owners += [NumberObject(number), elements]
    structure.root.get_object().update(_dictionary(ParentTree=_dictionary(Nums=owners)))
    pdf.root_object.update(
        _dictionary(
            StructTreeRoot=structure.root,
            MarkInfo=_dictionary(Marked=BooleanObject(True)),
            Lang=TextStringObject("en-GB"),
            ViewerPreferences=_dictionary(DisplayDocTitle=BooleanObject(True)),
        )
    )
    _add_bookmarks(pdf, marks)
    out = io.BytesIO()
    pdf.write(out)
    return out.getvalue()


def _add_bookmarks(pdf: PdfWriter, marks: Sequence[Sequence[Mark]]) -> None:
    latest: dict[int, Any] = {}  # by the level of heading
    seen = set()
    for number, on_page in enumerate(marks):
        for tag, top in on_page:
            if tag and tag.text and tag.kind != "Figure" and tag not in seen:
                seen.add(tag)
                level, view = int(tag.kind[1]), Fit.xyz(top=pdf.pages[0].mediabox.height - top + 8)
                parent = latest.get(level - 1)
                latest[level] = pdf.add_outline_item(
                    title=tag.text, page_number=number, parent=parent, fit=view
                )
