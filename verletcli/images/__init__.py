"""Frames in memory, and single picture files."""
