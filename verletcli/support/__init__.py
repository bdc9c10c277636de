"""Plumbing that knows nothing of animation: files, text, workers, the terminal and reports."""
