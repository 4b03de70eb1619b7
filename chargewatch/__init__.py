"""Labor-charging monitoring for government contractors."""
