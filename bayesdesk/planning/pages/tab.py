"""Puts each page of a plan together from its controls and its results."""

from collections.abc import Callable
from dataclasses import replace

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page
from bayesdesk.errors import NoAnswer
from bayesdesk.planning.editing import locked_priors
from bayesdesk.planning.pages import controls, error_rates, monitor, sizing, stopping
from bayesdesk.planning.planned import Planned
from bayesdesk.progress import Cancelled

Part = Callable[[Scene, Planned], Page]

# Each page's controls, and its results.
_PAGES: dict[str, tuple[Part, Part]] = {
    "plan/monitor": (controls.monitor, monitor.monitor_page),
    "plan/success": (controls.success, error_rates.success_page),
    "plan/stopping": (controls.stopping, stopping.stopping_page),
    "plan/toxicity": (controls.toxicity, stopping.toxicity_page),
    "plan/errors": (controls.errors, error_rates.errors_page),
    "plan/expected": (controls.errors, error_rates.expected_page),
    "plan/drift": (controls.drift, error_rates.drift_page),
    "plan/size": (controls.size, sizing.size_page),
    "plan/search": (controls.search, sizing.search_page),
}

# The pages on which typing or dragging can change the rules.
_AMENDING = "plan/success", "plan/stopping", "plan/toxicity", "plan/errors", "plan/expected"
_LOCKED = "The plan is locked: a change to its rules needs a reason, and is recorded."


def page(scene: Scene, key: str) -> Page:
    """A page. Its controls stay whatever becomes of the results, so she can put the plan right."""
    if scene.analysis.plan is None:
        return controls.invitation(scene)
    asked = _PAGES[key][0](scene, Planned(scene.prior))
    try:
        found = results(scene, key)
    except Cancelled:
        found = Page(text="You stopped this calculation. The plan is unchanged.", cancelled=True)
    if scene.analysis.plan_lock and (key in _AMENDING or found.buttons):
        found = replace(found, hint=f"{_LOCKED} {found.hint}".strip())
    found = with_prior_warning(scene, found)
    if key != "plan/toxicity" and (supposed := Planned(scene.prior).supposes):
        found = replace(found, note=f"{found.note} {supposed}".strip())
    return replace(found, fields=asked.fields, buttons=found.buttons + asked.buttons)


def prior_warning(scene: Scene) -> str:
    priors = locked_priors(scene.analysis)
    if not scene.analysis.plan_lock or scene.prior.prior in priors:
        return ""
    which = f"“{priors[0].name}”" if len(priors) == 1 else "another prior"
    return f"The plan was locked with {which}, but is shown here under “{scene.prior.prior.name}”."


def with_prior_warning(scene: Scene, found: Page) -> Page:
    warning = prior_warning(scene)
    return replace(found, text=f"{warning} {found.text}".strip(), warns=True) if warning else found


def results(scene: Scene, key: str) -> Page:
    try:
        return _PAGES[key][1](scene, Planned(scene.prior))
    except NoAnswer as problem:
        return Page(text=problem.message, warns=True)
