"""What the user decides about a report. This is all that the dialog needs to import."""

from dataclasses import dataclass

# In the order of the report.
SECTIONS = {
    "question": "Question",
    "answer": "Answer",
    "notes": "Notes",
    "priors": "Priors",
    "data": "Data",
    "posterior": "Posterior",
    "classical": "Classical result",
    "more": "Further results",
    "timeline": "Timeline",
    "sensitivity": "Sensitivity to the prior",
    "conflict": "Conflict checks",
    "prediction": "Prediction",
    "decision": "Decision",
    "protocol": "Protocol",
    "board": "For the monitoring board",
    "methods": "Methods",
    "checklist": "Reporting checklist",
    "record": "Software and checksum",
}
# The sections that the summary has, in its order and under its headings.
SUMMARY = {
    "question": "Question",
    "answer": "Answer",
    "sensitivity": "Priors side by side",
    "data": "Data",
    "methods": "Methods",
}
LENGTHS = ("summary", "full")
PAPERS = {"A4": (595.28, 841.89), "Letter": (612.0, 792.0)}  # in points
FORMATS = {".pdf": "PDF", ".docx": "Word", ".html": "Web page", ".pptx": "Slides", ".R": "R script"}


@dataclass(frozen=True)
class ReportChoices:
    sections: frozenset[str] = frozenset(SECTIONS)
    patient_rows: bool = False
    paper: str = "A4"
    length: str = "full"
