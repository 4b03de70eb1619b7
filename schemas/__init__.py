"""The values that packages hand to each other and that the ledger stores."""
