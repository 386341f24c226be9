"""Users' text, made fit to print in any format and any script."""

import re

# XML cannot hold these, and no font draws them.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LEFTWARD = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"  # Hebrew, Arabic and their kin
_BEFORE_A_NUMBER = re.compile(f"(?<={_LEFTWARD})(?=[”)]?[,:;]? \\(?[−\\d])")


def printable(text: str) -> str:
    text = _UNPRINTABLE.sub(" ", text.replace("\r\n", "\n"))
    if text.isascii() or runs_leftwards(text):
        return text
    # In "NAME, 44 of 124" an Arabic name would pull the 44 to its far side. A mark prevents that.
    return _BEFORE_A_NUMBER.sub("\u200e", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def runs_leftwards(text: str) -> bool:
    """Whether the text as a whole is read from the right: it starts so, and mostly goes on so."""
    if text.isascii():
        return False
    letters = "".join(filter(str.isalpha, text))
    found = len(re.findall(_LEFTWARD, letters))
    return bool(re.match(_LEFTWARD, letters)) and found > 0.75 * len(letters)


def shortened(name: str, longest: int = 24) -> str:
    return name if len(name) <= longest else name[: longest - 1] + "…"
