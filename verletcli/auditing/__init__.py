"""The accessibility checks."""
