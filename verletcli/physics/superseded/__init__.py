"""Physics with no scene. Released boards use it, so it stays, and its bits must not change."""
