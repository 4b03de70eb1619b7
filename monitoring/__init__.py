"""Logs, metrics, alarms, reports and the pilot."""
