"""A methods paragraph that is ready to paste, and the record of what made the report."""

import hashlib
import platform
import re
from collections.abc import Collection

import msgspec
import numpy as np
import scipy

from bayesdesk import __version__
from bayesdesk.analysis.description import EXACT, Description
from bayesdesk.analysis.prior_terms import OwnPriors
from bayesdesk.analysis.result import PriorResult
from bayesdesk.analysis.scene import Scene, is_exact
from bayesdesk.bedside.baseline import HasBaseline
from bayesdesk.blocks.page_to_report import sentences
from bayesdesk.blocks.report import Block, Facts, Paragraph
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import counted, listed
from bayesdesk.planning.pages import words
from bayesdesk.planning.planned import Planned
from bayesdesk.priors.locking import lock_in_words, when_in_words
from bayesdesk.project.values import Analysis, View
from bayesdesk.report.sections.checklist import own_reason
from bayesdesk.report.sections.priors import FEW_BELIEFS, alike, differing

_MOST_BELIEFS, _MOST_SPELLED_OUT = 6, 4  # of one prior; and other priors
_REPEATED = "To assess sensitivity to the prior, we repeated the analysis with"
_LONGEST_REASON = 250  # letters, in the summary
_FROM_THE_PRIOR = (
    "Distributions were computed in closed form or by deterministic numerical integration. "
    "Nothing was sampled."
)


def methods_paragraph(scene: Scene, sections: Collection[str]) -> str:
    prior = scene.prior.prior
    model = scene.kind.describe(prior)
    said = [f"We made a Bayesian analysis of {scene.quantity.phrase}"]
    said += _model(scene, model)
    others = [each for each in scene.result.priors if each is not scene.prior]
    beliefs = _beliefs(scene.prior, None, model)
    said.append(f"The {'primary ' * bool(others)}prior (“{prior.name}”) was, {beliefs}.")
    uncertain = any(belief.family != "point" for belief in prior.beliefs.values())
    said.append("These beliefs were stated independently" * (len(prior.beliefs) > 1 and uncertain))
    if reason := own_reason(scene.kind, prior):
        said.append(f"Its rationale was: “{sentences(reason)}”")
    said.append(prior.source.strip() and f"Its source was: {prior.source}")
    said.append(
        lock_in_words(prior.lock)
        .replace("Locked", "It was locked")
        .replace("Amended", "It was amended")
    )
    if len(others) > _MOST_SPELLED_OUT and "priors" in sections:
        names = listed([f"“{each.prior.name}”" for each in others], len(others))
        said.append(f"{_REPEATED} {names}, which are given under Priors.")
    elif others:
        each = [f"“{p.prior.name}” ({_beliefs(p, scene.prior, model)})" for p in others]
        joined = listed(each, len(each))
        said.append(f"{_REPEATED} {joined}.")
    technique = model.technique(scene.prior.after(scene.stop))
    said.append(_FROM_THE_PRIOR if technique == EXACT and not scene.has_data else technique)
    said.append(_reported(scene))
    said += _plan(scene) if scene.analysis.plan else []
    if scene.has_data and "classical" in sections:
        said += ["Classical results are given for comparison", model.classical]
    said.append(f"The analysis was made with BayesDesk {__version__}.")
    return sentences(*said)


def methods_in_brief(scene: Scene) -> str:
    """The likelihood, the primary prior, and how the answer was computed."""
    prior, others = scene.prior.prior, len(scene.result.priors) - 1
    model = scene.kind.describe(prior)
    technique = model.technique(scene.prior.after(scene.stop))
    technique = _FROM_THE_PRIOR if technique == EXACT and not scene.has_data else technique
    beliefs = _beliefs(scene.prior, None, model)
    reason = shortened(own_reason(scene.kind, prior), _LONGEST_REASON)
    source = shortened(prior.source.strip(), _LONGEST_REASON)
    return sentences(
        *map(_first_sentence, _model(scene, model)),
        f"The {'primary ' * bool(others)}prior (“{prior.name}”) was, {beliefs}.",
        reason and f"Its rationale was: “{sentences(reason)}”",
        source and f"Its source was: {source}",
        f"It was locked {when_in_words(prior.lock.date, prior.lock.rows)}" if prior.lock else "",
        f"The analysis was repeated with {counted(others, 'other prior')}" * bool(others),
        _first_sentence(technique),
        f"It was made with BayesDesk {__version__}.",
    )


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=[a-z)]{2}\.) (?=[A-Z])", text, maxsplit=1)[0]


def _model(scene: Scene, model: Description) -> list[str]:
    """Without data, a likelihood is used only to work out a plan."""
    sentence = model.sentence
    if scene.has_data:
        patient = scene.kind.capability(HasBaseline).patient
        return [sentence, patient.method] if patient else [sentence]
    if scene.quantity.leads:  # her patient's results are in the model's technique
        return []
    said = ["No data were entered, so the results follow from the prior alone"]
    if scene.analysis.plan:
        said.append(f"To plan the trial, {sentence[0].lower()}{sentence[1:]}")
    return said


def _reported(scene: Scene) -> str:
    if scene.after and is_exact(scene.after):
        return "The result is a single value, so it has no credible interval."
    which = "posterior" if scene.has_data else "prior"
    interval = "highest-density" if scene.analysis.interval == "hpd" else "equal-tailed"
    named = f"{scene.quantity.phrase} is"
    claims = ", and that ".join(
        named + claim.words.removeprefix("it is")
        if claim.words.startswith("it is")
        else claim.words
        for claim in scene.claims
    )
    chances = f", and the {which} probability that {claims}" * bool(claims)
    return (
        f"We report the {which} median with its {scene.level} {interval} credible interval"
        f"{chances}."
    )


def _beliefs(prior: PriorResult, main: PriorResult | None, model: Description) -> str:
    """Beliefs that the primary prior shares, and the defaults among many, are each said once."""
    quantities, rest = prior.kind.quantities, ""
    names = list(prior.stated)
    if main:
        names = differing(prior, main)
        differs = names or prior.prior.terms
        rest = "otherwise as the primary prior" if differs else "the same as the primary prior"
    elif len(names) > FEW_BELIEFS and model.defaults:
        names = [name for name in names if prior.stated[name] != quantities[name].vague]
        rest = model.defaults
    groups = alike(prior, names)
    said = [
        f"for {listed([quantities[name].phrase for name in group], 3)}, {words}"
        for words, group in list(groups.items())[:_MOST_BELIEFS]
    ]
    if len(groups) > _MOST_BELIEFS:
        said.append("for the rest, as listed under Priors")
    elif len(names) < len(prior.stated):
        said.append(rest if main else f"for every {'other ' * bool(names)}parameter, {rest}")
    terms = prior.kind.capability(OwnPriors).terms_in_words(prior.prior.terms)
    return "; ".join([*(f"for the {key.lower()}, {words}" for key, words in terms.items()), *said])


def _plan(scene: Scene) -> list[str]:
    planned, lock = Planned(scene.prior), scene.analysis.plan_lock
    plan = planned.plan
    said = [
        f"The trial was planned for at most {words.size_in_words(planned, plan.sizes)}, and was to "
        f"be a success if {words.success_rule(planned)}"
    ]
    if plan.looks:
        rules = dict(words.protocol(planned))
        said.append(f"Interim looks were planned a{rules['Looks'][1:]}")
        for reason, rule in (("futility", plan.futility), ("efficacy", plan.efficacy)):
            if rule:
                when = words.stop_rule(planned, rule, reason == "futility")
                said.append(f"It was to stop for {reason} at a look if {when}")
        if plan.toxicity:
            said.append(f"For toxicity, it was to s{rules['Toxicity'][1:]}")
    if lock and lock.amendments:
        dates = ", ".join(dict.fromkeys(each.date for each in lock.amendments))
        said.append(f"These are the rules as amended on {dates}")
    return said


def checksum(analysis: Analysis) -> str:
    """The SHA-256 of everything that she entered. What the window was showing does not count."""
    stated = msgspec.json.encode(msgspec.structs.replace(analysis, view=View()), enc_hook=float)
    # Read back first, so that 1 and 1.0 are the same number.
    read = msgspec.json.decode(stated, type=type(analysis))
    return hashlib.sha256(msgspec.json.encode(read, order="sorted")).hexdigest()


def record_blocks(digest: str) -> list[Block]:
    libraries = f"Python {platform.python_version()}, NumPy {np.__version__}"
    software = f"BayesDesk {__version__} ({libraries}, SciPy {scipy.__version__})"
    note = (
        "The checksum covers the question, the priors and every row of data, listed or not. Two "
        "reports from one version with the same checksum had the same inputs. BayesDesk states "
        "probabilities; it does not give clinical advice."
    )
    facts = Facts((("Software", software), ("SHA-256 of the inputs", digest)), leads=True)
    return [facts, Paragraph(note, "note")]
