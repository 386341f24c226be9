"""What one row is: a patient, a visit, an arm, a study or a total."""
