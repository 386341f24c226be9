"""The pages of the manual, which are the Markdown files in docs/."""

import posixpath
import re
from dataclasses import dataclass

from bayesdesk.bundled import manual_folder

HOME = "index.md"


@dataclass(frozen=True)
class Page:
    name: str  # its path within docs/, such as "kinds/rates.md"
    text: str

    @property
    def title(self) -> str:
        return self.text.partition("\n")[0].lstrip("# ")

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.name)

    def follow(self, link: str) -> str:
        """The path within docs/ that a relative link on this page leads to."""
        return posixpath.normpath(posixpath.join(self.folder, link)) if link else self.name

    def links(self) -> list[str]:
        return re.findall(r"\]\(([^)\s]+)\)", self.text)

    def headings(self) -> list[str]:
        """Those of its main sections."""
        return re.findall(r"^## (.+)$", self.text.replace("`", ""), re.MULTILINE)

    def mentions(self, words: list[str]) -> bool:
        text = self.text.casefold()
        return all(word.casefold() in text for word in words)


def read_pages() -> dict[str, Page]:
    """By name: folder by folder, and in the order in which the home page links to them."""
    top = manual_folder()
    found = [
        Page(path.relative_to(top).as_posix(), path.read_text(encoding="utf-8"))
        for path in sorted(top.rglob("*.md"))
    ]
    linked = [link for page in found if page.name == HOME for link in page.links()]
    order = [HOME, *(link.partition("#")[0] for link in linked), *(page.name for page in found)]
    found.sort(key=lambda page: (page.folder, order.index(page.name)))
    return {page.name: page for page in found}


def anchor(heading: str) -> str:
    """What follows # in a link to this heading. The rule is GitHub's, so links work there too."""
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")
