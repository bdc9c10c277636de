"""Scripts and recordings, played as one pointer state a step. Knows no boards."""
