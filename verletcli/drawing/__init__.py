"""Shapes as data, colours, text, and the rasteriser that turns them into frames."""
