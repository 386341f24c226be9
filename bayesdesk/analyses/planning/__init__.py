"""A trial's plan: checking and editing it, what it says now, and how it would perform."""
