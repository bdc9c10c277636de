"""Reads and writes animations and video. formats.py chooses the reader or the writer."""
