"""Right-censored times to an event, in one group or two."""
