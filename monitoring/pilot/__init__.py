"""A pilot: its start and end, the blind adjudication, and the published aggregate."""
