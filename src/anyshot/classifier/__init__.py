"""The classifier that is deployed. It labels new samples without the project."""
