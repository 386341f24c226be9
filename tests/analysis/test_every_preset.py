"""Each ready-made prior of each kind, through `run` and every page. Nothing here names a prior."""

import json
import re
from functools import cache

import pytest
from helpers import is_valid
from msgspec.structs import replace

from bayesdesk import kinds
from bayesdesk.analysis.capabilities import OffersModels
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.bundled import example_files
from bayesdesk.cli import main
from bayesdesk.output.answer import answer
from bayesdesk.output.screen import all_pages
from bayesdesk.project import file, paths
from bayesdesk.project.values import Project, View

MOST_ROWS = 4  # of batches or studies, to be quick; a regression needs more patients
MOST_PATIENTS = 60
# What no page may say: a number that does not exist, and slips of grammar around numbers.
SLIPS = re.compile(
    r"\b(nan|inf|None)\b|about (less|more) than|about [<>]|(?<![\d.,])1 times\b|\ba (8|1[18]\b)|"
    r"(?<![\d.,–])1 (patients|studies|events|rows)\b|\b(\w+) \5\b(?<!\d)| {2}| [.,]\s"
)


@cache
def models():
    """A worked example for each kind and for each of its measures or outcomes, with few rows."""
    found = {}
    for path in example_files():
        for analysis in kinds.load(path).project.analyses:
            kind = kinds.kind_of(analysis)
            of_patients = kind.name() == "regression"
            sort = analysis.outcome if of_patients else getattr(analysis, "measure", "")
            data = analysis.data[: MOST_PATIENTS if of_patients else MOST_ROWS]
            small = replace(analysis, data=data, plan=None, decision=None, view=View())
            if data:
                found.setdefault(f"{kind.name()} {sort}".strip(), small)
    for kind in kinds.all_kinds():  # where no example has data, any counts will do
        if not any(type(each) is kind.analysis_type for each in found.values()):
            blank = kind(kind.new())
            row = blank.blank_row()
            for size, column in enumerate(c for c in blank.columns() if c.required):
                row = paths.put(row, column.place, 9 + 7 * size)
            found[kind.name()] = replace(blank.analysis, data=(row,))
    return found


def with_zero_cells(analysis):
    """Each count that can be 0 by itself is 0 in every row."""
    for column in kinds.kind_of(analysis).columns():
        if column.form == "count":
            rows = tuple(
                paths.put(row, column.place, 0) if paths.get(row, column.place) else row
                for row in analysis.data
            )
            if column.place[-1] not in ("n", "tp", "tn") and is_valid(replace(analysis, data=rows)):
                analysis = replace(analysis, data=rows)
    return analysis


def ready_made(analysis):
    kind = kinds.kind_of(analysis)
    return (*kind.presets(), *kind.capability(OffersModels).special_priors(kind.presets()[0]))


def cases():
    for name, analysis in models().items():
        data = {"no data": replace(analysis, data=()), "data": analysis}
        if (zeros := with_zero_cells(analysis)) != analysis:
            data["zero cells"] = zeros
        for state, each in data.items():
            for prior in ready_made(each):
                yield pytest.param(
                    replace(each, priors=(prior,)), id=f"{name}, {state}, {prior.name}"
                )


def test_every_kind_has_a_model():
    assert {type(each) for each in models().values()} == set(kinds.TYPES.values())


@pytest.mark.parametrize("analysis", list(cases()))
def test_it_has_an_answer_or_says_why_not(analysis, tmp_path, capsys):
    path = tmp_path / "preset.bayesdesk"
    path.write_bytes(file.encode(Project((analysis,))))
    status, printed = main(["run", str(path), "--json", "--explore"]), capsys.readouterr()
    result = Result(kinds.kind_of(analysis))
    if result.problem(0):  # a flat prior can leave the answer without a total
        assert status == 2 and not all(each.proper for each in result.priors[0].beliefs.values())
    else:
        assert status == 0, printed.err
        posterior = json.loads(printed.out)["analyses"][0]["results"][0]["posterior"]
        for summary in filter(None, posterior.values()):
            assert summary["interval"][0] <= summary["median"] <= summary["interval"][1]
    scene = Scene(result, View())
    said = answer(scene)
    texts = [said.sentence, said.detail, *said.cautions]
    for _, make, *_ in all_pages(scene).values():
        page = make()
        texts += [page.text, page.note]
    assert [text for text in texts if SLIPS.search(text)] == []
