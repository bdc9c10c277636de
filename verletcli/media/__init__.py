"""Reads and writes animations and video, with a file for each format."""
