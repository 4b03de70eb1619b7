"""The outside world into entries."""
