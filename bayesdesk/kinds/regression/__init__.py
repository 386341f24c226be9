"""Regression: what is the effect after adjustment, and what do I expect for this patient?

outcome, or its log odds = intercept + Σ coefficient × term

stored      its part of the project file
terms       predictors → coefficients; design: rows → a matrix
defaults    ready-made priors; editing: keeping priors in step with the model
question    quantities, fields and columns; checking: what can be right
kind        the posterior; wording, and the pages
"""
