"""HTML pages as sources: a browser on a virtual clock."""
