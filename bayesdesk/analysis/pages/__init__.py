"""The pages that every kind has, and the plots that any page can be built from."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page

Tab = Literal["answer", "priors", "patients", "check", "next"]
# The same in every kind. Each has its title, and the question that it answers.
TABS: dict[Tab, tuple[str, str]] = {
    "answer": ("Answer", "What do the prior and the data say together?"),
    "priors": ("Priors", "Does the answer depend on the prior?"),
    "patients": ("Patients", "What does it mean for patients?"),
    "check": ("Check", "Can the answer be trusted?"),
    "next": ("What next", "Decide, or plan more research."),
}


class Listed(NamedTuple):
    """A page that has yet to be made."""

    title: str
    make: Callable[[], Page]
    tab: Tab = "answer"
    expert: bool = False  # it is one step deeper, in the tab's menu
    leads: bool = False  # it is about her patient, so it comes first in text and in a report
    on_slides: bool = False  # a talk needs it, besides the answer

    def in_ink(self, ink: str) -> "Listed":
        return self._replace(make=lambda: self.make().in_ink(ink))


Pages = dict[str, Listed]  # by the key that a saved view holds


class OwnPages:
    """The capability of having further pages."""

    unsuited_pages: frozenset[str] = frozenset()  # the keys of usual ones that mean nothing here

    def pages(self, scene: Scene) -> Pages:
        """They come before the usual ones of their tabs. Nothing may be computed yet."""
        return {}
