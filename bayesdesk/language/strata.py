"""The words that mark a stratum, and the labels that the importer gives to rows that are none."""

import re

# Each list is in order of how surely the word means a stratum.
CENTRES = ("stratum", "centre", "site", "hospital", "clinic", "ward")
STUDIES = ("study", "trial")  # where patients of several are in one sheet
AREAS = ("practice", "region", "country")
PAIR, MATCHED_SET = "pair", "matched set"

NO_DATE = "No date"
_RUN = re.compile(rf"Patients [\d,]+–[\d,]+|{NO_DATE}")


def run_of_patients(first: int, last: int) -> str:
    return f"Patients {first:,}–{last:,}"


def is_run_of_patients(label: str) -> bool:
    """Whether the label says only where its patients stood in a sheet."""
    return bool(_RUN.fullmatch(label))
