"""Producers that keep running: a watched folder and a polled feed."""
