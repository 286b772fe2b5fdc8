"""Samples that came in several batches, as one source."""
