"""Everyday jobs, from raw tables through the public API, beside a logistic probe."""
