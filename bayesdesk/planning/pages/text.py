"""The plan for a reader who cannot click: its rules, their record, and its pages in order."""

from dataclasses import replace
from itertools import pairwise

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page
from bayesdesk.errors import NoAnswer
from bayesdesk.planning.amendments import amendment_rows
from bayesdesk.planning.monitoring import Monitor
from bayesdesk.planning.pages import tab, words
from bayesdesk.planning.pages.monitor import looks_table, verdict_and_cautions
from bayesdesk.planning.planned import Planned
from bayesdesk.priors.locking import lock_in_words, when_in_words


def rules_and_record(scene: Scene) -> list[tuple[str, str]]:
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
        lines.append(("Amendment", f"Made {when}. {words.changes(planned, old, new)}"))
    return lines


def design_pages(scene: Scene) -> dict[str, Page]:
    """Each thing is said once, though several pages of the window would say it."""
    pages: dict[str, Page] = {}
    for key in tab.keys_in_use(scene):
        page = tab.results(scene, key)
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
    rules = [Page(text=f"{label}: {text}") for label, text in rules_and_record(scene)]
    now, looks = board_pages(scene)
    found = [Page(text="The trial's plan"), *rules, now, looks]
    for page in design_pages(scene).values():
        found += [replace(page, text="") if page.text in now.text else page, Page(text=page.note)]
    return found
