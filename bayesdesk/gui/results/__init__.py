"""The answer, the pages of results, and the timeline."""
