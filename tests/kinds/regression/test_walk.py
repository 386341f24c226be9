"""Awkward tables, changed at random through the pages' own fields: every page still works."""

import os
import re
from contextlib import suppress

import numpy as np
import pytest
from msgspec.structs import replace
from simulated import rows_of

from bayesdesk import kinds
from bayesdesk.analysis.result import Result, carry_on
from bayesdesk.analysis.scene import Scene
from bayesdesk.editing import check, question_fields, with_entry
from bayesdesk.errors import InputError
from bayesdesk.kinds.regression import editing
from bayesdesk.kinds.regression.kind import Regression
from bayesdesk.output.json import result_json
from bayesdesk.output.screen import all_pages, answered, timeline
from bayesdesk.priors.editing import with_prior_added
from bayesdesk.project import file
from bayesdesk.project.values import Project, View


def pick(random, choices):
    return list(choices)[random.integers(len(choices))]


def awkward_table(random):
    n, size = pick(random, [1, 2, 5, 12, 60]), pick(random, [1, 1e-5, 1e7])
    columns = {
        "a<b": random.normal(pick(random, [0, 1e4]), 1, n) * size,
        "arm": random.choice(["drug", "none"], n),
        "grade": random.integers(1, 4, n).astype(float),
        "same": np.full(n, pick(random, [0.0, 7.0, "x"])),
    }
    columns = {name: each for name, each in columns.items() if random.random() < 0.75}
    is_binary = random.random() < 0.5
    y = (
        random.random(n) < pick(random, [0, 0.1, 0.5])
        if is_binary
        else random.normal(5, 1, n) * size
    )
    rows = rows_of(y, **(columns or {"x": random.normal(size=n)}))
    rows = [
        replace(row, x={name: None if random.random() < 0.05 else x for name, x in row.x.items()})
        for row in rows
    ]
    outcome, treatment = "binary" if is_binary else "continuous", pick(random, ["arm", "arm", ""])
    return editing.with_rows(Regression.new(), rows, outcome=outcome, treatment=treatment)


def changed_somehow(random, kind, pages):
    fields = [
        f
        for page in pages
        for f in (*page.fields, *(page.table.fields.values() if page.table else ()))
    ]
    field, way = pick(random, fields + question_fields(kind)), random.random()
    if way < 0.15:
        return with_prior_added(
            kind.analysis, pick(random, kind.presets() + kind.special_priors(None))
        )
    if way < 0.3 and (buttons := [b for page in pages for b in page.buttons if b.edit]):
        return pick(random, buttons).edit(kind.analysis)
    assumed = [each for each in kind.assumptions(Scene(Result(kind), View())) if each.edit]
    if way < 0.4 and assumed:
        return pick(random, assumed).edit(kind.analysis)
    if field.form in ("choice", "tick"):
        value = pick(random, [value for value, _ in field.choices] or [True, False])
    else:
        value = field.read(pick(random, ["2", "10", "0.5", "75"]))
    return with_entry(kind, field.place, value)


@pytest.mark.parametrize("seed", range(int(os.environ.get("WALKS", 6))))
def test_every_page_survives(seed):
    random = np.random.default_rng(seed)
    analysis = awkward_table(random)
    for _ in range(4):
        kind = Regression(analysis)
        result = Result(kind)
        view = View(
            prior=int(random.integers(len(analysis.priors))),
            quantity=pick(random, kind.main_quantities),
            moment=pick(random, [None, None, 0, 1, len(analysis.data) // 2]),
        )
        scene = Scene(result, view)
        said = answered(scene).answer
        pages = [make() for _, make, *_ in all_pages(scene).values()]
        timeline(scene, carry_on)
        cells = [cell for page in pages if page.table for row in page.table.rows for cell in row]
        words = " ".join([said.sentence, said.detail, *(page.text for page in pages), *cells])
        assert not re.search(r"\b(nan|inf|None)\b", words)
        for _ in range(5):
            with suppress(InputError):
                after = changed_somehow(random, Regression(analysis), pages)
                check(Regression(after), analysis)
                analysis = after
                pages = [
                    all_pages(Scene(Result(Regression(after)), View()))["model/predictors"][1]()
                ]
    project = Project((analysis,))
    assert file.decode(file.encode(project), kinds.TYPES).project == project
    result = Result(Regression(analysis))
    if not any(map(result.problem, range(len(result.priors)))):
        for each in filter(None, result_json(result)["results"][-1]["posterior"].values()):
            assert each["interval"][0] <= each["median"] <= each["interval"][1]
