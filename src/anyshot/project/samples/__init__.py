"""A project's samples and their features, following the source as it changes."""
