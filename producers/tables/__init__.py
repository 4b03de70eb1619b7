"""Reference tables, from their files into the ledger."""
