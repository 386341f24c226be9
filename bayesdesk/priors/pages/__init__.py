"""The pages that compare priors and challenge them."""
