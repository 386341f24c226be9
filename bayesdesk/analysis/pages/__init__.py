"""The pages that every kind has, and the plots that any page can be built from."""
