"""The answers and edits that each view of the workbench needs, for Python and the page alike."""
