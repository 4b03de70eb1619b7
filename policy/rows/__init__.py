"""Rows and reference tables into the facts that the checks read."""
