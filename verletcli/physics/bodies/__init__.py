"""Solids, meshes, fluid and water, as a board makes and changes them."""
