"""What every board is built on: the class, its parameters, loading and shared scenery."""
