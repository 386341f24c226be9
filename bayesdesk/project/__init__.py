"""The inputs as immutable values, and the file that holds them."""
