"""Trains the offline reader from the labelled corpus."""
