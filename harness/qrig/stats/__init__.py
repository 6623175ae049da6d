"""Estimates, intervals and tests, on plain arrays. docs/statistics.md gives the methods."""
