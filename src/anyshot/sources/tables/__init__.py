"""Files and frames as tables of cells, and tables back to files."""
