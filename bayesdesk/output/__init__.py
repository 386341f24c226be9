"""All that is said of a result: the answer, the screen, text, JSON and the saved record."""
