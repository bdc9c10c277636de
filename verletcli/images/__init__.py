"""Frames in memory, and the reading of single picture files, SVGs included."""
