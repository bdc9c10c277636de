"""A board played live in a browser, by a hand whose moves can be kept as a script."""
