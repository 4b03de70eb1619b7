"""Years of data: periods moved out to files and back, and backups of the whole ledger."""
