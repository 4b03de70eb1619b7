"""Starts and stops the processes that `run`, `demo` and `up` need."""
