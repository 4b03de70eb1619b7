"""Cases and running figures: a projection of the event stream, so that no page has to scan the ledger."""
