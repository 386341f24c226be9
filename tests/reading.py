"""Reads each format back as lines of text, a table's row being one line."""

from html.parser import HTMLParser

import docx
import pypdf
from docx.table import Table

from bayesdesk.figures.shapes import Box

FORMATS = (".pdf", ".docx", ".html")


class Html(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self.text += " " if tag in ("td", "th") else ""

    def handle_data(self, data):
        self.text += "" if self.lasttag == "style" else data


def lines_of(path):
    if path.suffix == ".pdf":
        text = "\n".join(page.extract_text() for page in pypdf.PdfReader(path).pages)
    elif path.suffix == ".docx":
        text = "\n".join(map(_word_text, docx.Document(path).iter_inner_content()))
    else:
        text = Html(path).text
    return [line.strip() for line in text.split("\n") if line.strip()]


def text_of(path):
    return " ".join(" ".join(lines_of(path)).split())


def extent_of(text, typeface):
    """The box that a Text shape's letters take."""
    width = typeface.width(text.text, text.size, text.bold)
    left = text.x - width * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
    return Box(left, text.y - 0.75 * text.size, left + width, text.y + 0.15 * text.size)


def _word_text(item):
    if isinstance(item, Table):
        return "\n".join(" ".join(cell.text for cell in row.cells) for row in item.rows)
    return item.text
