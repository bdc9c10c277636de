"""Shapes as data, and the rasteriser that turns them into pixels. Knows no physics."""
