"""The pages that every kind has, and the plots that any page can be built from."""

from collections.abc import Callable

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page

# By key: a title, and a function that makes the page. Keys that are alike up to a / share a tab.
Pages = dict[str, tuple[str, Callable[[], Page]]]


class OwnPages:
    """The capability of having further pages."""

    def pages(self, scene: Scene) -> Pages:
        """Nothing may be computed until a page is made."""
        return {}
