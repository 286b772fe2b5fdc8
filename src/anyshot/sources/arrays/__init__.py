"""Features computed elsewhere, in NumPy and MATLAB files."""
