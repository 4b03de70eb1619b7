"""The model reader's share of the ledger: its switch, its questions, its calls and the drills without it."""
