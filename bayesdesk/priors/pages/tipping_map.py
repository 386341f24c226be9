"""The tipping point: the conclusion over every centre and strength of prior."""

import numpy as np
from scipy import special

from bayesdesk.analysis.pages.update import neutral_rule
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Page
from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.figure import Curve, Figure, Heat, Label, Rule
from bayesdesk.figures.palettes import prior_ink
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PERCENT, Rounding, probability
from bayesdesk.priors.tipping_point import STRONGEST, WEAKEST, TippingPoint, varied_scene
from bayesdesk.priors.worth import amount_in_words, data_size
from bayesdesk.stats.classical import normal_reach
from bayesdesk.stats.distributions.rescaling import centre_and_spread
from bayesdesk.stats.numerics.arrays import Array, quiet

_ACROSS, _UP = 72, 36
_STRENGTH = Axis(
    "Prior's weight (data = 1)", WEAKEST, STRONGEST,
    ((0.03, "0.03"), (0.1, "0.1"), (0.3, "0.3"), (1, "1"), (3, "3"), (10, "10")), log=True,
)  # fmt: skip


def convinced_field(scene: Scene) -> Field:
    help = "The probability that counts as convincing. Left empty, the interval must exclude it."
    placeholder = PERCENT.number((1 + scene.analysis.level) / 2)
    return Field(
        ("convinced",),
        "Convinced at",
        "number",
        help,
        PERCENT,
        optional=True,
        placeholder=placeholder,
    )


def tipping_page(scene: Scene) -> Page:
    scene = varied_scene(scene)
    tipping = TippingPoint.of(scene)
    if tipping is None or tipping.map is None:
        if scene.result.likelihood(scene.name, 0, scene.stop, scene.prior) is None:
            return Page(text=f"The map needs data about {scene.quantity.phrase}.")
        return Page(
            text=f"Give a threshold for {scene.quantity.phrase}, to have a conclusion to map."
        )
    bar = convinced_field(scene)
    return Page(
        _figure(tipping),
        sceptic_in_words(tipping),
        note=f"Each point is a prior. The darker it is, the likelier that {_in_full(tipping)}.",
        hint="Click to try one.",
        fields=(bar,),
        pick=lambda analysis, x, y: tipping.with_adopted(analysis, _centre(tipping, x), y),
    )


def _centre(tipping: TippingPoint, x: float) -> float:
    return float(np.clip(tipping.scale.to_z(x), *tipping.centres))


def sceptic_in_words(tipping: TippingPoint) -> str:
    scene, bar, sceptic = tipping.scene, PERCENT.exact(tipping.bar), tipping.sceptic()
    if len(tipping.borders) != 1:
        return f"Inside the heavy line, the probability is at least {bar}."
    unit = scene.quantity.unit
    null = "no effect" if scene.quantity.contrast else unit.exact(tipping.claim.ends[0])
    if sceptic is None:
        return (
            "These data do not convince by themselves: even with the vaguest prior, the "
            f"probability is short of {bar}. Only a prior that already leans that way gets past "
            "the heavy line."
        )
    reach = sceptic.sd * normal_reach(scene.analysis.level)
    low, high = tipping.scale.to_x(tipping.borders[0] + np.array([-reach, reach])).tolist()
    worth = data_size(scene.result, scene.name, scene.stop) * (tipping.se / sceptic.sd) ** 2
    doubted = f"that {_in_full(tipping)}" if sceptic.for_claim else "of the opposite"
    return (
        f"You would have to be at least this sceptical to be unconvinced {doubted}: {scene.level} "
        "sure "
        f"beforehand that {scene.quantity.phrase} lay between "
        f"{Rounding(unit, low, high).span(low, high, 'and')}. "
        f"That is as if {amount_in_words(worth, scene.kind.size_label.lower())} had shown {null}."
    )


def _in_full(tipping: TippingPoint) -> str:
    """The claim, where nothing has yet said what “it” is."""
    words = tipping.claim.words
    return tipping.scene.quantity.phrase + words[2:] if words.startswith("it ") else words


@quiet
def _figure(tipping: TippingPoint) -> Figure:
    scene, scale, found = tipping.scene, tipping.scale, tipping.map
    assert found is not None
    low, high = scale.to_x(np.array(tipping.centres)).tolist()
    x_axis = number_axis(
        f"Prior centred on: {scene.quantity.label.lower()}",
        low,
        high,
        scene.quantity.unit,
        (low, high),
    )

    def grid() -> tuple[Array, Array, Array]:
        x, y = (
            x_axis.value((np.arange(_ACROSS) + 0.5) / _ACROSS),
            _STRENGTH.value((np.arange(_UP) + 0.5) / _UP),
        )
        return x, y, np.array([found.chance(scale.to_z(x), sd) for sd in tipping.sd(y)])

    x, y, chances = scene.kind.kept(("tipping grid", found), grid)
    curves, labels = [], []
    for level, along in ((0.5, 0.25), (0.8, 0.1), (tipping.bar, 0.7)):
        for line_x, line_y in _contours(x, y, chances, level):
            curves.append(
                Curve(
                    "neutral",
                    line_x,
                    line_y,
                    level != tipping.bar,
                    ink="text" if level == tipping.bar else "",
                )
            )
            spot = int(len(line_x) * along)
            labels.append(
                Label(
                    "neutral",
                    PERCENT.exact(level),
                    line_x[spot],
                    line_y[spot],
                    faint=level != tipping.bar,
                )
            )
    own = scene.chances(tipping.claim, scene.result.priors)  # as the list of priors has them
    for index, prior in enumerate(scene.result.priors):
        others = [name for name in prior.beliefs if name != scene.name]
        if any(scene.kind.quantities[name].contrast for name in others):
            continue  # stated on another scale, it is not one of the map's priors
        summary, belief = prior.summary(scene.name, 0), prior.beliefs.get(scene.name)
        belief = summary.distribution if summary else belief
        centre, spread = (
            centre_and_spread(belief, scale)
            if belief and belief.proper
            else (tipping.borders[0], np.inf)
        )
        strength = (tipping.se / spread) ** 2 if spread else np.inf
        at = (
            float(x_axis.value(np.clip(x_axis.fraction(scale.to_x(centre)), 0.01, 0.99))),
            float(np.clip(strength, WEAKEST * 1.15, STRONGEST / 1.15)),
        )
        ink = prior_ink(index)
        curves.append(Curve("prior", np.array(at[:1]), np.array(at[1:]), dots=True, ink=ink))
        # Its own answer, since only a normal prior sits exactly on the map.
        chance = own[index] if prior.summary(scene.name, scene.stop) else ""
        text = f"{shortened(prior.prior.name)} {chance}"
        labels.append(Label("prior", text, *at, faint=prior is not scene.prior, leeway=4, ink=ink))

    def read_out(at_x: float, at_y: float) -> str:
        centre, sd = _centre(tipping, at_x), tipping.sd(np.array(at_y))
        ends = scale.to_x(centre + np.array([-1.959964, 1.959964]) * sd).tolist()
        chance = probability(float(found.chance(np.array(centre), sd)))
        return f"95% sure of {Rounding(scene.quantity.unit, *ends).short_span(*ends)}: {chance}"

    shade = np.where(chances >= tipping.bar, 0.42, 0.26 * chances**3)
    rules = neutral_rule(scene) or [Rule(end) for end in tipping.claim.ends]
    return Figure(
        f"The probability that {tipping.claim.words}, for each centre and strength of prior",
        x_axis,
        _STRENGTH,
        (),
        tuple(curves),
        tuple(labels),
        tuple(rules),
        heat=Heat(shade, True, read_out, "neutral"),  # the map is no one prior's opinion
    )


def _contours(x: Array, y: Array, chances: Array, level: float) -> list[tuple[Array, Array]]:
    """Where each row rises through `level`, and where it falls through it."""
    scores = special.ndtri(np.clip(chances, 1e-12, 1 - 1e-12)) - special.ndtri(level)
    lines = []
    for rising in (True, False):
        rows, cells = (((scores[:, 1:] > 0) == rising) & ((scores[:, :-1] > 0) != rising)).nonzero()
        share = scores[rows, cells] / (scores[rows, cells] - scores[rows, cells + 1])
        if len(rows) > 1:
            lines.append((x[cells] + share * (x[cells + 1] - x[cells]), y[rows]))
    return lines
