"""Estimates, intervals and tests, on plain arrays. docs/method.md gives the methods."""
