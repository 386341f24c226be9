"""The primary prior: the one that leads every report, `run`, plan and decision."""

from msgspec.structs import replace

from bayesdesk.analysis.tallied import A
from bayesdesk.project.values import Analysis


def with_primary(analysis: A, index: int) -> A:
    priors = tuple(replace(each, primary=i == index) for i, each in enumerate(analysis.priors))
    return analysis if priors == analysis.priors else replace(analysis, priors=priors)


def with_primary_marked(analysis: A, before: Analysis | None = None) -> A:
    """With exactly one prior marked, so that looking at another can change nothing.

    An edit that replaces or copies the primary prior of `before` leaves the mark where it was.
    """
    is_settled = sum(each.primary for each in analysis.priors) == 1
    if before and not is_settled and len(analysis.priors) >= len(before.priors):
        return with_primary(analysis, before.primary)
    return with_primary(analysis, analysis.primary)
