"""What every kind shares: the `Kind` interface, its result, and the pages that all kinds have."""
