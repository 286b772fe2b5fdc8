"""`method="auto"` for attributes: a closed form, moved by the pool."""
