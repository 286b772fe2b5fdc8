"""Samples that join a project after it was made."""
