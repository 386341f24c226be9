"""The plan for a reader who cannot click: its protocol, the board's page, and plain text."""

from dataclasses import replace
from itertools import pairwise

import msgspec

from bayesdesk.analysis.pages.timeline import timeline_axis
from bayesdesk.analysis.result import Checkpoint
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page
from bayesdesk.blocks.page_to_report import page_blocks, today
from bayesdesk.blocks.report import Block, Facts, Heading, Paragraph
from bayesdesk.errors import NoAnswer
from bayesdesk.planning.monitoring import Monitor, amendment_rows
from bayesdesk.planning.pages import plan_pages, tab, words
from bayesdesk.planning.pages.monitor import looks_table, verdict_and_cautions
from bayesdesk.planning.pages.monitor_figures import success_figure
from bayesdesk.planning.planned import Planned
from bayesdesk.priors.locking import NOT_A_PROOF, because, lock_in_words, when_in_words

_UNDATED = "Dates are left out, as some rows are so small that they could identify a patient."
_BESIDE = "Beside it is the predictive probability of success; a level line is a threshold for it"
_CAPTIONS = {
    "plan/stopping": "The stopping table",
    "plan/toxicity": "The toxicity boundary",
    "plan/errors": "Operating characteristics",
    "plan/search": "The plan beside designs that meet the limits",
}


def protocol_blocks(scene: Scene, checkpoint: Checkpoint) -> list[Block]:
    """The protocol: the rules, their record, and the pages that state the design."""
    trial = Planned(scene.prior).trial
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
    for key, page in _design_pages(scene).items():
        checkpoint()
        if key == "plan/success":  # its curve is drawn again with the error rates
            blocks += page_blocks(replace(page, figure=None), scene.analysis, "")
        else:
            title = titles[key].title
            blocks += [
                Heading(2, title),
                *page_blocks(page, scene.analysis, _CAPTIONS.get(key, title)),
            ]
    return blocks


def board_blocks(scene: Scene, checkpoint: Checkpoint, dated: bool = True) -> list[Block]:
    """The monitoring board's page. Dates could identify a patient, so `dated` may omit them."""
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
        Page(now.figure, note=now.note, more_figures=more).in_ink(scene.ink),
        scene.analysis,
        "",
        key,
    )
    if looks.table:
        blocks += page_blocks(looks, scene.analysis, "Each look so far")
    return [*blocks, Paragraph("This page states what the rules say. It is not advice.", "note")]


def rules_and_record(scene: Scene) -> list[tuple[str, str]]:
    """The rules, the locks and each amendment, with their labels."""
    planned, lock = Planned(scene.prior), scene.analysis.plan_lock
    lines = words.protocol(planned)
    if planned.supposes:
        lines.append(("Model", planned.supposes))
    if prior_lock := scene.prior.prior.lock:
        lines.append(("Lock of the prior", lock_in_words(prior_lock)))
    if lock is None:
        return [*lines, ("Lock", "The plan is not locked.")]
    record = f"Locked {when_in_words(lock.date, lock.rows)}. {tab.prior_warning(scene)}"
    lines.append(("Lock of the plan", record.strip()))
    versions = pairwise([*(each.plan for each in lock.amendments), planned.plan])
    for amendment, (old, new) in zip(lock.amendments, versions, strict=True):
        when = when_in_words(amendment.date, amendment.rows)
        lines.append(
            ("Amendment", f"Made {when}{because(amendment)}. {words.changes(planned, old, new)}")
        )
    return lines


def _design_pages(scene: Scene) -> dict[str, Page]:
    """The pages that state the design. Each thing is said once, though several would say it."""
    plan = Planned(scene.prior).plan
    optional = {
        "plan/toxicity": plan.toxicity,
        "plan/size": plan.sizing,
        "plan/search": plan.search,
    }
    pages: dict[str, Page] = {}
    for key in plan_pages(scene):
        if key == "plan/monitor" or not optional.get(key, True):
            continue
        page = tab.results(scene, key).in_ink(scene.ink)
        if any(page.text in each.text for each in pages.values()):
            page = replace(page, text="", warns=False)
        if page.text or page.table or page.figure:
            pages[key] = page
    return pages


def standing(scene: Scene) -> Page:
    """Where the trial stands, for a reader who has not yet seen its plan."""
    planned = Planned(scene.prior)
    try:
        monitor = Monitor(planned, scene.progress)
        verdict, warns = verdict_and_cautions(monitor, monitor.at(scene.stop))
    except NoAnswer:  # the plan's own pages say why
        return Page()
    size = words.size_in_words(planned, planned.plan.sizes)
    aim = f"The plan is for at most {size}, and success means that {words.success_rule(planned)}."
    return tab.with_prior_warning(scene, Page(text=f"{aim} {verdict}", warns=warns))


def board_pages(scene: Scene, dated: bool = True) -> tuple[Page, Page]:
    """Where the trial stands, and each look so far."""
    now, planned = replace(tab.results(scene, "plan/monitor"), table=None), Planned(scene.prior)
    claims = "; and that ".join(words.claim(planned, each) for each in planned.plan.success)
    note = (
        f"Posterior is the probability that {claims}. Predictive is the probability of success "
        "if the trial runs to its end."
    )
    if amendment_rows(planned):
        note += " A look before an amendment has the prior, criteria, size and rules of its time."
    now = tab.with_prior_warning(scene, now)
    return now, Page(table=looks_table(scene, planned, dated) if now.figure else None, note=note)


def text_pages(scene: Scene) -> list[Page]:
    """The whole plan, as `run` prints it."""
    rules = [Page(text=f"{label}: {text}") for label, text in rules_and_record(scene)]
    now, looks = board_pages(scene)
    found = [Page(text="The trial's plan"), *rules, now, looks]
    for page in _design_pages(scene).values():
        found += [replace(page, text="") if page.text in now.text else page, Page(text=page.note)]
    return found
