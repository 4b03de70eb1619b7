"""The seven checks. Each takes its topic's facts, oldest first, and gives a finding."""
