"""What every board is built on, and how one is loaded, run and drawn."""
