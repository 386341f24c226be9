"""Seeded random walks: nothing is logged, all can be undone, and the saved file reopens the same.

For longer walks: WALK_SEEDS=5,6 WALK_STEPS=200 pytest tests/gui/test_random_walk.py
"""

import os
from functools import partial

import pytest
from driver import example
from msgspec import to_builtins
from msgspec.structs import replace
from walking import Walker

from bayesdesk import kinds
from bayesdesk.bundled import example_files
from bayesdesk.project import file
from bayesdesk.project.values import Project, View

SEEDS = [int(each) for each in os.environ.get("WALK_SEEDS", "0").split(",")]
STEPS = int(os.environ.get("WALK_STEPS", "0"))  # or else one on each page


@pytest.mark.parametrize("name", kinds.NAMES)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_walk_through_every_page(user, tmp_path, name, seed):
    walker, document = Walker(user, f"{name} {seed}", tmp_path), user.document
    examples = [file.read(path, kinds.TYPES).project.analyses[0] for path in example_files()]
    own = [each for each in examples if kinds.kind_of(each).name() == name]
    with walker.watching():
        begin(walker, own[seed % len(own)], walker.random.choice(kinds.all_kinds()).new())
        pages = list(document.screen.pages)
        for key in pages:
            if not document.is_empty:
                walker.do(f"go to {key}", partial(go_to, document, key))
                walker.rest()
            for _ in range(max(STEPS // len(pages), 1)):
                walker.step()
        undo_redo_and_reopen(walker)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_walk_through_every_command_and_its_dialog(user, tmp_path, seed):
    walker = Walker(user, seed, tmp_path)
    with walker.watching():
        begin(walker, example("ecmo"), example("three-batches"))
        for _ in walker.try_every_command():
            if user.window.is_starting:
                user.add(example("ecmo"))
        assert user.document.undo_stack.count() > 3 and len(walker.tried) > 50
        undo_redo_and_reopen(walker)


def begin(walker, *analyses):
    document = walker.document
    for analysis in analyses:
        document.add_analysis(analysis)
    document.start(file.Contents(Project(document.project.analyses), None), None)
    walker.rest()


def go_to(document, key):
    document.select(0)
    document.look(page=key)


def inputs(project):
    """Looking is not an edit, so it is not undone."""
    return to_builtins([replace(analysis, view=View()) for analysis in project.analyses])


def undo_redo_and_reopen(walker):
    user, document = walker.user, walker.document
    document.finish_typing.emit()
    user.desk.data.model.restore_drafts({})  # Undo would drop these first
    end, edits = document.project, document.undo_stack.index()
    for command, expected in (("Undo", walker.start), ("Redo", end)):
        for _ in range(edits):
            user.menu("Edit", command)
        assert inputs(document.project) == inputs(expected)
    path = walker.folder / "end.bayesdesk"
    document.save(path)
    saved = document.project
    user.window.files.open(path)
    assert to_builtins(document.project) == to_builtins(saved) and document.project is not saved
    walker.rest()
