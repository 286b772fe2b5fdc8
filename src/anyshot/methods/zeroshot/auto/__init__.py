"""`method="auto"` for attributes. `pipeline.py` shows its stages in order."""
