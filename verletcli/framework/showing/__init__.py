"""What a board adds in order to show its scene: a camera, and overlays for lessons."""
