"""Whatever they are given, the readers return the right value or explain themselves."""

import json
from contextlib import suppress
from decimal import Decimal

import numpy as np
from helpers import beta, is_valid, parsed, proportion
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesdesk import kinds
from bayesdesk.blocks.fields import Field
from bayesdesk.bundled import example_files
from bayesdesk.errors import InputError
from bayesdesk.importing import importer, merging
from bayesdesk.importing.formats import text
from bayesdesk.importing.report import SheetChoices
from bayesdesk.language import reading
from bayesdesk.language.units import PERCENT
from bayesdesk.project import file, paths
from bayesdesk.project.values import Project

STYLES = [(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", " "), ("·", "\u2009")]
DECIMALS = st.builds(
    lambda digits, places: Decimal(digits).scaleb(-places),
    st.integers(-(10**9), 10**9),
    st.integers(0, 4),
)


def spell(number, style):
    return f"{number:,f}".translate({ord("."): style[0], ord(","): style[1]})


@given(DECIMALS, st.sampled_from(STYLES))
@settings(max_examples=300)
def test_a_number_reads_back_under_its_own_mark(number, style):
    mark = style[0].replace("·", ",")
    assert reading.read_number(spell(number, style), mark=mark) == float(number)


@given(st.lists(DECIMALS, min_size=1, max_size=6), st.sampled_from(STYLES))
@settings(max_examples=300)
def test_a_column_is_read_rightly_or_the_mark_is_asked_for(numbers, style):
    sheet = text.split("id;value\n" + "".join(f"P;{spell(x, style)}\n" for x in numbers))
    kind = kinds.kind_of(kinds.kind_named("mean").new())
    found = importer.read(sheet, kind, SheetChoices())
    if found.problem:
        assert "decimal mark" in found.problem.message or "a code" in found.problem.message
    else:
        assert [row.values[0] for row in found.rows] == list(map(float, numbers))


@given(st.dates(), st.booleans(), st.sampled_from("/.-"))
def test_a_date_reads_back_in_its_own_order(date, day_first, mark):
    parts = (date.day, date.month) if day_first else (date.month, date.day)
    spelled = f"{parts[0]}{mark}{parts[1]}{mark}{date.year:04}"
    assert reading.read_date(spelled, day_first) == date.isoformat()
    assert reading.read_date(date.isoformat(), day_first) == date.isoformat()


@given(st.text("0123456789.,·-+eE %/:Marن²１", max_size=14))
@settings(max_examples=400)
def test_any_text_is_a_value_or_an_input_error(typed):
    with suppress(InputError):
        assert abs(reading.read_number(typed)) <= 1e300
    with suppress(InputError):
        assert reading.read_count(typed) >= 0
    with suppress(InputError):
        assert len(reading.read_date(typed)) in (4, 7, 10)


HEADERS = "label date events n outcome arm exposure estimate lower upper mean sd values count x"
HEADERS += " id visit study site logOR vi days"
CELLS = ["", "0", "1", "7", "999", "1,5", "1.250", "-2", "1e99", "yes", "NA", "Total", "drug"]
CELLS += ["control", "3/9 (33%)", "1.2 (0.8-1.9)", "4 ± 1", "1/2/2026", '"', "Note: a b c.", "1;2"]


@given(
    st.lists(st.sampled_from(HEADERS.split()), min_size=1, max_size=4),
    st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=5),
)
@settings(max_examples=250)
def test_any_sheet_gives_a_valid_analysis_or_a_reason(headers, lines):
    with suppress(InputError):
        sheet = text.split("\n".join(map("\t".join, [headers, *lines])), "a.tsv")
        for kind in (each(each.new()) for each in kinds.all_kinds()):
            found = importer.read(sheet, kind, SheetChoices())
            assert bool(found.rows) != bool(found.problem)
            if found.rows:
                assert is_valid(merging.merge(found, merging.ADD))


@given(st.text(), st.lists(st.tuples(st.integers(0, 50), st.integers(50, 10**9)), max_size=5))
def test_a_project_reads_back_from_its_file_and_its_journal(title, rows):
    project = Project((parsed(proportion(beta(1.5, 2), *rows, title=title, notes=title)),))
    for content in (file.encode(project), file.encode_quickly(project)):
        assert file.decode(content, kinds.TYPES).project == project


EXAMPLES = [path.read_bytes() for path in example_files()]
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


@given(st.sampled_from(EXAMPLES), ANY_JSON, st.data())
@settings(max_examples=250)
def test_a_project_with_any_value_anywhere_opens_or_is_refused(content, value, data):
    tree = json.loads(content)
    holder, key = tree["analyses"], 0
    for _ in range(data.draw(st.integers(1, 6))):
        inner = holder[key]
        if inner and isinstance(inner, dict | list):
            keys = sorted(inner) if isinstance(inner, dict) else range(len(inner))
            holder, key = inner, data.draw(st.sampled_from(keys))
    holder[key] = value
    with suppress(InputError):
        project = file.decode(json.dumps(tree).encode(), kinds.TYPES).project
        if is_valid(project.analyses[0]):
            assert file.decode(file.encode(project), kinds.TYPES).project == project


@given(st.sampled_from(EXAMPLES), st.floats(0, 0.99))
def test_a_project_that_is_cut_short_never_opens(content, share):
    try:
        file.decode(content[: int(len(content) * share)], kinds.TYPES)
    except InputError as error:
        assert "damaged" in error.message or "empty" in error.message or "UTF-8" in error.message
    else:
        raise AssertionError("it opened")


def test_a_percentage_can_be_typed_as_one_in_so_many():
    field = Field(("prevalence",), "Prevalence", "number", unit=PERCENT)
    assert {field.read(typed) for typed in ("0.1", "1 in 1000", "1/1,000", "2 out of 2000")} == {
        0.001
    }


def test_a_numpy_number_does_not_stop_a_project_being_written():
    project = Project((parsed(proportion(beta(1.5, 2))),))
    place = ("analyses", 0, "priors", 0, "beliefs", "proportion", "a")
    for encode in (file.encode, file.encode_quickly):
        assert encode(paths.put(project, place, np.float64(1.5))) == encode(project)
