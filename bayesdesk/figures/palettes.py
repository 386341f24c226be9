"""The colours of figures, by the name of their ink. A new ink goes in all three palettes.

Colour says whose opinion a mark is, and its dashes say whether it is a prior, the data or a
posterior. "shade" is the posterior as a fill, and "dark" is the second colour of an icon array.
"""

from collections.abc import Iterable, Mapping
from functools import cache

Palette = Mapping[str, str]

# fmt: off
# An ink for each prior. Each hue was nudged to be as far as possible from the earlier ones in
# Oklab, under normal sight and the three dichromacies (Machado et al., 2009), while keeping the
# contrast of 4.5 that text needs against the surface.
_PRIORS_ON_LIGHT = (
    "#1b66c9", "#b85c00", "#00796f", "#8c1d52", "#5317a5", "#5d3c00",
    "#cf2e9d", "#044176", "#6b7500", "#9251e9", "#c9104d", "#0b6026",
)
_PRIORS_ON_DARK = (
    "#6fb0ff", "#ffa62a", "#3ce5b5", "#e8649e", "#ddd4ff", "#ffe064",
    "#eca5d5", "#2e9bbb", "#8ca526", "#a374ff", "#ff8473", "#b4f29d",
)


def prior_ink(index: int) -> str:
    """The ink of the prior at this place in the list. After twelve they repeat."""
    return f"prior {index % len(_PRIORS_ON_LIGHT)}"


def _prior_inks(colours: Iterable[str]) -> Palette:
    return {prior_ink(index): colour for index, colour in enumerate(colours)}


LIGHT: Palette = {
    "surface": "#ffffff", "line": "#e2e6ed", "edge": "#c5ccd6", "muted": "#586474",
    "text": "#1a2330", "dark": "#1a2330", "neutral": "#8b96a5",
    "prior": "#b25f00", "data": "#586474", "posterior": "#1b66c9", "shade": "#1b66c9",
    **_prior_inks(_PRIORS_ON_LIGHT),
}
DARK: Palette = {
    "surface": "#1e242d", "line": "#2f3844", "edge": "#465161", "muted": "#9fabba",
    "text": "#e7ecf3", "dark": "#e7ecf3", "neutral": "#6d7989",
    "prior": "#f2b04e", "data": "#9fabba", "posterior": "#6fb0ff", "shade": "#6fb0ff",
    **_prior_inks(_PRIORS_ON_DARK),
}
# The roles still differ by their dashes. A black fill would hide what lies on it.
GREY: Palette = {
    "surface": "#ffffff", "line": "#e6e6e6", "edge": "#cacaca", "muted": "#616161",
    "text": "#1f1f1f", "dark": "#858585", "neutral": "#949494",
    "prior": "#555555", "data": "#333333", "posterior": "#000000", "shade": "#808080",
    **_prior_inks(["#000000"] * len(_PRIORS_ON_LIGHT)),
}
# fmt: on


def in_ink(palette: Palette, ink: str) -> Palette:
    """With one prior's ink standing for the prior and its posterior. Greys stay as they are."""
    roles = dict.fromkeys(("prior", "posterior", "shade"), palette[ink])
    return palette if palette is GREY else {**palette, **roles}


@cache
def mixed(colour: str, other: str, share: float) -> str:
    """The opaque colour that is this share of the first, and the rest of the other."""
    channels = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(share * a + (1 - share) * b) for a, b in channels).hex()
