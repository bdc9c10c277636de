"""What users pass, turned into checked values, and the limits on it."""
