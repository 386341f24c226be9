"""Adds what Qt cannot write to a PDF: headings, tables and alternative text, and bookmarks.

While a page is painted, a dot far off the page marks where each piece of content starts.
Afterwards each dot is replaced by the operators that tie that content to its tag.
"""

import io
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    BooleanObject,
    DictionaryObject,
    Fit,
    NameObject,
    NumberObject,
    TextStringObject,
)
from PySide6.QtGui import QPainter

from bayesdesk.figures.painter import paint
from bayesdesk.figures.shapes import Polyline, Shape, Text
from bayesdesk.language.printable import one_line
from bayesdesk.progress import Progress
from bayesdesk.report.formats.typesetting import Tag
from bayesdesk.report.look import TEXT, TYPEFACE

_FAR = -7777
_DOT = re.compile(rb"0 %d m\s+1 %d l\s+S\n" % (_FAR, _FAR))

_RANGE = re.compile(rb"(?P<glyphs><\w{4}> <\w{4}> )(?P<letters>\[[^]]*]|<\w{4}>)")
_JOINED_UP = re.compile("[\u0900-\u1cff]")  # the scripts of India, Thai and others


class ContentMark(NamedTuple):
    tag: Tag | None
    top: float
    text: str  # the letters, where the glyphs do not give them away


def mark(
    painter: QPainter, tag: Tag | None, top: float, shapes: Sequence[Shape] = ()
) -> ContentMark:
    """Mark where a piece of content starts, just before its shapes are painted."""
    paint(painter, [Polyline((0, 1), (_FAR, _FAR), TEXT, 1)], TYPEFACE)
    text = shapes[0].text if len(shapes) == 1 and isinstance(shapes[0], Text) else ""
    return ContentMark(tag, top, text.strip("\u202b\u202c") if _JOINED_UP.search(text) else "")


def _dictionary(**entries: Any) -> DictionaryObject:
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


class _Structure:
    """The tree of tags."""

    def __init__(self, pdf: PdfWriter) -> None:
        self._pdf = pdf
        self.root = self._added(Type=NameObject("/StructTreeRoot"))
        self._elements: dict[Tag | None, Any] = {None: self._child("Document", self.root)}

    def _added(self, **entries: Any) -> Any:
        """A reference to a new numbered object, which is what a tag's parent must be."""
        made = _dictionary(K=ArrayObject(), **entries)
        made.indirect_reference = None  # without this, its clone would not be given a number
        return made.clone(self._pdf).indirect_reference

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


def tagged(content: bytes, marks: Sequence[Sequence[ContentMark]], progress: Progress) -> bytes:
    """The PDF with its structure tree and bookmarks. `marks` has a list for each page."""
    pdf = PdfWriter(clone_from=io.BytesIO(content))
    pdf.pdf_header = "%PDF-1.7"
    structure, owners = _Structure(pdf), ArrayObject()
    for number, (page, on_page) in enumerate(zip(pdf.pages, marks, strict=True)):
        progress(number / len(marks))
        stream: Any = page["/Contents"]
        start, *pieces = _DOT.split(stream.get_data())
        parts, elements = [start], ArrayObject()
        for (tag, _, text), piece in zip(on_page, pieces, strict=True):
            if text:
                piece = _standing_for(text, piece)
            if tag is None:
                parts.append(b"/Artifact BMC\n%sEMC\n" % piece)
                continue
            parts.append(
                b"/%s <</MCID %d>> BDC\n%sEMC\n" % (tag.kind.encode(), len(elements), piece)
            )
            place = {"Pg": page.indirect_reference, "MCID": NumberObject(len(elements))}
            elements.append(structure.element(tag))
            elements[-1]["/K"].append(_dictionary(Type=NameObject("/MCR"), **place))
        stream.set_data(b"".join(parts))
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
    return _finished(pdf)


def _standing_for(text: str, piece: bytes) -> bytes:
    """The same glyphs, with the text that copying them should give."""
    letters = f"\ufeff{text}".encode("utf-16-be").hex().encode()
    piece = re.sub(rb"/Span <<.*>> BDC\n|EMC\n", b"", piece)  # Qt's own, around an imitated bold
    span = rb"/Span <</ActualText <%s>>> BDC\n\g<0>EMC\n" % letters
    return re.sub(rb"(?s)BT\n.*ET\n", span, piece)


def untagged(content: bytes) -> bytes:
    return _finished(PdfWriter(clone_from=io.BytesIO(content)))


def _finished(pdf: PdfWriter) -> bytes:
    """The file's bytes, with its ToUnicode maps mended.

    Qt names a glyph by any character that looks like it, which spoils copying and searching.
    """
    pages: Any = pdf.pages
    fonts = {font.idnum: font for page in pages for font in page["/Resources"]["/Font"].values()}
    for letters in (font["/ToUnicode"] for font in fonts.values() if "/ToUnicode" in font):
        letters.set_data(_RANGE.sub(_mended, letters.get_data()))
    out = io.BytesIO()
    pdf.write(out)
    return out.getvalue()


def _mended(found: re.Match[bytes]) -> bytes:
    return found["glyphs"] + re.sub(rb"(?<=<)\w{4}(?=>)", _usual_letter, found["letters"])


def _usual_letter(found: re.Match[bytes]) -> bytes:
    """A space for a tab, and the letter itself for a Chinese radical or a joined Arabic form."""
    code = int(found[0], 16)
    if 0x2E80 <= code <= 0x2FDF or 0xFB00 <= code <= 0xFEFC:
        return unicodedata.normalize("NFKC", chr(code)).encode("utf-16-be").hex().encode()
    return b"0020" if code == 9 else found[0]


def _add_bookmarks(pdf: PdfWriter, marks: Sequence[Sequence[ContentMark]]) -> None:
    latest: dict[int, Any] = {}  # by the level of heading
    seen = set()
    for number, on_page in enumerate(marks):
        for tag, top, _ in on_page:
            if tag and tag.text and tag.kind != "Figure" and tag not in seen:
                seen.add(tag)
                level, view = int(tag.kind[1]), Fit.xyz(top=pdf.pages[0].mediabox.height - top + 8)
                parent = latest.get(level - 1)
                latest[level] = pdf.add_outline_item(
                    title=tag.text, page_number=number, parent=parent, fit=view
                )
