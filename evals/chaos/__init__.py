"""Streams a feed through the real commands while it breaks them, and compares the result with an undisturbed run's."""
