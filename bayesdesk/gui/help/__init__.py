"""The manual and the Help menu."""
