"""The overlays, a file for each kind. `layers` gathers what they draw."""
