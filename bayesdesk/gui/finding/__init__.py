"""Finding a question, example, command or page by typing its name."""
