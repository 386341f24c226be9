"""The seven ROBUST items, ticked from what an analysis holds and a report includes."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from bayesdesk.analysis.beliefs.stating import parts
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import MAX_PRIORS
from bayesdesk.language.units import PERCENT, listed
from bayesdesk.project.values import Prior
from bayesdesk.report.choices import SECTIONS

CITATION = (
    "ROBUST: Reporting Of Bayes Used in clinical STudies. Sung et al., Journal of Clinical "
    "Epidemiology 2005;58:261–268."
)


@dataclass(frozen=True)
class Item:
    name: str
    met: bool
    detail: str  # where it is reported, or what is missing


def own_reason(kind: Kind[Any], prior: Prior) -> str:
    """The reason for a prior. A ready-made one's no longer counts once the prior is changed."""
    lent = [preset.beliefs for preset in kind.presets() if preset.reason == prior.reason]
    return "" if lent and prior.beliefs not in lent else prior.reason.strip()


def quoted(priors: Iterable[Prior]) -> str:
    return listed([f"“{prior.name}”" for prior in priors], MAX_PRIORS)


def checklist(kind: Kind[Any], sections: Collection[str]) -> list[Item]:
    """The seven items, found without a posterior so that the dialog can show them at once."""
    priors, level = kind.analysis.priors, PERCENT.exact(kind.analysis.level)

    def item(name: str, found: str, places: tuple[str, ...], lacking: str = "") -> Item:
        shown = [SECTIONS[place] for place in places if place in sections]
        if lacking or not shown:
            return Item(name, False, lacking or f"The section “{SECTIONS[places[0]]}” is left out.")
        return Item(name, True, f"{found} See {shown[0]}.")

    bare = [prior for prior in priors if not (own_reason(kind, prior) or prior.source.strip())]
    different = [p for i, p in enumerate(priors) if not any(map(p.says_as, priors[:i]))]
    main = kind.analysis.primary_prior
    certain = all(
        [part.family for _, part in parts(belief)] == ["point"] for belief in main.beliefs.values()
    )
    has_data = any(row.included and kind.tally(row)[0] for row in kind.analysis.data)
    no_data = "There are no data, so there is no posterior." * (not has_data)
    unused = "There are no data, so no likelihood was used." * (
        not (has_data or kind.analysis.plan)
    )
    results = ("posterior", "answer")
    return [
        item("Prior specified", "Each distribution is given in full.", ("priors", "methods")),
        item(
            "Prior justified",
            "Each prior has a reason or a source.",
            ("priors", "methods"),
            f"No reason or source is given for {quoted(bare)}." if bare else "",
        ),
        item(
            "Prior varied",
            f"{len(different)} different priors are compared.",
            ("sensitivity",),
            "No second prior, such as a sceptic's, is compared." * (len(different) < 2),
        ),
        item("Statistical model", "The likelihood is stated.", ("methods",), unused),
        item("Analytical technique", "The computation is described.", ("methods",)),
        item("Central estimate", "The posterior median is given.", results, no_data),
        item(
            "Spread",
            f"The {level} credible interval is given.",
            results,
            no_data or "The prior is certain, so the answer has no spread." * certain,
        ),
    ]
