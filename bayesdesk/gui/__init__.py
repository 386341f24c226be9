"""The window. Views observe the Document and hold no statistics."""

# Before Qt: PySide reads the source of every module that is imported after it, and for these
# (with SciPy) that is about 40 ms of start-up.
import bayesdesk.output.screen  # noqa: F401
