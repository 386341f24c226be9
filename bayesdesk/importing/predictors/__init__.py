"""A table whose outcome and predictors she chooses herself, for a kind with `free_columns`.

roles, proposing   which column holds what, using headers, patterns and suitable
outcomes           its column → measurements, or events
predictors         a column → amounts or categories
treatment          which predictor is the treatment; each one's reference
rows               the table → a row of data for each line
joining            its variables, with those that the analysis has
"""
