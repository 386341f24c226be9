"""The R script that repeats an analysis."""
