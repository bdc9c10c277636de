"""Golden cases, their records, and the comparison of the two."""
