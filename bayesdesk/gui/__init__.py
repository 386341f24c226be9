"""The window. Views observe the Document and hold no statistics."""
