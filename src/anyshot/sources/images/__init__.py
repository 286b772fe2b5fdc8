"""Samples that are files: finding them in folders, zips and tables, and decoding images."""
