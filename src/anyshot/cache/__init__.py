"""Keeping what can be computed again, and writing files whole or not at all."""
