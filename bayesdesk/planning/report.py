"""A trial's protocol, and the page for its monitoring board."""

from dataclasses import replace

import msgspec

from bayesdesk.analysis.pages.timeline import timeline_axis
from bayesdesk.analysis.result import Checkpoint
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.trial import Plannable
from bayesdesk.blocks.page import Page
from bayesdesk.blocks.page_to_report import page_blocks, today
from bayesdesk.blocks.report import Block, Facts, Heading, Paragraph
from bayesdesk.planning.pages import plan_pages
from bayesdesk.planning.pages.chance import success_figure
from bayesdesk.planning.pages.text import board_pages, design_pages, rules_and_record
from bayesdesk.priors.locking import NOT_A_PROOF, lock_in_words

_UNDATED = "Dates are left out, as some rows are so small that they could identify a patient."
_BESIDE = "Beside it is the predictive probability of success; a level line is a threshold for it"
_CAPTIONS = {
    "plan/stopping": "The stopping table",
    "plan/toxicity": "The toxicity boundary",
    "plan/errors": "Operating characteristics",
    "plan/search": "The plan beside designs that meet the limits",
}


def protocol_blocks(scene: Scene, checkpoint: Checkpoint) -> list[Block]:
    trial = scene.kind.capability(Plannable).trial()
    assert trial is not None
    how = "exact sums over every possible result" if trial.counts else "numerical integrals"
    blocks: list[Block] = [
        Facts((("Prior", f"{scene.prior.prior.name}."), *rules_and_record(scene))),
        Paragraph(
            f"The error rates are {how}, not simulations. They suppose that every look is taken "
            "as planned, and that every stop is obeyed."
            + f" {NOT_A_PROOF.replace('This', 'A lock')}"
            * bool(scene.analysis.plan_lock),
            "note",
        ),
    ]
    titles = plan_pages(scene)
    for key, page in design_pages(scene).items():
        checkpoint()
        if key == "plan/success":  # its curve is drawn again with the error rates
            blocks += page_blocks(replace(page, figure=None), scene.analysis, "")
        else:
            title = titles[key][0]
            blocks += [
                Heading(2, title),
                *page_blocks(page, scene.analysis, _CAPTIONS.get(key, title)),
            ]
    return blocks


def board_blocks(scene: Scene, checkpoint: Checkpoint, dated: bool = True) -> list[Block]:
    """A look's date could identify a patient, so it is left out unless `dated`."""
    now, looks = board_pages(scene, dated)
    dates = [row.date for row in scene.analysis.data if row.included and row.date]
    facts = [("Prepared", today())]
    if dates:
        facts.append(("Latest data", max(dates) if dated else _UNDATED))
    facts += [("Plan", lock_in_words(scene.analysis.plan_lock) or "Not locked.")]
    blocks: list[Block] = [
        Facts((*facts, ("Prior", scene.prior.prior.name))),
        Paragraph(now.text, "caution" if now.warns else "lead"),
    ]
    by = scene.view.timeline_by if dated else "size"
    along = timeline_axis(Scene(scene.result, msgspec.structs.replace(scene.view, timeline_by=by)))
    chance = success_figure(scene, *along[:2], checkpoint) if now.figure else ""
    more = () if isinstance(chance, str) else (chance,)
    key = _BESIDE * len(more)
    blocks += page_blocks(
        Page(now.figure, note=now.note, more_figures=more), scene.analysis, "", key
    )
    if looks.table:
        blocks += page_blocks(looks, scene.analysis, "Each look so far")
    return [*blocks, Paragraph("This page states what the rules say. It is not advice.", "note")]
