"""Offers back the work of windows that did not close properly."""

from pathlib import Path

from bayesdesk.document import journal
from bayesdesk.errors import InputError
from bayesdesk.gui.widgets import basic
from bayesdesk.gui.widgets.questions import choose
from bayesdesk.gui.widgets.waiting import with_progress
from bayesdesk.gui.workspace import Workspace
from bayesdesk.progress import Cancelled
from bayesdesk.project import file


def offer(window: Workspace) -> int:
    """Offer each abandoned window's work, in a window of its own. Returns how many there were."""
    slots = list(journal.abandoned())
    for slot in slots:
        heading, when = slot.heading(), slot.written()
        name = Path(heading.path).name or ", ".join(heading.titles[:3])[:100] or "Untitled"
        answer = choose(
            window,
            f"Recover your unsaved work on “{name}”?",
            f"BayesDesk did not close properly. It has your work as it was at {when:%H:%M} on "
            f"{when.day} {when:%B %Y}. No saved file is changed until you save.",
            "Recover", "Delete It", "Ask Me Next Time",
        )  # fmt: skip
        if answer == "Recover" and _recover(window, slot):
            continue
        if answer == "Delete It":
            slot.clear()
        slot.lock.unlock()
    return len(slots)


def _recover(window: Workspace, slot: journal.Slot) -> bool:
    heading = slot.heading()
    try:
        project = with_progress(window, "Recovering your work…", slot.project)
    except Cancelled:
        return False
    except InputError as error:
        detail = f"{file.describe(error)} It has been left in {slot.path}."
        basic.ask(window, "That work could not be recovered.", detail)
        return False
    path, document = Path(heading.path) if heading.path else None, window.document
    # She may have come back by opening the very file that she was working on.
    is_free = document.is_empty or document.path == path
    if not is_free or document.is_modified or window.desk.data.model.typed():
        window = window.open_another()
    window.journal.take_over(slot)
    window.document.start(file.Contents(project, None), path, heading.fingerprint, unsaved=True)
    window.desk.data.model.restore_drafts(heading.typed)
    return True
