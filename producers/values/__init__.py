"""The text of one cell into a value."""
