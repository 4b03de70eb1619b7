"""The period report: its figures, and the three files that show them."""
