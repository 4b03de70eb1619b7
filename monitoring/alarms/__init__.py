"""Alarms: when each holds, the monitor that raises and clears them, and the webhook."""
