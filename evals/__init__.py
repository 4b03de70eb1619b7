"""Generators, scoring, training and benchmarks."""
