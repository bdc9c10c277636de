"""The motion meter and its reports."""
