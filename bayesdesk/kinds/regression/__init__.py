"""Regression: what is the effect after adjustment, and what do I expect for this patient?

Each module imports only from those before it:

stored, outcomes      its part of the project file; what differs between types of outcome
terms, table          predictors → coefficients; rows → a matrix
defaults, quantities  the ready-made priors; what is reported
checking, editing     what can be right; keeping the priors in step with the model
question              all that she states
posterior, fitting    the rows, taken through a prior
wording, pages, …     what is shown
kind                  all of it together
"""
