"""Results as plain text, for the command line."""

import textwrap

from bayesdesk.analysis.pages import OwnPages
from bayesdesk.analysis.pages.numbers import numbers_table
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.series import all_series
from bayesdesk.blocks.page import Page, Table
from bayesdesk.decisions import pages as decisions
from bayesdesk.language.printable import isolated
from bayesdesk.output.answer import answer, prior_in_words
from bayesdesk.output.screen import all_pages
from bayesdesk.priors.locking import lock_in_words, settings_before
from bayesdesk.priors.pages.side_by_side import side_by_side_table
from bayesdesk.project.values import View

_EXPLORING = ("compare/tipping", "check/conflict", "check/worth")
_MOST_TABLES = 7


def result_text(result: Result, explore: bool = False) -> str:
    analysis = result.analysis
    title = analysis.title or result.kind.question
    blocks = [f"{isolated(title)}\n{'=' * min(len(title), 88)}"]
    if analysis.lock:
        lines = [f"{label}: {was}" for label, was in settings_before(analysis.lock)]
        blocks += map(_wrapped, [f"The whole analysis: {lock_in_words(analysis.lock)}", *lines])
    for index in sorted(range(len(result.priors)), key=lambda index: index != analysis.primary):
        prior, is_marked = result.priors[index], index == analysis.primary and result.priors[1:]
        scene = Scene(result, View(prior=index, quantity=analysis.view.quantity))
        found, quantities, pages = answer(scene), result.kind.main_quantities, all_pages(scene)
        blocks.append(f"Prior: {isolated(prior.prior.name, True)}" + " (primary)" * bool(is_marked))
        labels = {name: result.kind.quantities[name].label for name in prior.beliefs}
        paragraphs = [f"{label}: {prior_in_words(scene, n)}" for n, label in labels.items()]
        paragraphs += [lock_in_words(prior.prior.lock), found.sentence]
        paragraphs += [found.detail if result.rows else "", found.assumed, *found.cautions]
        blocks += [_wrapped(text) for text in paragraphs if text]
        keys = [
            *(key for key, each in pages.items() if each.leads),
            "benefit",
            *result.kind.capability(OwnPages).pages(scene.underlying),
            *(["predict"] if analysis.future else []),
        ]
        keys += [*(_EXPLORING if explore else ()), "arithmetic"]
        if index == analysis.primary and all_series(result.kind, result.rows):  # no prior alters it
            keys.append("check/rows")
        for key in (key for key in dict.fromkeys(keys) if key in pages):
            blocks += _page_blocks(pages[key].make())
        for page in (decisions.actions_page, decisions.information_page) * bool(analysis.decision):
            blocks += _page_blocks(page(scene))
        if analysis.plan:
            from bayesdesk.planning.report import text_pages  # not needed without one

            blocks += [
                block for page in text_pages(scene.underlying) for block in _page_blocks(page)
            ]
        tabled = quantities if len(quantities) <= _MOST_TABLES else [scene.name]
        tabled = sorted(tabled, key=lambda name: not result.kind.quantities[name].leads)
        blocks += [_aligned(numbers_table(scene.about(name))) for name in tabled]
    if len(result.priors) > 1:
        blocks += ["All priors", *map(_wrapped, filter(None, [found.spread]))]
        blocks.append(_aligned(side_by_side_table(scene)))
        if explore:
            blocks += _page_blocks(pages["compare/rivals"].make())
    return "\n\n".join(blocks)


def _page_blocks(page: Page) -> list[str]:
    if page.buttons and not (
        page.table or page.figure or page.icon_arrays
    ):  # it only invites a click
        return []
    return [_wrapped(page.text)] * bool(page.text) + ([_aligned(page.table)] if page.table else [])


def _wrapped(text: str) -> str:
    return "\n".join(f"  {isolated(line, in_english=True)}" for line in textwrap.wrap(text, 86))


def _aligned(table: Table) -> str:
    lines = (table.headings, *filter(any, table.rows))
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]

    def cell(text: str, width: int) -> str:
        return isolated(text, in_english=True) + " " * (width - len(text))

    return "\n".join("  " + "   ".join(map(cell, line, widths)).rstrip() for line in lines)
