"""One patient, for any kind: what a ratio means at her baseline risk, and a page to give her."""
