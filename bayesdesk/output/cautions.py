"""What the reader should know before relying on the answer."""

import re

import numpy as np

from bayesdesk.analysis.beliefs.stating import parts
from bayesdesk.analysis.quantity import chance_of
from bayesdesk.analysis.result import PriorResult
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.bedside.treatment_words import wording_of
from bayesdesk.priors.consensus import out_of_step
from bayesdesk.priors.pages import conflict
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.distributions.summary import Summary

_LONGEST_LABEL = 8  # words


def cautions(scene: Scene, summary: Summary) -> tuple[str, ...]:
    if scene.quantity.derived and (source := scene.underlying.after):
        return *wording_of(scene).cautions(scene), *cautions(scene.underlying, source)
    stale = out_of_step(scene.kind, scene.prior.prior)
    found = (
        stale,
        _counted_twice(scene),
        _between_peaks(summary),
        _depends_on_default(scene, summary),
    )
    return (
        *_rule_says_stop(scene),
        *scene.kind.capability(OwnWording).cautions(scene),
        *filter(None, found),
        *conflict.warnings(scene),
    )


def _rule_says_stop(scene: Scene) -> tuple[str, ...]:
    if not (scene.analysis.plan and scene.has_data):
        return ()
    from bayesdesk.planning.pages.monitor import stop_caution  # not needed at start-up

    said = stop_caution(scene.under_primary if scene.hurried else scene)
    return (said,) if said else ()


def _counted_twice(scene: Scene) -> str:
    """A study named as the prior's source that is also a row of the data."""
    words = re.findall(r"\w+", scene.prior.prior.source.casefold())[:2000]
    for size in range(min(len(words), _LONGEST_LABEL), 0, -1):
        for start in range(len(words) - size + 1):
            phrase = " ".join(words[start : start + size])
            # A bare number or letter, such as a year or "A", names no study.
            if phrase in scene.kind.labels and len(phrase) > 2 and not phrase.isdigit():
                return _twice(scene.kind.labels[phrase])
    if _same_figures(scene):
        return (
            "The figures in the data are also in this prior. If they are the same patients, they "
            "are being counted twice."
        )
    whole = f" {' '.join(words)} "
    if len(whole) > 5 and len(scene.kind.labels) < 1000:
        for key, label in scene.kind.labels.items():
            if whole in f" {key} ":
                return _twice(label)
    return ""


def _same_figures(scene: Scene) -> bool:
    """The data read back as the prior's source does, or as its earlier study would."""

    def figures(text: str) -> str:
        return " " + " ".join(re.findall(r"\d[\d.]*", text.replace(",", ""))) + " "

    source = figures(scene.prior.prior.source)
    studies = [
        part.study for b in scene.prior.stated.values() for _, part in parts(b) if part.study
    ]
    studies = [study for study in studies if study.events is not None]
    if not scene.has_data or not (source.count(" ") > 3 or studies):
        return False
    for rows in [(0, scene.stop), *((i, i + 1) for i in range(min(scene.stop, 50)))]:
        said = figures(scene.kind.read_back(*rows))
        if said.count(" ") > 3 and said in source:
            return True
        if any(f" {study.events:.0f} {study.size:.0f} " in said for study in studies):
            return True
    return False


def _twice(label: str) -> str:
    return (
        f"“{label}” is in the data and is also this prior's source. "
        "If they are the same patients, they are being counted twice."
    )


def _between_peaks(summary: Summary) -> str:
    distribution = summary.distribution
    curve = distribution.split()[1] if isinstance(distribution, Mixture) else None
    if curve is None:
        return ""
    first, third = summary.quartiles
    low, middle, high = curve.density(np.array([first, summary.median, third]))
    if middle < min(low, high) / 2:
        return "There is more than one peak, and the median falls between them: see the plot."
    return ""


def _depends_on_default(scene: Scene, summary: Summary) -> str:
    """There is no one prior that says nothing. Say so when the choice between them decides."""
    presets, level = scene.kind.presets(), scene.analysis.level
    others = [preset for preset in presets if preset.beliefs != scene.prior.stated]
    if len(others) == len(presets) or not scene.claims or not scene.has_data:
        return ""
    p = chance_of(scene.claims[0], summary)
    bar = level if p > 0.5 else 1 - level
    if abs(p - bar) > 0.2 or min(p, 1 - p) < (1 - level) / 100:
        return ""
    for preset in others:
        other = PriorResult(scene.kind, preset, None).summary(scene.name, scene.stop)
        if other and ((q := chance_of(scene.claims[0], other)) > bar) != (p > bar):
            return (
                f"Whether this passes {bar * 100:.4g}% depends on the choice of vague prior: it is "
                f"{p:.1%} with this one and {q:.1%} with “{preset.name}”."
            )
    return ""
