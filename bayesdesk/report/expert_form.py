"""A one-page form on which an expert gives her range.

It shows nothing that could sway her: no data, no prior, and not even the analysis's title.
"""

from typing import Any

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.blocks.report import Block, Facts, Heading, Paragraph, Report
from bayesdesk.language.printable import one_line, shortened
from bayesdesk.language.units import PERCENT
from bayesdesk.progress import Progress, unwatched
from bayesdesk.report.choices import PAPERS
from bayesdesk.report.devices import start_fonts
from bayesdesk.report.formats import pdf

_LONGEST = 160  # letters of any sentence with her words in it, so that one page always holds all


def expert_form(
    kind: Kind[Any], parameter: str, certainty: float, paper: str, progress: Progress = unwatched
) -> bytes:
    quantity = kind.quantities[parameter]
    phrase, contrast = shortened(one_line(quantity.phrase), _LONGEST), quantity.contrast
    sure, tail = PERCENT.exact(certainty), f"1 in {2 / (1 - certainty):.0f}"
    question = contrast.question if contrast and contrast.question else f"What is {phrase}?"
    unit = shortened(one_line(quantity.unit.suffix.strip()), 30)
    room = f" \n{'_' * 28}  {unit}\n "
    blocks: list[Block] = [
        Heading(1, "The question"),
        Paragraph(shortened(one_line(question), _LONGEST), "lead"),
        Paragraph(
            f"We would like your own opinion of {phrase}: its true value, as a very large study "
            "would find it, and not the result for one patient. Please answer alone, and before "
            "you see any results. There is no right answer."
        ),
        *(Paragraph(shortened(one_line(line), 2 * _LONGEST)) for line in _scale(quantity)),
        Heading(1, "Your range"),
        Paragraph(
            f"Give the ends first. You should be {sure} sure that the truth lies between them, "
            f"with a chance of about {tail} that it lies beyond each. Most people make their "
            "range too narrow, so ask yourself what could put the truth outside it."
        ),
        Facts(((" \nFrom", room), (" \nTo", room))),
        Heading(1, "Your best guess"),
        Paragraph("The truth is as likely to be above this value as below it."),
        Facts(((" \nBest guess", room),)),
        Heading(1, "About you"),
        Facts(
            (
                ("Name or initials", " \n "),
                ("Role, and the date", " \n "),
                ("What your opinion rests on", " \n \n "),
                ("Any interest in the result", " \n "),
            )
        ),
    ]
    about = "Your opinion, before the results"
    start_fonts()
    report = Report("What do you expect?", about, about, PAPERS[paper], tuple(blocks))
    return pdf.write(report, progress)


def _scale(quantity: Quantity) -> list[str]:
    """How to write a value, with an example on each side so that neither is suggested."""
    contrast, effects = quantity.contrast, quantity.effects
    if contrast is None or effects is None:
        return []
    below, above = contrast.claims
    if quantity.unit.shows_ratio:
        return [f"A ratio of 1 means no effect. Below 1, {below}. Above 1, {above}."]
    fewer, more = effects.directions
    return [
        f"0 means no effect. After each number write “{fewer}” if {below}, or “{more}” if {above}."
    ]
