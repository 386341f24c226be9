"""Results as plain text, for the command line and the clipboard."""

import textwrap

from bayesdesk.analyses.result import Result
from bayesdesk.analyses.scene import Scene
from bayesdesk.display.blocks import Table
from bayesdesk.presenting.answer import answer, prior_in_words
from bayesdesk.presenting.benefit import benefit_table
from bayesdesk.presenting.predict import prediction_in_words
from bayesdesk.presenting.tables import numbers_table
from bayesdesk.project.values import View


def result_text(result: Result) -> str:
    title = result.analysis.title or result.kind.question
    blocks = [f"{title}\n{'=' * min(len(title), 88)}"]
    for index, prior in enumerate(result.priors):
        scene = Scene(result, View(prior=index))
        found, quantities = answer(scene), result.kind.quantities
        blocks.append(f"Prior: {prior.prior.name}")
        paragraphs = [
            f"{quantities[name].label}: {prior_in_words(scene, name)}" for name in prior.beliefs
        ]
        paragraphs += [found.sentence, found.detail if result.rows else "", *found.cautions]
        if predictive := prior.summary("predictive", result.rows):
            paragraphs.append(prediction_in_words(scene, predictive))
        blocks += [textwrap.indent(textwrap.fill(text, 86), "  ") for text in paragraphs if text]
        for name, quantity in quantities.items():
            if quantity.contrast and (name == scene.name or name in result.analysis.margins):
                blocks.append(textwrap.indent(_aligned(benefit_table(scene.about(name))), "  "))
        for _, make in result.kind.pages(scene).values():
            page = make()
            blocks += [textwrap.indent(textwrap.fill(page.text, 86), "  ")] * bool(page.text)
            blocks += [textwrap.indent(_aligned(page.table), "  ")] if page.table else []
        for name in quantities:
            table = numbers_table(scene.about(name))
            blocks.append(textwrap.indent(_aligned(table), "  "))
    return "\n\n".join(blocks)


def _aligned(table: Table) -> str:
    lines = (table.headings, *table.rows)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("   ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
