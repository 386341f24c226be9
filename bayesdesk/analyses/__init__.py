"""What every kind of analysis shares: its interface, checking, and the result."""
