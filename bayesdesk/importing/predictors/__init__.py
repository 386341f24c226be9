"""Reads an outcome and predictors of her own choosing, for a kind that declares `FreeColumns`.

reader             the steps, in order
roles, proposing   which column holds what, using names and suitable
outcomes           the outcome's type, and its values
sorts              a predictor → amounts or categories, using categories
treatment          which predictor is the treatment; each one's reference
rows               lines → a row of data for each
joining            the sheet's variables, with those that the analysis has
"""
