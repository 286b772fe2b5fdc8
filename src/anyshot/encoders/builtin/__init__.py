"""The encoders that need no model."""
