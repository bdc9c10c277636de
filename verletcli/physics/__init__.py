"""Points, links, rigid bodies and fluid. Knows no pixels and no pointer."""
