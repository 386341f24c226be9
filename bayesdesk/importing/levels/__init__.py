"""The reader for counts by level: a line for each patient, for each level, or for each arm."""
