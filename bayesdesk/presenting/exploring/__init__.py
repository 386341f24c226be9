"""The pages that compare priors, challenge them and decide with them."""
