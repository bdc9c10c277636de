"""Boards, files and pages, each as a source of timed frames."""
