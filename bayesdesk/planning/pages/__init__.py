"""A plan's pages. They are imported when one is first shown, so start-up does not pay."""

from functools import partial

from bayesdesk.analysis.pages import Listed, Pages
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.trial import Plannable
from bayesdesk.blocks.page import Page

_MAIN = "plan", "plan/monitor", "plan/stopping", "plan/size"


def plan_pages(scene: Scene) -> Pages:
    trial = scene.kind.capability(Plannable).trial()
    if trial is None:
        return {}
    titles = {"plan": "Plan a trial"}
    if scene.analysis.plan:
        titles = {"plan/monitor": "Monitor", "plan/success": "Success", "plan/stopping": "Stopping"}
        titles |= {"plan/toxicity": "Toxicity"} if trial.likelihood == "binomial" else {}
        titles |= {"plan/errors": "Error rates"}
        titles |= {"plan/expected": "Expected size"} if scene.analysis.plan.looks else {}
        titles |= {"plan/drift": "Control drift"} if trial.arms else {}
        titles |= {"plan/size": "Sample size", "plan/search": "Best thresholds"}
    return {
        key: Listed(title, partial(_page, scene, key), "next", key not in _MAIN)
        for key, title in titles.items()
    }


def _page(scene: Scene, key: str) -> Page:
    from bayesdesk.planning.pages.tab import page

    return page(scene, key)
