"""Planning and monitoring a trial: its logic, its pages, and its part of the report."""
