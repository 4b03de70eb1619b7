"""The procedure: reading, checks, recheck, citation and CR-1. Pure: no Redis, network or clock."""
