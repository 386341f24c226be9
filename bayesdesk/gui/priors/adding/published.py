"""Priors that others have published: the standard panel, and those from Cochrane reviews."""

import dataclasses

from PySide6.QtWidgets import QCheckBox

from bayesdesk.blocks.fields import Field
from bayesdesk.document.document import Document
from bayesdesk.gui.priors.adding.source import Proposal, Source, read
from bayesdesk.gui.widgets import basic
from bayesdesk.language.units import counted
from bayesdesk.priors import evidence, standard_panel
from bayesdesk.priors.adding import parameters_of, same_as
from bayesdesk.priors.pages.previews import rows_figure
from bayesdesk.priors.standard_panel import EVERY_STRENGTH, Panel


class PanelSource(Source):
    title, icon = "The standard panel", "panel"
    about = (
        "A sceptic, an optimist and a pessimist, each weak, moderate and strong. If they agree "
        "after the data, the answer does not depend on the prior."
    )
    restates, width_in_ems = False, 14

    @classmethod
    def parameters(cls, document: Document) -> list[str]:
        """With two groups, a sceptic doubts the effect."""
        names = parameters_of(document.kind)
        return [name for name in names if document.kind.quantities[name].contrast] or names

    def __init__(self, document: Document, parameter: str) -> None:
        super().__init__(document, parameter)
        quantity, analysis, self.null = self.quantity, document.analysis, None
        help = "It is in the trial's sample-size calculation, and the optimists expect it."
        label = "Effect that the trial was designed to find"
        if quantity.contrast is None:
            meaning = "The value that would mean that nothing has changed."
            field = Field((), "The sceptics expect", "number", meaning, quantity.unit)
            self.null = self.entry(field, self.kind.null(parameter))
            label, help = "The optimists expect", "The value that is hoped for."
        elif quantity.unit.shows_ratio:
            help += " Type the ratio, such as 0.8, or a change, such as 20%."
        margins = analysis.margins.get(parameter)
        field = quantity.field((), label, help, one_way=bool(quantity.higher_is))
        is_ratio = quantity.unit.shows_ratio  # a threshold's “or lower” would mislead here
        shown = dataclasses.replace(field, effects=None) if is_ratio else field
        self.hoped = self.entry(shown, margins.designed_for if margins else None)
        self.hoped.field = field if is_ratio else self.hoped.field
        choices = [
            (EVERY_STRENGTH, "All three: nine priors"),
            *(((each,), f"{each.title()} only") for each in EVERY_STRENGTH),
        ]
        if standard_panel.has_fixed_sceptics(quantity):
            choices.append((("classic",), "Classic: 5% tails"))
        self.strengths = self.choice("Strengths", choices)
        self.replacing = QCheckBox("Replace the earlier panel")
        basic.explain(self.replacing, "Replace", "Any that you have changed or locked is kept.")
        self.replacing.setChecked(True)
        self.replacing.toggled.connect(self.changed)
        self.lines.addWidget(self.replacing)
        self.replacing.setVisible(any(map(standard_panel.is_replaceable, analysis.priors)))
        self.lines.addStretch(1)

    def propose(self) -> Proposal:
        kind, quantity, name = self.kind, self.quantity, self.parameter
        null = read(self.null) if self.null else kind.null(name)
        assert null is not None
        panel = Panel(name, null, quantity.as_benefit(read(self.hoped)), self.strengths.value)
        after = standard_panel.with_panel(kind, self.base, panel, self.replacing.isChecked())
        wanted = standard_panel.panel_priors(kind, self.base, panel)
        shown = [twin for prior in wanted if (twin := same_as(prior, after.priors))]
        new = [prior for prior in shown if prior not in kind.analysis.priors]
        words = f"The optimists expect {quantity.in_words(panel.hoped)}"
        if contrast := quantity.contrast:
            words += f": that {contrast.claims[panel.hoped > contrast.neutral]}"
        words += f". Source: {wanted[0].source}."
        if had := len(shown) - len(new):
            words = f"You have {had if new else 'all'} of these already. {words}"
        sceptic = shown[(len(panel.strengths) - 1) // 2]
        view = {"prior": after.priors.index(sceptic), "quantity": name, "parameter": name}
        adds = len(after.priors) > len(kind.analysis.priors)
        count = counted(len(new or shown), "Prior")
        return Proposal(
            [rows_figure(shown, after.priors, name, quantity)],
            words,
            after if new else None,
            button=f"{'Add' if adds or not new else 'Replace'} {count}",
            view=view | {"page": "compare/forest"},
        )


class EvidenceSource(Source):
    title, icon = "From the evidence", "evidence"
    about = "What effects have been like in the Cochrane reviews of your specialty."
    lacking = (
        "Such priors are published for the effect of a treatment, as an odds ratio, a risk ratio, "
        "a hazard ratio or a difference. This analysis has none of those."
    )
    shows_all, width_in_ems = True, 19

    @classmethod
    def parameters(cls, document: Document) -> list[str]:
        kind = document.kind
        return [name for name in parameters_of(kind) if evidence.measure_of(kind.quantities[name])]

    def __init__(self, document: Document, parameter: str) -> None:
        super().__init__(document, parameter)
        quantity, outcomes = self.quantity, evidence.outcomes(self.kind, self.quantity)
        specialties = [(name, name) for name in evidence.specialties(quantity)]
        specialties += [("", "None: leave the effect as it is")] * bool(outcomes)
        self.specialty = self.choice("Specialty", specialties, "A Cochrane review group.")
        self.sd = self.outcome = self.comparison = None
        if evidence.needs_sd(quantity):
            help = "The reviews give differences in SDs. Take it from earlier studies."
            self.sd = self.entry(Field((), "SD between patients", "number", help, quantity.unit))
        if outcomes:
            choices = [("", "As in that specialty"), *((name, name) for name in outcomes)]
            self.outcome = self.choice("Heterogeneity, by the kind of outcome", choices)
            self.comparison = self.choice("Comparison", [(c, c) for c in evidence.comparisons()])
        self.lines.addStretch(1)

    def propose(self) -> Proposal:
        outcome = self.outcome.value if self.outcome else ""
        if self.comparison:
            self.comparison.setEnabled(outcome not in ("", evidence.ANY_OUTCOME))
        wanted = evidence.Evidence(
            self.parameter,
            self.specialty.value,
            outcome,
            self.comparison.value if self.comparison else "",
            read(self.sd) if self.sd else None,
        )
        prior = evidence.evidence_prior(self.kind, self.base, wanted)
        return self.offer(prior, f"\n{prior.reason} Source: {prior.source}.")
