"""The stored project: its decisions, their edits, its samples, and the model fitted to them."""
