"""One file a format: frames to bytes, and bytes to frames."""
