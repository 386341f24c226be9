"""Each format is the real thing, and users' text stays text in it."""

import re
import zipfile

import docx
import pypdf
import pytest
from helpers import beta, proportion
from reading import FORMATS, Html, lines_of, text_of

from bayesdesk.language.printable import printable, runs_leftwards

AWKWARD = "age<65 & <b>$x$</b> #sum \"q\" 'é' \\n Ωμέγα Привет"
SIMPLE = proportion(beta(9.2, 13.8), (18, 32), thresholds={"proportion": [0.5]})
LONG = proportion(beta(1, 1), *[(row % 7, 7) for row in range(120)])


def tags(element):
    element = element.get_object()
    if "/S" in element:
        yield element
    for child in element.get("/K", []):
        yield from tags(child)


@pytest.mark.parametrize("suffix", FORMATS)
def test_users_text_stays_text(write, suffix):
    prior = {"name": f"N {AWKWARD}", "reason": f"R {AWKWARD}", "source": f"S {AWKWARD}\x00\x0b"}
    analysis = SIMPLE | {"title": f"T {AWKWARD}", "notes": f"O {AWKWARD}", "outcome": "a<b & $y$"}
    analysis["priors"] = [prior | {"beliefs": {"proportion": beta(2, 3)}}]
    analysis["data"] = [{"label": f"L {AWKWARD}", "events": 3, "n": 9}]
    path = write(analysis, suffix)
    text = text_of(path)
    for start in "NRSTOL":
        assert f"{start} {AWKWARD}" in text
    assert "A<b & $y$ is about" in text


def test_the_pdf_is_vector_tagged_bookmarked_and_numbered(write):
    pdf = pypdf.PdfReader(write(SIMPLE, ".pdf", "--without", "sensitivity"))
    for number, page in enumerate(pdf.pages, 1):
        assert f"Page {number} of {len(pdf.pages)}" in page.extract_text()
        assert not len(page.images)
    assert "Threshold 50%" in pdf.pages[0].extract_text()  # the text of a figure
    found = list(tags(pdf.root_object["/StructTreeRoot"]))
    assert {"/H1", "/H2", "/P", "/Table", "/TH", "/TD"} <= {tag["/S"] for tag in found}
    alternatives = [tag["/Alt"] for tag in found if tag["/S"] == "/Figure"]
    assert alternatives[0].startswith("Prior, data and posterior") and all(alternatives)
    assert [item.title for item in pdf.outline[:2]] == ["Question", "Answer"]


@pytest.mark.parametrize(("paper", "size"), [("A4", (595, 842)), ("letter", (612, 792))])
def test_the_paper_is_hers_to_choose(write, paper, size):
    options = "--paper", paper, "--sections", "question"
    box = pypdf.PdfReader(write(SIMPLE, ".pdf", *options)).pages[0].mediabox
    section = docx.Document(write(SIMPLE, ".docx", *options)).sections[0]
    assert (round(box.width), round(box.height)) == size
    assert (round(section.page_width.pt), round(section.page_height.pt)) == size


def test_a_long_table_repeats_its_headings_and_loses_no_row(write):
    path = write(LONG, ".pdf", "--sections", "data")
    lines, pages = lines_of(path), len(pypdf.PdfReader(path).pages)
    assert lines.count("Row Events Out of") == pages > 2
    rows = [line for line in lines if re.fullmatch(r"\d+ \d 7", line)]
    assert rows == [f"{row + 1} {row % 7} 7" for row in range(120)]


def test_text_that_is_longer_than_a_page_or_wider_than_a_line_is_all_there(write):
    prior = {
        "reason": "Because. " * 900,
        "source": "z" * 400,
        "beliefs": {"proportion": beta(2, 3)},
    }
    path = write(SIMPLE | {"priors": [prior]}, ".pdf", "--sections", "priors")
    lines = lines_of(path)
    assert " ".join(lines).count("Because.") == 900
    assert "".join(lines).count("z") == 400 and max(map(len, lines)) < 160
    assert len(pypdf.PdfReader(path).pages) > 2


def test_word_has_real_headings_tables_page_numbers_and_alternative_text(write):
    path = write(SIMPLE, ".docx")
    document = docx.Document(path)
    styles = {paragraph.text: paragraph.style.name for paragraph in document.paragraphs}
    assert (styles["Priors"], styles["Worth"]) == ("Heading 1", "Heading 2")
    assert styles["Table 2. The data, as entered."] == "Caption"
    rows = [[cell.text for cell in row.cells] for table in document.tables for row in table.rows]
    assert ["Median", "39.7%", "56.0%", "49.4%"] in rows
    described = [shape._inline.docPr.get("descr") for shape in document.inline_shapes]
    assert len(described) == 2 and all(len(text) > 40 for text in described)
    with zipfile.ZipFile(path) as parts:
        assert b" PAGE " in parts.read("word/footer1.xml")
        assert b"<w:tblHeader/>" in parts.read("word/document.xml")


def test_the_web_page_needs_nothing_else(write):
    found = Html(write(SIMPLE | {"title": '<script src="x"></script>'}, ".html")).tags
    assert not {"script", "link", "img", "iframe", "a"} & {tag for tag, _ in found}
    links = [value for _, attrs in found for key, value in attrs.items() if "href" in key]
    assert links and all(link.startswith("data:") for link in links)
    ids = [attrs["id"] for _, attrs in found if "id" in attrs]
    assert len(ids) == len(set(ids))
    for (tag, attrs), (following, _) in zip(found, found[1:], strict=False):
        assert tag != "svg" or (attrs["role"], following) == ("img", "title")


def test_a_count_stays_on_its_own_side_of_a_name_that_runs_leftwards():
    assert printable("Data: علاج, 44 of 124 died") == "Data: \u2067علاج\u2069, 44 of 124 died"
    sentence = "בניסוי נכללו חולים, 44 מהם מתו."
    assert runs_leftwards(sentence) and printable(sentence) == sentence
    assert not runs_leftwards("علاج reduces death")
    assert printable("טיפול v ביקורת") == "\u2067טיפול\u2069 v \u2067ביקורת\u2069"
    assert printable("Under “a\u202e\u2067”: 94.7%") == "Under “a”: 94.7%"
    assert printable(printable("علاج, 44 of 124")) == "\u2067علاج\u2069, 44 of 124"
