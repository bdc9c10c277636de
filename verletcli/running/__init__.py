"""Running long work: worker processes, progress and interrupts."""
