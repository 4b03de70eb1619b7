"""What several commands use: flags, the terminal, and the way to a ledger."""
