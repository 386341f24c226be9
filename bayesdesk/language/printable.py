"""Users' text, made fit to print in any format and any script."""

import re

# XML cannot hold these, and no font draws them.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LEFTWARD = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"  # Hebrew, Arabic and their kin
# A right-to-left isolate, and its end. What is between them cannot reorder what is outside.
OPEN, CLOSE = "\u2067", "\u2069"
_OVERRIDES = "\u202a-\u202e\u2066-\u2069"  # each reorders all that follows, until it is closed
_CONTROLS = f"\u200e\u200f\u061c{_OVERRIDES}"
_NEEDS_CARE = re.compile(f"{_LEFTWARD}|[{_CONTROLS}]")
_ISOLATE = f"{OPEN}[^{_CONTROLS}\n]*{CLOSE}"
_QUOTED = f"(?<=“){_LEFTWARD}[^“”{_CONTROLS}\n]*(?=”)"
# Words, with what joins the words of one name, and a last number unless it is a figure of ours.
_JOINT = r"""[ \d/'"+.–-]"""
_WORDS = rf"{_LEFTWARD}(?:(?:(?!\. |  ){_JOINT})*{_LEFTWARD})*(?: ?\d{{1,4}}(?![.,]?\d|%| of ))?"
_JOINED_IN_ENGLISH = re.compile(" (v|of|and|to|with|at) ")  # two names, in a phrase of ours
_TO_ISOLATE = re.compile(f"({_ISOLATE})|({_QUOTED}|{_WORDS})|[{_CONTROLS}]")


def isolated(text: str, in_english: bool = False) -> str:
    """The text, safe from the direction of the names within it. Most text comes back as it is.

    In "NAME, 44 of 124" a Hebrew name would pull the 44 to its far side, and a stray control in a
    name would show 94.7% as %7.49. So such names are isolated, and such controls dropped. A text
    that runs leftwards as a whole is her own and is left so, unless it is known to be `in_english`.
    """
    if text.isascii() or not _NEEDS_CARE.search(text):
        return text
    if runs_leftwards(text) and not in_english:
        return re.sub(f"[{_OVERRIDES}]", "", text)
    return _TO_ISOLATE.sub(lambda m: m[1] or (f"{OPEN}{m[2]}{CLOSE}" if m[2] else ""), text)


def by_direction(text: str) -> list[tuple[str, bool]]:
    """`printable` in pieces, each with whether it runs leftwards, for a format without isolates."""
    pieces = re.split(f"[{OPEN}{CLOSE}]", printable(text))
    whole = runs_leftwards(text)
    return [(piece, whole or index % 2 == 1) for index, piece in enumerate(pieces) if piece]


def marked_runs(text: str) -> list[tuple[str, bool]]:
    """`by_direction`, for Word and PowerPoint: a left-to-right mark ends each name."""
    return [
        ("\u200e" * (index > 0 and not leftwards) + piece, leftwards)
        for index, (piece, leftwards) in enumerate(by_direction(text))
    ]


def printable(text: str) -> str:
    return isolated(without_controls(text))


def without_controls(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def runs_leftwards(text: str) -> bool:
    """Whether the text as a whole is read from the right: it starts so, and mostly goes on so."""
    if text.isascii() or text.startswith(OPEN) or _JOINED_IN_ENGLISH.search(text):
        return False
    letters = "".join(filter(str.isalpha, text))
    found = len(re.findall(_LEFTWARD, letters))
    return bool(re.match(_LEFTWARD, letters)) and found > 0.75 * len(letters)


def shortened(name: str, longest: int = 24) -> str:
    return name if len(name) <= longest else name[: longest - 1] + "…"
