"""Saves the page for the patient."""

from bayesdesk.analysis.result import Result
from bayesdesk.blocks.handout import HANDOUT_FORMATS
from bayesdesk.errors import InputError
from bayesdesk.gui.export import files
from bayesdesk.gui.widgets import basic
from bayesdesk.gui.widgets.waiting import with_progress
from bayesdesk.gui.workspace import Workspace
from bayesdesk.kinds import kind_of
from bayesdesk.progress import Cancelled
from bayesdesk.report.handout import handout_file, handout_of

_WHAT = "page for the patient"


def save_handout(window: Workspace) -> None:
    """Whatever it lacks is said before she is asked where to put it."""
    window.document.finish_typing.emit()
    result = Result(kind_of(window.document.analysis))  # shares nothing with the window's worker
    try:
        handout = with_progress(window, f"Preparing the {_WHAT}…", lambda _: handout_of(result))
    except Cancelled:
        return
    except InputError as error:
        basic.ask(window, f"There is no {_WHAT} yet.", error.message)
        return
    if handout.cautions:
        said = "The page will say that its numbers are in doubt, and that you can explain why."
        basic.ask(window, said, "\n\n".join(handout.cautions))
    path = files.choose_path(window, "Page for the patient", handout.title, HANDOUT_FORMATS, ".pdf")
    if path:
        paper = files.usual_paper()
        files.write(
            window, path, _WHAT, lambda _: handout_file(handout, path.suffix.lower(), paper)
        )
