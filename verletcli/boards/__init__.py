"""The built-in boards, one a file, and what they share."""
