"""The Celery app, its thin tasks, the close chord and the model client."""
