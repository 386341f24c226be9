"""A method of a capability is ignored unless the kind inherits it, so none may be left stray."""

import pytest

from bayesdesk import kinds
from bayesdesk.analysis.capabilities import EditsRows, ExactData, OffersModels, Predicts, Previews
from bayesdesk.analysis.effect import EffectLikelihood
from bayesdesk.analysis.pages import OwnPages
from bayesdesk.analysis.sheets import Importable
from bayesdesk.analysis.trial import Plannable
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.output.json import MoreJson
from bayesdesk.priors.conflict import OwnChecks

CAPABILITIES = (
    EditsRows, EffectLikelihood, ExactData, MoreJson, OffersModels, OwnChecks, OwnPages,
    OwnWording, Plannable, Predicts, Importable, Previews,
)  # fmt: skip


@pytest.mark.parametrize("kind", kinds.all_kinds(), ids=kinds.NAMES)
def test_a_kind_inherits_each_capability_that_it_supplies(kind):
    for capability in CAPABILITIES:
        supplied = [name for name in vars(capability) if name[0] != "_" and hasattr(kind, name)]
        assert issubclass(kind, capability) or not supplied, (capability.__name__, supplied)


def test_a_kind_whose_tag_is_not_its_name_is_told_so(monkeypatch):
    monkeypatch.setattr(kinds.kind_named("rate"), "analysis_type", kinds.TYPES["mean"])
    with pytest.raises(TypeError, match='tag="rate"'):
        kinds.kind_named("rate")
