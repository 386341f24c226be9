"""A consensus of several priors, and keeping what was made from other things in step with them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.validation import check_prior
from bayesdesk.errors import InputError
from bayesdesk.language.units import PERCENT, listed
from bayesdesk.project.values import Analysis, Belief, Pool, Prior

BY_HAND = "Changed by hand since it was made as follows."


def members_of(pool: Pool, priors: Sequence[Prior]) -> list[tuple[Prior, float]]:
    """The members that have any weight, each with its share."""
    by_name = {prior.name: prior for prior in reversed(priors)}
    found = [(by_name[m.name], m.weight) for m in pool.members if m.weight and m.name in by_name]
    total = sum(weight for _, weight in found)
    return [(prior, weight / total) for prior, weight in found]


def consensus_of(pool: Pool, priors: Sequence[Prior]) -> Prior:
    """Each belief is pooled by itself; one that all the members share is kept as it is."""
    members = members_of(pool, priors)
    if not members:
        raise InputError("None of its members is left.")
    if any(prior.pool and not prior.lock for prior, _ in members):
        raise InputError("A consensus can be a member of another only once it is locked.")
    first = members[0][0].beliefs
    if any(set(prior.beliefs) != set(first) for prior, _ in members):
        raise InputError("These priors are about different things, so they cannot be pooled.")
    beliefs = dict(first)
    for name in first:
        if any(prior.beliefs[name] != first[name] for prior, _ in members):
            parts = tuple(replace(p.beliefs[name], weight=w, name=p.name) for p, w in members)
            beliefs[name] = Belief(
                family="log_pool" if pool.logarithmic else "mixture", components=parts
            )
    return Prior(name="Consensus", beliefs=beliefs, reason=_reason(pool, priors), pool=pool)


def _reason(pool: Pool, priors: Sequence[Prior]) -> str:
    members, sort = members_of(pool, priors), "logarithmic" if pool.logarithmic else "linear"
    who = ", ".join(f"{prior.name} ({PERCENT.exact(share, 3)})" for prior, share in members)
    if len({share for _, share in members}) == 1:
        who = f"{listed([prior.name for prior, _ in members], len(members))}, weighted equally"
    return f"A {sort} pool of {who}."


def _followed(kind: Kind[Any], pool: Pool) -> Prior:
    """The consensus of the members as they now are. InputError if they have none."""
    found = consensus_of(pool, kind.analysis.priors)
    check_prior(kind, found)
    return found


def in_step(kind: Kind[Any], before: Analysis) -> Analysis:
    """The kind's analysis, which is an edit of `before`, with what follows from that edit.

    A consensus follows its members until it is locked, through their renaming and deletion. A
    prior whose beliefs she has changed by hand follows nothing more, and its reason says so.
    """
    after: Analysis = kind.analysis
    if not any(prior.pool or prior.origin for prior in after.priors):
        return after
    same_list = len(before.priors) == len(after.priors)
    pairs = list(zip(before.priors, after.priors, strict=True)) if same_list else []
    names = {prior.name for prior in after.priors}
    fresh = names - {prior.name for prior in before.priors}
    renamed = {
        old.name: new.name for old, new in pairs if old.name not in names and new.name in fresh
    }
    # An edit that changes several priors at once is a change of the model, and not of an opinion.
    changed = [(old, new) for old, new in pairs if old.beliefs != new.beliefs]
    by_hand = [
        new
        for old, new in changed
        if len(changed) == 1 and (old.reason, old.pool) == (new.reason, new.pool)
    ]
    priors = []
    for prior in after.priors:
        if (prior.pool or prior.origin) and prior in by_hand:
            prior = replace(prior, pool=None, origin="", reason=f"{BY_HAND} {prior.reason}".strip())
        if pool := prior.pool:
            members = (replace(m, name=renamed.get(m.name, m.name)) for m in pool.members)
            kept = replace(pool, members=tuple(m for m in members if prior.lock or m.name in names))
            prior = replace(prior, pool=kept)
            if not prior.lock:
                with suppress(InputError):  # `out_of_step` says why
                    now = _followed(kind, kept)
                    is_ours = prior.reason == _reason(pool, before.priors)
                    reason = now.reason if is_ours else prior.reason
                    prior = replace(prior, beliefs=now.beliefs, reason=reason)
        priors.append(prior)
    return after if tuple(priors) == after.priors else replace(after, priors=tuple(priors))


def out_of_step(kind: Kind[Any], prior: Prior) -> str:
    """A warning, if this is a consensus that no longer says what its members say."""
    if prior.pool is None:
        return ""
    lead = f"“{prior.name}” keeps its members' earlier beliefs"
    try:
        now = _followed(kind, prior.pool).beliefs
    except InputError as error:
        return f"{lead}. {error.message}"
    is_same = {n: _unnamed(b) for n, b in now.items()} == {
        n: _unnamed(b) for n, b in prior.beliefs.items()
    }
    return "" if is_same else f"{lead}: they have changed since it was locked."


def _unnamed(belief: Belief) -> list[Belief]:
    return [replace(part, name=None) for part in belief.components or (belief,)]
