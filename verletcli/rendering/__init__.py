"""From a source to files: timing, loops, size budgets and contact sheets."""
