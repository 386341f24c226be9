"""Reads a sheet into a kind's own columns, for a kind that declares `FixedColumns`.

reader             the steps, in order
proposing          which column holds what, using usual_headers
measures, units    what each number is, and the options that follow from that
grouping           which columns say a patient's group, and what sort of group that is
case_control       whether patients were sampled by their outcome
options            how those change the analysis
batches, patients  lines → rows, using steps
"""
