"""Trials whose results are binomial or Poisson counts, solved by exact sums.

Both recursions rest on P(earlier count | later count), which depends on neither prior nor truth.
So the prior is needed at the final size alone, and one pass forwards serves every truth.
"""
