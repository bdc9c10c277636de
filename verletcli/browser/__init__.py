"""Runs a web page in Chromium, on a virtual clock."""
