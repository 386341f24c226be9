"""The Document: the project, its undo history, and what has been computed from it.

Views change it through `edit` and `look`, and redraw from its signals. It is always valid: an
edit that would make it invalid raises InputError and changes nothing.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from bayesdesk.analysis.beliefs.stating import Part
from bayesdesk.analysis.capabilities import EditsRows, OffersModels
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.pages.timeline import Timeline
from bayesdesk.blocks.page import Answer
from bayesdesk.document import saving, tasks
from bayesdesk.document.worker import Request, Worker
from bayesdesk.editing import check
from bayesdesk.errors import Place
from bayesdesk.figures.axes import Axis
from bayesdesk.kinds import kind_of
from bayesdesk.output.record import differs_in_words
from bayesdesk.output.screen import Screen
from bayesdesk.priors.consensus import in_step
from bayesdesk.priors.locking import is_locked, locked_changes, with_amendments
from bayesdesk.priors.primary import with_primary_marked
from bayesdesk.progress import Progress, share
from bayesdesk.project import file, paths
from bayesdesk.project.values import Analysis, Project

# Does long work and returns its result, perhaps showing progress.
Runner = Callable[[tasks.Work[str]], str]

UNDO_LIMIT = 1000
_STALE_AFTER = 120  # ms; a result that comes sooner needs no "updating" mark


class Document(QObject):
    changed = Signal()  # the project, or what is being looked at
    presented = Signal()  # `screen`, and perhaps `timeline`
    staleness_changed = Signal()
    finish_typing = Signal()  # whatever is half-typed should be entered now
    about_to_save = Signal()
    file_changed = Signal()  # `path`, or whether there are unsaved changes
    history_changed = Signal()  # what Undo would do
    notice = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = Project()
        self.path: Path | None = None
        self.fingerprint = ""  # of that file, when it was last opened or saved here
        self._claim: saving.Claim | None = None
        self.saves = 0
        self.screen: Screen | None = None
        self.timeline: Timeline | None = None
        self.screen_is_stale = self.timeline_is_stale = False
        self.undo_stack = QUndoStack(self)
        self.undo_stack.setUndoLimit(UNDO_LIMIT)
        self.undo_stack.cleanChanged.connect(self.file_changed)
        self.undo_stack.undoTextChanged.connect(self.history_changed)
        self._kind: Kind[Any] | None = None
        self._part: tuple[Analysis, Part] | None = None
        self._request: Request | None = None  # the latest
        self._answered: Request | None = None
        self._finished: Request | None = None  # answered, timeline and all
        self._opened: Project | None = None
        self.is_changing = False  # the views are catching up with another project
        self.visit = 0  # counts the times that another analysis has become the current one
        # Given the locked things that an edit would change; returns her reason, or None to stop.
        self.ask_reason: Callable[[list[str]], str | None] = lambda changes: ""
        self._is_asking = False
        self._before_gesture: Kind[Any] | None = None
        self._gestures = 0
        self.gesture: int | None = None
        self._held: Axis | None = None
        self._stale_timer = QTimer(self, singleShot=True, interval=_STALE_AFTER)
        self._stale_timer.timeout.connect(self._mark_stale)
        self._worker = Worker(self)
        self._worker.shown.connect(self._receive)
        self._worker.record_checked.connect(self._report_record)

    # Reading

    @property
    def is_empty(self) -> bool:
        return not self.project.analyses

    @property
    def analysis(self) -> Analysis:
        return self.project.analyses[self.project.current]

    @property
    def kind(self) -> Kind[Any]:
        if self._kind is None or self._kind.analysis is not self.analysis:
            self._kind = kind_of(self.analysis)
        return self._kind

    @property
    def part(self) -> Part:
        """The part of a prior that is in the editor."""
        analysis = self.analysis
        if self._part is None or self._part[0] is not analysis:
            self._part = (
                analysis,
                Part.in_view(analysis.priors, self.kind.quantities, analysis.view),
            )
        return self._part[1]

    @property
    def is_modified(self) -> bool:
        return not self.undo_stack.isClean()

    @property
    def is_answered(self) -> bool:
        """Whether `screen` is that of the project as it is now, if only to show its progress."""
        return self._answered is self._request

    @property
    def is_settled(self) -> bool:
        """Whether `screen` and `timeline` are those of the project as it is now."""
        return self._finished is self._request

    # Changing

    def edit(self, label: str, analysis: Analysis, checked: bool = False, **view: Any) -> None:
        """Replace the current analysis, as one step of undo, and perhaps look elsewhere in it.

        `checked` says that its rows are known to be valid, as imported and typed ones are.
        """
        analysis = with_primary_marked(
            replace(analysis, view=replace(analysis.view, **view)), self.analysis
        )
        if replace(analysis, view=self.analysis.view) == self.analysis or self._is_asking:
            return
        asked = self.kind.capability(EditsRows).with_questions_moved
        analysis = analysis if analysis.data is self.analysis.data else asked(analysis)
        check(kind_of(analysis), analysis if checked else self.analysis)
        analysis = in_step(kind_of(analysis), self.analysis)
        if analysis.data is not self.analysis.data:
            analysis = replace(analysis, view=replace(analysis.view, moment=view.get("moment")))
            analysis = self.kind.capability(EditsRows).with_rows_changed(analysis)
        if is_locked(analysis) and not is_locked(self.analysis):
            analysis = kind_of(analysis).capability(OffersModels).with_model_fixed() or analysis
        if self._before_gesture:  # she is asked when it ends
            self._push(label, with_amendments(self._before_gesture, analysis))
        elif amended := self._amended(self.kind, analysis):
            self._push(label, amended)
        else:
            self.changed.emit()  # so that her field shows what it did before

    def _push(self, label: str, analysis: Analysis) -> None:
        place = "analyses", self.project.current
        self.edit_project(label, paths.put(self.project, place, analysis))

    def _amended(self, before: Kind[Any], after: Analysis) -> Analysis | None:
        """With her reason for changing anything that is locked; or None, if she gives none."""
        if not (changes := locked_changes(before, after)):
            return after
        self._is_asking = True  # a field that loses the focus to the dialog enters its text again
        try:
            reason = self.ask_reason(changes)
        finally:
            self._is_asking = False
        return None if reason is None else with_amendments(before, after, reason)

    def edit_at(self, label: str, place: Place, value: Any, **view: Any) -> None:
        self.edit(label, paths.put(self.analysis, place, value), **view)

    def edit_project(self, label: str, project: Project) -> None:
        if self.is_changing:  # a push would destroy the step that is being undone or redone
            return
        project = replace(project, analyses=tuple(map(with_primary_marked, project.analyses)))
        self.undo_stack.push(_Edit(self, label.replace("&", "&&"), project))

    def add_analysis(
        self, analysis: Analysis, label: str = "Add Analysis", checked: bool = False
    ) -> None:
        self.finish_typing.emit()
        check(kind_of(analysis), analysis if checked else None)
        analyses = (*self.project.analyses, analysis)
        self.edit_project(label, Project(analyses, len(analyses) - 1))

    def remove_analysis(self, index: int) -> None:
        self.finish_typing.emit()
        analyses, current = paths.put(self.project.analyses, (index,), None), self.project.current
        current = max(min(current - (index < current), len(analyses) - 1), 0)
        self.edit_project("Delete Analysis", Project(analyses, current))

    def look(self, **changes: Any) -> None:
        """Change what is shown. This is saved with the project but is not an edit."""
        self.finish_typing.emit()
        view = replace(self.analysis.view, **changes)
        if view != self.analysis.view:
            self._set(paths.put(self.project, ("analyses", self.project.current, "view"), view))

    def select(self, index: int) -> None:
        self.finish_typing.emit()
        self._set(replace(self.project, current=index))

    def begin_gesture(self, hold: Axis | None = None) -> None:
        """Until `end_gesture`, edits merge into one step of undo, and `hold` stays as it is.

        The answers meanwhile may be previews. When it ends, the real one is computed.
        """
        self.finish_typing.emit()
        self._gestures += 1
        self.gesture, self._held = self._gestures, hold
        self._before_gesture = None if self.is_empty else self.kind

    def end_gesture(self) -> None:
        before, self._before_gesture, self._held = self._before_gesture, None, None
        stack = self.undo_stack
        last = stack.command(stack.index() - 1)
        if before and isinstance(last, _Edit) and last.gesture == self.gesture:
            if amended := self._amended(before, self.analysis):
                self._push(last.text(), amended)  # it merges with the drag
            else:
                last.setObsolete(True)  # so that Redo cannot make the change without a reason
                last.undo()
                stack.undo()
        self.gesture = None
        self._set(self.project)

    def cancel_work(self) -> None:
        """Stop the page that is being computed."""
        self._worker.cancel()

    def resume_work(self) -> None:
        self._set(self.project)

    def _set(self, project: Project) -> None:
        was_changing, self.is_changing = self.is_changing, True
        if _which(project) != _which(self.project):
            self._leave_analysis()
        self.project = project
        self.changed.emit()
        self.is_changing = was_changing
        if self.is_empty:
            return
        self._request = Request(
            project.current, self.analysis, self._held, self.gesture is not None, self.visit
        )
        self._worker.show(self._request)
        if not self._stale_timer.isActive():
            self._stale_timer.start()

    def _leave_analysis(self) -> None:
        """The views are emptied while it is still the current one, and its late results dropped.

        So no view ever holds one analysis's screen together with another's inputs.
        """
        self.visit += 1
        if self.screen:
            self.screen, self.timeline = Screen(Answer("")), Timeline(None)
            self.presented.emit()
        self.screen = self.timeline = self._request = self._answered = self._finished = None

    # Results

    def _receive(self, request: Request, screen: Screen, timeline: Timeline | None) -> None:
        # A slightly outdated result is still shown, or a quick drag would show nothing.
        if request.visit != self.visit:
            return
        self.screen, self.timeline, self._answered = screen, timeline or self.timeline, request
        if timeline:
            self._finished = request
        self._set_stale(False, self.timeline_is_stale and timeline is None)
        if self.is_settled:
            self._stale_timer.stop()
        elif timeline or not self._stale_timer.isActive():
            self._stale_timer.start()
        self.presented.emit()

    def _mark_stale(self) -> None:
        self._set_stale(self._answered is not self._request, not self.is_settled)

    def _set_stale(self, screen: bool, timeline: bool) -> None:
        if (screen, timeline) != (self.screen_is_stale, self.timeline_is_stale):
            self.screen_is_stale, self.timeline_is_stale = screen, timeline
            self.staleness_changed.emit()

    # Files

    def start(
        self,
        contents: file.Contents,
        path: Path | None,
        fingerprint: str = "",
        unsaved: bool = False,
    ) -> None:
        """Take up another project, which has been checked."""
        self.path, self.fingerprint, self._opened = path, fingerprint, contents.project
        self._leave_analysis()
        self.undo_stack.clear()
        if unsaved:
            self.undo_stack.resetClean()
        elsewhere = "This project is open in another window too, and may be changed there."
        self.notice.emit(elsewhere if self._claim_file(path) else "")
        self._set(contents.project)
        self.file_changed.emit()
        if contents.record is not None:
            self._worker.check_record(contents.project, contents.record)

    def _report_record(self, project: Project, differing: list[str]) -> None:
        if differing and project is self._opened:
            self.notice.emit(differs_in_words(differing))

    def _claim_file(self, path: Path | None) -> bool:
        """Returns whether another window has it open."""
        if self._claim and not (path and self._claim.path == path.resolve()):
            self._claim.release()
            self._claim = None
        if path is None:
            return False
        self._claim = self._claim or saving.Claim(path)
        return self._claim.is_contested()

    def conflict(self, path: Path, run: Runner = tasks.run) -> str:
        """Why saving to `path` might destroy someone's work, if it might."""
        own = self._claim if self._claim and self._claim.path == path.resolve() else None
        if own and run(lambda _: saving.fingerprint(path)) not in ("", self.fingerprint):
            return f"“{path.name}” has been changed since you opened or saved it here."
        claim = own or saving.Claim(path)
        contested = claim.is_contested()
        if not own:
            claim.release()
        return f"“{path.name}” is open in another window." if contested else ""

    def save(self, path: Path, run: Runner = tasks.run) -> None:
        """If it fails or is cancelled, neither the file nor the document has changed."""
        self.finish_typing.emit()
        self.about_to_save.emit()
        project, edits = self.project, self.undo_stack.index()

        def write(progress: Progress) -> str:
            records = self._worker.records(project, share(progress, 0, 0.5))
            content = file.encode(project, records, share(progress, 0.5, 0.95))
            progress(0.95)
            saving.write_atomically(path, content)
            return saving.fingerprint_of(content)

        self.fingerprint = run(write)
        self.path, self.saves = path, self.saves + 1
        if self._claim_file(path) and self._claim:
            self._claim.take()
        if self.undo_stack.index() == edits:
            self.undo_stack.setClean()
        else:  # a timer entered something meanwhile
            self.undo_stack.resetClean()
        self.file_changed.emit()

    def close(self) -> None:
        self._stale_timer.stop()
        self.undo_stack.blockSignals(True)  # it signals as it is destroyed, when the views are gone
        self._claim_file(None)
        self._worker.close()


def _which(project: Project) -> tuple[int, list[type[Analysis]]]:
    """What changes when another analysis becomes the current one, but not when it is edited."""
    return project.current, [type(each) for each in project.analyses]


class _Edit(QUndoCommand):
    """Projects are immutable and share what they have in common, so undo keeps both whole."""

    def __init__(self, document: Document, label: str, after: Project) -> None:
        super().__init__(label)
        self.document, self.gesture = document, document.gesture
        self.before, self.after = document.project, after

    def id(self) -> int:
        return -1 if self.gesture is None else self.gesture

    def mergeWith(self, other: QUndoCommand) -> bool:
        assert isinstance(other, _Edit)
        self.after = other.after
        return True

    def redo(self) -> None:
        self.document._set(self.after)

    def undo(self) -> None:
        self.document._set(self.before)
