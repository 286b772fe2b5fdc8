"""Array arithmetic that every method shares."""
