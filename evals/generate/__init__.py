"""Seeded synthetic data with known answers. The same arguments always give the same bytes."""
