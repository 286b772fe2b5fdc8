"""The attribute model as published: Sahoo and Berger (2020)."""
