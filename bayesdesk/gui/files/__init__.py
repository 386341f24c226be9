"""Opening and saving projects, and the log of failures."""
