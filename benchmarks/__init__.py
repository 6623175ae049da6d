"""Measurements of the product itself, which nox runs. They are too slow and too timed for CI."""
