"""Which of a file's columns give which field."""
