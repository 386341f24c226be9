"""Natural frequencies: whole people out of 100 or 1,000, and what every handout shares."""

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.handout import Handout, Passage
from bayesdesk.errors import InputError
from bayesdesk.figures.figure import IconArray, People
from bayesdesk.language.units import count

LIMITS = Passage(
    "What these numbers cannot tell you",
    "They describe groups of people. They cannot say which of those people you are, and they do "
    "not say what to do.",
)
DOUBTED = Passage(
    "Take care with these numbers",
    "A check of the evidence behind them has raised a doubt. They could be further from the truth "
    "than this page says. Whoever gave it to you can explain why.",
)


class ForThePatient:
    """The capability of writing a page for the patient."""

    def handout(self, scene: Scene) -> Handout:
        """Raises InputError, saying what she has yet to give."""
        raise InputError("This kind of analysis is not about one patient.")


def crowd_for(*risks: float) -> int:
    """1,000 where 100 would leave too few to compare."""
    return 1000 if max(risks) < 0.05 else 100


def people(risk: float, crowd: int) -> str:
    """“about 8”. Nothing uncertain is rounded to nobody or to everybody."""
    number = round(risk * crowd)
    if number == 0 < risk:
        return "fewer than 1"
    return (
        f"more than {count(crowd - 1)}"
        if number == crowd and risk < 1
        else f"about {count(number)}"
    )


def people_between(low: float, high: float, crowd: int) -> str:
    ends = people(low, crowd), people(high, crowd)
    if ends[0] == ends[1]:
        return ends[0]
    return "from " + " to ".join(end.removeprefix("about ") for end in ends)


def icons(title: str, crowd: int, *groups: People) -> IconArray:
    return IconArray(title, 10 if crowd == 100 else 40, groups)
