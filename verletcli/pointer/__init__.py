"""Parses pointer scripts and recordings, and plays them as one pointer state a step."""
