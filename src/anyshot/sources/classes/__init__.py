"""Lists of classes, and tables of their attributes."""
