"""The Add dialog, and a form for each place that a prior can come from."""
