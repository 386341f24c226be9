"""What the plan adds to the answer: that its rule says stop."""

import time

from bayesdesk.analysis.scene import Scene
from bayesdesk.errors import NoAnswer
from bayesdesk.planning.monitoring import Monitor
from bayesdesk.planning.pages import words
from bayesdesk.planning.pages.monitor import verdict_in_words
from bayesdesk.planning.planned import Planned
from bayesdesk.progress import Cancelled

_PATIENCE = 0.05  # seconds of work for which the window's answer waits
_NOT_YET = "The trial is at a planned look: see Monitor, under Plan, for whether to stop."


def stop_caution(scene: Scene) -> str:
    """A report waits for the verdict. The window does not wait long, and points to it instead."""
    deadline = time.thread_time() + _PATIENCE

    def progress(_: float) -> None:
        if scene.hurried and time.thread_time() > deadline:
            raise Cancelled

    now = Monitor(Planned(scene.prior)).as_it_stood(scene.stop)
    if now.look is None:
        return ""
    planned, now.progress = now.planned, progress
    try:
        if not now.is_too_toxic:
            if scene.hurried and planned.rules.predicts and now.design.is_slow_to_predict:
                return _NOT_YET
            if not now.stops:
                return ""
    except NoAnswer:  # the plan's pages say why
        return ""
    except Cancelled:
        return _NOT_YET
    size = words.size_in_words(planned, now.sizes)
    under = " under this prior" * (len(scene.result.priors) > 1)
    if planned.prior is not scene.prior:
        return f"At {size}, the trial's rule said {verdict_in_words(now)}, before an amendment."
    return f"At {size}, the trial's rule says {verdict_in_words(now)}{under}."
