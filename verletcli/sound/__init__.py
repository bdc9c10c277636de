"""Tones and their mixing, with the same samples on every machine."""
