"""What the ledger holds, shaped for a page or a download. No route is here."""
