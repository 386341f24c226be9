"""All that can be found, read from where it is declared: kinds, examples, menus and the manual."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from bayesdesk import kinds, manual
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.pages import TABS
from bayesdesk.analysis.trial import Plannable
from bayesdesk.bundled import example_files
from bayesdesk.document.document import Document
from bayesdesk.gui.finding.search import Target
from bayesdesk.project import file
from bayesdesk.project.values import Analysis

Start = Callable[[Analysis], object]

_PLANNING = "sample size, power calculation, how many patients needed, stopping rule, interim"
# What else she may call a page, by its key.
_PAGE_KEYWORDS = {
    "check/rows": "control chart, SPC, outbreak, unusual month, change of practice",
    "update": "likelihood, density, plot",
    "benefit": "threshold, clinically important difference",
    "people": "number needed to treat, NNT, icons, natural frequencies",
    "compare/forest": "compare priors, sensitivity analysis, forest plot",
    "compare/tipping": "sensitivity analysis, fragility",
    "check/worth": "effective sample size, ESS",
    "decide/actions": "decision, utility",
    "decide/information": "value of information",
    "plan": _PLANNING,
    "plan/monitor": "interim analysis, futility",
    "plan/success": "power, assurance",
    "plan/errors": "type I error, false positive, operating characteristics",
    "plan/size": "power calculation, how many patients needed",
    "numbers": "table, credible interval, confidence interval, p-value",
}


def questions(start: Start) -> Iterator[Target]:
    for kind in kinds.all_kinds():
        yield Target(
            title=kind.question,
            keywords=kind.keywords,
            detail=kind.description,
            context=f"{kind.topic.value} new analysis",
            sort="New analysis",
            icon=kind.name(),
            open=partial(_begin, start, kind),
        )


def plans(start: Start) -> Iterator[Target]:
    """The questions for which a study can be planned, opened at that page."""
    for kind in kinds.all_kinds():
        if issubclass(kind, Plannable):
            yield Target(
                title=f"Plan a study: {kind.question}",
                keywords=_PLANNING,
                detail=kind.description,
                context=kind.keywords,
                sort="New plan",
                icon=kind.name(),
                open=partial(_begin, start, kind, page="plan"),
            )


def _begin(start: Start, kind: type[Kind[Any]], **view: Any) -> None:
    analysis = kind.new()
    start(replace(analysis, view=replace(analysis.view, **view)))


def examples(start: Start) -> Iterator[Target]:
    for analysis in _examples():
        kind = kinds.kind_of(analysis)
        yield Target(
            title=analysis.title,
            detail=analysis.notes,
            context=f"worked example {kind.keywords} {_PLANNING if analysis.plan else ''}",
            sort="Example",
            icon=kind.name(),
            open=partial(start, analysis),
        )


@cache
def _examples() -> list[Analysis]:
    return [file.read(path, kinds.TYPES).project.analyses[0] for path in example_files()]


def views(document: Document) -> Iterator[Target]:
    """The pages, quantities and priors of the current analysis."""
    look, pages = document.look, document.screen.pages if document.screen else {}
    for key, page in sorted(pages.items(), key=lambda pair: list(TABS).index(pair[1].tab)):
        yield Target(
            title=page.title,
            keywords=_PAGE_KEYWORDS.get(key, ""),
            detail=f"In the {TABS[page.tab][0]} tab",
            sort="Page",
            icon="page",
            open=partial(look, page=key),
        )
    for name, quantity in document.kind.main_quantities.items():
        show = partial(look, quantity=name, parameter="", part=0)
        yield Target(title=quantity.label, context="show", sort="Quantity", icon="eye", open=show)
    for index, prior in enumerate(document.analysis.priors):
        show = partial(look, prior=index, part=0)
        yield Target(
            title=prior.name,
            detail=prior.reason,
            context="prior",
            sort="Prior",
            icon="build",
            open=show,
        )


def analyses(document: Document) -> Iterator[Target]:
    for index, analysis in enumerate(document.project.analyses):
        kind, show = kinds.kind_of(analysis), partial(document.select, index)
        if analysis.title:
            yield Target(title=analysis.title, sort="Open tab", icon=kind.name(), open=show)


def commands(bar: QMenuBar) -> Iterator[Target]:
    for path, action in enabled_actions(bar):
        yield Target(
            title=path[-1],
            detail=": ".join(filter(None, [" → ".join(path[:-1]), action.statusTip()])),
            sort=action.shortcut().toString(QKeySequence.SequenceFormat.NativeText) or "Command",
            icon="right",
            open=partial(_trigger, bar, path),
        )


def enabled_actions(
    menu: QMenuBar | QMenu, within: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], QAction]]:
    """Each with the texts that lead to it."""
    for action in menu.actions():
        if action.isEnabled() and action.isVisible() and not action.isSeparator():
            path = (*within, re.sub("&(.)", r"\1", action.text()))
            if isinstance(inner := action.menu(), QMenu):
                inner.aboutToShow.emit()  # some are filled only then
                yield from enabled_actions(inner, path)
            else:
                yield path, action


def _trigger(bar: QMenuBar, wanted: tuple[str, ...]) -> None:
    """It is looked up again, since a menu that is filled afresh destroys its old actions."""
    if action := next((each for path, each in enabled_actions(bar) if path == wanted), None):
        action.trigger()


def manual_pages(read: Callable[[str], object]) -> Iterator[Target]:
    for page in _manual():
        entry = partial(Target, sort="Manual", icon="book", penalty=2)
        yield entry(title=page.title, context="manual help", open=partial(read, page.name))
        if page.folder != "methods":  # their headings would crowd out what she is looking for
            for heading in page.headings():
                place = f"{page.name}#{manual.anchor(heading)}"
                yield entry(title=heading, detail=page.title, open=partial(read, place))


@cache
def _manual() -> list[manual.Page]:
    return list(manual.read_pages().values())
