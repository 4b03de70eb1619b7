"""The auditor's pack: a closed period in one file, which can be verified without the ledger."""
