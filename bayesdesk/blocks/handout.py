"""A sheet for the patient, as plain data: natural frequencies and icons, in everyday words."""

from dataclasses import dataclass

from bayesdesk.figures.figure import IconArray

HANDOUT_FORMATS = {".pdf": "PDF", ".docx": "Word", ".html": "Web page"}


@dataclass(frozen=True)
class Passage:
    heading: str
    text: str
    icon_arrays: tuple[IconArray, ...] = ()


@dataclass(frozen=True)
class Handout:
    title: str
    passages: tuple[Passage, ...]
    cautions: tuple[str, ...] = ()  # for whoever hands it over, and not on the sheet
